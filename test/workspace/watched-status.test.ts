import fs from 'node:fs';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import fc from 'fast-check';
import { afterAll, describe, expect, test, vi } from 'vitest';
import { secretFilesBelow } from '../../src/catalog/secret-values';
import { openWorkspace } from '../../src/workspace/disk';
import { openRepository } from '../../src/workspace/git';
import { parseStatus, STATUS_FORMAT } from '../../src/workspace/git/listings';
import { runGit } from '../../src/workspace/git/run';
import { decodeNames } from '../../src/workspace/names';
import { awaitPoll } from '../../src/workspace/watch/events';
import { withWatchedStamps, workTreeStatus } from '../../src/workspace/watch/status';
import { openMachine, put } from '../support/machine';
import { propertyRuns } from '../support/property';

const machine = openMachine(afterAll);
fs.mkdirSync(machine.writHome);
const template = machine.repository({
  files: { '.gitignore': 'out/\n*.log\n', a: '1', 'src/a': '2', 'src/b': '3', 'src/lib/a': '4', 'docs/größe *': '5' },
  setup: `mkdir out; echo 6 > out/a; git add -f out/a; git commit -qm forced
    git switch -qc side; git mv src/lib lib; echo 7 > src/a; echo docs/ >> .gitignore; git commit -qam side; git switch -q main`,
});
let copies = 0;

/** A repository whose folders all have their watches. */
async function watchedRepository() {
  const root = `${template}-${copies++}`;
  fs.cpSync(template, root, { recursive: true });
  const status = async (exactSince?) =>
    workTreeStatus(machine.places(root), await openRepository(root, machine.home), exactSince);
  const settle = async () => {
    for (let round = 0; round < 4; round++) await status(null).then(() => sleep(5));
  };
  await settle();
  const byGit = async () =>
    parseStatus(
      decodeNames(await runGit(machine.places(root), ['status', ...STATUS_FORMAT, '--ignore-submodules=all'])),
    );
  return { root, status, settle, byGit, sh: (script) => machine.sh(root, `set +e; { ${script}\n} 2>/dev/null; true`) };
}
const sorted = (entries) => entries.map((entry) => JSON.stringify(entry)).sort();

const folder = fc.constantFrom('src', 'src/lib', 'src/src', 'lib', 'docs', 'out', 'out/deep', 'src/out', 'new/er');
const file = fc
  .tuple(fc.option(folder), fc.constantFrom('a', 'b', 'x.log', "'größe *'", "$'\\xff'"))
  .map((parts) => parts.filter(Boolean).join('/'));
const anything = fc.oneof(file, folder);
const change = fc.oneof(
  { weight: 4, arbitrary: file.map((name) => `mkdir -p $(dirname ${name}); echo $RANDOM >> ${name}`) },
  { weight: 2, arbitrary: anything.map((name) => `rm -rf ${name}`) },
  { weight: 3, arbitrary: fc.tuple(anything, anything).map(([from, to]) => `mv -T ${from} ${to}`) },
  fc.tuple(folder, folder).map(([one, other]) => `mv ${one} aside; mv ${other} ${one}; mv aside ${other}`),
  // Each link gets a folder of its own, since git skips what lies behind a loop of links.
  anything.map((name) => `rm -rf ${name}; ln -s $(mktemp -d) ${name}`),
  file.map((name) => `echo saved > draft; mv draft ${name}`),
  anything.map((name) => `chmod +x ${name}`),
  folder.map((name) => `mkdir -p ${name}`),
  fc.tuple(folder, fc.constantFrom(20, 150, 700)).map(([name, n]) => `mkdir -p ${name}; touch ${name}/{1..${n}}`),
  folder.map((name) => `git init -q --template= ${name}`),
  folder.map((name) => `rm -rf ${name}/.git`),
  fc
    .tuple(fc.constantFrom('.gitignore', 'src/.gitignore', '.git/info/exclude'), fc.constantFrom('', 'lib', 'b', '*'))
    .map(([rules, pattern]) => `mkdir -p .git/info; echo '${pattern}' > ${rules}`),
  {
    weight: 3,
    arbitrary: fc.constantFrom(
      'git checkout -qf side',
      'git checkout -qf main',
      'git add -A',
      'git commit -qam work',
      'git reset -q --soft side',
      'git rm -rq --cached src',
      'git stash -qu',
      'git stash pop -q',
      'git clean -qfdx',
    ),
  },
);

