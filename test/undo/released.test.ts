import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { EMPTY_CHAIN, encodeLine, readLedger } from '../../src/ledger/segments';
import { blobId, digest } from '../../src/model/digest';
import { editorMethods } from '../../src/service/editor-methods';
import { openMachine, put } from '../support/machine';
import { openService } from '../support/session';

const FIXTURE = 'test/fixtures/undo-v1';
const { base, env, setup, commands } = JSON.parse(fs.readFileSync(`${FIXTURE}/scene.json`, 'utf8'));

/** Records name files by their absolute path, so the stored state is moved to where this test's repository is. */
function relocate(writHome, root) {
  const moved = (text) => text.replaceAll(`${base}/shop`, root);
  const file = (name) => path.join(writHome, name);
  fs.cpSync(`${FIXTURE}/state`, writHome, { recursive: true });
  let head = EMPTY_CHAIN;
  const lines = [...readLedger(file('ledger'))].map(({ at, record }) => {
    const { text, ...next } = encodeLine({ at, record: JSON.parse(moved(JSON.stringify(record))) }, head);
    head = next;
    return text;
  });
  put(file('ledger/000000000001.jsonl'), lines.join(''));
  put(file('ledger/head'), JSON.stringify(head));
  put(file('ledger/checkpoint.json'), moved(fs.readFileSync(file('ledger/checkpoint.json'), 'utf8')));
  const permissionsOf = (notes) =>
    file(`blobs/v1/${digest([notes, blobId(Buffer.from('mine\n')), false]).replace(/../, '$&/')}`);
  put(permissionsOf(`${root}/notes.md`), fs.readFileSync(permissionsOf(`${base}/shop/notes.md`)));
}

test('what release 0.1.0 recorded and kept can be undone, and so can its undo', async () => {
  const machine = openMachine();
  Object.assign(machine.env, env);
  const root = path.join(machine.home, 'shop');
  fs.mkdirSync(root);
  machine.sh(root, [setup, ...commands, 'rm extra.js'].join('\n'));
  relocate(machine.writHome, root);
  const editor = editorMethods(openService(machine));
  const { prompts, actions, undos } = editor.session({ session: 'old' });
  expect(actions.map(({ undone }) => undone)).toEqual([false, false, false, false, true]);

  const { skipped } = await editor.undo({ id: prompts[0].id });
  expect(machine.sh(root, 'cat cart.js tax.js notes.md; git log --format=%s; git status --short')).toBe(
    'cart\ntax\nmine\nstart\n?? notes.md\n',
  );
  expect(fs.statSync(path.join(root, 'notes.md')).mode & 0o777).toBe(0o600);
  // That release did not record the index, so the stash is the last copy of the staged version.
  expect([skipped, machine.sh(root, 'git show stash^2:tax.js')]).toEqual([
    [expect.stringMatching(/^stash /)],
    'staged\n',
  ]);

  await editor.undo({ id: undos[0].id });
  expect(machine.sh(root, 'cat extra.js')).toBe('undone\n');
});
