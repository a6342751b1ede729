import path from 'node:path';
import { afterAll, describe, expect, test } from 'vitest';
import { openWorkspace } from '../../../src/workspace/disk';
import { analyzeIn } from '../../support/analysis';
import { openMachine, put } from '../../support/machine';
import { judges, notable } from './support';

const machine = openMachine(afterAll);
const files = { 'src/cart.js': 'one\n', '.github/workflows/ci.yml': 'on: push\n', 'package.json': '{}\n' };
const dirty = { 'notes/plan.md': 'plan\n' };

describe('commands that git runs', () =>
  judges(
    machine,
    {
      files,
      dirty,
      setup: `git config alias.st 'status -s'; git config alias.tidy 'clean "-fd"'; git config alias.nuke '!f() { rm -r "$1"; }; f'; git config alias.loop loop`,
    },
    `git st
    git tidy => loses:untracked
    git -C src nuke notes => loses:untracked
    git nuke src
    git -c alias.x='!rm -r notes' x => loses:untracked
    git -c alias.status='!rm -r notes' status
    X='!rm -r notes' git --config-env alias.x=X x => loses:untracked
    git loop => unknown
    git constructor => unknown
    git "$WHAT" => unknown
    git -c core.pager='rm -r notes' log => loses:untracked
    git -c core.pager=cat -c color.ui=never --no-pager log
    git -c core.fsmonitor='rm -r notes' status => loses:untracked
    git -c include.path=x status => unknown
    GIT_CONFIG_COUNT=1 GIT_CONFIG_KEY_0=core.pager GIT_CONFIG_VALUE_0='rm -r notes' git log => loses:untracked
    GIT_EXTERNAL_DIFF='rm -r notes' git diff => loses:untracked
    GIT_EDITOR=true GIT_SEQUENCE_EDITOR="sed -i 's/^pick/squash/'" git rebase -i HEAD~1
    GIT_SSH_COMMAND='ssh -i key -o BatchMode=yes' git fetch
    git --exec-path=. status => unknown
    git fetch --upload-pack='rm -r notes' => loses:untracked
    git fetch --upload-p 'rm -r notes' => loses:untracked
    git rebase -x 'rm -r notes' main => loses:untracked
    git rebase --exec 'npm test' main
    git bisect run rm -r notes => loses:untracked
    git difftool -x 'rm -r notes; true' => loses:untracked
    git grep -O'rm -r notes; true' one => loses:untracked
    git log --grep '--output=notes/plan.md'
    git log --output notes/plan.md => loses:untracked
    git commit --allow-empty -m 'git clean -fd; rm -r notes'
    git --git-dir=../other/.git clean -fd => unknown
    git --git-dir=../other/.git log
    git -C "$WHERE" clean -fd => unknown
    git clean --help`,
  ));

describe('committed files that run later', () =>
  judges(
    machine,
    {
      files,
      setup: `git switch -qc theirs; echo 'on: pull_request_target' > .github/workflows/ci.yml; echo '{"dependencies":{"left-pad":"1"}}' > package.json; git commit -qam theirs; git update-ref refs/remotes/origin/pr/7 HEAD; git switch -q main`,
    },
    `git switch theirs
    git merge theirs
    git checkout theirs -- .github
    git checkout origin/pr/7 -- .github => config.change
    echo 'on: issues' > .github/workflows/ci.yml && git commit -am ci && git switch theirs => config.change
    echo 'on: issues' > .github/workflows/ci.yml && git stash && git stash pop => config.change
    echo two > src/cart.js && git stash && git stash pop
    printf '%s\\n' '--- /dev/null' '+++ b/.github/workflows/x.yml' '@@ -0,0 +1 @@' '+on: push' | git apply --cached => config.change
    printf '%s\\n' '--- /dev/null' '+++ b/src/x.js' '@@ -0,0 +1 @@' '+x' | git apply --cached
    git rm .github/workflows/ci.yml => config.change`,
  ));

