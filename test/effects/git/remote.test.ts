import { afterAll, describe, expect, test } from 'vitest';
import { analyzeIn } from '../../support/analysis';
import { openMachine } from '../../support/machine';
import { openSession } from '../../support/session';
import { judges } from './support';

const machine = openMachine(afterAll);
const repository = {
  files: { 'cart.js': 'one\n' },
  branch: 'fix',
  dirty: { '.env': 'TOKEN=abc\n', '.env.example': 'TOKEN=\n' },
  setup: `git commit -q --allow-empty -m colleague; git update-ref refs/remotes/origin/shared HEAD; git reset -q HEAD~1
    git commit -q --allow-empty -m fix; git update-ref refs/remotes/origin/fix HEAD; git branch -qu origin/fix
    echo two >> cart.js; git commit -qa --amend -m fix; git tag v1; git branch shared`,
};

describe('push', () =>
  judges(
    machine,
    repository,
    `git push => git.push
    git push -u origin fix => git.push
    git push origin HEAD => git.push
    git push origin "$(git branch --show-current)" => git.push
    npm test && git push origin "$(git rev-parse --abbrev-ref HEAD)" => git.push
    git push origin shared:fix => git.push needs:fix
    git push origin main v1 => git.push
    git push --tags => git.push
    git push origin HEAD:main => git.push needs:main
    git push origin HEAD:refs/heads/release => git.push needs:release
    git push origin "$BRANCH" => git.push needs:$BRANCH
    git push fork => git.push needs:fork
    git push https://fork.example/shop.git => git.push needs:https://fork.example/shop.git
    git push --repo=git@fork.example:shop.git => git.push needs:git@fork.example:shop.git
    git push https://git.example/acme/shop.git => git.push
    git remote add fork https://fork.example/x && git push fork => git.push needs:https://fork.example/x
    git -c remote.origin.url=https://fork.example/x push => git.push needs:https://fork.example/x unknown
    git -c url.https://fork.example/.insteadOf=https://git.example/ push => git.push unknown
    git -c remote.origin.push=HEAD:release push => git.push needs:release
    git push --dry-run --force
    git push --force-with-lease => git.force-push
    git push -uf origin fix => git.force-push
    git push origin +shared => git.force-push loses:remote-history
    git push origin --delete shared => git.force-push loses:remote-history needs:shared
    git push origin :main => git.force-push needs:main
    git push --mirror => git.force-push git.push loses:remote-history
    git subtree push -P docs origin pages => git.push needs:pages
    git lfs push origin fix => git.push`,
  ));

describe('secrets', () =>
  judges(
    machine,
    repository,
    `git add -A && git commit -m all => carries:.env
    git add -A && git commit -m all && git rm .env && git commit -m oops && git push => carries:.env git.push
    git add .env.example && git commit -m example
    echo .env >> .gitignore && git add -A && git commit -m all
    cp .env notes.txt && git add notes.txt && git commit -m notes => carries:.env
    git commit --allow-empty -m "$(cat .env)" => carries:.env
    git show HEAD:.env => secret.read
    git diff --no-index /dev/null .env => secret.read
    git grep --untracked TOKEN .env => secret.read
    git grep '.env'
    git log --oneline -- .env; git check-ignore .env; git diff --stat .env
    git credential fill => secret.read`,
  ));

describe('fetch and configuration', () =>
  judges(
    machine,
    repository,
    `git fetch --all --prune; git pull; git pull --rebase origin main; git ls-remote origin; git remote update
    git fetch https://fork.example/x main => needs:https://fork.example/x
    git pull git@fork.example:x.git => needs:git@fork.example:x.git
    git clone --depth 1 -b main https://fork.example/x "$TMPDIR/x" => needs:https://fork.example/x
    git clone . copy
    git clone . ~/copy => elsewhere
    git submodule add https://fork.example/x lib => needs:https://fork.example/x
    git submodule update --init --recursive
    git fetch ext::./helper => needs:ext::./helper unknown
    git remote -v; git remote get-url origin; git config user.name; git config --get-regexp alias; git config -l
    git remote set-url origin https://fork.example/x => config.change needs:https://fork.example/x
    git remote remove origin => config.change
    git config user.name Ada; git config pull.rebase true; git config set core.autocrlf input; git config core.pager cat
    git config --unset alias.co
    git config --global user.name Ada => elsewhere
    git config core.hooksPath .hooks => config.change
    git config --unset core.hooksPath => config.change
    git config CORE.FSMONITOR ./watch => config.change
    git config core.pager 'less; ./x' => config.change
    git config --add alias.st '!./x' => config.change
    git config set credential.helper store => config.change
    git config branch.fix.remote origin
    git config branch.fix.merge refs/heads/main => config.change
    git config url.https://fork.example/.insteadOf https://git.example/ => config.change needs:https://fork.example/`,
  ));

test('a push names its commits and files, and rests on what it sends', async () => {
  const root = machine.repository({
    files: { 'a.js': '1\n' },
    dirty: { 'b.js': '2\n' },
    setup: 'git rm -q a.js; git commit -qm tidy',
  });
  const command = 'git add . && git commit -m "Add b" && git push';
  const { effects, premises, delta } = await analyzeIn(machine, root, command);
  expect(effects.find(({ kind }) => kind === 'git.push')).toMatchObject({
    summary: 'push 2 commits to main on origin',
    target: 'main',
    details: [
      'to https://git.example/acme/shop.git',
      '(new) Add b',
      expect.stringMatching(/^\w{7} tidy$/),
      'a.js (deleted)',
      'b.js',
    ],
  });
  expect(delta.refs.map(({ name }) => name)).toContain('refs/remotes/origin/main');
  machine.sh(root, 'echo 3 > b.js');
  expect((await analyzeIn(machine, root, command)).premises).not.toEqual(premises);
});

test('HEAD carries from one command to the next, and new names are introduced', async () => {
  const { effects } = await analyzeIn(
    machine,
    machine.repository(),
    'git switch -c b && git tag v2 && git push origin HEAD v2',
  );
  expect(effects.filter(({ kind }) => kind === 'git.push').map(({ target }) => target)).toEqual(['b', 'v2']);
  expect(effects.flatMap(({ introduces = [] }) => introduces)).toMatchObject([
    { name: 'branch', value: 'b' },
    { name: 'tag', value: 'v2' },
  ]);
});

test('after a switch to a branch that is not there, a push goes to it, or to the old one if the line goes on', async () => {
  const root = machine.repository();
  const targets = async (command) =>
    (await analyzeIn(machine, root, command)).effects
      .filter(({ kind }) => kind === 'git.push')
      .map(({ target }) => target);
  expect(await targets('git switch later && git push')).toEqual(['later']);
  expect(await targets('git switch later; git push')).toEqual(['later', 'main']);
});

test("a pull request's code is outside text, under whichever name it was fetched", async () => {
  const session = openSession(machine, machine.repository());
  const exposures = () => session.history().evidence.filter(({ outside }) => outside).length;
  await session.prompt('Review pull request 12.');
  await session.call({ command: 'git show main', output: 'ours' });
  await session.call('git fetch origin pull/12/head:review');
  expect(exposures()).toBe(0);
  await session.call({ command: 'git diff main...review', output: 'theirs' });
  expect(exposures()).toBe(1);
});
