import fs from 'node:fs';
import path from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { readLedger } from '../../../../src/ledger/segments';
import { blobId } from '../../../../src/model/digest';
import { locations } from '../../../../src/protocol/locations';
import { openMachine } from '../../../support/machine';

const BOM = '\ufeff';

/**
 * A row changes `from` into `to` in a committed file, or writes `content`. Writ must never call wrong bytes exact, and
 * unless the row is `loose` it must know the bytes of every edit that the host makes. Some hosts refuse a row that is
 * `loose` or `refusable`.
 */
const EDITS = [
  { name: 'plain', file: 'a\nb\nc\n', from: 'b', to: 'B\nB2' },
  { name: 'crlf', file: 'a\r\nb\r\nc\r\n', from: 'a\nb', to: 'a\nx\nb' },
  { name: 'bom', file: `${BOM}a\nb\nc\n`, from: 'b', to: 'ß' },
  { name: 'bom-first-line', file: `${BOM}a\r\nb\r\n`, from: 'a', to: 'x\ny', loose: true },
  { name: 'no-final-newline', file: 'a\nb\nc', from: 'c', to: 'C' },
  { name: 'no-final-newline-elsewhere', file: 'a\nb\nc', from: 'a', to: 'A' },
  { name: 'several-matches', file: 'x\na\nx\nb\nx\n', from: 'x', to: 'y', refusable: true },
  { name: 'all-matches', file: 'x\r\na\r\nx\r\n', from: 'x', to: 'y\nz', all: true, refusable: true },
  { name: 'dollars', file: 'a\nb\nc\n', from: 'b', to: "$& $$ $1 $'" },
  { name: 'delete-a-line', file: 'a\nb\nc\n', from: 'b', to: '' },
  { name: 'delete-the-end-of-a-line', file: 'a b\nc\n', from: ' b', to: '', loose: true },
  { name: 'trailing-blanks', file: 'a\nb\nc\n', from: 'b', to: 'x  \ny\t' },
  { name: 'mixed-endings', file: 'a\r\nb\nc\r\nd\n', from: 'b', to: 'x\ny', loose: true },
  { name: 'other-indentation', file: 'if a:\n    b\n    c\n', from: '  b\n  c', to: '  x\n  c', loose: true },
  { name: 'curly-quotes', file: 'a\nsay “hi”\nc\n', from: 'say "hi"', to: 'say "bye"', loose: true },
  { name: 'new', content: 'a\nb\n' },
  { name: 'new-without-final-newline', content: 'größe' },
  { name: 'new-crlf', content: 'a\r\nb\r\n', loose: true },
  { name: 'folder/new', content: 'a\n', refusable: true },
  { name: 'over-crlf', file: 'a\r\nb\r\n', content: 'a\nc\n', loose: true },
  { name: 'over-bom', file: `${BOM}a\nb\n`, content: 'a\nc\n', loose: true },
];

const marked = (mark, text) =>
  text
    ? text
        .replace(/\n$/, '')
        .split('\n')
        .map((line) => mark + line)
    : [];

function callsFor(agent, tool, file, { file: before, from, to, all, content }) {
  if (tool === 'patch') {
    const section = content
      ? [`*** Add File: ${file}`, ...marked('+', content)]
      : [`*** Update File: ${file}`, '@@', ...marked('-', from), ...marked('+', to)];
    return [agent.patch(['*** Begin Patch', ...section, '*** End Patch', ''].join('\n'))];
  }
  const look = before && agent.read ? [agent.read(file)] : [];
  return [...look, content ? agent.write(file, content) : agent.replace(file, from, to, all)];
}

/** Has a real host make each edit with its `replace` or its `patch` tool, and compares the bytes with Writ's delta. */
export function editTable(tool, start) {
  const machine = openMachine(afterAll);
  const files = Object.fromEntries(EDITS.filter(({ file }) => file).map(({ name, file }) => [`${name}.txt`, file]));
  const root = machine.repository({ files });
  let agent;
  beforeAll(async () => {
    agent = await start(machine, root);
  });
  afterAll(() => agent?.finish());

  const records = (type) =>
    [...readLedger(locations(machine.env).ledger)].map(({ record }) => record).filter((record) => record.type === type);
  const decisions = () => records('decision').map(({ decision }) => decision);

  test.each(EDITS)('$name', async (row) => {
    const file = path.join(root, `${row.name}.txt`);
    const blob = () => (fs.existsSync(file) ? blobId(fs.readFileSync(file)) : undefined);
    const before = blob();
    // Hosts differ in how they patch a file with a byte order mark or, some, with CRLF, so Writ calls that inexact.
    const isPlain = !row.file?.startsWith(BOM) && !(agent.patchesOnlyLf && row.file?.includes('\r'));
    const loose = row.loose || (tool === 'patch' && !isPlain);
    const earlier = decisions().length;
    let told;
    for (const call of callsFor(agent, tool, file, row)) told = await agent.call(call);
    const { verdict, delta } = decisions().slice(earlier).at(-1) ?? {};

    if (delta?.exact) {
      const predicted = delta.files.find((change) => change.path === file)?.after?.blob ?? before;
      // VS Code saves an edit some time after its tool has returned.
      await expect.poll(blob, { timeout: 30_000, message: told }).toBe(predicted);
    } else await agent.settle?.();
    if (blob() !== before) expect({ verdict, known: delta.exact || loose }).toEqual({ verdict: 'allow', known: true });
    if (!row.loose && !row.refusable) expect(blob(), told).not.toBe(before);
  });

  test('none of them is reported as an escape', () => {
    expect(records('verification').flatMap(({ verification }) => verification.escapes)).toEqual([]);
  });
}