test('the watched status is what git lists, under bursts, renames and checkouts', async () => {
  const step = fc.record({ changes: fc.array(change, { minLength: 1, maxLength: 3 }), exact: fc.boolean() });
  await fc.assert(
    fc.asyncProperty(fc.array(step, { minLength: 4, maxLength: 10 }), async (steps) => {
      const { status, byGit, sh } = await watchedRepository();
      for (const [index, { changes, exact }] of steps.entries()) {
        sh(changes.join('\n'));
        const { entries, touched } = await status(exact || index === steps.length - 1 ? null : undefined);
        const settled = (all) => sorted(all.filter((entry) => !touched.includes(entry.path)));
        expect(settled(entries)).toEqual(settled(await byGit()));
        if (exact) expect(touched).toEqual([]);
      }
    }),
    // Each try at a smaller case costs a repository.
    { ...propertyRuns(25), endOnFailure: true },
  );
});

describe.runIf(process.platform === 'linux')('on Linux', () => {
  test('a written file is known without git, until something is written during the call', async () => {
    const { status, sh } = await watchedRepository();
    sh('echo more >> src/lib/a');
    const before = await status();
    expect(before).toMatchObject({ entries: [], touched: ['src/lib/a'] });
    expect((await status(before.moment)).moment).toBe(before.moment);
    sh('rm a');
    const after = await status(before.moment);
    expect([after.touched, after.entries.map((entry) => entry.path).sort()]).toEqual([[], ['a', 'src/lib/a']]);
  });

  test('a change whose event the kernel dropped is found', async () => {
    const [busy, other] = [await watchedRepository(), await watchedRepository()];
    // The queue fills while this process waits for the shell. Two names in turn keep the kernel from merging the events.
    const length = fs.readFileSync('/proc/sys/fs/inotify/max_queued_events', 'utf8').trim();
    busy.sh(`exec 3>>a 4>>src/a; for ((n = 0; n < ${Math.min(length, 1e6)}; n++)); do echo >&3; echo >&4; done`);
    other.sh('echo more >> src/b; mkdir new');
    // With room in the queue again, the marker arrives.
    await sleep(1);
    expect((await other.status()).entries.map((entry) => entry.path)).toEqual(['src/b']);
    other.sh('echo new > new/a');
    expect(sorted((await other.status(null)).entries)).toEqual(sorted(await other.byGit()));
  });

  test('a work tree that is replaced by another is read anew', async () => {
    const { root, status, settle, sh } = await watchedRepository();
    fs.rmSync(root, { recursive: true });
    fs.cpSync(template, root, { recursive: true });
    await settle();
    sh('echo more >> a');
    expect((await status(null)).entries.map((entry) => entry.path)).toEqual(['a']);
  });

  test.each([
    ['echo A=1 > src/lib/.env', 'src/lib/.env'],
    ['mkdir aside; echo A=1 > aside/.env; mv src/lib old; mv aside src/lib', 'src/lib/.env'],
    ['mv $PWD $PWD-old; cp -r $PWD-old $PWD; echo A=1 > $PWD/src/.env', 'src/.env'],
  ])('the stamps of watched folders show the secret file of `%s`', async (script, name) => {
    const { root, sh } = await watchedRepository();
    const secretFiles = async () => {
      await awaitPoll();
      return secretFilesBelow(withWatchedStamps(openWorkspace(machine.places(root))), root);
    };
    expect(await secretFiles()).toEqual([]);
    sh(script);
    expect(await secretFiles()).toEqual([path.join(root, name)]);
  });

  test.each([
    ['on a network drive', () => vi.spyOn(fs, 'statfsSync').mockReturnValue({ type: 0x6969 })],
    [
      'with no watches left',
      () =>
        vi.spyOn(fs, 'watch').mockImplementation(() => {
          throw new Error('ENOSPC');
        }),
    ],
  ])('%s, git scans everything', async (_, fail) => {
    const spy = fail();
    const { root, status } = await watchedRepository().finally(() => spy.mockRestore());
    put(path.join(root, 'src/lib/a'), 'changed');
    expect(await status()).toEqual({ entries: [expect.objectContaining({ path: 'src/lib/a' })], touched: [] });
  });
});
