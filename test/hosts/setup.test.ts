import fs from 'node:fs';
import path from 'node:path';
import fc from 'fast-check';
import { parse } from 'jsonc-parser';
import { afterAll, describe, expect, test } from 'vitest';
import { HOSTS } from '../../src/hosts/hosts';
import { connect, disconnect, refreshClient } from '../../src/hosts/setup/connect';
import { withEntries } from '../../src/hosts/setup/hook-entries';
import { HostName } from '../../src/model/action';
import { locations } from '../../src/protocol/locations';
import { openMachine, put } from '../support/machine';

const PLACES = { ...locations({ HOME: '/home/zoë' }), env: {} };
const settingsFile = (host, where) => HOSTS[host].hooks(where).file;
const scratch = openMachine(afterAll);

/** By event, what connecting the host puts into its settings. */
function entriesFor(host, where) {
  const hooks = HOSTS[host].hooks({ ...where, home: scratch.home });
  hooks.add();
  return new Map(
    Object.entries(JSON.parse(fs.readFileSync(hooks.file, 'utf8')).hooks).map(([event, [entry]]) => [event, entry]),
  );
}

const ENTRIES = entriesFor('claude-code', PLACES);
const connected = (text) => withEntries('settings.json', text, ENTRIES);
const disconnected = (text) => withEntries('settings.json', text, new Map());
const valueIn = (text) => parse(text.replace(/^\ufeff/, ''), [], { allowTrailingComma: true });
const OTHER = '{ "matcher": "Bash", "hooks": [{ "type": "command", "command": "./lint.sh" }] }';

function user() {
  const machine = openMachine();
  return { machine, places: { ...locations(machine.env), env: machine.env } };
}

