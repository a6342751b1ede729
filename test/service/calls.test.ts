import fs from 'node:fs';
import path from 'node:path';
import { expect, test, vi } from 'vitest';
import { HOSTS } from '../../src/hosts/hosts';
import { editorMethods } from '../../src/service/editor-methods';
import { openMachine, put } from '../support/machine';
import { openService, openSession, readDecisions } from '../support/session';
import { addDependency, SHOP } from './scene';

function open(policy?) {
  const machine = openMachine();
  const root = machine.repository({ ...SHOP, dirty: { ...SHOP.dirty, 'notes.md': 'Only copy.\n' } });
  if (policy) put(path.join(machine.writHome, 'policy.json'), JSON.stringify({ version: 1, ...policy }));
  const service = openService(machine);
  const editCart = {
    tool: 'Edit',
    input: { file_path: path.join(root, 'src/cart.js'), old_string: '1', new_string: '2' },
  };
  /** Copilot has no call ids. */
  const copilot = (event, payload) =>
    service.hooks.reply(
      HOSTS.copilot.read(
        JSON.stringify({ hook_event_name: event, session_id: 'c', timestamp: '', cwd: root, ...payload }),
      ),
      new AbortController().signal,
    );
  return {
    machine,
    root,
    service,
    agent: openSession(machine, root, { service }),
    editor: editorMethods(service),
    editCart,
    copilot,
  };
}

const bash = (command) => ({ tool_name: 'Bash', tool_input: { command, description: '' } });
const succeeded = { tool_result: { result_type: 'success', text_result_for_llm: '' } };

test('a pending call gets the same answer again, and an altered or finished one is denied, also after a restart', async () => {
  const { machine, root, agent } = open();
  await agent.prompt('Publish the package.');
  const step = { command: 'npm publish', call: 'one' };
  const first = await agent.propose(step);
  expect(first.consumes).toHaveLength(1);
  expect(await agent.propose(step)).toMatchObject({ id: first.id, reply: { type: 'pass' } });
  expect((await agent.propose({ command: 'ls', call: 'one' })).codes).toEqual(['lease-mismatch']);
  await agent.finish(step, 'one');

  const restarted = openSession(machine, root, { id: agent.id });
  expect((await restarted.propose(step)).codes[0]).toBe('lease-spent');
  expect((await restarted.propose('npm publish')).codes).toEqual(['request-used']);
});

test.each([
  ['npm publish', 'allow'],
  ['npm publish && false', 'ask'],
])('after %s fails, publishing again gets %s', async (command, verdict) => {
  const { agent } = open();
  await agent.prompt('Publish the package.');
  expect((await agent.call({ command, failed: true })).verdict).toBe('allow');
  expect((await agent.propose('npm publish')).verdict).toBe(verdict);
});

test('without call ids, a repeat is the same call until its result, and a prompt delivered twice grants once', async () => {
  const { copilot } = open();
  for (const _ of [1, 2]) await copilot('UserPromptSubmit', { prompt: 'Publish the package.' });
  for (const _ of [1, 2]) expect((await copilot('PreToolUse', bash('npm publish'))).type).toBe('pass');
  for (const _ of [1, 2])
    expect((await copilot('PostToolUse', { ...bash('npm publish'), ...succeeded })).type).toBe('pass');
  expect((await copilot('PreToolUse', bash('npm publish'))).type).toBe('ask');
});

test('a call is judged with the files that earlier calls of its batch will write', async () => {
  const { root, copilot } = open();
  const script = (name, text) =>
    copilot('PreToolUse', { tool_name: 'Write', tool_input: { path: path.join(root, name), file_text: text } });
  await script('list.sh', 'ls\n');
  await script('tidy.sh', 'rm notes.md\n');
  expect((await copilot('PreToolUse', bash('bash list.sh'))).type).toBe('pass');
  expect(await copilot('PreToolUse', bash('bash tidy.sh'))).toMatchObject({
    type: 'ask',
    reason: expect.stringContaining('notes.md'),
  });
});

