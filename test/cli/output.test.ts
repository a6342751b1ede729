import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { openMachine, put } from '../support/machine';
import { openService, openSession } from '../support/session';

const write = (file) => ({ tool: 'Write', input: { file_path: file, content: 'new\n' } });

/** The lines, without their times and ids. */
const linesOf = ({ stdout }) =>
  stdout
    .trimEnd()
    .split('\n')
    .map((line) => line.replace(/^[\d: -]{19} {2}\w{12} {2}/, ''));

test('log says whose decisions it lists, and can keep to the interruptions', async () => {
  const machine = openMachine();
  const [shop, blog] = [machine.repository(), machine.repository()];
  expect(machine.writ(shop, 'log')).toMatchObject({ stdout: '', stderr: 'Writ has recorded no decision yet.\n' });

  const service = openService(machine);
  const one = openSession(machine, shop, { service, id: 'one' });
  await one.call('ls');
  await one.call('git status');
  await openSession(machine, blog, { service, id: 'two' }).call('npm install cart-kit');

  const asked = [
    `Session two  (claude-code in ${blog})`,
    'ask    npm install cart-kit',
    expect.stringContaining('unbacked-value'),
  ];
  expect(linesOf(machine.writ(shop, 'log'))).toEqual([
    `Session one  (claude-code in ${shop})`,
    'allow  ls',
    'allow  git status',
    ...asked,
  ]);
  expect(linesOf(machine.writ(shop, 'log', '--interruptions'))).toEqual(asked);
  expect(machine.writ(shop, 'log', '--session', 'tow').stderr).toContain('in a session with the id tow');
});

test('log and undo say when they leave out a damaged record', async () => {
  const machine = openMachine();
  const root = machine.repository();
  await openSession(machine, root).call(write(path.join(root, 'new.txt')));
  expect(machine.writ(root, 'log').stderr).toBe('');

  const segment = path.join(machine.writHome, 'ledger/000000000001.jsonl');
  put(segment, fs.readFileSync(segment, 'utf8').replace(/^.*/, 'garbled'));
  for (const command of [['log'], ['undo', '--list']])
    expect(machine.writ(root, ...command)).toMatchObject({
      stdout: expect.stringContaining('new.txt'),
      stderr: expect.stringContaining('left out 1 record'),
    });
});

test('undo lists changes under their prompts, and names the prompt that it takes back', async () => {
  const machine = openMachine();
  const root = machine.repository();
  const agent = openSession(machine, root);
  const scratch = path.join(machine.temp, 'try.js');
  await agent.prompt('Add a cart.');
  await agent.call(write(path.join(root, 'cart.js')));
  await agent.prompt('Now\nthe tax.');
  await agent.call(write(scratch));
  await agent.call(write(path.join(root, 'tax\n> forged.js')));

  expect(linesOf(machine.writ(root, 'undo', '--list'))).toEqual([
    '> Add a cart.',
    'cart.js',
    '> Now the tax.',
    scratch,
    'tax\\n> forged.js',
  ]);
  const rows = linesOf(machine.writ(root, 'undo', '--list', '--json')).map((line) => JSON.parse(line));
  expect(rows.map(({ files }) => files)).toEqual([['cart.js'], [scratch], ['tax\n> forged.js']]);

  expect(linesOf(machine.writ(root, 'undo', rows[0].id, '--request')).slice(0, 2)).toEqual([
    'Taking back the work for "Add a cart."',
    'removed: cart.js',
  ]);
  expect(fs.existsSync(scratch)).toBe(true);
});

test('JSON keeps the value of characters that a terminal acts on, and does not print them raw', () => {
  const machine = openMachine();
  const name = 'a\u009b\u202eb.txt';
  const root = machine.repository({ files: { [name]: 'text\n' } });
  const { stdout } = machine.writ(root, 'check', '--json', '--', 'rm', name);
  expect(stdout).toMatch(/^[ -~]+\n$/);
  expect(JSON.parse(stdout).delta.files[0].path).toBe(name);
});

test('policy does not call a file valid that it never found', () => {
  const machine = openMachine();
  const root = machine.repository({ files: { '.writ/policy.jsonc': '{"version": 1, "profile": "strict"}' } });
  const file = path.join(root, '.writ/policy.json');
  expect(machine.writ(root, 'policy').stdout).toMatch(/^The defaults apply, since there is no policy file/);
  expect(machine.writ(root, 'policy', 'explain').stdout).toContain(`${file} (not there)`);

  const rules = [{ effect: 'git.push', verdict: 'deny', reason: 'Releases go through CI' }];
  put(file, JSON.stringify({ version: 1, confine: 'always', rules }));
  expect(machine.writ(root, 'policy').stdout).toBe(`${file} is valid.\nProfile: balanced.\n`);
  expect(linesOf(machine.writ(root, 'policy', 'explain'))).toEqual(
    expect.arrayContaining(['  confine: always', '  deny git.push: Releases go through CI']),
  );
});

test('doctor claims no silence while Writ is switched off, and init says that it switches Writ on', () => {
  const machine = openMachine();
  const init = () => machine.writ(machine.home, 'init', '--host', 'gemini').stdout;
  expect(init()).not.toContain('switched off');
  put(path.join(machine.writHome, 'off'), '');
  expect(machine.writ(machine.home, 'doctor').stdout).toContain('Last heard from: not known');
  expect(init()).toContain('Writ was switched off, and is on again.');
});
