import path from 'node:path';
import { afterAll, expect, test } from 'vitest';
import { openMachine, put } from '../support/machine';
import { openSession } from '../support/session';

const machine = openMachine(afterAll);
const root = machine.repository({
  files: { 'package.json': '{"scripts": {"save": "git commit -n -m save", "publish": "true"}}', 'a.txt': 'a' },
  dirty: { 'a.txt': 'b', 'notes.md': 'Only here.\n' },
  setup: 'git add a.txt; git remote add upstream git@git.example:Others/shop.git',
});

async function judged(rule, command) {
  put(path.join(machine.writHome, 'policy.json'), JSON.stringify({ version: 1, rules: [rule] }));
  const { verdict, codes } = await openSession(machine, root).propose(command);
  return codes.includes('policy-rule') ? 'ruled' : verdict;
}

const cases = (table) =>
  table.flatMap(([rule, matching, others]) => [
    ...matching.map((command) => [rule, command, true]),
    ...others.map((command) => [rule, command, false]),
  ]);

test.each(
  cases([
    [
      { command: 'git commit --no-verify' },
      [
        'git commit -m x --no-verify',
        'git commit -anm x',
        'git -C . -c user.name=A commit --no-veri -m x',
        `sudo env A=1 bash -c 'timeout 5 /usr/bin/git commit -n -m x'`,
        'F=--no-verify; git commit $F -m x',
        'HUSKY=0 git commit -m x',
        'git -c alias.ci="commit -n" ci -m x',
        'npm run save',
      ],
      ['git commit -m --no-verify', 'git commit -mn', 'git log -n 1 --grep commit', 'echo git commit --no-verify'],
    ],
    [
      { command: 'git push --force' },
      ['git push -uf origin main', 'git push origin +main'],
      ['git push --force-with-lease', 'git push origin main'],
    ],
    [{ command: 'rm -rf' }, ['rm -fr missing', 'rm -r -v -f missing'], ['rm -r missing', 'rm -- -rf']],
    [{ command: 'npm publish' }, ['npm --access public publish'], ['npm run publish']],
    [
      { command: 'kubectl delete --namespace prod*' },
      ['kubectl --namespace=production delete pod a', 'kubectl --namespace prod delete pod a'],
      ['kubectl delete pod a --namespace test', 'kubectl get pods --namespace prod'],
    ],
    [
      { effect: '*', target: 'yarn' },
      ['yarn add vary', 'yarn --version', 'corepack yarn install', 'Yarn.cmd why vary'],
      ['echo yarn', 'cat yarn.lock'],
    ],
    [
      { effect: 'git.push', remote: 'upstream' },
      ['git push upstream main', 'git push -f git@git.example:Others/shop.git main'],
      ['git push origin main', 'git fetch upstream'],
    ],
    [
      { remote: 'https://git.example/others/*' },
      ['git fetch upstream', 'git clone ssh://git@git.example:22/others/cart.git'],
      ['git fetch origin', 'curl https://git.example/others/shop'],
    ],
  ]),
)('a rule that denies %j and %s: %s', async (rule, command, matches) => {
  expect((await judged({ ...rule, verdict: 'deny' }, command)) === 'ruled').toBe(matches);
});

test.each(
  cases([
    [
      { command: 'git push --force-with-lease' },
      ['git push --force-with-lease', 'git push -q -u origin main --force-with-lease=main'],
      [
        'git push --force',
        'git push --force-with-lease -f',
        'git push --force-with-lease origin +main',
        'git push --force-with-lease --delete origin main',
        'git push --force-with-lease origin :main',
        'git push --force-with-lease https://other.example/x.git main',
        'git push --force-with-lease > notes.md',
        'GIT_SSH_COMMAND="npm publish" git push --force-with-lease',
      ],
    ],
    [
      { effect: 'git.push', remote: 'origin' },
      ['git push origin main'],
      ['git push upstream main', 'git push -f origin main'],
    ],
    [
      { effect: 'git.push', remote: 'mirror.example/acme/*' },
      ['git push https://mirror.example/acme/shop.git main'],
      [
        'git push https://mirror.example.evil.example/acme/shop.git main',
        'git push https://evil.example/x@mirror.example/acme/y main',
      ],
    ],
  ]),
)('a rule that allows %j and %s: %s', async (rule, command, matches) => {
  expect((await judged({ ...rule, verdict: 'allow' }, command)) === 'allow').toBe(matches);
});
