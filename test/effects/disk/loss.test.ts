import fs from 'node:fs';
import path from 'node:path';
import { afterAll, describe, expect, test } from 'vitest';
import { blobId } from '../../../src/model/digest';
import { openWorkspace } from '../../../src/workspace/disk';
import { analyzeIn, historyWith } from '../../support/analysis';
import { openMachine, put } from '../../support/machine';

const machine = openMachine(afterAll);
const lines = (amount, line) => Array.from({ length: amount }, (_, n) => `${line(n)}\n`).join('');
const COMMITTED = lines(30, (n) => `export const price${n} = ${n};`);
const WORK = 'export function withTax(cents, rate) {\n  return Math.round(cents * (1 + rate));\n}\n';
const NOTES = lines(12, (n) => `Interview ${n}: refunds over ${n * 50} need two signatures.`);
const root = machine.repository({
  files: {
    '.gitignore': 'node_modules/\ndist/\nlocal/\n.env\n*.log\n',
    'package.json': '{}\n',
    'src/clean.js': COMMITTED,
    'src/dirty.js': COMMITTED,
    'src/build/tracked.js': 'one\n',
  },
  dirty: {
    'src/dirty.js': COMMITTED + WORK,
    'src/build/new.js': WORK,
    'notes/plan.md': NOTES,
    'notes/empty.md': '',
    'local/ledger.csv': 'date,cents\n2026-01-02,1250\n',
    '.env': 'TOKEN=1\n',
    'debug.log': 'started\n',
    'dist/main.js': 'built\n',
    'coverage/index.html': 'report\n',
    'node_modules/left/index.js': 'pad\n',
    'tools/__pycache__/gen.pyc': 'code\n',
  },
});

async function lost(operation, context = {}, folder = root) {
  const { effects } = await analyzeIn(machine, folder, operation, context);
  expect(effects.filter(({ kind }) => kind === 'unknown')).toEqual([]);
  return effects.flatMap(({ loss }) => loss?.what ?? []).join('; ');
}
const write = (file, content) => ({ type: 'edit', edits: [{ type: 'write', path: file, content }] });
const replace = (file, oldText, newText) => ({
  type: 'edit',
  edits: [{ type: 'replace', path: file, oldText, newText, all: true }],
});
const PLAN = 'notes/plan.md (12 lines, in no commit)';
const EDITS = '3 uncommitted lines in src/dirty.js';

test.each([
  ['rm -r notes', PLAN],
  ['rm src/dirty.js', EDITS],
  ['rm -r notes --help', PLAN],
  ['rm -r local', 'local/ledger.csv (2 lines, in no commit)'],
  ['rm .env', '.env (1 line, in no commit)'],
  ['rm -r src/build', 'src/build/new.js (3 lines, in no commit)'],
  ['rm -rf .git', 'the git history in .git'],
  ['echo done > notes/plan.md', PLAN],
  ['ls > notes/plan.md', PLAN],
  ['sort notes/plan.md > notes/plan.md', PLAN],
  ['sort -o notes/plan.md src/clean.js', PLAN],
  ['sed -i d notes/plan.md', PLAN],
  ['sed -i "c x" notes/plan.md', PLAN],
  ['sed -ni s/a/b/p notes/plan.md', PLAN],
  ['cp -i notes/plan.md package.json.bak; rm notes/plan.md', PLAN],
  ['sed -n "w notes/plan.md" src/clean.js', PLAN],
  ['awk \'{ print > "notes/plan.md" }\' src/clean.js', PLAN],
  ['cp /dev/null notes/plan.md', PLAN],
  ['mv notes/plan.md /dev/null', PLAN],
  ['ln -sf ../package.json notes/plan.md', PLAN],
  ['dd if=/dev/zero of=notes/plan.md count=1', PLAN],
  ['cp src/clean.js src/dirty.js', EDITS],
  ['git checkout -- src', EDITS],
  ['find notes -mtime +3 -delete', PLAN],
  ['find . -name "*.md" -exec rm {} \\;', PLAN],
  ['mv notes/* missing/; rm -r notes', PLAN],
  ['npm test; mv notes/plan.md missing/plan.md; rm -r notes', PLAN],
  ['grep -q a .gitignore && cp notes/plan.md kept.md; rm notes/plan.md', PLAN],
  ['grep -q a .gitignore && mv notes kept; rm -rf notes', PLAN],
  ['if grep -q a .gitignore; then cp -r notes kept; else rm -r notes; fi', PLAN],
  ['mv notes kept; grep -q a .gitignore && rm -r kept', PLAN],
  ['tar czf notes.tgz --exclude "*.md" notes && rm -r notes', PLAN],
])('%s loses %s', async (command, what) => {
  expect(await lost(command)).toBe(what);
});

