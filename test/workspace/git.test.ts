import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { defaultBranchOf } from '../../src/model/repository';
import { openRepository, workTreeOf } from '../../src/workspace/git';
import { analyzeIn } from '../support/analysis';
import { openMachine, put } from '../support/machine';

function stateOf(folder) {
  const names = fs.readdirSync(folder, { recursive: true }).sort();
  return names.map((name) => [name, fs.lstatSync(path.join(folder, name), { bigint: true }).ctimeNs]);
}

test('asking changes nothing, and runs nothing that the repository names', async () => {
  const machine = openMachine();
  const [trap, sprung] = ['trap', 'sprung'].map((name) => path.join(machine.temp, name));
  put(trap, `#!/bin/sh\necho "$0 $*" >> '${sprung}'\ncat\n`);
  fs.chmodSync(trap, 0o755);
  const arm = (keys) => keys.map((key) => `git config '${key}' '${trap}'`).join('\n');
  const root = machine.repository({
    files: { '.gitattributes': '* filter=one diff=one merge=one\n*.md filter=Two.x\n', 'a.txt': 'a\n', 'b.md': 'b\n' },
    setup: `git switch -qc other; echo missing > c.txt; git add c.txt; git commit -qm other; git switch -q main
      git init -q inner; cp .gitattributes a.txt inner; sed -i.bak s/one/inner/ inner/.gitattributes
      git -C inner add .; git -C inner commit -qm inner; git add inner; git commit -qm inner
      echo stashed >> a.txt; git stash -q; echo A > a.txt; touch -t 203001010000 b.md inner/a.txt
      rm -f .git/objects/$(git rev-parse other:c.txt | sed 's|..|&/|')
      git config remote.origin.promisor true; git config remote.origin.url ssh://git.example/shop
      git config filter.one.required true; git config log.showSignature true
      mkdir .git/hooks; for hook in post-index-change reference-transaction; do cp '${trap}' .git/hooks/$hook; done
      ${arm(['filter.one.clean', 'filter.one.smudge', 'filter.Two.x.process', 'diff.one.textconv', 'diff.external'])}
      ${arm(['merge.one.driver', 'core.sshCommand', 'core.pager', 'gpg.program', 'core.fsmonitor'])}
      cd inner; ${arm(['filter.inner.clean', 'core.fsmonitor'])}`,
  });
  const before = stateOf(root);
  const commands = [
    'git add -A && git commit -m x && git push',
    'git stash pop',
    'git merge other',
    'git switch -f other',
    'git clean -fdx',
    'git stash drop',
    'git branch -D other',
    'rm -r inner',
  ];
  for (const command of commands) {
    const { effects } = await analyzeIn(machine, root, command);
    expect(effects.filter(({ kind }) => kind === 'unknown')).toEqual([]);
  }
  expect(fs.existsSync(sprung)).toBe(false);
  expect(stateOf(root)).toEqual(before);

  machine.sh(root, 'git status < /dev/null || true');
  expect(fs.existsSync(sprung)).toBe(true);
});

test('HEAD is read from loose and packed refs, in a linked work tree, detached and unborn', async () => {
  const machine = openMachine();
  const root = machine.repository({ branch: 'fix/größe', setup: 'git worktree add -q ../linked; mkdir -p src/.git' });
  const commit = machine.sh(root, 'git rev-parse HEAD').trim();
  const headAfter = async (script, folder = root) => {
    machine.sh(root, script);
    return (await openRepository(folder, machine.home)).head();
  };
  expect(workTreeOf(path.join(root, 'src'))).toBe(root);
  expect(await headAfter('true')).toEqual({ branch: 'fix/größe', commit });
  expect(await headAfter('git pack-refs --all')).toEqual({ branch: 'fix/größe', commit });
  expect(await headAfter('true', path.join(root, '../linked'))).toEqual({ branch: 'linked', commit });
  expect(await headAfter('git switch -q --detach')).toEqual({ commit });
  expect(await headAfter('git switch -q --orphan new')).toEqual({ branch: 'new' });
});

test('remembered configuration follows changes to its files, included ones too', async () => {
  const machine = openMachine();
  const root = machine.repository({ setup: 'git config include.path more' });
  const remotes = async () => Object.fromEntries(await (await openRepository(root, machine.home)).remotes());
  expect(await remotes()).toEqual({ origin: 'https://git.example/acme/shop.git' });
  machine.sh(root, 'git config -f .git/more remote.My.Fork.url git@fork.example:shop');
  expect(await remotes()).toHaveProperty(['My.Fork'], 'git@fork.example:shop');
  expect(await defaultBranchOf(await openRepository(root, machine.home))).toBe('main');
});

test('status keeps odd names whole, and takes no name for a pattern', async () => {
  const machine = openMachine();
  const names = [':top', 'a b\n"c".txt', '*', '-n', 'größe'];
  const root = machine.repository({
    files: { '.gitignore': ':top\n' },
    dirty: Object.fromEntries(names.map((name) => [name, 'x\n'])),
  });
  const repository = await openRepository(root, machine.home);
  for (const name of names) expect((await repository.status([name])).map((entry) => entry.path)).toEqual([name]);
  expect(await repository.ignored(names)).toEqual(new Set([':top']));
});
