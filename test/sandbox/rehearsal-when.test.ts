import { afterAll, expect, test } from 'vitest';
import { assess } from '../../src/pipeline/assess';
import { foreignVariable } from '../../src/pipeline/rehearsal/environment';
import { mayDestroyWork, mayRehearse, needsDiff, runsProjectTask } from '../../src/pipeline/rehearsal/when';
import { openMachine } from '../support/machine';
import { openService } from '../support/session';

const machine = openMachine(afterAll);
const files = {
  'package.json': '{"scripts": {"test": "node rewrite.js"}}',
  'rewrite.js': "require('fs').writeFileSync(process.argv[2], '');\n",
  'report.js': 'console.log(1);\n',
  'run-tests.js': "require('fs').writeFileSync('report.xml', '');\n",
};
const root = machine.repository({ files, dirty: { 'notes.md': 'Only here.\n', '.env': 'KEY=placeholder\n' } });
const UNKNOWN = `perl -e 'open(F, ">", "a.txt")'`;

/** Nothing is rehearsed here: these surroundings do not allow it. */
async function assessed(command, cwd = root) {
  const operation = { type: 'shell', dialect: 'bash', command, unseenInput: true };
  const action = { principal: { host: 'codex', session: cwd }, cwd, tool: 'Bash', input: {}, operation };
  const session = openService(machine).pipeline.session(action);
  const assessment = await assess(action, session);
  assessment.scope.workspace = { ...assessment.scope.workspace, platform: 'linux' };
  const matters = needsDiff(assessment) || (await mayDestroyWork(assessment, session.history));
  return { assessment, rehearsed: mayRehearse(assessment) && !runsProjectTask(assessment) && matters };
}

test.each([
  UNKNOWN,
  `${UNKNOWN} >/dev/null 2>"$TMPDIR/log"`,
  'node rewrite.js src/test/a.js',
  'recaster --in-place src',
])('rehearses %s', async (command) => expect((await assessed(command)).rehearsed).toBe(true));

test.each([
  ['what it can compute', 'rm notes.md'],
  ['a script that only reads', 'node report.js'],
  ['tests', 'npm test'],
  ['a script of tests', 'node run-tests.js'],
  ['a build beside an unknown step', `${UNKNOWN} && cargo build`],
  ['an outward effect', `${UNKNOWN} && git push`],
  ['a secret that is shown', `${UNKNOWN}; cat .env`],
  ['what is denied', `${UNKNOWN}; rm .writ/policy.json; echo {} > .writ/policy.json`],
  ['an unknown use of a service', 'docker frobnicate'],
  ['a program that is given an address', 'recaster --in-place https://api.shop.example/items'],
  ['a change outside the workspace', 'chmod -R 000 ../other'],
  ['an unknown step beside one', `${UNKNOWN}; touch ~/report.txt`],
  ['a search outside the workspace', `find ~ -name '*.md' | xargs recaster --in-place`],
  ['syntax that it does not follow', 'coproc { touch a; }'],
  ['a shell that waits for input', 'bash'],
])('does not rehearse %s', async (_, command) => expect((await assessed(command)).rehearsed).toBe(false));

test('does not rehearse a codemod where all work is committed', async () => {
  expect((await assessed('node rewrite.js a.js', machine.repository({ files }))).rehearsed).toBe(false);
});

test.each([
  ['rm -r "$OUT_DIR/cache"', '$OUT_DIR'],
  ['python3 -c "import os; print(os.environ)"', 'environ'],
  ['OUT=dist; rm -r "${OUT}/cache" "$HOME/x" "$PWD/y"', undefined],
])('%s depends on the variable %s', async (command, variable) => {
  expect(foreignVariable(command, (await assessed(command)).assessment)).toBe(variable);
});
