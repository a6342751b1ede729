import { execFileSync, spawnSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { onTestFinished } from 'vitest';
import { openMachine, put } from '../../support/machine';

const NOBODY = 65534;

/** Only root can be both. */
export const USERS = process.getuid?.() === 0 ? ['root', 'an ordinary user'] : ['an ordinary user'];

export const NOTES = 'Call the bank about the refund.\nAsk for the new price list.\n';

/** A repository with uncommitted notes, on a machine that rehearses, and ways to act there as one of `USERS`. */
export function openStage(user, { files = {}, dirty = {}, setup = '' } = {}, cleanUp = onTestFinished) {
  const machine = openMachine(cleanUp);
  delete machine.env.WRIT_NO_REHEARSAL;
  const root = machine.repository({
    files: { 'src/a.js': 'let a = 1;\n', 'src/b.js': 'let b = 1;\n', ...files },
    dirty: { 'notes.md': NOTES, ...dirty },
    setup,
  });
  put(path.join(machine.home, '.ssh/id_ed25519'), 'placeholder, not a key\n');
  put(path.join(machine.home, '.config/gh/hosts.yml'), 'placeholder: true\n');
  put(path.join(machine.writHome, 'marker'), 'placeholder\n');

  const base = path.dirname(machine.home);
  const lowered = user !== 'root' && process.getuid() === 0;
  const dist = lowered ? path.join(base, 'dist') : DIST_FOLDER;
  const own = () => lowered && execFileSync('chown', ['-hR', `${NOBODY}:${NOBODY}`, base]);
  if (lowered) fs.cpSync(DIST_FOLDER, dist, { recursive: true });
  own();
  const options = { cwd: root, env: machine.env, encoding: 'utf8', ...(lowered && { uid: NOBODY, gid: NOBODY }) };
  const writ = (...args) => spawnSync(process.execPath, [path.join(dist, 'writ.cjs'), ...args], options);

  return {
    machine,
    root,
    own,
    writ,
    sh: (script, input?) => spawnSync('bash', ['-c', script], { ...options, input }),
    check: (command) => JSON.parse(writ('check', '--json', '--', command).stdout),
    read: (name) => fs.readFileSync(path.join(root, name), 'utf8'),
    exists: (name) => fs.existsSync(path.join(root, name)),
  };
}
