import { execFileSync, spawnSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import fc from 'fast-check';
import { afterAll, expect, test } from 'vitest';
import { blobId } from '../../../src/model/digest';
import { analyzeIn } from '../../support/analysis';
import { openMachine } from '../../support/machine';
import { propertyRuns } from '../../support/property';

/** Set these for a longer search. */
const runs = propertyRuns(40);

const machine = openMachine(afterAll);
const template = machine.repository({
  files: {
    '.gitignore': '*.log\nprivate/\n',
    'a.txt': 'a\n',
    'b c.txt': 'b\n',
    'src/größe.js': 'c\n',
    'src/deep/[id].js': 'd\r\n',
    'docs/-x.md': 'e\n',
  },
  setup: `git switch -qc side; echo side > src/new.js; echo side >> a.txt; git rm -q docs/-x.md; git add -A; git commit -qm side
    git switch -q main; echo second >> 'b c.txt'; ln -s a.txt link; git add -A; git commit -qm second; git tag v1
    git switch -qc ahead; echo ahead > top.log; chmod +x a.txt; git mv src/deep src/moved; git add -Af; git commit -qm ahead
    git update-ref refs/remotes/origin/theirs HEAD; git switch -q main; git repack -adq`,
});

const FILES = [
  'a.txt',
  "'b c.txt'",
  'src/größe.js',
  "'src/deep/[id].js'",
  'docs/-x.md',
  'src/new.js',
  'top.log',
  'n/m/o.txt',
  'n/p.log',
  'private/q',
  'r.txt',
];
const file = fc.constantFrom(...FILES);
const pathspec = fc.oneof(
  file,
  fc.constantFrom('.', 'src', 'src/', 'docs', 'n', 'n/m', "'*.txt'", "'src/*.js'", ". ':!src'", ':/', 'a.txt src'),
);
const revision = fc.constantFrom(
  'HEAD',
  'HEAD~1',
  'side',
  'ahead',
  'main',
  'v1',
  'origin/main',
  '@{u}',
  'side^',
  'theirs',
  'nowhere',
);
const branch = fc.constantFrom('side', 'ahead', 'main', 'fresh', 'side/inner', 'theirs');
const any = (...words) => fc.constantFrom(...words);
/** A template whose parts are drawn from arbitraries. */
const line = (texts, ...parts) => fc.tuple(...parts).map((values) => String.raw({ raw: texts }, ...values));

const write = fc
  .tuple(file, fc.nat(999))
  .map(([name, n]) => `mkdir -p "$(dirname ${name})"; echo 'work ${n} in' ${name} >> ${name}`);
const mess = fc.oneof(
  { weight: 8, arbitrary: write },
  line`rm -f ${file}`,
  line`chmod +x ${file}`,
  line`git add ${pathspec}`,
  line`git add ${file}`,
  line`git rm --cached ${file}`,
  line`git stash ${any('', '-u')}`,
  any('git commit -am more', 'git switch side', 'git switch --detach', 'git switch --orphan empty', 'git add -N r.txt'),
  any(
    "echo '* text=auto' > .gitattributes",
    'git config core.autocrlf true',
    'git config core.filemode false',
    'git update-index --assume-unchanged a.txt',
    'git init n',
    'echo r.txt >> .gitignore',
  ),
);
const command = fc.oneof(
  line`git add ${any('', '-A', '-u', '-f')} ${pathspec}; git commit -m added`,
  line`git commit ${any('', '-a', '--amend', '-a --amend', '--allow-empty')} -m work`,
  line`git commit ${any('', '-i')} -m some ${pathspec}`,
  line`git ${any('switch', 'checkout', 'switch -f', 'checkout -f', 'switch --detach')} ${revision}`,
  line`git ${any('switch -c', 'checkout -b', 'checkout -B', 'switch -C')} ${branch} ${fc.oneof(revision, any(''))}`,
  line`git checkout ${fc.oneof(revision, any(''))} ${any('--', '')} ${pathspec}`,
  line`git restore ${any('', '--staged', '-SW', '--source side', '-s ahead -SW')} ${pathspec}`,
  line`git reset ${any('', '--soft', '--hard', '--hard', '--keep')} ${fc.oneof(revision, any(''))}`,
  line`git reset ${any('', 'side')} ${any('--', '')} ${pathspec}; git commit -m rest`,
  line`git clean ${any('-f', '-fd', '-fdx', '-fx', '-fX', '-fdX', '-ffd', '-d', "-fdx -e '*.log'", '-fd -e m')} ${fc.oneof(any(''), pathspec)}`,
  line`git stash ${fc.oneof(any('', '-u', '-k', '-uk'), line`push ${any('', '-u')} -- ${pathspec}`)}`,
  line`git stash ${any('pop', 'pop', 'apply', 'drop', 'clear', 'pop 1')}`,
  line`git rm ${any('', '-r', '-rf', '-r --cached')} ${pathspec}`,
  line`git mv ${any('', '-f')} ${fc.oneof(file, any('src', 'docs'))} ${fc.oneof(file, any('src', 'lib', 'docs/'))}`,
  line`git branch ${any('', '-d', '-D', '-m', '-M', '-f', '-c')} ${branch}`,
  line`git tag ${any('', '-f', '-d', '-am note')} ${any('v1', 'v2')}`,
  line`git merge ${any('', '--no-ff', '--ff-only', '--squash')} ${revision}`,
  line`git -C src ${any('clean -fd', 'checkout .', 'stash', 'rm -rf .', 'restore ..', 'add .; git commit -m inner')}`,
  line`echo later >> ${any('a.txt', 'r.txt')}`,
  line`rm -f ${file}`,
  line`git update-ref refs/heads/${branch} ${revision}`,
  line`git ${any('rebase', 'cherry-pick', 'revert --no-edit')} ${revision}`,
  any('git switch -', 'git stash', 'git stash -u; git stash pop', 'git reset --hard'),
);

function observe(root) {
  const git = (...args) => execFileSync('git', args, { cwd: root, env: machine.env, encoding: 'utf8' });
  const files = new Map();
  for (const name of fs.readdirSync(root, { recursive: true }).filter((each) => !each.split('/').includes('.git'))) {
    const full = path.join(root, name);
    const stat = fs.lstatSync(full);
    if (stat.isSymbolicLink()) files.set(full, { blob: blobId(fs.readlinkSync(full, 'buffer')), mode: '120000' });
    if (stat.isFile())
      files.set(full, { blob: blobId(fs.readFileSync(full)), mode: stat.mode & 0o100 ? '100755' : '100644' });
  }
  const refs = new Map(
    git('for-each-ref', '--format=%(refname) %(objectname)')
      .trim()
      .split('\n')
      .map((row) => row.split(' ')),
  );
  refs.set('HEAD', fs.readFileSync(path.join(root, '.git/HEAD'), 'utf8').trim());
  return { files, refs, git };
}

function changedKeys(before, after) {
  const keys = [...new Set([...before.keys(), ...after.keys()])];
  return keys.filter((key) => JSON.stringify(before.get(key)) !== JSON.stringify(after.get(key))).sort();
}

/** The lines of work that the files, the index, the stashes or any ref still hold. */
function workIn(root) {
  const script = `grep -rh --exclude-dir=.git '^work ' .; git grep -h --cached '^work '
    git grep -h '^work ' $(git rev-list --all $(git stash list --format=%H)) --`;
  return new Set(
    spawnSync('bash', ['-c', script], { cwd: root, env: machine.env, encoding: 'utf8' }).stdout.split(/\r?\n/),
  );
}

test('a delta that is called exact is what git does, and no work goes without a reported loss', async () => {
  const root = `${template}-copy`;
  const run = (script, date) =>
    spawnSync('bash', ['-c', script], { cwd: root, env: { ...machine.env, GIT_COMMITTER_DATE: date } });
  const samples = fc.sample(
    fc.tuple(fc.array(mess, { minLength: 2, maxLength: 8 }), fc.array(command, { minLength: 1, maxLength: 3 })),
    runs,
  );
  let exact = 0;
  for (const [setup, commands] of samples) {
    fs.rmSync(root, { recursive: true, force: true });
    fs.cpSync(template, root, { recursive: true, verbatimSymlinks: true });
    run(setup.join('\n'), '2020-01-01T00:00:00Z');
    const script = commands.join('; ');
    const story = `${setup.join('; ').replace(/mkdir[^;]*; | in' ('[^']*'|\S+)/g, '')}  ==>  ${script}`;
    const [before, work] = [observe(root), workIn(root)];
    const { delta, effects } = await analyzeIn(machine, root, script);
    run(script, '2021-01-01T00:00:00Z');

    expect
      .soft(
        effects.filter(({ kind }) => kind === 'unknown'),
        story,
      )
      .toEqual([]);
    if (!effects.some(({ loss }) => loss)) {
      const left = workIn(root);
      // Output that a tool can write again, such as a log, is no loss.
      expect
        .soft(
          [...work].filter((row) => !left.has(row) && !row.endsWith('.log')),
          `lost: ${story}`,
        )
        .toEqual([]);
    }

    if (!delta.exact) continue;
    exact++;
    const after = observe(root);
    const state = (side, name) => side.files.get(name) ?? null;
    const files = changedKeys(before.files, after.files).map((name) => ({
      path: name,
      before: state(before, name),
      after: state(after, name),
    }));
    expect
      .soft(
        delta.files.toSorted((one, other) => (one.path < other.path ? -1 : 1)),
        story,
      )
      .toEqual(files);
    const real = changedKeys(before.refs, after.refs).map((name) => {
      const isNew = after.refs.has(name) && delta.refs.some((ref) => ref.name === name && ref.after?.tree);
      return [name, isNew ? { tree: after.git('rev-parse', `${name}^{tree}`).trim() } : (after.refs.get(name) ?? null)];
    });
    expect
      .soft(Object.fromEntries(delta.refs.map((ref) => [ref.name, ref.after])), story)
      .toEqual(Object.fromEntries(real));
  }
  if (process.env.WRIT_PROPERTY_RUNS) console.log(`${exact} of ${runs.numRuns} deltas were exact`);
  expect(exact).toBeGreaterThan(runs.numRuns / 3);
}, 3_600_000);
