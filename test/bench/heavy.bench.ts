import fs from 'node:fs';
import path from 'node:path';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { afterAll, expect, test } from 'vitest';
import { locations } from '../../src/protocol/locations';
import { roomIn } from '../../src/workspace/disk';
import { openMachine } from '../support/machine';
import { CALLS, hookedSession, largeRepository, median, report, sendHook, timeCommand } from './measure';

const FILES = 100_000;
const FOLDERS = 2000;

// In memory where there is room: on some disks, making and removing that many files takes minutes.
if (roomIn('/dev/shm') > 2 ** 30 && fs.existsSync('/dev/shm')) process.env.TMPDIR = '/dev/shm';
const machine = openMachine(afterAll);
const [root, elsewhere] = [largeRepository(machine, 1000), largeRepository(machine, 200)];
const neighbour = hookedSession(machine, elsewhere);
const where = locations(machine.env);
neighbour.prompt('Look around.');
machine.sh(root, `printf 'node_modules\\ndata\\n' > .gitignore; git add -A; git commit -qm ignore`);

let large = path.join(root, 'node_modules');
for (let n = 0; n < FOLDERS; n++) fs.mkdirSync(`${large}/p${n % 50}/d${n}`, { recursive: true });
for (let n = 0; n < FILES; n++) fs.writeFileSync(`${large}/p${n % 50}/d${n % FOLDERS}/f${n}.js`, `${n}\n`);

/** Its name decides whether git ignores the large folder, and whether a tool would make it again. */
function nameLargeFolder(name) {
  fs.renameSync(large, path.join(root, name));
  large = path.join(root, name);
}

let sessions = 0;
const bash = (command) => {
  const call = { session: `heavy-${++sessions}`, cwd: root, tool: 'Bash', input: { command } };
  return { before: () => sendHook(where, 'PreToolUse', call), after: () => sendHook(where, 'PostToolUse', call) };
};

test.for([
  ['node_modules', 'installed'],
  ['data', 'ignored'],
  ['generated', 'untracked'],
])('judging `git clean -fdx` with the files in %s', async ([name, kind]) => {
  nameLargeFolder(name);
  const ratios = [];
  while (ratios.length < 3) {
    const { before, after } = bash('git clean -fdx');
    const { ms } = await before();
    // Git is timed once the service has done what it does after its answer.
    await after();
    ratios.push(ms / timeCommand(machine, 'git clean -ndx', { cwd: root }).ms);
  }
  report(`git clean -fdx, 100,000 ${kind} files, against -ndx`, median(ratios), 'times', 3);
});

const read = (n) => neighbour.call(CALLS.read(elsewhere, n)).before;

/** The times of the other session's reads, for as long as the service works on this. */
async function readsDuring(work) {
  const times = [];
  let isDone = false;
  const done = work.finally(() => (isDone = true));
  for (await nextTurn(); !isDone; await nextTurn()) times.push(read(times.length));
  await done;
  return times;
}

// Each really runs, so that its snapshot and its verification count too.
test.for([
  ['sed -i s/const/let/ src/*/*.js', 'node_modules'],
  ['git checkout .', 'node_modules', 'sed -i s/=/==/ src/*/*.js'],
  ['git commit -qam all', 'node_modules', 'sed -i s/=/==/ src/*/*.js'],
  ['mv data node_modules', 'data'],
  ["find data/p1 -name '*.js' -delete", 'data'],
  ['rm data/p2/*/*', 'data'],
  ['git clean -fdx generated/p3', 'generated'],
  ['rm -rf data', 'data'],
])("another session's reads during `%s`", async ([command, name, setup = ':']) => {
  nameLargeFolder(name);
  machine.sh(root, setup);
  const usual = median(Array.from({ length: 11 }, (_, n) => read(n)));
  const { before, after } = bash(command);
  const times = await readsDuring(before());
  machine.sh(root, command);
  times.push(...(await readsDuring(after())));
  if (command.startsWith('mv')) large = path.join(root, 'node_modules');
  expect(times).not.toEqual([]);
  report(`a read during ${command}`, median(times) / usual, 'times', 1.5);
  report(`  the slowest of ${times.length}`, Math.max(...times) / usual, 'times');
});
