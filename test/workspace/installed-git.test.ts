import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { openMachine, put } from '../support/machine';

const REAL_GIT = execFileSync('sh', ['-c', 'command -v git'], { encoding: 'utf8' }).trim();

/** A repository with uncommitted work, and a git in `folder`, first on the PATH, that notes each run of it. */
function scene(folder, version = '2.39.0') {
  const machine = openMachine();
  const root = machine.repository({ files: { 'a.txt': 'one\n' }, dirty: { 'a.txt': 'two\n' } });
  const [git, log] = [path.resolve(root, folder(machine, root), 'git'), path.join(machine.temp, 'runs')];
  put(log, '');
  put(
    git,
    `#!/bin/sh\necho "$1" >>'${log}'\n[ "$1" = --version ] && exec echo git version ${version}\nexec '${REAL_GIT}' "$@"\n`,
  );
  fs.chmodSync(git, 0o755);
  machine.env.PATH = `${folder(machine, root)}:${machine.env.PATH}`;
  const check = () => JSON.parse(machine.writ(root, 'check', '--json', '--', 'git reset --hard').stdout);
  return { machine, root, check, runs: () => new Set(fs.readFileSync(log, 'utf8').split('\n').filter(Boolean)) };
}

const installed = ({ home }) => path.join(home, 'tools (née old)');

test.each(['2.27.0', '2.30.9', '2.4.0'])('git %s never reads a repository, and the user is told why', (version) => {
  const { machine, root, check, runs } = scene(installed, version);
  expect(check().verdict).not.toBe('allow');
  expect(JSON.stringify(check())).toContain('Install git 2.31 or later');
  expect(machine.writ(root, 'doctor').stderr).toContain(`git ${version} is too old`);
  expect([...runs()]).toEqual(['--version']);
});

test.each(['2.31.0', '2.100.1.windows.1', '3.0.0'])('git %s is used', (version) => {
  const { check, runs } = scene(installed, version);
  expect(check().reasons).toMatchObject([{ message: expect.stringContaining('a.txt') }]);
  expect(runs()).toContain('status');
});

test.each([
  ['"."', () => '.'],
  ['a relative folder', () => 'bin'],
  ['node_modules', (_machine, root) => path.join(root, 'node_modules/.bin')],
])("the project's own git is not run, with %s on the PATH", (_name, folder) => {
  const { check, runs } = scene(folder);
  expect(check().verdict).toBe('ask');
  expect([...runs()]).toEqual([]);
});

test.runIf(process.getuid?.() === 0)("another user's repository asks, with git's remedy", () => {
  const { machine, root, check } = scene(installed);
  machine.sh(root, 'chown -R 12345 .');
  expect(JSON.stringify(check())).toContain(`git config --global --add safe.directory ${root}`);
});
