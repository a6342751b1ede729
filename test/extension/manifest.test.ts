import fs from 'node:fs';
import { listFiles, PackageManager } from '@vscode/vsce';
import { expect, test } from 'vitest';
import { analyzeIn } from '../support/analysis';
import { openMachine } from '../support/machine';

const manifest = JSON.parse(fs.readFileSync('package.json', 'utf8'));
const { commands, keybindings, menus } = manifest.contributes;
const ids = commands.map(({ command }) => command);

test('every menu entry, key and link names a declared command, and every declared command has a handler', () => {
  const sources = fs.readdirSync('src/extension', { recursive: true }).filter((name) => name.endsWith('.ts'));
  const code = sources.map((name) => fs.readFileSync(`src/extension/${name}`, 'utf8')).join('\n');
  const links = JSON.stringify(manifest).match(/(?<=command:)writ\.\w+/gi);
  const used = [...Object.values(menus).flat(), ...keybindings].map(({ command }) => command);

  expect(ids).toEqual(expect.arrayContaining([...used, ...links]));
  expect(ids.filter((id) => !code.includes(`'${id}':`))).toEqual([]);
});

test("the gate denies an agent each of Writ's commands, also inside runCommands", async () => {
  const machine = openMachine();
  const root = machine.repository();
  const kindsOf = async (id, args?) =>
    (await analyzeIn(machine, root, { type: 'editor-command', id, args })).effects.map(({ kind }) => kind);
  for (const id of ids) {
    expect(await kindsOf(id)).toContain('guard.tamper');
    expect(await kindsOf('runCommands', [{ commands: [id] }])).toContain('guard.tamper');
  }
});

test('no key takes a character from a keyboard that has AltGr, or from the Option key', () => {
  for (const { key, mac } of keybindings) {
    expect(key.includes('ctrl') && key.includes('alt')).toBe(false);
    expect(mac).toMatch(/^(?!.*alt)/);
  }
});

test('the licence of each bundled package comes along', () => {
  const notices = fs.readFileSync('dist/THIRD-PARTY-NOTICES.txt', 'utf8');
  const credited = notices.match(/(?<=^={80}\n)\S+/gm);
  expect(credited).toEqual(expect.arrayContaining(['zod', 'commander', '@vscode/tree-sitter-wasm']));
  expect(credited).not.toContain('vitest');
  expect(notices).toContain(fs.readFileSync('node_modules/zod/LICENSE', 'utf8').trim());
});

test('the package holds what the manifest points at, and no source or test', async () => {
  const files = await listFiles({ packageManager: PackageManager.None });
  const named = JSON.stringify(manifest).match(/\b(dist|media|syntaxes)\/[\w./-]+/g);
  expect(files).toEqual(expect.arrayContaining(named));
  expect(
    files.filter((file) => !/^(dist|media|syntaxes)\/|^(package.json|README.md|CHANGELOG.md|LICENSE)$/.test(file)),
  ).toEqual([]);
});