test('a call that another hook rewrote is an escape, unless it only wraps or extends the command harmlessly', async () => {
  const { agent } = open();
  expect(await agent.finish('ls -l', (await agent.propose('ls')).call)).toEqual({ type: 'pass' });
  expect((await agent.finish('rm gone.md', (await agent.propose('ls')).call)).note).toContain('replaced the command');
  expect((await agent.finish('npm publish', (await agent.propose('ls')).call)).note).toMatch(
    /had not admitted.*publish/,
  );
});

test('a change other than the one committed to is an escape, and one that did not happen is none', async () => {
  const { root, agent, service, editCart } = open();
  const events = [];
  service.windows.all.add({ folders: [root], send: (event) => events.push(event.type) });
  expect(await agent.finish({ ...editCart, failed: true }, (await agent.propose(editCart)).call)).toEqual({
    type: 'pass',
  });
  expect(events).not.toContain('escape');

  const { call } = await agent.propose(editCart);
  put(editCart.input.file_path, 'export const other = 1;\n');
  expect((await agent.finish(editCart, call)).note).toContain('cart.js');
  expect(events).toContain('escape');
});

test("an edit that is reported before it lands is verified once it has, and is the agent's own", async () => {
  const { root, service, editor } = open();
  const file = path.join(root, 'new.txt');
  const operation = { type: 'edit', edits: [{ type: 'write', path: file, content: 'made\n' }] };
  const action = {
    principal: { host: 'vscode-local', session: 'local' },
    call: '1',
    cwd: root,
    tool: 'create_file',
    operation,
  };
  await service.pipeline.propose(action);
  put(file, '');
  expect(await service.pipeline.finish(action, { outcome: 'ok', early: true })).toMatchObject({ escapes: [] });
  put(file, 'made\n');
  const { verification } = await vi.waitUntil(
    () => editor.session({ session: 'local' }).actions.find((past) => past.verification),
    20_000,
  );
  expect(verification).toMatchObject({ escapes: [], observed: { files: [{ path: file }] } });
});

test("the Local agent's terminal keeps its folder, and a new one does not", async () => {
  const { root, service } = open();
  put(path.join(root, 'src/draft.md'), 'Only copy too.\n');
  async function verdict(command) {
    const principal = { host: 'vscode-local', session: 'local' };
    const action = {
      principal,
      call: command,
      cwd: root,
      tool: 'run_in_terminal',
      operation: { type: 'shell', dialect: 'bash', command },
    };
    const { decision } = await service.pipeline.propose(action);
    if (decision.verdict === 'allow') await service.pipeline.finish(action, { outcome: 'ok' });
    return decision.verdict;
  }
  const verdicts = [];
  for (const command of ['rm -f draft.md', 'cd src', 'rm draft.md', 'rm notes.md', 'ls'])
    verdicts.push(await verdict(command));
  expect(verdicts).toEqual(['allow', 'allow', 'ask', 'ask', 'allow']);
});

test("an archive that holds the only copy of the user's file is not the agent's to delete", async () => {
  const { agent } = open();
  for (const command of ['tar cf copy.tar notes.md', 'rm copy.tar', 'tar cf only.tar notes.md && rm notes.md'])
    expect((await agent.call({ command, run: true })).verdict).toBe('allow');
  expect((await agent.propose('rm only.tar')).codes).toEqual(['loss']);
});

test('undo takes back a whole request, and can itself be undone', async () => {
  const { root, agent, editor, editCart } = open();
  const state = () => [fs.readFileSync(editCart.input.file_path, 'utf8'), fs.existsSync(path.join(root, 'made'))];
  await agent.prompt('Change the total.');
  const { prompt } = await agent.call(editCart);
  await agent.call({ command: 'sh -c "date > made"', run: true });

  const { id } = await editor.undo({ id: prompt });
  expect(state()).toEqual(['export const total = 1;\n', false]);
  expect(await editor.undo({ id: prompt })).toMatchObject({ id: null, items: [] });
  await editor.undo({ id });
  expect(state()).toEqual(['export const total = 2;\n', true]);
  expect(editor.session({ session: agent.id }).actions.map(({ undone }) => undone)).toEqual([false, false]);
});

