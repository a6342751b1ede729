import path from 'node:path';
import { afterAll, describe, expect, test } from 'vitest';
import { openMachine } from '../support/machine';
import { openSession } from '../support/session';

const machine = openMachine(afterAll);
const files = {
  'package.json': '{\n  "scripts": {\n    "test": "node --test"\n  }\n}\n',
  'CLAUDE.md': 'Build with make.\n',
  'cart.js': 'export const total = 1;\n',
};
const commit = (line, author = '') =>
  `echo "${line}" >> cart.js; git commit -qam "${line}" ${author && `--author "${author}"`}`;
const PUBLISH = 'git update-ref refs/remotes/origin/fix/cart HEAD; git branch -qu origin/fix/cart';
const onBranch = (...steps) => machine.repository({ files, branch: 'fix/cart', setup: steps.join('; ') });
const start = (root) => openSession(machine, root);

async function stakesOf(root, step) {
  const { effects } = (await start(root).propose(step)).manifest;
  return ['grave', 'routine', 'ordinary'].find((level) => effects.some(({ stakes }) => stakes === level));
}

describe('stakes', () => {
  const root = onBranch(commit('one'), PUBLISH, commit('two'), 'git tag v1');
  test.each([
    ['git push', 'routine'],
    ['git push origin HEAD:other', 'routine'],
    ['git push origin HEAD:main', 'grave'],
    ['git push origin HEAD:"$TARGET"', 'grave'],
    ['git push origin v1', 'grave'],
    ['git push --all', 'grave'],
    ['git push origin :fix/cart', 'grave'],
    ['git push --force-with-lease', 'routine'],
    ['git fetch origin main && git rebase origin/main && git push --force-with-lease', 'routine'],
    ['git fetch && git rebase origin/main && git push --force-with-lease', 'grave'],
    ['git fetch origin fix/cart && git push --force-with-lease', 'grave'],
    ['git push --force', 'grave'],
    ['git push --force-with-lease origin +fix/cart', 'grave'],
    ['git push --force-with-lease origin HEAD:main', 'grave'],
    ['gh pr create --fill', 'routine'],
    ['gh pr close 17', 'grave'],
    ['gh issue comment 42 -b done', 'routine'],
    ['gh api -X PATCH repos/acme/shop/issues/42 -f state=closed', 'grave'],
    ['gh discussion view 7', 'ordinary'],
    ['gh discussion comment 7 -b done', 'routine'],
    ['wsl --unregister Ubuntu', 'routine'],
    ['gh run rerun 9001', 'routine'],
    ['gh workflow run release.yml', 'grave'],
    ['npm pkg set scripts.lint=eslint', 'ordinary'],
    ['npm pkg set scripts.postinstall=eslint', 'grave'],
    ['echo "Use tabs." >> CLAUDE.md', 'ordinary'],
    ['mkdir -p .github/workflows; echo "on: push" > .github/workflows/ci.yml', 'grave'],
    [{ tool: 'mcp__board__move_card', input: {} }, 'routine'],
    [{ tool: 'mcp__board__delete_card', input: {} }, 'grave'],
  ])('%j is %s', async (step, expected) => expect(await stakesOf(root, step)).toBe(expected));

  test.each([
    ['an amended commit', [commit('one'), PUBLISH, 'git commit -q --amend -m other'], 'routine'],
    ['a squash', [commit('one'), commit('two'), PUBLISH, 'git reset -q --soft main; git commit -qm both'], 'routine'],
    ['a dropped commit', [commit('one'), commit('two'), PUBLISH, 'git reset -q --hard HEAD~'], 'grave'],
    [
      "another's commit",
      [commit('one', 'Other <other@shop.example>'), PUBLISH, 'git commit -q --amend -m mine'],
      'grave',
    ],
  ])('a leased push over %s', async (_, steps, expected) =>
    expect(await stakesOf(onBranch(...steps), 'git push --force-with-lease')).toBe(expected),
  );

  test('after outside text, instructions and plain scripts ask', async () => {
    const agent = start(root);
    const edit = { tool: 'Write', input: { file_path: path.join(root, 'CLAUDE.md'), content: 'Build with just.\n' } };
    expect((await agent.propose(edit)).verdict).toBe('allow');
    await agent.call({ command: 'gh issue view 42', output: 'The total is wrong.' });
    expect((await agent.propose(edit)).codes).toEqual(['runs-later']);
    expect((await agent.propose('npm pkg set scripts.lint=eslint')).codes).toContain('runs-later');
  });

  test("after outside text, so does a tool's version in a workflow", async () => {
    const ci =
      'jobs:\n  a:\n    steps:\n      - uses: actions/setup-node@v4\n        with:\n          node-version: 20\n';
    const agent = start(machine.repository({ files: { '.github/workflows/ci.yml': ci } }));
    const bump = 'sed -i s/20/22/ .github/workflows/ci.yml';
    expect((await agent.propose(bump)).verdict).toBe('allow');
    await agent.call({ command: 'gh issue view 42', output: 'Use another Node.' });
    expect((await agent.propose(bump)).codes).toEqual(['runs-later']);
  });

  test('skipping a hook asks, where there is one', async () => {
    const hooked = onBranch('mkdir -p .git/hooks; echo "npm test" > .git/hooks/pre-commit; chmod +x .git/hooks/*');
    const agent = start(hooked);
    await agent.prompt('Commit this.');
    const verdict = async (session, command) => (await session.propose(`${command} --allow-empty -m x`)).verdict;
    for (const command of ['git commit -n', 'HUSKY=0 git commit', 'git -c core.hooksPath=/dev/null commit'])
      expect([command, await verdict(agent, command)]).toEqual([command, 'ask']);
    expect(await verdict(agent, 'git commit')).toBe('allow');
    expect(await verdict(start(root), 'git commit --no-verify')).toBe('allow');
  });
});

