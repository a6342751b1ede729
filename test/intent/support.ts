import { Intent } from '../../src/intent/intent';
import { stakesOf } from '../../src/model/stakes';
import { historyWith } from '../support/analysis';

export const ROOT = '/home/dev/shop';

/** A project on a branch of its own, with something of each kind to lose. */
export const SHOP = {
  branch: 'fix/cart',
  files: {
    'package.json':
      '{\n  "name": "shop",\n  "version": "1.4.0",\n  "scripts": {\n    "test": "vitest",\n    "deploy": "vercel deploy --prod"\n  }\n}\n',
    'src/cart.js': 'export const total = 1;\n',
    'test/cart.test.js': "test('sums', () => {});\ntest('rounds', () => {});\n",
    'scripts/release.sh': 'npm publish\n',
    'scripts/deploy.sh': 'rsync -a --delete dist/ box.example:/srv/shop/\nssh box.example "systemctl restart shop"\n',
    '.github/workflows/ci.yml':
      'on: push\npermissions:\n  contents: read\njobs:\n  test:\n    runs-on: ubuntu-latest\n    steps:\n      - run: npm test\n',
    '.gitignore': '.env\n',
  },
  setup: `git update-ref refs/remotes/origin/fix/7-search HEAD; git update-ref refs/remotes/origin/develop HEAD
    git switch -qc spike; git commit -q --allow-empty -m spike; git update-ref refs/remotes/origin/spike HEAD
    git commit -q --allow-empty -m more; git switch -q fix/cart
    echo idea >> src/cart.js; git stash -q; echo 'export const total = 2;' > src/cart.js
    mkdir notes drafts; echo mine > notes/plan.md; echo mine > drafts/one.txt; echo API_KEY=abc123def456 > .env
    mkdir -p ~/.aws; echo 'aws_secret_access_key = abc123def456' > ~/.aws/credentials`,
};

export function workspaceWith(files = {}, branch = 'fix/cart') {
  const contentOf = (file) => files[file] ?? files[file.slice(ROOT.length + 1)];
  return {
    root: ROOT,
    home: '/home/dev',
    temp: ['/tmp'],
    writHome: '/home/dev/.writ',
    platform: 'linux',
    entry: (file) => (contentOf(file) === undefined ? undefined : { type: 'file', size: 1, executable: false }),
    read: (file) => Buffer.from(contentOf(file)),
    list: () => [],
    repository: async () => ({
      head: async () => ({ branch }),
      config: async () => new Map(),
      remotes: async () => new Map(),
    }),
  };
}

/** Each prompt is typed text, or the fields of a `Prompt`. */
export function intentOf(said, history = {}) {
  const prompts = [said].flat().map((prompt, at) => ({
    id: `p${at}`,
    kind: 'typed',
    ...(typeof prompt === 'string' ? { text: prompt } : prompt),
  }));
  return new Intent(historyWith({ prompts, ...history }));
}

/** `forbidden`; `yes` if every effect that needs a request has one, which covers its loss; or else `no`. */
export async function answerTo(said, wanted, { files, history, changes, workspace = workspaceWith(files) } = {}) {
  const effects = await intentOf(said, history).authorize([wanted].flat(), workspace, changes);
  if (effects.some(({ forbiddenByUser }) => forbiddenByUser)) return 'forbidden';
  const needy = effects.filter(({ stakes }) => stakes !== 'ordinary');
  const isCovered = ({ capability, loss }) => capability && (!loss || capability.coversLoss);
  return needy.length > 0 && needy.every(isCovered) ? 'yes' : 'no';
}

export function effect(kind, { values = {}, command = '', path = '', lost = '', ...rest } = {}) {
  const made = {
    kind,
    summary: '',
    fields: Object.entries(values).map(([type, value]) => ({ name: type, type, value, role: 'protected' })),
    ...(command && { commands: [command.split(' ')] }),
    ...(path && {
      path: path.startsWith('/') ? path : `${ROOT}/${path}`,
      zone: path.startsWith('/') ? 'elsewhere' : 'workspace',
    }),
    ...(lost && { loss: { of: lost, what: '' } }),
    ...rest,
  };
  return { ...made, stakes: stakesOf(made, true) };
}

export const pushTo = (ref) =>
  effect('git.push', {
    stakes: ref === 'main' ? 'grave' : 'routine',
    verb: 'push',
    target: ref,
    values: { remote: 'origin', ref },
    command: `git push origin ${ref}`,
  });
export const merging = (issue) => effect('forge.merge', { verb: 'merge', values: { issue } });
export const deleting = (path) => effect('file.delete', { path, lost: 'untracked', command: `rm -rf ${path}` });
