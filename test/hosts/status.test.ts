import fs from 'node:fs';
import path from 'node:path';
import { afterAll, expect, onTestFinished, test } from 'vitest';
import { HOSTS } from '../../src/hosts/hosts';
import { connect } from '../../src/hosts/setup/connect';
import { agentStatuses, inspect } from '../../src/hosts/setup/status';
import { HostName } from '../../src/model/action';
import { Policies } from '../../src/pipeline/policy-files';
import { AgentStatus } from '../../src/protocol/editor';
import { locations } from '../../src/protocol/locations';
import { openMachine, put } from '../support/machine';

const machine = openMachine(afterAll);
const places = { ...locations(machine.env), env: machine.env };
const root = machine.repository();
for (const host of HostName.options) connect(host, places);

const settingsFile = (host, where) => HOSTS[host].hooks(where).file;

async function statusOf(host, probe = false) {
  return (await agentStatuses(places, { folders: [root], probe })).find((status) => status.host === host);
}

/** Changes a file until the test ends. */
function change(file, revise) {
  const before = fs.existsSync(file) ? fs.readFileSync(file, 'utf8') : undefined;
  put(file, revise(before));
  onTestFinished(() => (before === undefined ? fs.rmSync(file) : put(file, before)));
}

test.each([
  ['claude-code', '.claude/settings.local.json', '{"disableAllHooks": true}', '{"disableAllHooks": false}'],
  ['claude-code', '.claude/settings.json', '{"disableAllHooks": false, "disableAllHooks": true}', '{}'],
  [
    'copilot',
    '.claude/settings.json',
    '\ufeff{"disableAllHooks": true, /* why */}',
    '{"x": {"disableAllHooks": true}}',
  ],
  ['copilot', '.github/copilot/settings.json', '{"disableAllHooks": true}', '{ broken'],
  ['copilot', '.vscode/settings.json', '{"chat.useHooks": false}', '{"chat.useHooks": true}'],
  [
    'copilot',
    '../../.config/Code/User/settings.json',
    '{"chat.hookFilesLocations": {"~/.copilot/hooks": false}}',
    '{"chat.hookFilesLocations": {".github/hooks": false}}',
  ],
  ['codex', '.codex/config.toml', '[features]\r\nhooks = false', '[features]\napps = false'],
  ['gemini', '.gemini/settings.json', '{"hooksConfig": {"enabled": false}}', '{"hooksConfig": {"enabled": true}}'],
  [
    'gemini',
    '.gemini/settings.json',
    '{"hooksConfig": {"disabled": ["writ"]}}',
    '{"hooksConfig": {"disabled": ["lint"]}}',
  ],
  ['qwen', '.qwen/settings.json', '{"disableAllHooks": true}', '{"disableAllHooks": false}'],
  [
    'pi',
    '../../.pi/agent/settings.json',
    '{"extensions": ["-extensions/writ.js"]}',
    '{"extensions": ["-builtin:mcp"]}',
  ],
])('%s: a switch in %s is a problem: %s', async (host, name, off, harmless) => {
  const file = path.join(root, name);
  change(file, () => off);
  expect((await statusOf(host)).problems.join()).toContain(file);
  put(file, harmless);
  expect((await statusOf(host)).problems.join()).not.toContain(file);
});

test.each([
  ['a matcher', (text) => text.replace('"PreToolUse": [\n      {', '$&"matcher": "Read",'), 'PreToolUse'],
  ['a short timeout', (text) => text.replace('600', '1'), 'SessionStart'],
  ['a comment', (text) => `// mine\n${text}`, 'while it has comments'],
  ['a trailing comma', (text) => `\ufeff${text.replace(/\s*}\s*$/, ',}')}`, 'while it has a trailing comma'],
  ['a syntax error', (text) => text.replace('{', '{{'), 'not valid JSON'],
])('hooks with %s are a problem', async (_name, revise, problem) => {
  change(settingsFile('claude-code', places), revise);
  expect((await statusOf('claude-code')).problems).toEqual([expect.stringContaining(problem)]);
});

test("hooks under COPILOT_HOME do not reach VS Code's Local agent", () => {
  const other = openMachine();
  const moved = { ...locations(other.env), env: { COPILOT_HOME: path.join(other.home, 'moved') } };
  fs.mkdirSync(path.join(other.home, '.config/Code/User'), { recursive: true });
  connect('copilot', moved);
  expect(inspect('copilot', moved, []).problems).toEqual([expect.stringContaining('without COPILOT_HOME')]);
  connect('copilot', { ...moved, env: {} });
  expect(inspect('copilot', moved, []).problems).toEqual([]);
});

test('Codex hooks that the user has not trusted are a problem', async () => {
  expect((await statusOf('codex')).problems).toEqual([expect.stringContaining('until you trust them')]);
});

test('writ doctor probes every hook, records nothing, and fails while there is a problem', () => {
  const { status, stdout } = machine.writ(root, 'doctor', '--json');
  const agents = AgentStatus.array().parse(JSON.parse(stdout));
  expect(agents).toMatchObject(
    HostName.options.map((host) => ({ host, connected: true, probed: true, lastHeard: null })),
  );
  expect(status).toBe(1);
  expect(machine.writ(root, 'log', '--json').stdout).toBe('');
});

test.each([
  ['lets the call through', 'exit 0', 'let through'],
  ['prints junk before its denial', `echo hello; echo '{"decision":"deny","reason":"x"}'`, 'let through'],
  ['prints another denial', `echo '{"decision":"deny","reason":"not JSON"}'`, 'wrong answer'],
  ['fails', 'echo no runtime >&2; exit 2', 'no runtime'],
])('the probe finds a client that %s', async (_name, script, problem) => {
  change(path.join(places.bin, 'writ-hook'), () => script);
  expect(await statusOf('gemini', true)).toMatchObject({ probed: false, problems: [expect.stringContaining(problem)] });
});

test('the off switch is a problem, unless a locked managed policy overrules it', async () => {
  const managedPolicy = path.join(machine.temp, 'managed.json');
  const problems = async () => {
    const isSwitchedOff = new Policies({ ...places, managedPolicy }).isSwitchedOff();
    const statuses = await agentStatuses(places, { folders: [], probe: false, isSwitchedOff });
    return statuses.find(({ host }) => host === 'cursor').problems;
  };
  change(path.join(places.writHome, 'off'), () => '');
  expect(await problems()).toEqual([expect.stringContaining('switched off')]);
  put(managedPolicy, '{"version": 1, "locked": true}');
  expect(await problems()).toEqual([]);
});

test.each(['opencode', 'pi', 'cline'])("%s: a hook's file that was changed is a problem", async (host) => {
  change(settingsFile(host, places), (text) => `${text}\n`);
  expect((await statusOf(host)).problems).toEqual([expect.stringContaining('were changed')]);
});

test("a hook of Cline's that may not be executed is a problem, which connecting mends", async () => {
  fs.chmodSync(settingsFile('cline', places), 0o600);
  expect((await statusOf('cline')).problems).toEqual([expect.stringContaining('PreToolUse')]);
  expect(connect('cline', places).changed).toBe(true);
  expect((await statusOf('cline')).problems).toEqual([]);
});