test('observing and a pause admit and record; only observing admits tampering', async () => {
  const observed = open({ profile: 'observe' });
  expect(await observed.agent.propose('npm publish')).toMatchObject({
    codes: ['not-enforced', 'not-requested'],
    reply: { type: 'pass' },
  });

  const { agent, editor } = open();
  editor.pause({ minutes: 5 });
  expect((await agent.propose('npm publish')).verdict).toBe('allow');
  expect((await agent.propose('writ uninstall')).verdict).toBe('deny');
  editor.pause({ minutes: 0 });
  expect((await agent.propose('npm publish')).verdict).toBe('ask');
});

test("Writ answers the host's prompt only when told to, and only where it knows the whole effect", async () => {
  const silent = open();
  expect((await silent.agent.propose(silent.editCart)).reply.type).toBe('pass');
  const { agent, editCart } = open({ answerPrompts: true });
  expect((await agent.propose(editCart)).reply.type).toBe('allow');
  expect((await agent.propose('./build --all')).reply.type).not.toBe('allow');
});

test.each([
  ['a link to nothing', (file) => fs.symlinkSync('moved.json', file), 'it cannot be read (ENOENT)'],
  ['a folder', (file) => fs.mkdirSync(file), 'not a file of at most 1 MiB'],
])('a policy that is %s is broken, and not absent', async (_, make, cause) => {
  const { root, agent, editCart } = open();
  put(path.join(root, '.writ'), 'A file of this name holds no policy.\n');
  expect((await agent.propose(editCart)).verdict).toBe('allow');
  fs.rmSync(path.join(root, '.writ'));
  fs.mkdirSync(path.join(root, '.writ'));
  make(path.join(root, '.writ/policy.json'));
  expect((await agent.propose(editCart)).reasons).toMatchObject([
    { code: 'policy-broken', message: expect.stringContaining(cause) },
  ]);
});

test('a file loses its label when it is deleted', async () => {
  const { root, agent } = open();
  const label = () => agent.history().label(path.join(root, 'copy.txt'));
  await agent.call({ command: 'cat ci.log > copy.txt', run: true });
  expect(label().origin.kind).toBe('ci-log');
  await agent.call({ command: 'rm copy.txt', run: true });
  expect(label()).toBeUndefined();
});

test("a workspace's loosening holds only for the content that the user accepted, and can be previewed", async () => {
  const { root, agent, editor } = open();
  const file = path.join(root, '.writ/policy.json');
  const text = '{"version": 1, "trust": {"packages": ["cart-*"]}}';
  const verdict = async () => (await agent.propose(addDependency(root))).verdict;
  put(file, `\ufeff${text}`);
  expect(await verdict()).toBe('ask');
  expect(editor.previewPolicy({ folders: [root], file: path.join(root, '.writ/policy.json'), text })).toMatchObject([
    { from: 'ask', to: 'allow' },
  ]);

  const { blob, loosens } = (await editor.status({ folders: [root], probe: false })).policies[root].unaccepted;
  expect(loosens).toEqual(['trusts the package cart-*']);
  editor.acceptPolicy({ folder: root, blob });
  expect(await verdict()).toBe('allow');

  put(file, text.replace('cart-*', '*'));
  expect(await verdict()).toBe('ask');
  expect(() => editor.acceptPolicy({ folder: root, blob })).toThrow('changed after you looked');
});

test('a settings file that turns hooks off is not loaded', async () => {
  const { root, agent } = open();
  const file = path.join(root, '.claude/settings.local.json');
  const reload = async (text) => {
    put(file, text);
    return (await agent.send('ConfigChange', { source: 'local_settings', file_path: file })).reply.type;
  };
  expect([await reload('{"model": "small"}'), await reload('{"disableAllHooks": true}')]).toEqual(['pass', 'deny']);
});

test('nothing is admitted that the ledger cannot store', async () => {
  const { agent, service, editCart } = open();
  await agent.prompt('Change the total.');
  vi.spyOn(fs, 'appendFileSync').mockImplementationOnce(() => {
    throw new Error('ENOSPC: no space left on device');
  });
  await expect(agent.propose(editCart)).rejects.toThrow('no space left');
  expect([readDecisions(service), agent.history().admitted]).toEqual([[], []]);
});