describe("editing a user's settings", () => {
  test.each([
    ['empty', '{}\n'],
    ['one line', '{"model":"opus"}'],
    ['tabs and CRLF', '{\r\n\t"model": "opus"\r\n}\r\n'],
    ['a byte order mark', '\ufeff{\n    "model": "opüs"\n}'],
    ['a comment after the last value', '{\n  "model": "opus" // the best\n}\n'],
    ['only a comment', '// mine\n{\n  // nothing yet\n}\n'],
    ['a trailing comma', '{\n  "model": "opus", /* why, */\n}\n'],
    [
      'other hooks',
      `{\n  "hooks": {\n    "PreToolUse": [\n      ${OTHER} // lint\n    ],\n    "Notification": []\n  },\n  "z": 1\n}\n`,
    ],
    ['other hooks on one line', `{"hooks":{"Stop":[${OTHER}]}}`],
    ['a key named __proto__', '{ "__proto__": { "hooks": 1 } }'],
  ])('%s: connecting twice changes nothing more, and disconnecting restores every byte', (_name, original) => {
    const text = connected(original);
    for (const [event, entry] of ENTRIES) expect(valueIn(text).hooks[event].at(-1)).toEqual(entry);
    expect(connected(text)).toBe(text);
    expect(disconnected(text)).toBe(original);
    if (original.includes('\r\n')) expect(text).not.toMatch(/[^\r]\n|\n /);
  });

  test('any plain JSON stays plain JSON with the same settings', () => {
    const settings = fc.dictionary(fc.constantFrom('a', 'env', 'é'), fc.jsonValue({ maxDepth: 2 }));
    const layout = fc.constantFrom('', '  ', '\t');
    const property = fc.property(settings, layout, (value, indent) => {
      const original = JSON.stringify(value, null, indent);
      const { hooks, ...rest } = JSON.parse(connected(original));
      expect(rest).toEqual(JSON.parse(original));
      expect(disconnected(connected(original))).toBe(original);
    });
    fc.assert(property, { seed: 1, numRuns: 40 });
  });

  test("a hook and a comment that the user put beside Writ's are kept", () => {
    const text = connected('{}\n')
      .replace('"hooks": [\n', '"hooks": [\n{ "type": "command", "command": "mine" },\n')
      .replace('"Stop": [\n', '"Stop": [ // note\n');
    const left = disconnected(text);
    expect(valueIn(left)).toEqual({
      hooks: { SessionStart: [{ hooks: [{ type: 'command', command: 'mine' }] }], Stop: [] },
    });
    expect(left).toContain('// note');
  });

  test('entries that were changed, repeated or made for another home are replaced', () => {
    const elsewhere = withEntries('settings.json', '{}\n', entriesFor('claude-code', { ...PLACES, bin: '/old/bin' }));
    const { hooks } = JSON.parse(connected('{}'));
    const repeated = JSON.stringify({ hooks: { ...hooks, Stop: [...hooks.Stop, ...hooks.Stop] } });
    for (const text of [elsewhere, repeated, connected('{}\n').replace('600', '1')])
      expect(JSON.parse(connected(text))).toEqual({ hooks });
  });

  test.each([
    ['{\n"a": 1\n"b": 2 }', 'is not valid JSON (line 3: comma expected)'],
    ['[]', 'does not hold a JSON object'],
    ['{"hooks": []}', 'has a "hooks" that is not an object'],
    ['{"hooks": {"Stop": {}}}', 'has a "hooks.Stop" that is not a list'],
    ['{"hooks": {}, "hooks": {}}', 'has the key "hooks" twice'],
    [Buffer.from('{"a": "é"}', 'latin1'), 'cannot be read as UTF-8'],
  ])('a broken file is named and left alone: %s', (content, fault) => {
    const { places } = user();
    const file = settingsFile('claude-code', places);
    put(file, content);
    expect(() => connect('claude-code', places)).toThrow(`${file} ${fault}`);
    expect(fs.readFileSync(file)).toEqual(Buffer.from(content));
    expect(disconnect('claude-code', places).changed).toBe(false);
  });

  test('a linked settings file stays a link, and keeps its mode', () => {
    const { places } = user();
    const kept = path.join(places.home, 'dotfiles/claude.json');
    const link = settingsFile('claude-code', places);
    put(kept, '{}');
    fs.chmodSync(kept, 0o664);
    fs.mkdirSync(path.dirname(link));
    fs.symlinkSync('../dotfiles/claude.json', link);
    connect('claude-code', places);
    expect(fs.readlinkSync(link)).toBe('../dotfiles/claude.json');
    expect(fs.readFileSync(kept, 'utf8')).toContain('writ-hook');
    expect(fs.statSync(kept).mode & 0o777).toBe(0o664);
  });
});

describe('the hook entries', () => {
  test('of Codex never change, because it ties its trust to them', () => {
    const client = "'/home/zoë/.writ/bin/writ-hook'";
    const run = (role) => `test -s ${client} && exec /bin/sh ${client} codex ${role}`;
    const gone = `Writ is missing. The user can connect it again, or delete its hooks from ${scratch.home}/.codex/hooks.json`;
    const entries = entriesFor('codex', PLACES);
    expect(entries.get('Stop').hooks).toEqual([{ type: 'command', command: `${run('notice')}; exit 0`, timeout: 600 }]);
    expect(entries.get('PreToolUse').hooks).toEqual([
      { type: 'command', command: `${run('gate')}; echo '${gone}' >&2; exit 2`, timeout: 600, onFailure: 'block' },
    ]);
  });

  test('are PowerShell on Windows', () => {
    const windows = { ...PLACES, bin: "C:/Users/O'Neil $x/.writ/bin", platform: 'win32' };
    const [hook] = entriesFor('claude-code', windows).get('PreToolUse').hooks;
    expect(hook.shell).toBe('powershell');
    expect(hook.command).toContain("& 'C:/Users/O''Neil $x/.writ/bin/writ-hook.cmd' claude-code gate;");
    expect(disconnected(withEntries('settings.json', '{}', entriesFor('claude-code', windows)))).toBe('{}');
  });

  test.each([
    ['claude-code', 'CLAUDE_CONFIG_DIR', '/moved/settings.json'],
    ['codex', 'CODEX_HOME', '/moved/hooks.json'],
    ['copilot', 'COPILOT_HOME', '/moved/hooks/writ.json'],
    ['gemini', 'GEMINI_CLI_HOME', '/moved/.gemini/settings.json'],
    ['opencode', 'XDG_CONFIG_HOME', '/moved/opencode/plugins/writ.js'],
    ['pi', 'PI_CODING_AGENT_DIR', '/moved/extensions/writ.js'],
    ['qwen', 'QWEN_HOME', '/moved/settings.json'],
  ])('of %s follow %s', (host, name, file) => {
    expect(settingsFile(host, { ...PLACES, env: { [name]: '/moved' } })).toBe(file);
  });
});

