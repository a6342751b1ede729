import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { afterAll, describe, expect, test } from 'vitest';
import { openMachine } from '../../support/machine';
import { exposedSession } from './confined';

const NOBODY = { uid: 65534, gid: 65534 };

const FILES = {
  'package.json': '{"scripts":{"test":"node --test"}}',
  'test/sum.test.js': `require('node:test')('a server of its own answers', async () => {
    const server = require('node:http').createServer((_, response) => response.end('3')).listen(0);
    const text = await (await fetch('http://localhost:' + server.address().port)).text();
    server.close().closeAllConnections();
    require('node:assert').equal(text, '3');
  });`,
  'test_sum.py': `import multiprocessing, tempfile, unittest
class Sum(unittest.TestCase):
    def test_sum(self):
        with tempfile.TemporaryFile(), multiprocessing.Manager() as manager:
            self.assertEqual(sum(manager.list([1, 2])), 3)
`,
  'Cargo.toml': '[package]\nname = "shop"\nversion = "0.1.0"\nedition = "2021"\n[lib]\ndoctest = false\n',
  'src/lib.rs': '#[test]\nfn adds() {\n    assert_eq!(1 + 2, 3);\n}\n',
};

const USERS = process.getuid() === 0 ? { root: {}, 'an ordinary user': NOBODY } : { 'an ordinary user': {} };

describe.for(Object.entries(USERS))('as %s', ([, user]) => {
  const machine = openMachine(afterAll);
  const root = machine.repository({ files: FILES });
  fs.mkdirSync(path.join(machine.home, '.cargo'));
  // Another user can read neither the checkout nor the toolchains in this user's home folder.
  const [node, dist] = ['node', 'dist'].map((name) => path.join(machine.temp, name));
  fs.copyFileSync(process.execPath, node);
  fs.cpSync(DIST_FOLDER, dist, { recursive: true });
  const env = { ...machine.env, PATH: `/usr/bin:/bin:${path.dirname(process.execPath)}` };
  if (user.uid) execFileSync('chown', ['-R', `${user.uid}:${user.gid}`, path.dirname(machine.home)]);
  execFileSync(node, [path.join(dist, 'writ.cjs'), 'init', '--host', 'claude-code'], { cwd: root, env, ...user });
  const { run } = exposedSession(machine, root, { env, user });

  test.for([
    ['npm test', /pass 1/],
    ['python3 -m unittest', /Ran 1 test.*OK/s],
    ['cargo test', /1 passed/],
  ])('%s passes confined', async ([command, expected]) => {
    const { stdout, stderr, ...rest } = await run(command);
    expect(stdout + stderr).toMatch(expected);
    expect(stderr).not.toMatch(/warning/i);
    expect(rest).toMatchObject({ confined: true, code: 0, note: undefined });
  });
});
