import fs from 'node:fs';
import path from 'node:path';
import fc from 'fast-check';
import { parse } from 'jsonc-parser';
import { describe, expect, test } from 'vitest';
import { hookCommand } from '../../src/hosts/setup/client-scripts';
import { connect, disconnect, entriesFor, refreshClient, settingsFile } from '../../src/hosts/setup/connect';
import { withEntries } from '../../src/hosts/setup/hook-entries';
import { HostName } from '../../src/model/action';
import { locations } from '../../src/protocol/locations';
import { openMachine, put } from '../support/machine';

const PLACES = { ...locations({ HOME: '/home/zoë' }), env: {} };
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
  test('never change, because agents tie their trust to them', () => {
    expect(hookCommand(PLACES, 'codex', 'notice', 'hooks.json')).toBe(
      "test -s '/home/zoë/.writ/bin/writ-hook' && exec /bin/sh '/home/zoë/.writ/bin/writ-hook' codex notice; exit 0",
    );
  });

  test('are PowerShell on Windows, and keep the exit code', () => {
    const windows = { ...PLACES, bin: "C:/Users/O'Neil $x/.writ/bin", platform: 'win32' };
    const [hook] = entriesFor('claude-code', windows).get('PreToolUse').hooks;
    expect(hook.shell).toBe('powershell');
    expect(hook.command).toContain(
      "& 'C:/Users/O''Neil $x/.writ/bin/writ-hook.cmd' claude-code gate; exit $LASTEXITCODE",
    );
    expect(disconnected(withEntries('settings.json', '{}', entriesFor('claude-code', windows)))).toBe('{}');
  });

  test.each([
    ['claude-code', 'CLAUDE_CONFIG_DIR', '/moved/settings.json'],
    ['codex', 'CODEX_HOME', '/moved/hooks.json'],
    ['copilot', 'COPILOT_HOME', '/moved/hooks/writ.json'],
    ['gemini', 'GEMINI_CLI_HOME', '/moved/.gemini/settings.json'],
  ])('of %s follow %s', (host, name, file) => {
    expect(settingsFile(host, { ...PLACES, env: { [name]: '/moved' } })).toBe(file);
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

  connect('copilot', places);
  connect('cursor', places);
  expect(machine.writ(machine.home, 'uninstall').status).toBe(0);
  const left = HostName.options.map((host) => settingsFile(host, places)).filter(fs.existsSync);
  expect(left.map((file) => fs.readFileSync(file, 'utf8').replace(/\s/g, ''))).toEqual([
    '{broken',
    '{}',
    '{"version":1}',
  ]);
});
