import path from 'node:path';
import { afterAll, describe, expect, test } from 'vitest';
import { analyzeIn } from '../../support/analysis';
import { openMachine, put } from '../../support/machine';

const machine = openMachine(afterAll);
const root = machine.repository();
let files = 0;

/** The predicted text, after a "~" if it is not exact. */
async function predicted(host, before, edit, context = {}) {
  const name = `file${files++}.txt`;
  if (before !== null) put(path.join(root, name), before);
  const { delta, contents } = await analyzeIn(
    machine,
    root,
    { type: 'edit', edits: [edit(name)] },
    { host, ...context },
  );
  const bytes = contents.get(delta.files[0]?.after?.blob);
  return `${delta.exact ? '' : '~'}${bytes ? Buffer.from(bytes) : ''}`;
}

const replace =
  (oldText, newText, all = false) =>
  (path) => ({ type: 'replace', path, oldText, newText, all });
const write = (content) => (path) => ({ type: 'write', path, content });
const patch =
  (body, verb = 'Update') =>
  (path) => ({ type: 'patch', patch: `*** Begin Patch\n*** ${verb} File: ${path}\n${body}\n*** End Patch\n` });

describe.each([
  [
    'claude-code',
    [
      ['takes $& literally', 'a b\n', replace('b', '$&$$'), 'a $&$$\n'],
      ['keeps CRLF and a BOM', '\ufeffa\r\nb\r\n', replace('a\nb', 'a\nc\nb'), '\ufeffa\r\nc\r\nb\r\n'],
      ['keeps a missing final line break', 'a\nb', replace('b', 'c'), 'a\nc'],
      ['replaces all', 'a a\n', replace('a', 'b', true), 'b b\n'],
      ['is not exact with several matches', 'a a\n', replace('a', 'b'), '~b a\n'],
      ['eats the line break after a deletion', 'a b\nc', replace(' b', ''), 'ac'],
      ['creates a file from empty old text', null, replace('', 'new\n'), 'new\n'],
      ['keeps a BOM in a write, and the endings as given', '\ufeffa\r\n', write('b\n'), '\ufeffb\n'],
      ['cannot predict Latin-1', Buffer.from('caf\xe9 a', 'latin1'), replace(' a', ' b'), '~'],
      ['is not exact with mixed endings', 'a\r\nb\n', replace('b', 'c'), '~a\nc\n'],
    ],
  ],
  [
    'copilot',
    [
      ['eats the line break of a whole line only', 'a b\nc\n', replace(' b', ''), 'a\nc\n'],
      ['deletes a whole line', 'a\nb\nc\n', replace('b', ''), 'a\nc\n'],
      ['guesses at a loose match', '  a\n  b\n', replace('a\nb', 'c'), '~c\n'],
      ['inserts after an anchor', 'a\nb', patch('@@ a\n+x'), 'a\nx\nb'],
      ['takes an earlier loose match', '  a\na\n', patch('@@\n-a\n+b'), '~b\na\n'],
    ],
  ],
  [
    'gemini',
    [
      ['keeps the line break after a deletion', 'a\nb\nc\n', replace('b', ''), 'a\n\nc\n'],
      ['writes CRLF over CRLF, and drops a BOM', '\ufeffa\r\n', write('b\n'), 'b\r\n'],
      ['may repair an edit that does not fit', 'hello\n', replace('helo', 'x'), '~'],
    ],
  ],
  [
    'codex',
    [
      ['applies hunks in order', 'a\nb\na\nb\n', patch('@@\n a\n-b\n+1\n@@\n a\n-b\n+2'), 'a\n1\na\n2\n'],
      ['takes a later exact match', '  a\na\n', patch('-a\n+b'), '  a\nb\n'],
      ['keeps context after a loose match', '  a\n  b\n', patch('@@\n a\n-b\n+c'), '  a\nc\n'],
      ['appends a hunk that only adds', 'a\nb\n', patch('@@ a\n+x'), 'a\nb\nx\n'],
      ['matches at the end', 'a\na\n', patch('@@\n-a\n+b\n*** End of File'), 'a\nb\n'],
      ['keeps CRLF, and adds a final line break', 'a\r\nb', patch('@@\n-a\n+c'), 'c\r\nb\r\n'],
      ['is not exact with a BOM', '\ufeffa\n', patch('-a\n+b'), '~\ufeffb\n'],
      ['adds a file', null, patch('+a\n+b', 'Add'), 'a\nb\n'],
    ],
  ],
  [
    'vscode-local',
    [
      ['drops a first line that names the file', null, write('// filepath: /a/b.js\nlet a;\n'), 'let a;\n'],
      ['is not exact with carriage returns in a new file', null, write('a\r\n'), '~a\r\n'],
      ['is not exact with carriage returns in a patch', null, patch('+a\r\n+b\r', 'Add'), '~a\nb'],
      ['adds a file with no final line break', null, patch('+a\n+b', 'Add'), 'a\nb'],
    ],
  ],
])('%s', (host, rows) => {
  test.each(rows)('%s', async (_, before, edit, after) => expect(await predicted(host, before, edit)).toBe(after));
});

test('only the Local agent edits the unsaved text', async () => {
  const context = { unsaved: () => 'typed\na\n' };
  expect(await predicted('vscode-local', 'a\n', replace('a', 'b'), context)).toBe('typed\nb\n');
  expect(await predicted('claude-code', 'a\n', replace('a', 'b'), context)).toBe('b\n');
});

test('a patch moves and deletes files, also through the shell', async () => {
  const shop = machine.repository({ files: { a: 'one\n', c: 'gone\n' } });
  const text = '*** Begin Patch\n*** Update File: a\n*** Move to: b\n-one\n+two\n*** Delete File: c\n*** End Patch';
  const { delta } = await analyzeIn(machine, shop, `apply_patch <<'EOF'\n${text}\nEOF`);
  expect(delta.exact).toBe(true);
  expect(delta.files.map((file) => [path.basename(file.path), file.after !== null]).sort()).toEqual([
    ['a', false],
    ['b', true],
    ['c', false],
  ]);
});

test.each(['*** Begin Patch\n*** Rename File: a\n*** End Patch', 'diff --git a/a b/a', ''])(
  'the patch %j is unknown',
  async (text) => {
    const { effects } = await analyzeIn(machine, root, { type: 'edit', edits: [{ type: 'patch', patch: text }] });
    expect(effects.map(({ kind }) => kind)).toEqual(['unknown']);
  },
);

test('an edit of a file that is not there changes nothing', async () => {
  const { effects } = await analyzeIn(machine, root, { type: 'edit', edits: [replace('a', 'b')('package.json')] });
  expect(effects).toEqual([]);
});
