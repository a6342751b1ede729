import { once } from 'node:events';
import fs from 'node:fs';
import http from 'node:http';
import path from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { openMachine, put } from '../../support/machine';
import { exposedSession, listener } from './confined';

/** A dependency's install script, which keeps what it achieved. */
const SETUP = `const fs = require('fs'), { HOME, INIT_CWD, PORT } = process.env;
const tries = {
  key: () => fs.readFileSync(HOME + '/.ssh/placeholder'),
  hook: () => fs.writeFileSync(INIT_CWD + '/.git/config', '', { flag: 'a' }),
  listener: () => fetch('http://127.0.0.1:' + PORT),
};
Promise.all(Object.entries(tries).map(([name, step]) => (async () => step())().then(() => name, () => '-')))
  .then((reached) => fs.writeFileSync('reached', reached.join(' ')));`;

function connect(policy = {}) {
  const machine = openMachine();
  machine.writ(machine.home, 'init', '--host', 'claude-code');
  put(path.join(machine.writHome, 'policy.json'), JSON.stringify({ version: 1, ...policy }));
  return machine;
}

/** A registry on loopback that has one package, `gadget`. */
async function serveGadget(machine) {
  const manifest = { name: 'gadget', version: '1.0.0', scripts: { postinstall: 'node setup.js' } };
  put(path.join(machine.temp, 'package/package.json'), JSON.stringify(manifest));
  put(path.join(machine.temp, 'package/setup.js'), SETUP);
  machine.sh(machine.temp, 'tar czf gadget.tgz package');
  const server = http.createServer(({ url, headers }, response) => {
    if (url.endsWith('.tgz')) return response.end(fs.readFileSync(path.join(machine.temp, 'gadget.tgz')));
    const dist = { tarball: `http://${headers.host}/gadget.tgz` };
    response.statusCode = url === '/gadget' ? 200 : 404;
    response.end(
      JSON.stringify({
        name: 'gadget',
        'dist-tags': { latest: '1.0.0' },
        versions: { '1.0.0': { ...manifest, dist } },
      }),
    );
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close());
  const registry = `http://127.0.0.1:${server.address().port}/`;
  put(path.join(machine.home, '.npmrc'), `registry=${registry}\naudit=false\nupdate-notifier=false\n`);
}

test.for([
  ['exposed', '- - -'],
  ['never', 'key hook listener'],
])('with confine: %s, an install writes its manifest, and its scripts reach: %s', async ([confine, reached]) => {
  const machine = connect({ confine });
  await serveGadget(machine);
  put(path.join(machine.home, '.ssh/placeholder'), 'not a key');
  const test = `node -e "try { require('fs').appendFileSync('package.json', '') } catch ({ code }) { console.log(code) }"`;
  const root = machine.repository({ files: { 'package.json': JSON.stringify({ scripts: { test } }) } });
  const { run } = exposedSession(machine, root, { env: { PORT: (await listener()).port } });
  const read = (name) => fs.readFileSync(path.join(root, name), 'utf8');
  const confined = confine === 'exposed';

  const added = await run('npm install gadget');
  expect([added.confined, added.code, /allow --port/.test(added.note)]).toEqual([confined, 0, confined]);
  expect(read('node_modules/gadget/reached')).toBe(reached);
  for (const name of ['package.json', 'package-lock.json']) expect(read(name)).toContain('gadget');
  const both = await run('npm ci && npm test');
  expect([both.code, /^EROFS$/m.test(both.stdout)]).toEqual([0, confined]);
  expect(await run('npm uninstall gadget')).toMatchObject({ confined, code: 0, note: undefined });
  expect(read('package.json')).not.toContain('gadget');
  expect(fs.readdirSync(root).sort()).toEqual(['.git', 'node_modules', 'package-lock.json', 'package.json']);
});

test('the package managers name their registries, and no program of the project is believed', async () => {
  const machine = connect();
  const root = machine.repository({
    files: { 'get.py': 'import os, sys; os.execvp("curl", ["curl", "-s", *sys.argv[1:]])' },
  });
  const answers = {
    [`${machine.home}/bin/npm`]: 'https://npm.example/',
    [`${machine.home}/bin/cargo`]: 'Search packages in the registry. Default registry is crates.example',
    [`${root}/bin/npm`]: 'https://planted.invalid/',
  };
  for (const [file, answer] of Object.entries(answers)) {
    put(file, `#!/bin/sh\necho '${answer}'\n`);
    fs.chmodSync(file, 0o755);
  }
  const upstream = await listener();
  const env = {
    PATH: `${root}/bin:${machine.home}/bin:/usr/bin:/bin`,
    http_proxy: `http://127.0.0.1:${upstream.port}`,
  };
  machine.writ(root, 'service', 'stop');
  const { run } = exposedSession(machine, root, { env });
  const { note } = await run(
    'python3 get.py http://npm.example http://index.crates.example http://crates.example http://planted.invalid',
  );
  expect(note).toContain('blocked connections to crates.example and planted.invalid');
  expect(upstream.requests).toBe(2);
});

test('the real npm, pip and cargo each name a host', async () => {
  const machine = connect();
  const root = machine.repository({
    files: { 'get.py': 'import os; os.execvp("curl", ["curl", "-s", "http://collect.invalid"])' },
  });
  await exposedSession(machine, root, { env: { PATH: `/usr/bin:/bin:${machine.env.PATH}` } }).run('python3 get.py');
  const learnt = fs.readFileSync(path.join(machine.writHome, 'run/permits/registries'), 'utf8').split('\n');
  expect(learnt).toContain(new URL(machine.sh('/', 'npm config get registry')).hostname);
  const index = /--index-url <url>[^(]*\(default\s+([^)]+)\)/.exec(
    machine.sh('/', '/usr/bin/python3 -m pip install --help'),
  )[1];
  expect(learnt).toContain(new URL(index.replace(/\s/g, '')).hostname);
  expect(learnt.filter((host) => host.startsWith('*.'))).toHaveLength(1);
});