describe('hooks that are files', () => {
  test("never take the place of the user's own", () => {
    const { places } = user();
    const own = path.join(places.home, 'Documents/Cline/Hooks/TaskStart');
    put(own, '#!/bin/sh\necho mine\n');
    expect(() => connect('cline', places)).toThrow(`${own} is not Writ's`);
    expect(disconnect('cline', places).changed).toBe(false);
    expect(fs.readdirSync(path.dirname(own))).toEqual(['TaskStart']);
  });

  test("also go where Cline's extension finds a translated Documents folder", () => {
    const { places } = user();
    put(path.join(places.home, 'bin/xdg-user-dir'), '');
    put(path.join(places.home, '.config/user-dirs.dirs'), '# XDG\nXDG_DOCUMENTS_DIR="$HOME/Dokumente"\n');
    connect('cline', { ...places, env: { PATH: path.join(places.home, 'bin') } });
    for (const documents of ['Documents', 'Dokumente'])
      expect(fs.readdirSync(path.join(places.home, documents, 'Cline/Hooks'))).toContain('PreToolUse');
  });

  test('are brought up to date with the client, and not brought back once removed', () => {
    const { places } = user();
    const { file } = connect('pi', places);
    const current = fs.readFileSync(file, 'utf8');
    put(file, current.replace('tool_call', 'older'));
    refreshClient(places);
    expect(fs.readFileSync(file, 'utf8')).toBe(current);
    disconnect('pi', places);
    refreshClient(places);
    expect(fs.existsSync(file)).toBe(false);
  });
});

test('refreshing repairs the client, but installs nothing unasked and never downgrades', () => {
  const { places } = user();
  refreshClient(places);
  expect(fs.existsSync(places.bin)).toBe(false);

  connect('codex', places);
  const copy = path.join(places.bin, 'dist/hook.cjs');
  put(copy, 'old');
  refreshClient(places);
  expect(fs.readFileSync(copy, 'utf8')).not.toBe('old');

  put(copy, 'newer');
  put(path.join(places.bin, 'version'), '999.0.0');
  refreshClient(places);
  expect(fs.readFileSync(copy, 'utf8')).toBe('newer');
});

test('writ init connects the agents that it finds, past a broken one, and writ uninstall removes them all', () => {
  const { machine, places } = user();
  machine.env.PATH = '';
  expect(machine.writ(machine.home, 'init')).toMatchObject({ status: 2, stderr: expect.stringContaining('--host') });

  put(settingsFile('claude-code', places), '{ broken');
  fs.mkdirSync(path.join(machine.home, '.gemini'));
  const init = machine.writ(machine.home, 'init');
  expect(init).toMatchObject({ status: 2, stderr: expect.stringContaining(settingsFile('claude-code', places)) });
  expect(init.stdout).toMatch(/^Connected Gemini CLI in .*\n$/);

  for (const host of ['copilot', 'cursor', 'opencode', 'pi', 'cline']) connect(host, places);
  expect(machine.writ(machine.home, 'uninstall').status).toBe(0);
  const left = HostName.options.map((host) => settingsFile(host, places)).filter(fs.existsSync);
  expect(left.map((file) => fs.readFileSync(file, 'utf8').replace(/\s/g, ''))).toEqual([
    '{broken',
    '{}',
    '{"version":1}',
  ]);
});
