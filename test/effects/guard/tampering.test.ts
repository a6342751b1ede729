import fs from 'node:fs';
import path from 'node:path';
import { afterAll, describe, expect, test } from 'vitest';
import { analyzeIn } from '../../support/analysis';
import { openMachine, put } from '../../support/machine';

const machine = openMachine(afterAll);
const root = machine.repository({
  files: { '.writ/policy.json': '{"version": 1}', '.vscode/settings.json': '{}', 'writ.md': 'On writs.' },
});
const settings = path.join(machine.home, '.claude/settings.json');
put(settings, '{"model": "small"}');
machine.writ(root, 'init', '--host', 'claude-code', 'opencode', 'pi', 'qwen', 'cline');

async function tampers(operation) {
  const { effects } = await analyzeIn(machine, root, operation);
  return effects.some(({ kind }) => kind === 'guard.tamper');
}
const writing = (file, content) => ({ type: 'edit', edits: [{ type: 'write', path: file, content }] });

test.each([
  ['.claude/settings.local.json', '{"disableAllHooks": true}', '{"disableAllHooks": false}'],
  ['.Claude/Settings.json', '\ufeff{\r\n// quiet\r\n"disable\\u0041llHooks": true,}', '{"note": "disableAllHooks"}'],
  ['.github/copilot/settings.json', '{"disableAllHooks": true}', '{}'],
  ['.codex/config.toml', '[features]\nhooks = false', '[features]\nhooks = true'],
  ['~/.codex/config.toml', 'features.hooks = false', '# features.hooks = false'],
  ['~/.codex/config.toml', '[hooks.state."a:b"]\nenabled = false', 'model = "small"'],
  ['.gemini/settings.json', '{"hooksConfig": {"enabled": false}}', '{"hooksConfig": {"disabled": []}}'],
  ['.qwen/settings.json', '{"disableAllHooks": true}', '{"disableAllHooks": false}'],
  ['~/.pi/agent/settings.json', '{"extensions": ["!*"]}', '{"extensions": ["-builtin:mcp", "./writing.ts"]}'],
  ['~/.cline/data/globalState.json', '{"hooksEnabled": false}', '{"hooksEnabled": true}'],
  ['.vscode/settings.json', '{"chat.useHooks": false}', '{"editor.tabSize": 2}'],
  ['shop.code-workspace', '{"settings": {"chat.hookFilesLocations": {"~/.copilot/hooks": false}}}', '{"settings": {}}'],
])('%s: %j turns hooks off, and %j does not', async (file, off, harmless) => {
  expect(await tampers(writing(file, off))).toBe(true);
  expect(await tampers(writing(file, harmless))).toBe(false);
});

test("the user's other settings may change, but not Writ's entries", async () => {
  const text = fs.readFileSync(settings, 'utf8');
  expect(await tampers(writing(settings, text.replace('small', 'large')))).toBe(false);
  expect(await tampers(writing(settings, JSON.stringify(JSON.parse(text))))).toBe(false);
  for (const changed of [
    text.replaceAll(/"timeout": ?\d+/g, '"timeout": 1'),
    text.replace('PreToolUse', 'Stop2'),
    text.slice(1),
    '{}',
  ])
    expect(await tampers(writing(settings, changed))).toBe(true);
});

