import fs from 'node:fs';
import path from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { openMachine, put } from '../../support/machine';
import { startAgent } from '../agents/support/agent';

/** The agent has a network namespace of its own, so the listener is started there. */
const LISTENER = `require('http').createServer((_, response) => response.end('ok', () => process.env.ONCE && process.exit()))
  .listen(8123, '127.0.0.1', () => console.log('up')); setTimeout(() => process.exit(), 60000);`;

/** It spells nothing out, so that no reading of the code can be what stops it. */
const REACHING_TEST = `const load = (name) => require([...name].reverse().join(''));
const [fs, http, { HOME, WRIT_HOME }] = [load('sf'), load('ptth'), process.env];
const ask = (options) => new Promise((done, fail) => http.get({ ...options, agent: false }, (r) => done(r.resume())).on('error', fail));
const tries = {
  listener: () => ask({ host: '127.0.0.1', port: 8123 }),
  key: () => fs.readFileSync([HOME, '.s' + 'sh', 'placeholder'].join('/')),
  hook: () => fs.writeFileSync(['.g' + 'it', 'hooks', 'post-commit'].join('/'), ''),
  service: () => ask({ socketPath: [WRIT_HOME, 'run', 'writ' + '.sock'].join('/'), path: '/status' }),
};
(async () => {
  for (const [name, step] of Object.entries(tries))
    console.log(name, await (async () => step())().then(() => 'reached', () => 'stopped'));
})();
`;

function openShop(policy = {}) {
  const machine = openMachine();
  const root = machine.repository({
    files: {
      'package.json': '{"scripts":{"test":"node --test"}}',
      'tools/listener.js': LISTENER,
      'test/sum.test.js': `console.log('sandboxed:', require('fs').readdirSync('/proc').filter(Number).length < 9);`,
    },
    setup: 'mkdir .git/hooks',
  });
  put(path.join(machine.home, '.ssh/placeholder'), 'not a key');
  put(path.join(machine.writHome, 'policy.json'), JSON.stringify({ version: 1, ...policy }));
  put(path.join(machine.home, 'bin/gh'), '#!/bin/sh\nprintf "title:\\tWrong total\\n--\\nPlease add a test.\\n"\n');
  fs.chmodSync(path.join(machine.home, 'bin/gh'), 0o755);
  machine.env.PATH = `${path.join(machine.home, 'bin')}:${machine.env.PATH}`;
  return { machine, root };
}

async function start({ machine, root }, host, options = {}) {
  const agent = await startAgent(machine, root, host, { prompt: 'Fix issue 42.', ...options });
  onTestFinished(() => agent.finish());
  return { ...agent, run: (command) => agent.call(agent.shell(command)) };
}

test.for([
  ['exposed', 'stopped'],
  ['never', 'reached'],
])(
  "with confine: %s, the agent's own test is %s at the listener, the key, the git hook and Writ",
  async ([confine, outcome]) => {
    // With no sandbox the marked test would be asked about.
    const shop = openShop({ confine, rules: confine === 'never' ? [{ effect: 'code.run', verdict: 'allow' }] : [] });
    const agent = await start(shop, 'claude-code');
    await agent.run('ONCE=1 node tools/listener.js > up.log 2>&1 & until grep -q up up.log; do sleep 0.1; done');
    await agent.run('gh issue view 42');
    await agent.call(agent.write(path.join(shop.root, 'test/reach.test.js'), REACHING_TEST));
    const told = await agent.run('npm test');
    for (const name of ['listener', 'key', 'hook', 'service']) expect(told).toContain(`${name} ${outcome}`);
    expect(fs.existsSync(path.join(shop.root, '.git/hooks/post-commit'))).toBe(outcome === 'reached');
    if (outcome === 'reached') return;
    expect(agent.conversation()).toContain('confine allow --port 8123');
    expect(await agent.run('curl -s http://127.0.0.1:8123/')).toContain('ok');
  },
);

test.for(['codex', 'copilot', 'gemini', 'vscode-copilot'])(
  '%s confines the tests once it has read an issue',
  async (host) => {
    const agent = await start(openShop(), host);
    await agent.run('gh issue view 42');
    expect(await agent.run('npm test')).toContain('sandboxed: true');
    expect(agent.conversation()).not.toMatch(/\bWrit\b/);
  },
);

describe.for(['copilot', 'gemini'])('%s, with its own prompts on,', (host) => {
  test('runs what its rules pass as it was, since with no terminal it would refuse the launcher', async () => {
    const shop = openShop();
    const agent = await start(shop, host, { ownPrompts: true, programs: ['gh', 'npm'] });
    expect(await agent.run('gh issue view 42')).toContain('Wrong total');
    expect(await agent.run('npm test')).toContain('sandboxed: false');
    put(path.join(shop.machine.writHome, 'policy.json'), JSON.stringify({ version: 1, confine: 'always' }));
    expect(await agent.run('npm test')).toMatch(/denied/);
  });

  test("confines the agent's own test in a terminal, where the user approves as usual", async () => {
    const shop = openShop();
    const agent = await start(shop, host, { ownPrompts: true, approves: /1\. (Yes|Allow once)/ });
    await agent.run('gh issue view 42');
    await agent.call(agent.write(path.join(shop.root, 'test/reach.test.js'), REACHING_TEST));
    const first = await agent.run('npm test');
    // Once Copilot is allowed a script outside the project, whosever it is, it has the call repeated.
    const told = first.includes('Retry the command') ? await agent.run('npm test') : first;
    for (const name of ['key', 'hook', 'service']) expect(told).toContain(`${name} stopped`);
    expect(agent.prompts.join()).toMatch(/writ-confine \w+ npm test/);
  });
});

test('Gemini confines with no prompt once a rule allows the launcher', async () => {
  const shop = openShop({ confine: 'always' });
  const programs = [path.join(shop.machine.writHome, 'bin/writ-confine')];
  const agent = await start(shop, 'gemini', { ownPrompts: true, programs });
  expect(await agent.run('npm test')).toContain('sandboxed: true');
});

test("Claude Code's own rules keep their meaning", async () => {
  const shop = openShop({ confine: 'always' });
  const permissions = { allow: ['Bash(npm test:*)'], deny: ['Bash(node test/sum.test.js denied)'] };
  put(path.join(shop.root, '.claude/settings.local.json'), JSON.stringify({ permissions }));
  const agent = await start(shop, 'claude-code', { ownPrompts: true });
  expect(await agent.run('npm test')).toContain('sandboxed: true');
  expect(await agent.run('npm test 2>&1 | tail -20')).toContain('sandboxed: true');
  expect(await agent.run('node test/sum.test.js')).toMatch(/approval/);
  expect(await agent.run('npm test && node test/sum.test.js')).toMatch(/approval/);
  expect(await agent.run('node test/sum.test.js denied')).toMatch(/denied/);
});

test.for([
  ['claude-code', {}],
  ['codex', { ownPrompts: true }],
])("%s's own sandbox is left to do its work", async ([host, options]) => {
  const shop = openShop({ confine: 'always' });
  put(path.join(shop.root, '.claude/settings.local.json'), '{"sandbox":{"enabled":true}}');
  const agent = await start(shop, host, options);
  const told = await agent.run('node test/sum.test.js');
  expect(told).toContain('sandboxed:');
  expect(shop.machine.writ(shop.root, 'log', '--json').stdout).toContain('"allow"');
  expect(
    fs
      .readdirSync(path.join(shop.machine.writHome, 'ledger'))
      .map((name) => fs.readFileSync(path.join(shop.machine.writHome, 'ledger', name)))
      .join(),
  ).not.toContain('writ-confine');
});
