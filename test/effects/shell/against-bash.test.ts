import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import fc from 'fast-check';
import { afterAll, expect, test } from 'vitest';
import { blobId } from '../../../src/model/digest';
import { analyzeIn } from '../../support/analysis';
import { openMachine, put } from '../../support/machine';
import { propertyRuns } from '../../support/property';
import { programsOf } from './generated';
import { workspaceWith } from './support';

const runs = propertyRuns(80);
const machine = openMachine(afterAll);
const root = path.join(machine.home, 'project');
const [stubs, log, out] = ['stubs', 'log', 'project/out'].map((name) => path.join(machine.home, name));
for (const file of ['a.txt', 'b.txt', 'dir/c.txt']) put(path.join(root, file), 'one\ntwo words\n');
for (const [stub, status] of Object.entries({ stubok: 0, stubno: 1 })) {
  put(
    path.join(stubs, stub),
    `#!/bin/sh\nprintf '%s\\037' ${stub} "$@" >> '${log}'\nprintf '\\036' >> '${log}'\necho said\nexit ${status}\n`,
  );
  fs.chmodSync(path.join(stubs, stub), 0o755);
}

// The bash that comes with macOS is from 2007, and lacks some of the generated syntax.
const SHELLS = Object.entries({ bash: '((BASH_VERSINFO >= 5))', zsh: 'true' })
  .filter(([shell, check]) => spawnSync(shell, ['-c', check]).status === 0)
  .map(([shell]) => shell);

/** What Writ predicts for a program, and then what the shell does with it. */
async function compare(shell, program) {
  fs.writeFileSync(log, '');
  fs.rmSync(out, { force: true });
  const analysis = await analyzeIn(machine, root, program, { workspace: workspaceWith(machine, root, shell) });
  const env = { ...machine.env, PATH: `${stubs}${path.delimiter}${machine.env.PATH}` };
  spawnSync(shell, ['-c', program], { cwd: root, env, stdio: 'ignore', timeout: 20_000 });
  const ran = fs.readFileSync(log, 'utf8').split('\x1e').slice(0, -1);
  return { analysis, ran: ran.map((line) => line.split('\x1f').slice(0, -1)) };
}

/** Words that are not known keep their spelling, and from the first of those on anything may follow. */
function covers(listed, words) {
  const open = listed.findIndex((word) => /[$`]/.test(word));
  return (
    (open >= 0 || listed.length === words.length) &&
    listed.slice(0, open < 0 ? undefined : open).every((word, index) => word === words[index])
  );
}

test.each(SHELLS)('whatever %s runs, Writ lists it or says that it cannot tell', async (shell) => {
  const programs = programsOf((word) => [
    ['stubok %S %S', word, word],
    ['stubno %S', word],
    ['echo %S', word],
    ['env A=1 nice stubok %S', word],
    ['echo %S | xargs stubok', word],
  ]);
  let checked = 0;
  await fc.assert(
    fc.asyncProperty(programs, async (program) => {
      const { analysis, ran } = await compare(shell, program);
      if (analysis.effects.some(({ kind }) => kind === 'unknown')) return;
      const listed = analysis.effects.flatMap(({ commands }) => commands?.slice(-1) ?? []);
      checked += ran.length;
      expect(ran.filter((words) => !listed.some((command) => covers(command, words)))).toEqual([]);
    }),
    runs,
  );
  expect(checked).toBeGreaterThan(runs.numRuns / 2);
});

test.each(SHELLS)('a delta that is called exact holds the bytes that %s writes', async (shell) => {
  const programs = programsOf((word) => [
    ['printf "<%s>" %S %S >> ~/project/out', word, word],
    ['echo %S >> ~/project/out', word],
    ['echo %S', word],
  ]);
  let exact = 0;
  await fc.assert(
    fc.asyncProperty(programs, async (program) => {
      const { delta } = (await compare(shell, program)).analysis;
      if (!delta.exact) return;
      const written = fs.existsSync(out) ? [blobId(fs.readFileSync(out))] : [];
      exact += written.length;
      expect(delta.files.map(({ after }) => after?.blob)).toEqual(written);
    }),
    runs,
  );
  expect(exact).toBeGreaterThan(runs.numRuns / 10);
});
