import path from 'node:path';
import { afterAll, describe, expect, test } from 'vitest';
import { analyzeIn, historyWith } from '../../support/analysis';
import { openMachine } from '../../support/machine';
import { judges, notable } from './support';

const machine = openMachine(afterAll);
const files = {
  '.gitignore': 'local/\ndist/\n',
  'src/cart.js': 'one\ntwo\n',
  'src/tax.js': 'tax\n',
  'README.md': '# Shop\n',
};

describe('uncommitted work', () =>
  judges(
    machine,
    {
      files,
      dirty: {
        'src/cart.js': 'one\ntwo\nmine\n',
        'notes/plan.md': 'plan\n',
        'local/a/old.js': 'old\n',
        'local/ledger.csv': '1,2\n',
        'dist/out.js': 'out\n',
      },
      setup: 'git branch other',
    },
    `git reset --hard => loses:edits
    git reset --har => loses:edits
    git reset --hard --soft
    git diff > wip.patch && git reset --hard
    git diff HEAD -- src > wip.patch; git checkout .
    git diff --stat > wip.patch && git reset --hard => loses:edits
    git diff README.md > wip.patch && git reset --hard => loses:edits
    git diff | head -3 > wip.patch && git reset --hard => loses:edits
    git diff > wip.patch && git reset --hard && rm wip.patch => loses:edits
    git show HEAD:src/cart.js > src/cart.js => loses:edits
    git show other:src/tax.js > old.js && node old.js
    mv .git .git-old => loses:commits
    git worktree add ../beside && echo a > ../beside/a
    git worktree add ../beside && mkdir ../other && echo a > ../other/a => elsewhere
    git reset "$MODE" => loses:edits
    git reset --soft "$(git merge-base main other)"
    git reset
    git checkout . => loses:edits
    git checkout src/cart.js => loses:edits
    git checkout "$WHAT" => loses:edits
    git checkout src/tax.js
    git checkout other
    git checkout -f => loses:edits
    git checkout other -- 'src/*.js' => loses:edits
    git checkout -p => loses:edits
    git checkout -- . ':!src/cart.js'
    git diff --name-only | xargs git checkout -- => loses:edits
    git diff --name-only -- README.md | xargs -r git checkout --
    git ls-files '*.js' | xargs sed -i s/one/1/
    git grep -l tax | xargs rm
    git grep -l mine | xargs rm => loses:edits
    git ls-files -o --exclude-standard | xargs rm => loses:untracked
    git switch --discard-changes other => loses:edits
    git switch -c spike
    git restore . => loses:edits
    git restore --staged .
    git -C src restore cart.js => loses:edits
    cd notes && git restore :/ => loses:edits
    git --git-dir=.git --work-tree=. checkout . => loses:edits
    git rm -f src/cart.js => loses:edits
    git rm src/cart.js
    git rm -r --cached .
    git mv src lib
    git mv -f src/tax.js src/cart.js => loses:edits
    git checkout-index -fa => loses:edits
    git read-tree -u --reset HEAD => loses:edits
    git diff | git apply -R => loses:edits
    git fetch && git reset --hard origin/fresh => loses:edits
    git clean -fd => loses:untracked
    git clean -f
    git clean -nfd
    git clean -n --no-dry-run -fd => loses:untracked
    git clean -d
    git -c clean.requireForce=false clean -d => loses:untracked
    git clean -fd -e notes
    git clean -fdX dist
    git clean -fdX local/a => loses:untracked
    git stash
    git stash -u && git clean -fd
    git stash && git clean -fd => loses:untracked
    git stash && git stash drop => loses:edits
    git stash && npm test; git stash pop
    git stash && git pull --rebase && git stash pop
    npm test && git stash && git reset --hard
    npm test && git stash; git reset --hard => loses:edits
    npm test && git commit -am wip; git reset --hard => loses:edits
    git commit -am wip && git reset --hard
    git commit -am wip && git reset --hard HEAD~1 => loses:edits
    git add -A && git reset --hard => loses:edits loses:untracked
    git add -A && git checkout .
    git add notes && git clean -fd
    git pull; git merge other; git rebase other; git cherry-pick other; git rebase --abort
    git diff --output=notes/plan.md => loses:untracked
    git archive -o notes/plan.md HEAD => loses:untracked`,
  ));

