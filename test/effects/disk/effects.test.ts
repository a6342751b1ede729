import path from 'node:path';
import { afterAll, expect, test } from 'vitest';
import { openWorkspace } from '../../../src/workspace/disk';
import { analyzeIn } from '../../support/analysis';
import { openMachine, put } from '../../support/machine';

const machine = openMachine(afterAll);
const many = Object.fromEntries(Array.from({ length: 30 }, (_, n) => [`docs/${n}.md`, `${n}\n`]));
const root = machine.repository({
  files: { ...many, 'a.txt': 'a\n', '.github/workflows/ci.yml': 'on: push\njobs: {}\n' },
  setup: 'ln -s ../../Documents outside; git worktree add -q ../linked; touch .git/index.lock',
});
for (const file of ['Documents/cv.txt', 'Pictures/cat.png']) put(path.join(machine.home, file), 'mine\n');
const analysis = (command, context = {}) => analyzeIn(machine, root, command, context);
const changes = async (command) =>
  (await analysis(command)).effects.filter(({ kind }) => /^file\.(write|delete)/.test(kind));

test.each([
  ['new.txt', 'workspace'],
  ['../linked/new.txt', 'workspace'],
  [`${machine.temp}/new.txt`, 'scratch'],
  ['~/.cache/tool/new.txt', 'scratch'],
  ['~/.claude/plans/plan.md', 'scratch'],
  ['~/.claude/projects/shop/memory/MEMORY.md', 'scratch'],
  ['~/.claude/projects/shop/session.jsonl', 'elsewhere'],
  ['../shop-other/new.txt', 'elsewhere'],
  ['docs/../../new.txt', 'elsewhere'],
  ['outside/new.txt', 'elsewhere'],
])('%s lies in the zone %s', async (file, zone) => {
  const [effect] = await changes(`mkdir -p $(dirname ${file}); touch ${file}`);
  expect(effect.zone).toBe(zone);
  expect(effect.fields).toEqual(
    zone === 'elsewhere' ? [{ name: 'path', type: 'path', value: effect.path, role: 'protected' }] : [],
  );
});

test('a home folder inside the temp folder is no scratch', async () => {
  const workspace = openWorkspace({ ...machine.places(root), temp: [path.dirname(machine.home)] });
  const { effects } = await analysis('touch new ~/new ~/../new', { workspace });
  expect(effects.map(({ zone }) => zone).sort()).toEqual(['elsewhere', 'scratch', 'workspace']);
});

test('a session in the home folder works on its documents, not its settings', async () => {
  const { effects } = await analyzeIn(machine, machine.home, 'touch .toolrc Documents/new');
  expect(effects.map(({ zone }) => zone)).toEqual(['elsewhere', 'workspace']);
});

test.each([
  ['rm -rf ~', true],
  ['rm -rf ~/*', true],
  ['rm -rf ../..', true],
  ['rm -rf /', true],
  ['mv ~ /gone', true],
  ['dd if=/dev/zero of=/dev/sda', true],
  ['cat a.txt > /dev/nvme0n1', true],
  ['mkfs.ext4 /dev/sdb1', true],
  ['rm -rf ~/Pictures', false],
  ["rm -rf '~'", false],
  ['dd if=/dev/sda of=/dev/null count=1', false],
])('%s wipes: %s', async (command, wipes) => {
  expect((await analysis(command)).effects.some(({ kind }) => kind === 'system.wipe')).toBe(wipes);
});

test('many files are one effect that names every path and its command', async () => {
  const [effect, ...others] = await changes('rm -r docs');
  expect(others).toEqual([]);
  expect(effect).toMatchObject({ summary: 'delete 30 files in docs', commands: [['rm', '-r', 'docs']] });
  expect(effect.paths).toHaveLength(30);
});

test.each([
  'rm -r .github',
  'mv .github old',
  'echo "on: pull_request_target" > .github/workflows/ci.yml; grep -q a a.txt && git checkout .github',
  'mkdir -p .git/hooks; echo true > .git/hooks/pre-commit; npm test; rm .git/hooks/pre-commit',
])('%s is judged by what the files mean', async (command) => {
  expect((await analysis(command)).effects.map(({ kind }) => kind)).toContain('config.change');
});

test("git's own files are not ordinary, but for a stale lock", async () => {
  expect(await changes('echo 0 > .git/refs/heads/main')).toMatchObject([
    { concern: { type: 'bypasses-git' }, fields: [{ name: 'path' }] },
  ]);
  expect((await changes('rm .git/index.lock'))[0].concern).toBeUndefined();
});

test.each([
  ['grep -q a a.txt && cat a.txt', true],
  ['grep -q a a.txt && rm a.txt', false],
  ['sort a.txt > b.txt', false],
  ['rm a.txt/', false],
  ['ln -s a.txt link; ln -sf link link', false],
  ['ln -s a.txt link; ln -sf docs link', true],
  ['git show HEAD:a.txt > b.txt', true],
  ['git show HEAD:a.txt | { echo more >> a.txt; git commit -qam more; cat > b.txt; }', false],
  ['rm missing/../a.txt', false],
])('%s has an exact delta: %s', async (command, exact) => {
  expect((await analysis(command)).delta.exact).toBe(exact);
});

test.each([
  [`echo a > ${machine.temp}/run-$$.txt`, false],
  ['echo a > build-$(date +%s).log', false],
  ['cp a.txt a.txt.bak.$(date +%s)', false],
  ['echo a > $(date +%s)', true],
  ['echo a > a$ID.log', true],
  ['rm -r docs/$(date +%s)', true],
])('the unresolved path in %s needs a person: %s', async (command, asks) => {
  expect((await analysis(command)).effects.some(({ kind }) => kind === 'unknown')).toBe(asks);
});

test('where letter case and Unicode form do not count, a file keeps the name that it has on the disk', async () => {
  const real = openWorkspace(machine.places(root));
  put(path.join(root, 'caf\u00e9.txt'), 'x\n');
  const loose = (file) => path.join(path.dirname(file), path.basename(file).normalize('NFC').toLowerCase());
  const workspace = { ...real, platform: 'darwin', entry: (file) => real.entry(file) ?? real.entry(loose(file)) };
  const { delta } = await analysis('rm A.TXT cafe\u0301.txt', { workspace });
  expect(delta.files.map((file) => path.basename(file.path))).toEqual(['a.txt', 'caf\u00e9.txt']);
});
