import { expect, test } from 'vitest';
import { openProject } from './support';

const { analyze } = openProject({ 'check.sh': 'npx tsc\n' });

test.each([
  ['cd src && CI=1 npm test > log', ['CI=1 npm test > log']],
  ['npm test; npm test | tail', ['npm test', 'npm test']],
  ['sh check.sh', ['sh check.sh']],
  ['check() { npm test; }; check', ['npm test']],
  ['N=$(npm test) sleep 1', ['npm test']],
  ['eval "npm test"', ['eval "npm test"']],
  ['trap "npm test" EXIT', [undefined]],
])('the code that `%s` runs is put down to its place in the text', async (command, places) => {
  const runs = (await analyze(command)).effects.filter(({ kind }) => kind === 'code.run');
  const spans = [...new Map(runs.map(({ span }) => [span?.start, span])).values()];
  expect(spans.map((span) => span && command.slice(span.start, span.end))).toEqual(places);
});

test.each([
  ['cd src && CI=1 npm test', [undefined, 'npm test']],
  ['exec npm test', ['npm test']],
  ['npm() { :; }; npm test', [undefined, undefined]],
  ['npm test 3< README.md', [undefined]],
  ['$RUN test', [undefined]],
])('where a launcher can go in `%s`', async (command, rests) => {
  const { commands } = (await analyze(command)).commandLine;
  expect(commands.map(({ launchAt }) => (launchAt === undefined ? undefined : command.slice(launchAt)))).toEqual(rests);
});

test('a command line says whether more may run than it shows', async () => {
  expect((await analyze('npm test')).commandLine).toMatchObject({ background: false });
  expect((await analyze('npm start & ls')).commandLine).toMatchObject({ background: true });
  expect((await analyze('npm test "')).commandLine).toBeUndefined();
});