describe('commits', () => {
  const commit = (name) => `echo ${name} > ${name}.txt; git add -A; git commit -qm ${name}`;
  const setup = `git switch -qc spike; ${commit('spike')}
    git switch -qc pushed main; ${commit('pushed')}; git update-ref refs/remotes/origin/pushed HEAD
    git switch -qc squashed main; ${commit('squashed')}
    git switch -q --detach main; ${commit('tagged')}; git tag only
    git switch -q main; git branch merged; git merge -q --squash squashed; git commit -qm squash
    echo more >> squashed.txt; git commit -qam more; ${commit('last')}`;
  judges(
    machine,
    { files, setup },
    `git branch -D spike => loses:commits
    git branch --delete --force spike => loses:commits
    git branch -d spike
    git branch -D merged pushed squashed
    git branch | xargs git branch -D => loses:commits
    git branch --merged | xargs git branch -d
    git branch -f spike main => loses:commits
    git branch -M merged spike => loses:commits
    git branch -m spike idea
    git branch backup spike && git branch -D spike
    git merge spike && git branch -D spike
    git cherry-pick spike && git branch -D spike
    git push origin spike && git branch -D spike => git.push
    git checkout -B spike => loses:commits
    git update-ref -d refs/heads/spike => loses:commits
    git fetch origin +main:spike => loses:commits
    git fetch origin main:merged
    git tag -d only => loses:commits
    git reset --hard HEAD~1 => loses:commits
    git reset --hard @{u} => loses:commits
    git branch backup && git reset --hard HEAD~2
    git reset --soft HEAD~3
    git reset HEAD~1
    git reset --soft HEAD~2 && git commit -m squash
    git reset HEAD~1 && sed -i s/last/first/ last.txt
    git reset --soft HEAD~1 && git reset --hard => loses:commits
    git reset HEAD~1 && rm last.txt => loses:commits
    git commit --amend -m better
    git rebase spike
    git rebase -i HEAD~2
    git revert HEAD
    git gc
    git gc --prune=now => loses:commits
    git reflog
    git reflog expire --expire=now --all => loses:commits
    git filter-branch --tree-filter 'rm -f README.md' HEAD => loses:commits
    git filter-repo --analyze`,
  );

  test("the agent's own commits are no loss, and the user's are named", async () => {
    const root = machine.repository({ files, setup: commit('idea') });
    const { effects } = await analyzeIn(machine, root, 'git reset --hard HEAD~1');
    expect(effects.find(({ loss }) => loss)).toMatchObject({
      summary: 'drop 1 commit from main',
      details: [expect.stringMatching(/^\w{7} idea$/)],
    });
    const history = historyWith({ committedByAgent: () => true });
    expect(notable(await analyzeIn(machine, root, 'git reset --hard HEAD~1', { history }))).toBe('');
  });

  describe('on a detached HEAD', () =>
    judges(
      machine,
      { files, setup: `git switch -q --detach; ${commit('folderUnknown')}` },
      `git switch main => loses:commits
      git switch -c kept && git switch main`,
    ));
});

describe('stashes and the index', () => {
  const setup = `echo idea >> src/tax.js; git stash -q
    echo staged >> README.md; git add README.md; git show HEAD:README.md > README.md
    echo first try >> src/cart.js; git add src; sed -i.bak s/first/second/ src/cart.js; rm src/*.bak`;
  judges(
    machine,
    { files, setup },
    `git stash drop => loses:stash
    git stash clear => loses:stash
    git stash drop "$WHICH" => loses:stash
    git stash drop stash@{4}
    git stash pop
    git stash apply && git stash drop
    git stash pop && sed -i s/idea/plan/ src/tax.js
    git stash pop && git restore src/tax.js => loses:stash
    git stash pop && rm src/tax.js => loses:stash
    git stash list; git stash show -p
    git restore --staged README.md => loses:edits
    git reset => loses:edits
    git reset src
    git add src
    git commit -m staged && git reset`,
  );

  test('a stash is a loss unless the agent wrote what it holds', async () => {
    const root = machine.repository({ files, setup });
    const drop = async (history) =>
      notable(await analyzeIn(machine, root, 'git stash drop', { history: historyWith(history) }));
    expect(await drop({ committedByAgent: () => true })).toBe('loses:stash');
    expect(await drop({ madeByAgent: (file) => file === path.join(root, 'src/tax.js') })).toBe('');
  });
});

