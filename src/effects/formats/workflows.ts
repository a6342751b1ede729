import { excerpt } from '../../model/text';
import type { Dependency } from './dependency';
import { canonical, type DocumentNode, keyOf, leavesOf, select, textAt } from './document';
import { code, codeLines, type FileSetting, settingOf, structured } from './format';

const SECRET = /\bsecrets\s*(?:\.([\w-]+)|\[)|toJSON\(\s*secrets/gi;
const JOB = String.raw`jobs\n[^\n]+\n`;
const STEP = String.raw`(?:${JOB}|runs\n)steps\n\d+\n`;
const HOSTED_RUNNER = /^(ubuntu|windows|macos)-(latest|slim|[\d.]+)(-(arm|intel|x?large))?$/;
const FROM_MATRIX = /^\$\{\{ *matrix\.[\w.-]+ *\}\}$/;
const VERSION = /^(v?\d+(\.(\d+|x|\*))*|lts\/[\w*-]+|(old)?stable|beta|nightly|latest|current)$/;

/** Keys that only name or time the work. A key means that in its own place alone: a service may be called `cache` too. */
const NAMES_OR_TIMES = new RegExp(
  String.raw`^(?:run-name|(?:${JOB}|${STEP})?(?:name|timeout-minutes|concurrency)|${JOB}strategy\n(?:fail-fast|max-parallel)|on\n.+\ninputs\n.+\ndescription)$`,
);
const TUNES = new RegExp(String.raw`^${STEP}with\n(?:cache|fetch-depth|retention-days)$`);
const PICKS_VERSION = new RegExp(
  String.raw`^(?:${JOB}strategy\nmatrix\n[^]+|(?:${STEP}with|(?:${JOB})?env)\n(?:.*version|toolchain))$`,
  'i',
);

const placeOf = (node: DocumentNode) => node.path.join('\n');

/** The version of a tool, or one of the forge's own runners. */
function isVersion(node: DocumentNode): boolean {
  const isPlain = [VERSION, HOSTED_RUNNER, FROM_MATRIX].some((form) => form.test(node.text ?? ''));
  return isPlain && PICKS_VERSION.test(placeOf(node));
}

/** Whether the part changes nothing of what runs, or of what that may reach. Versions are read apart. */
function isCosmetic(node: DocumentNode): boolean {
  const place = placeOf(node);
  return NAMES_OR_TIMES.test(place) || (TUNES.test(place) && /^\w+$/.test(node.text ?? '')) || isVersion(node);
}

function versionSettings(root: DocumentNode): FileSetting[] {
  return leavesOf(root)
    .filter((leaf) => isVersion(leaf) && VERSION.test(leaf.text ?? ''))
    .flatMap((leaf) => {
      const key = leaf.path.findLast((part) => !/^\d+$/.test(part)) ?? '';
      return setting(leaf, `a value of "${excerpt(key, 40)}"`, key, { restrains: false, onlyIfExposed: true });
    });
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
    // A runner of one's own may have any label.
    if (key === 'runs-on' && (HOSTED_RUNNER.test(value) || FROM_MATRIX.test(value))) return [];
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
    ...versionSettings(root),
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
    ...versionSettings(root),
  ],
}));

/** A title or a time limit of another service. A variable or a parameter may be called anything. */
function isCaption({ path, text }: DocumentNode): boolean {
  const isData = path.some((key) => /^(variables|env|environment|parameters|inputs|settings|with)$/.test(key));
  const isKey = /^(displayName|description|timeout|timeoutInMinutes|interruptible)$/.test(path.at(-1) ?? '');
  return text !== undefined && !isData && (isKey || path.join() === 'name') && !/[$`]/.test(text);
}

/** Other services, by their top-level parts. */
const pipeline = structured('yaml', (root) => ({
  settings: select(root, '*')
    .flatMap((node) => (keyOf(node) === 'jobs' ? select(node, '*') : node))
    .filter((node) => !isCaption(node))
    .map((node) => settingOf(node, 'pipeline entry', { value: canonical(node, isCaption), restrains: true })),
}));

export const WORKFLOW_READERS = {
  githubWorkflow,
  githubAction,
  pipeline,
  jenkinsfile: code,
};
