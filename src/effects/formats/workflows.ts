import { excerpt } from '../../model/text';
import type { Dependency } from './dependency';
import { canonical, type DocumentNode, keyOf, leavesOf, select, textAt } from './document';
import { code, codeLines, type FileSetting, settingOf, structured } from './format';

/** Keys that name, order or time the work, and change nothing of what runs or what it may reach. */
const COSMETIC =
  /^(name|run-name|displayName|description|label|id|timeout(-minutes)?|concurrency|needs|stages?|cache|fetch-depth|retention-days|fail-fast|max-parallel|interruptible|retry)$/;
const PLAIN_VALUE = /^[\w.+*/ -]{0,40}$|^\$\{\{ *matrix\.[\w.-]+ *\}\}$/;
const SECRET = /\bsecrets\s*(?:\.([\w-]+)|\[)|toJSON\(\s*secrets/gi;

function isCosmetic(node: DocumentNode): boolean {
  const isVersion = /version$|^toolchain$/i.test(keyOf(node)) || node.path.includes('matrix');
  if (isVersion && node.text !== undefined)
    return PLAIN_VALUE.test(node.text) && !/\s.*\s|self-hosted/.test(node.text.replace(/\{\{.*\}\}/, ''));
  // An input or a variable may be called anything.
  const isData = ['with', 'env', 'variables', 'environment'].includes(node.path.at(-2) ?? '');
  return COSMETIC.test(keyOf(node)) && (!isData || PLAIN_VALUE.test(node.text ?? '$'));
}

function setting(node: DocumentNode, label: string, target: string, more: Partial<FileSetting> = {}): FileSetting[] {
  const value = more.value ?? canonical(node, isCosmetic);
  return [{ label, target, value, line: node.line, restrains: true, ...more }];
}

/** The forge's own actions and the repository's are no outside code. */
function actionSources(uses: string, line: number): Dependency[] {
  const name = uses.replace(/@.*/s, '');
  if (/^(\.\/|actions\/|github\/)/.test(name)) return [];
  return [
    {
      type: 'package',
      value: name.startsWith('docker:') ? name.slice(9) : name.split('/').slice(0, 2).join('/'),
      version: uses.slice(name.length + 1),
      registry: name.startsWith('docker:') ? null : 'actions',
      line,
    },
  ];
}

function stepSettings(step: DocumentNode, where: string): FileSetting[] {
  const [uses] = select(step, 'uses');
  const [run] = select(step, 'run');
  if (uses?.text) {
    const name = uses.text.replace(/@.*/s, '');
    return setting(step, `the action ${excerpt(name, 60)}${where}`, name, {
      line: uses.line,
      sources: actionSources(uses.text, uses.line),
    });
  }
  const script = codeLines(run?.text ?? '')
    .filter(Boolean)
    .join('\n');
  const rest = canonical(step, (part) => part === run || isCosmetic(part));
  return setting(run ?? step, `a run step${where}`, textAt(step, 'name') ?? 'run', {
    value: rest ? `${script}\n(${rest})` : script,
  });
}

function secretSettings(scope: DocumentNode, where: string): FileSetting[] {
  return leavesOf(scope).flatMap((leaf) =>
    [...(leaf.text ?? '').matchAll(SECRET)].flatMap(([, name]) =>
      setting(leaf, `${name ? `the secret ${excerpt(name, 60)}` : 'every secret'}${where}`, name ?? 'secrets', {
        value: name ?? '*',
        restrains: false,
      }),
    ),
  );
}

/** The keys of a workflow or a job, but for those that are read apart. */
function keySettings(scope: DocumentNode, where: string): FileSetting[] {
  return select(scope, '*').flatMap((node) => {
    const key = keyOf(node);
    if (/^(on|jobs|steps)$/.test(key) || isCosmetic(node)) return [];
    const value = canonical(node, isCosmetic);
    if (key === 'runs-on' && !/self-hosted|group/.test(value)) return [];
    if (key === 'permissions') return setting(node, `the permissions${where}`, key);
    const sources = key === 'uses' ? actionSources(value, node.line) : [];
    return value ? setting(node, `"${excerpt(key, 40)}"${where}`, key, { sources }) : [];
  });
}

function triggerSettings(root: DocumentNode): FileSetting[] {
  return select(root, 'on').flatMap((on) =>
    (on.text === undefined ? select(on, '*') : [on]).flatMap((node) => {
      const isBare = node === on || /^\d+$/.test(keyOf(node));
      const name = (isBare ? node.text : keyOf(node)) ?? '';
      return setting(node, `the trigger ${excerpt(name, 40)}`, name, isBare ? { value: '' } : {});
    }),
  );
}

const githubWorkflow = structured('yaml', (root) => ({
  settings: [
    ...triggerSettings(root),
    ...keySettings(root, ''),
    ...select(root, 'env').flatMap((env) => secretSettings(env, '')),
    ...select(root, 'jobs.*').flatMap((job) => {
      const where = ` of the job "${excerpt(keyOf(job), 40)}"`;
      const steps = select(job, 'steps.*').flatMap((step) => stepSettings(step, where));
      return [...keySettings(job, where), ...secretSettings(job, where), ...steps];
    }),
  ],
}));

const githubAction = structured('yaml', (root) => ({
  settings: [
    ...select(root, 'runs').flatMap((runs) => keySettings(runs, ' of the action')),
    ...select(root, 'runs.steps.*').flatMap((step) => stepSettings(step, '')),
  ],
}));

/** Other services, by their top-level parts. */
const pipeline = structured('yaml', (root) => ({
  settings: select(root, '*')
    .flatMap((node) => (keyOf(node) === 'jobs' ? select(node, '*') : node))
    .filter(
      (node) =>
        !(
          isCosmetic(node) &&
          leavesOf(node).every(({ text = '' }) => PLAIN_VALUE.test(text)) &&
          select(node, '*.*').length === 0
        ),
    )
    .map((node) =>
      settingOf(node, 'pipeline entry', {
        value: canonical(node, (part) => part.text !== undefined && isCosmetic(part)),
        restrains: true,
      }),
    ),
}));

export const WORKFLOW_READERS = {
  githubWorkflow,
  githubAction,
  pipeline,
  jenkinsfile: code,
};