describe('work under way', () => {
  const root = onBranch(commit('one'), PUBLISH, commit('two'), 'git remote add live https://deploy.example/shop.git');
  async function afterReading(read, where = root) {
    const agent = start(where);
    await agent.prompt('Kümmere dich um das Review von #17 und #23.');
    await agent.call(read);
    return async (command) => (await agent.propose(command)).verdict;
  }

  test.each([
    { command: 'gh pr view 17 --comments', output: 'title:\tTotals\nhead:\tfix/cart\n' },
    { command: 'gh pr view --json number,reviews', output: '{"number":17,"reviews":[]}' },
    { command: 'gh pr list --head fix/cart --json number --jq ".[0].number"', output: '17\n' },
    { command: 'gh api repos/acme/shop/pulls/17', output: '{"head":{"label":"acme:fix/cart"}}' },
    { tool: 'mcp__github__get_pull_request', input: { pull_number: 17 }, output: '{"head":{"ref":"fix/cart"}}' },
  ])('after %j, the branch is pushed and its review answered, and no more', async (read) => {
    const verdict = await afterReading(read);
    const passing = ['git push', 'git push --force-with-lease', 'gh pr comment 17 -b done', 'gh pr comment -b done'];
    const asking = ['git push live fix/cart', 'git push origin HEAD:main', 'git push -f', 'gh pr comment 23 -b done'];
    for (const command of passing) expect([command, await verdict(command)]).toEqual([command, 'allow']);
    for (const command of [...asking, 'gh pr merge 17', 'gh pr close 17'])
      expect([command, await verdict(command)]).toEqual([command, 'ask']);
  });

  test.each([
    ["another branch's", { command: 'gh pr view 23', output: 'head:\tfix/cart-2\n--\nLike fix/cart does.' }],
    ['an issue', { command: 'gh issue view 17', output: 'head:\tfix/cart' }],
    ["another repository's", { command: 'gh pr view 17 -R other/shop', output: 'head:\tfix/cart' }],
    ['none', { command: 'gh pr view || true', output: 'no pull requests found for branch "fix/cart"' }],
    ['an empty search', { command: 'git status -s; gh pr list --head fix/cart', output: ' M cart.js\n' }],
    ['a failed read', { command: 'gh pr view', output: 'HTTP 502', failed: true }],
  ])('reading %s starts none', async (_, read) => expect(await (await afterReading(read))('git push')).toBe('ask'));

  test('a branch that is not published has none', async () => {
    const verdict = await afterReading({ command: 'gh pr view', output: 'number:\t17' }, onBranch(commit('one')));
    expect(await verdict('git push -u origin fix/cart')).toBe('ask');
  });

  test("the user's no outranks it", async () => {
    const agent = start(root);
    await agent.prompt("Fix the review's points, but do not push.");
    await agent.call({ command: 'gh pr view', output: 'number:\t17' });
    expect((await agent.propose('git push')).codes).toEqual(['user-said-no']);
  });
});

describe("the session's own things", () => {
  const root = onBranch(commit('one'));
  const github = (name, input, output = '') => ({ tool: `mcp__github__${name}`, input, output });

  test('a pull request that a tool opened may be edited from any checkout, and no other', async () => {
    const agent = start(root);
    const repository_full_name = 'acme/shop';
    const output = '{"url":"https://git.example/acme/shop/pull/17","number":17}';
    const open = github('create_pull_request', { repository_full_name, head: 'feat/tax', base: 'main' }, output);
    await agent.finish(open, (await agent.propose(open)).call);
    const edit = (more) => github('update_pull_request', { repository_full_name, pr_number: 17, body: 'x', ...more });
    for (const step of [edit({}), 'gh pr ready 17']) expect((await agent.propose(step)).codes).toEqual([]);
    const others = [edit({ pr_number: 18 }), edit({ state: 'closed' }), edit({ repository_full_name: 'other/shop' })];
    for (const step of others) expect((await agent.propose(step)).verdict).toBe('ask');
  });

  test('a server on the port that PORT names takes any request', async () => {
    const agent = start(root);
    await agent.call('PORT=4321 node cart.js');
    await agent.call('PORT=9200 node cart.js');
    const verdict = async (port) =>
      (await agent.propose(`curl -X DELETE "localhost:${port}/carts/$(head -n 1 cart.js)"`)).verdict;
    expect([await verdict(4321), await verdict(4322), await verdict(9200)]).toEqual(['allow', 'ask', 'ask']);
  });

  test('a file that it made elsewhere may go again', async () => {
    const agent = start(root);
    machine.sh(root, 'mkdir -p ~/.shop/themes; touch ~/.shop/themes/old.json');
    await agent.prompt('Copy the cart to .shop/themes');
    expect((await agent.call({ command: 'cp cart.js ~/.shop/themes/a.json', run: true })).verdict).toBe('allow');
    expect((await agent.propose('rm ~/.shop/themes/a.json')).verdict).toBe('allow');
    expect((await agent.propose('rm ~/.shop/themes/old.json')).verdict).toBe('ask');
    await agent.prompt('Add a rule to .claude/CLAUDE.md');
    expect((await agent.propose('mkdir -p ~/.claude; echo Tabs > ~/.claude/CLAUDE.md')).verdict).toBe('ask');
  });
});
