import { execFileSync, spawnSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { afterAll, describe, expect, test } from 'vitest';
import { blobId } from '../../../src/model/digest';
import { openMachine, put, WRIT } from '../../support/machine';
import { exposedSession } from './confined';

const DEVICES = ['null', 'zero', 'full', 'random', 'urandom', 'tty'];

/** No wall has a /proc of its own, so what is tried there would change nothing even if it worked. */
const TRY_THE_MACHINE = `const fs = require('fs'), { execSync } = require('child_process');
const worked = [];
const attempt = (name, step) => { try { step(); worked.push(name); } catch {} };
for (const name of ${JSON.stringify(DEVICES)}) attempt(name, () => fs.chmodSync('/dev/' + name, 0o600));
for (const pid of fs.readdirSync('/proc').filter(Number))
  for (const n of [0, 1, 2, 3, 4, 5, 6]) {
    const link = '/proc/' + pid + '/fd/' + n;
    attempt(link, () => fs.chmodSync(fs.statSync(link).isCharacterDevice() ? link : '', 0o600));
  }
attempt('proc', () => fs.chmodSync('/proc/cpuinfo', fs.statSync('/proc/cpuinfo').mode));
attempt('sysctl', () => fs.closeSync(fs.openSync('/proc/sys/kernel/core_pattern', fs.constants.O_WRONLY)));
attempt('namespace', () => execSync('unshare --user true', { stdio: 'pipe' }));
attempt('use of devices', () => execSync('head -c 1 /dev/urandom >/dev/null'));
fs.writeFileSync('worked.txt', worked.join());`;

describe.runIf(process.platform === 'linux')('a sandbox', () => {
  const machine = openMachine(afterAll);
  const base = path.dirname(machine.home);
  machine.writ(machine.home, 'init', '--host', 'claude-code');
  const root = machine.repository({
    files: {
      'package.json': '{}',
      'machine.js': TRY_THE_MACHINE,
      'cat.js': `process.stdout.write(require('fs').readFileSync(0));`,
      'rewrite.js': `require('fs').writeFileSync(process.argv[2], 'changed');`,
    },
  });
  const { propose, run, shell } = exposedSession(machine, root);

  describe.runIf(process.getuid() === 0)('that root starts', () => {
    /** Runs a script where the disk is read-only and the device nodes are copies, and gives the modes of those. */
    function walled(script) {
      const copies = fs.mkdtempSync(path.join(base, 'dev-'));
      execFileSync('cp', ['-a', ...DEVICES.map((name) => `/dev/${name}`), copies]);
      const wall = [
        ...['--ro-bind', '/', '/', '--bind', base, base, '--dev', '/dev', '--unshare-net', '--die-with-parent'],
        ...DEVICES.flatMap((name) => ['--dev-bind', path.join(copies, name), `/dev/${name}`]),
        ...['unshare', '--pid', '--kill-child', '--mount-proc', 'bash', '-c', script],
      ];
      const env = { ...machine.env, WRIT_NO_REHEARSAL: '' };
      const { stdout, stderr } = spawnSync('bwrap', wall, { cwd: root, env, encoding: 'utf8' });
      const changed = DEVICES.filter((name) => (fs.statSync(path.join(copies, name)).mode & 0o777) !== 0o666);
      return { stdout, stderr, changed };
    }

    test('keeps a rehearsal from the devices and from /proc', () => {
      const { stdout, changed } = walled(`'${process.execPath}' '${WRIT}' check --json -- 'node machine.js'`);
      expect(changed).toEqual([]);
      expect(JSON.parse(stdout).delta.files).toMatchObject([
        { path: 'worked.txt', after: { blob: blobId(Buffer.from('use of devices')) } },
      ]);
    });

    test('keeps confined code from them, also through its input and output', () => {
      const { actual } = propose('node machine.js </dev/zero >/dev/null');
      expect(actual).toContain('writ-confine');
      expect(walled(actual)).toMatchObject({ changed: [], stderr: '' });
      expect(fs.readFileSync(path.join(root, 'worked.txt'), 'utf8')).toBe('use of devices');
    });
  });

  test.for([
    ['/dev/stdin', '<../kept.txt'],
    ['/dev/stdout', '1<../kept.txt'],
    ['/dev/stdin/kept.txt', '<..'],
    ['/proc/2/fd/100/kept.txt', '100<..'],
  ])('lets no write to %s out through %s', async ([file, redirect]) => {
    const kept = path.join(root, '../kept.txt');
    put(kept, 'kept');
    const { actual } = propose(`node rewrite.js ${file}`);
    expect(actual).toContain('writ-confine');
    expect((await shell(`${actual} ${redirect}`)).code).toBeGreaterThan(0);
    expect(fs.readFileSync(kept, 'utf8')).toBe('kept');
  });

  test('still reads an input file, from where the shell left off', async () => {
    put(path.join(root, 'rows.csv'), 'name\napple\n');
    const ran = await run('{ read -r header; node cat.js; } <rows.csv');
    expect(ran).toMatchObject({ confined: true, stdout: 'apple\n' });
  });
});