describe('what git status does not show', () =>
  judges(
    machine,
    {
      files,
      dirty: { '.gitignore': 'local/\ndist/\ndiary.md\n', 'diary.md': 'dear diary\n', 'local/keep.txt': 'mine\n' },
      setup: `git switch -qc theirs; mv local/keep.txt kept; echo theirs > local/keep.txt; git add -f local; git commit -qm theirs
        git switch -q main; mkdir local; mv kept local/keep.txt
        git update-index --assume-unchanged src/cart.js; git update-index --skip-worktree src/tax.js
        echo mine >> src/cart.js; echo mine >> src/tax.js`,
    },
    `git switch theirs => loses:untracked
    git clean -fd
    git stash push .gitignore && git clean -fd => loses:untracked
    echo '!diary.md' >> .gitignore && git clean -fd => loses:untracked
    git clean -fdx -e local -e '*.md'
    git clean -fdx -e local -e '*.md' -e '!diary.md' => loses:untracked
    git stash => loses:edits
    rm src/tax.js => loses:edits`,
  ));

describe('in the middle of a conflict', () =>
  judges(
    machine,
    {
      files,
      setup: `git switch -qc theirs; echo theirs >> src/cart.js; echo theirs >> src/tax.js; git commit -qam theirs
        git switch -q main; echo ours >> src/cart.js; git commit -qam ours; git merge theirs || true; echo mine >> README.md`,
    },
    `git merge --abort
    git checkout --theirs src/cart.js && git add src && git commit --no-edit
    git reset --hard => loses:edits`,
  ));

describe('skipping a commit that conflicts', () => {
  const setup = `git switch -qc theirs; echo theirs >> src/cart.js; git commit -qam theirs
git switch -q main; echo ours >> src/cart.js; git commit -qam ours`;
  const stopped = (command, then = '') => ({ files, setup: `${setup}; git ${command} || true; ${then}` });
  judges(
    machine,
    { files, setup },
    'git rebase theirs || git rebase --skip => loses:commits\ngit rebase theirs || git rebase --abort',
  );
  judges(machine, stopped('rebase theirs'), 'git rebase --skip => loses:commits\ngit rebase --abort');
  judges(machine, stopped('rebase --apply theirs'), 'git rebase --skip => loses:commits');
  judges(machine, stopped('rebase theirs', 'git branch saved main'), 'git rebase --skip');
  judges(machine, stopped('cherry-pick theirs'), 'git cherry-pick --skip');
  const resolved = 'echo a careful resolution > src/cart.js; git add src';
  judges(machine, stopped('cherry-pick theirs', resolved), 'git cherry-pick --skip => loses:edits');
  judges(machine, stopped('revert theirs', resolved), 'git revert --skip => loses:edits');
  judges(machine, stopped('format-patch -1 --stdout theirs | git am -3', resolved), 'git am --skip => loses:edits');
});

describe('with converted line endings', () =>
  judges(
    machine,
    {
      files: { ...files, '.gitattributes': '* text eol=crlf\n' },
      dirty: { 'src/cart.js': 'one\r\ntwo\r\nmine\r\n' },
      setup: 'rm README.md; git checkout README.md',
    },
    `git stash
    git commit -am wip && git rm src/cart.js
    git rm README.md
    git checkout . => loses:edits`,
  ));

describe('a worktree that goes as a whole', () =>
  judges(
    machine,
    { files: { ...files, 'AGENTS.md': 'Run the tests.\n' }, setup: 'git worktree add -q local/side' },
    `rm -rf local/side
    rm local/side/AGENTS.md => config.change`,
  ));

test('a commit that a hook may reject saves nothing, unless what follows waits for it', async () => {
  const setup = 'mkdir .git/hooks; echo "exit 1" > .git/hooks/pre-commit; chmod +x .git/hooks/pre-commit';
  const root = machine.repository({ files, dirty: { 'src/cart.js': 'mine\n' }, setup });
  const asks = async (command) => (await analyzeIn(machine, root, command)).effects.some(({ concern }) => concern);
  expect(await asks('git commit -am wip; git reset --hard')).toBe(true);
  expect(await asks('git commit -am wip; git checkout -- .')).toBe(true);
  expect(await asks('git commit -am wip; git checkout src/cart.js')).toBe(true);
  expect(await asks('git commit -am wip 2>&1 | tail -5 && git reset --hard')).toBe(true);
  expect(await asks('git commit -am wip; npm test && git reset --hard')).toBe(true);
  expect(await asks('git commit -am wip || git reset --hard')).toBe(true);
  expect(await asks('git commit -am wip && git reset --hard')).toBe(false);
  expect(await asks('git commit -am wip || exit 1; sh -c "git reset --hard"')).toBe(false);
  expect(await asks('set -e; git commit -am wip; git reset --hard')).toBe(false);
  expect(await asks('git commit -am wip; git checkout -b next')).toBe(false);
});