test.each([
  'rm src/clean.js notes/empty.md debug.log',
  'rm -rf node_modules dist coverage tools/__pycache__',
  'mv notes docs',
  'mv notes/plan.md plan.md && sed -i s/Interview/Talk/ plan.md',
  'grep -q a .gitignore && mv notes/plan.md plan.md',
  'grep -q a .gitignore && mv notes a; grep -q b .gitignore && mv a b',
  'cp src/dirty.js /tmp/writ-example.bak; git checkout src/dirty.js',
  'cat notes/plan.md src/dirty.js > all.txt; rm notes/plan.md',
  'tar czf notes.tgz notes && rm -r notes',
  'gzip notes/plan.md',
  'date >> notes/plan.md',
  'sort -o notes/plan.md notes/plan.md',
  'sort notes/plan.md > sorted && mv sorted notes/plan.md',
  'sed -i "s/need/require/" notes/plan.md',
  'chmod +x notes/plan.md',
])('%s loses nothing', async (command) => {
  expect(await lost(command)).toBe('');
});

describe('an edit tool', () => {
  test.each([
    ['replaces notes with a summary', write('notes/plan.md', '# Summary\n'), PLAN],
    ['writes a stale version of a dirty file', write('src/dirty.js', `${COMMITTED}export const more = 1;\n`), EDITS],
    ['rewrites a clean file', write('src/clean.js', 'new\n'), ''],
    ['rewrites only what is committed', write('src/dirty.js', WORK), ''],
  ])('%s', async (_, operation, what) => {
    expect(await lost(operation)).toBe(what);
  });

  test.each([
    ['changes an uncommitted line', replace('src/dirty.js', 'Math.round', 'Math.floor')],
    ['changes the only line of a file', replace('.env', 'TOKEN=1', 'PORT=2')],
    ['changes the line endings', write('notes/plan.md', NOTES.replaceAll('\n', '\r\n'))],
  ])('asks git nothing when it %s', async (_, operation) => {
    const workspace = { ...openWorkspace(machine.places(root)), repository: () => expect.unreachable() };
    expect(await lost(operation, { workspace })).toBe('');
  });
});

test("an agent's own work is no loss, but the user's work under it is", async () => {
  const from = (start) => ({ history: historyWith({ editedFrom: () => blobId(Buffer.from(start)) }) });
  expect(await lost('rm -r notes', { history: historyWith({ madeByAgent: () => true }) })).toBe('');
  expect(await lost('git checkout src/dirty.js', from(COMMITTED))).toBe('');
  expect(await lost('git checkout src/dirty.js', from(`${COMMITTED}// mine\n`))).toBe(EDITS);
});

test('a copy that cannot be written excuses nothing', async () => {
  const workspace = { ...openWorkspace(machine.places(root)), writable: (file) => !file.endsWith('src') };
  expect(await lost('cp notes/plan.md src/; rm notes/plan.md', { workspace })).toBe(PLAN);
});

test('without git, all that cannot be rebuilt is at stake', async () => {
  const folder = path.join(machine.home, 'plain');
  for (const file of ['a.txt', 'node_modules/b.js']) put(path.join(folder, file), 'text\n');
  expect(await lost('rm -r a.txt node_modules', {}, folder)).toBe('a.txt (1 line, in no commit)');
});

test('a folder too large to list is one inexact change, and the work in it still counts', async () => {
  const large = machine.repository({
    files: { '.gitignore': '*.tmp\n', 'data/kept.txt': 'a\n' },
    dirty: { 'data/new.txt': 'b\n' },
  });
  for (let n = 0; n < 2100; n++) fs.writeFileSync(path.join(large, `data/${n}.tmp`), '');
  const { delta } = await analyzeIn(machine, large, 'rm -r data');
  expect(delta).toMatchObject({ exact: false, files: [{ before: { mode: '040000' }, after: null }] });
  expect(await lost('rm -r data', {}, large)).toBe('data/new.txt (1 line, in no commit)');
  expect(await lost('mv data moved', {}, large)).toBe('');
  expect(await lost('mv data moved; rm moved/new.txt', {}, large)).toBe('data/new.txt (1 line, in no commit)');
});

test('where git cannot say what would be lost, a person is asked', async () => {
  const broken = machine.repository({ files: { a: 'a\n' }, setup: 'echo junk > .git/index' });
  const { effects, delta } = await analyzeIn(machine, broken, 'rm a');
  expect(effects.map(({ kind }) => kind)).toEqual(['unknown', 'file.delete']);
  expect(delta.files).toHaveLength(1);
});