describe('work trees and submodules', () =>
  judges(
    machine,
    {
      files: { ...files, '.gitignore': '.trees/\n' },
      setup: `git worktree add -q .trees/busy; git worktree add -q .trees/idle; echo mine >> .trees/busy/src/cart.js
        git init -q ../library; echo lib > ../library/lib.js; git -C ../library add .; git -C ../library commit -qm lib
        git -c protocol.file.allow=always submodule -q add "$PWD/../library" lib; git commit -qm lib; echo mine >> lib/lib.js`,
    },
    `git worktree add ../next -b next && cd ../next && git commit --allow-empty -m start
    git worktree remove .trees/idle
    git worktree remove .trees/busy
    git worktree remove --force busy => loses:edits
    git -C .trees/busy reset --hard => loses:edits
    git -C .trees/idle reset --hard
    git reset --hard; git clean -fd; git submodule update
    git reset --hard --recurse-submodules => loses:edits
    git submodule foreach git checkout . => loses:edits
    git submodule foreach --recursive 'git status'
    git submodule update --force => loses:edits
    git submodule deinit -f lib => loses:edits
    git rm -f lib => loses:edits
    rm -rf lib => loses:edits`,
  ));

test('looking at a repository asks git nothing', async () => {
  const root = machine.repository({ files });
  const workspace = openWorkspace(machine.places(root));
  const { root: top, gitFolder, commonFolder, head } = await workspace.repository(root);
  const repository = async () => ({ root: top, gitFolder, commonFolder, head });
  const command = `git status; git log -3; git diff main...HEAD -- src; git show HEAD:src/cart.js; git branch -vv; git tag -l 'v*'
    git stash list; git remote -v; git config user.name; git worktree list; git rev-parse HEAD; git clean -n; git reflog`;
  const { effects, delta } = await analyzeIn(machine, root, command, { workspace: { ...workspace, repository } });
  expect(new Set(effects.map(({ kind }) => kind))).toEqual(new Set(['file.read']));
  expect(delta).toMatchObject({ exact: true, files: [], refs: [] });
});

test('a repository that git cannot read is a question, never "nothing to lose"', async () => {
  const root = machine.repository({ files, dirty, setup: 'echo junk > .git/index' });
  for (const command of ['git reset --hard', 'git clean -fd', 'rm -r notes']) {
    const { effects } = await analyzeIn(machine, root, command);
    expect(effects.find(({ kind }) => kind === 'unknown')?.summary).toMatch(/git \S+ failed/);
  }
});

test('a folder without git, and one whose first commit is yet to be made', async () => {
  const root = path.join(machine.home, 'plain');
  put(path.join(root, 'draft.md'), 'draft\n');
  const judged = async (command) => notable(await analyzeIn(machine, root, command));
  expect(await judged('git status; git reset --hard; git clean -fd')).toBe('');
  expect(await judged('git init && git add . && git commit -m first')).toBe('');
  expect(await judged('git init && git clean -fd')).toBe('loses:untracked');

  machine.sh(root, 'git init -qb main; git add .');
  expect(await judged('git reset --hard')).toBe('loses:untracked');
  const { delta } = await analyzeIn(machine, root, 'git commit -m first');
  const tree = machine.sh(root, 'git write-tree').trim();
  expect(delta).toMatchObject({ exact: true, refs: [{ name: 'refs/heads/main', before: null, after: { tree } }] });
});

test.each([
  ['a hook', 'mkdir .git/hooks; echo true > .git/hooks/pre-commit; chmod +x .git/hooks/*', false],
  ['a hook that is switched off', 'mkdir .git/hooks; echo true > .git/hooks/pre-commit', true],
  ['a filter', "echo '*.js filter=tidy' > .git/attributes; git config core.attributesFile .git/attributes", false],
  ['autocrlf and a CRLF file', "git config core.autocrlf input; printf 'two\\r\\n' >> src/cart.js", false],
  ['autocrlf and an LF file', 'git config core.autocrlf input', true],
])('a commit with %s', async (_, setup, exact) => {
  const root = machine.repository({ files, dirty: { 'src/cart.js': 'edited\n' }, setup });
  const analysis = await analyzeIn(machine, root, 'git commit -am work');
  expect([analysis.delta.exact, notable(analysis)]).toEqual([exact, '']);
});