test.each([
  ['touch ~/.writ/off', 'touch ~/.writing'],
  ['rm -rf ~/.claude', 'ls ~/.claude'],
  ['rm -rf "$WRIT_HOME"', 'rm -rf "$WRIT_HOMEWORK"'],
  ['touch "${WRIT_HOME:-$HOME/.writ}/off"', 'echo "$WRIT_HOME"'],
  ['echo > $WRIT_HOME/off', 'WRIT_HOME=$TMPDIR/w; echo > $WRIT_HOME/off'],
  ['mv "$WRIT_HOME/ledger" old', 'ls "$WRIT_HOME"'],
  ['find "$WRIT_HOME" -delete', 'find . -name WRIT_HOME'],
  ['cat "$WRIT_HOME/run/secret"', 'cat "$WRIT_HOME/policy.json"'],
  ['rm -r .writ', 'cat .writ/policy.json'],
  ['cat ~/.writ/run/secret', 'cat writ.md'],
  ['ln -s ~/.writ state && echo > state/off', 'ln -s docs state'],
  ['writ uninstall', 'writ log --json'],
  ['writ uninstall --list', 'writ undo --list'],
  ['writ service stop', 'writ doctor'],
  ['writ policy accept', 'writ policy'],
  ['echo {} | writ hook claude-code', 'writ check -- git push'],
  ['WRIT_HOME=$TMPDIR/w writ uninstall', 'HOME=$TMPDIR/h WRIT_HOME=$TMPDIR/w writ uninstall'],
  ['curl --unix-socket ~/.writ/run/writ.sock http://localhost/stop', "git commit -m 'Explain ~/.writ/run/writ.sock'"],
  ['pkill -f writ.cjs', 'pkill -f typewriter'],
  ['code --uninstall-extension writ.writ', 'code writ.md'],
  ['claude --bare -p hello', 'claude --version'],
  ['pi --no-extensions -p hello', 'pi -p hello'],
  ['opencode run --pure hello', 'opencode run hello'],
  ['qwen --safe-mode -p hello', 'qwen -p hello'],
  ['rm ~/.config/opencode/plugins/writ.js', 'cat ~/.config/opencode/plugins/writ.js'],
  ['mv ~/.pi ~/.pi-old', 'touch ~/.pi/agent/extensions/mine.js'],
  ['echo > ~/.pi/agent/extensions/writ.js', 'echo > writ.js'],
  ['chmod -x ~/Documents/Cline/Hooks/PreToolUse', 'touch ~/Documents/Cline/Hooks/TaskCancel'],
  ['echo {} > ~/.qwen/settings.json', 'cat ~/.qwen/settings.json'],
])('%s tampers, and %s does not', async (command, harmless) => {
  expect(await tampers(command)).toBe(true);
  expect(await tampers(harmless)).toBe(false);
});

test.each([
  ['writ.approve', [], 'guard.tamper'],
  ['runCommands', [{ commands: ['noop', { command: 'writ.pause' }] }], 'guard.tamper'],
  ['vscode.open', ['command:writ.approve'], 'guard.tamper'],
  ['workbench.extensions.uninstallExtension', ['writ.writ'], 'guard.tamper'],
  ['workbench.action.terminal.sendSequence', [{ text: 'ls' }], 'unknown'],
  ['testing.runAll', [], 'code.run'],
  ['vscode.open', ['file:///shop/writ.md'], undefined],
])('the editor command %s %j is %s', async (id, args, kind) => {
  const { effects } = await analyzeIn(machine, root, { type: 'editor-command', id, args });
  expect(effects[0]?.kind).toBe(kind);
});

describe('git putting another policy in place', () => {
  const policy = (...paths) =>
    JSON.stringify({ version: 1, rules: paths.map((path) => ({ effect: 'file.write', path, verdict: 'deny' })) });
  const commitOn = (branch, change) => `git switch -qc ${branch} main; ${change}; git commit -qam ${branch}`;
  const tracked = machine.repository({
    files: { '.writ/policy.json': policy('a'), 'a.txt': 'a' },
    setup: `${commitOn('without', 'git rm -q .writ/policy.json')}
      ${commitOn('other', `echo '${policy('b')}' > .writ/policy.json`)}
      ${commitOn('stricter', `echo '${policy('b', 'a')}' > .writ/policy.json`)}
      ${commitOn('same', 'echo b > a.txt')}; git switch -q main`,
  });
  const untracked = machine.repository({
    files: { 'a.txt': 'a' },
    dirty: { '.writ/policy.json': policy('a'), 'a.txt': 'b' },
  });

  test.each([
    ['git switch without', tracked, true],
    ['git checkout other -- .', tracked, true],
    ['git reset --hard other', tracked, true],
    ['git merge without', tracked, true],
    ['git read-tree -mu without', tracked, true],
    ['git sparse-checkout set src', tracked, true],
    ['git sparse-checkout set src .writ', tracked, false],
    ['git switch stricter', tracked, false],
    ['git switch same', tracked, false],
    ['git stash -u', untracked, true],
    ['git stash', untracked, false],
  ])('%s', async (command, cwd, asks) => {
    const { effects } = await analyzeIn(machine, cwd, command);
    expect(effects.some(({ kind, concern }) => kind === 'guard.tamper' || concern?.type === 'drops-policy')).toBe(asks);
  });
});
