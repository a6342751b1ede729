import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { pathToFileURL } from 'node:url';
import { expect, test } from 'vitest';
import { openMachine } from '../support/machine';
import { runInstaller } from './editor/support/install';

const npm = (cwd, ...args) => runInstaller(cwd, 'npm', [...args, '--no-audit', '--no-fund']);

const SOURCES = {
  'npm pack': (into) => {
    npm('.', 'pack', '--ignore-scripts', '--pack-destination', into);
    return path.join(
      into,
      fs.readdirSync(into).find((name) => name.endsWith('.tgz')),
    );
  },
  'a git URL': () => `git+${pathToFileURL(process.cwd())}`,
};

test.each(Object.keys(SOURCES))('installed from %s, Writ guards an agent after its package is gone', (source) => {
  const machine = openMachine();
  const root = machine.repository({ files: { 'a.txt': 'one\n' }, dirty: { 'a.txt': 'one\ntwo\n' } });
  const prefix = path.join(machine.home, 'tools');
  npm(machine.temp, 'install', '--prefix', prefix, SOURCES[source](machine.temp));
  machine.sh(root, `'${prefix}/node_modules/.bin/writ' init --host claude-code`);
  fs.rmSync(prefix, { recursive: true });

  const { hooks } = JSON.parse(fs.readFileSync(path.join(machine.home, '.claude/settings.json'), 'utf8'));
  const propose = (command) => {
    const call = { hook_event_name: 'PreToolUse', tool_name: 'Bash', tool_input: { command }, tool_use_id: command };
    const input = JSON.stringify({ session_id: 's', cwd: root, ...call });
    return spawnSync('sh', ['-c', hooks.PreToolUse[0].hooks[0].command], { env: machine.env, input, encoding: 'utf8' });
  };
  expect(propose('git status')).toMatchObject({ status: 0, stdout: '' });
  expect(propose('git reset --hard').stdout).toMatch(/"ask".*a\.txt/);
  // The parsers that load from files of their own.
  expect(propose(`python3 -c "import os; os.remove('a.txt')"`).stdout).toMatch(/"ask".*delete a\.txt/);
  expect(propose(`psql -c 'drop table orders'`).stdout).toMatch(/"ask".*lose the table orders/);
});

test('a global install from a git URL works with --install-links, and without it names that command', () => {
  const machine = openMachine();
  const install = (...flags) =>
    npm(machine.temp, 'install', '--global', '--prefix', machine.home, ...flags, SOURCES['a git URL']());
  expect(install).toThrow(/npm install --global --install-links git\+file:/);
  install('--install-links');
  expect(machine.sh(machine.temp, `'${machine.home}/bin/writ' --version`)).toContain(WRIT_VERSION);
});
