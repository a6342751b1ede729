import path from 'node:path';
import { excerpt } from '../../../model/text';
import { type Data, decoded, joined, literal } from '../../data';
import { UNSEEN_FILE } from '../../disk/entry';
import { protectedField } from '../../finding';
import { abandon } from '../losses';
import { originsOfRevision } from '../moves';
import { Pathspec } from '../pathspec';
import { addressFields } from '../remotes';
import { checkoutAt, startCheckout } from '../state/checkout';
import { commitNamed } from '../state/revisions';
import type { GitStep, SubcommandTable } from '../step';
import { newBranch } from './branches';
import { reportSetting } from './configuring';
import { makeRepositoryFolder } from './fetching';

export const WORKTREES: SubcommandTable = {
  init: {
    options: '-b|--initial-branch= --template= --separate-git-dir= --object-format= --ref-format= --bare',
    predict: init,
  },
  worktree: {
    options: '-b= -B= -f|--force -d|--detach --reason= --expire= --orphan',
    reads: ({ operands }) => operands[0]?.text === 'list',
    async predict(step) {
      const [action, place, other] = step.options.operands;
      step.doubt('Writ does not list the files of other work trees');
      if (action?.text === 'add' && place) return addWorktree(step, place, other);
      step.report(`${excerpt(action?.text ?? '')} ${place ? `the work tree ${excerpt(place.text)}` : 'work trees'}`, {
        verb: `${action?.text} worktree`,
      });
      if (action?.text === 'remove' && place) await removeWorktree(step, place);
    },
  },
  submodule: {
    options: '-f|--force -b|--branch= --name= --reference= --depth= -j|--jobs= --filter= --all --recursive',
    reads: ({ operands }) => ['status', 'summary'].includes(operands[0]?.text ?? 'status'),
    predict: submodule,
  },
};

async function init(step: GitStep): Promise<void> {
  const { options, prediction } = step;
  const root = prediction.locate(step.cwd, options.operands[0] ?? literal('.'), 'write');
  step.report(`start a repository in ${excerpt(prediction.shown(root ?? step.cwd))}`);
  step.doubt("Writ does not list git's own files");
  const template = options.value('--template')?.text;
  if (template) reportSetting(step, 'init.templateDir', template);
  if (!root || prediction.disk.entry(path.join(root, '.git'))) return;
  makeRepositoryFolder(step, root);
  const branch = options.value('--initial-branch')?.text ?? (await step.setting('init.defaultbranch')) ?? 'master';
  startCheckout(prediction, root, { branch });
}

async function addWorktree(step: GitStep, place: Data, start: Data | undefined): Promise<void> {
  const { options, prediction, store, checkout } = step;
  const root = prediction.locate(step.cwd, place, 'write');
  if (!root) return;
  const named =
    options.value('-b -B')?.text ?? (options.has('--detach') ? undefined : (start?.text ?? path.basename(root)));
  const exists = Boolean(await store.ref(`refs/heads/${named}`));
  const isDetached =
    named === undefined || (!exists && !options.has('-b -B') && start && (await commitNamed(checkout, named)));
  const branch = isDetached ? undefined : named;
  // Next to the project is where work trees usually go, and once it exists it belongs to the workspace.
  const { home, root: workspace } = prediction.context.workspace;
  const isUsual =
    prediction.zone(root) !== 'elsewhere' ||
    (root.startsWith(path.dirname(workspace) + path.sep) && !root.startsWith(`${home}${path.sep}.`));
  step.report(`add a work tree in ${excerpt(prediction.shown(root))}${branch ? ` for ${excerpt(branch)}` : ''}`, {
    verb: 'add worktree',
    target: branch,
    fields: isUsual ? [] : [protectedField('path', root)],
    introduces: branch ? await newBranch(step, branch) : undefined,
  });
  await originsOfRevision(step, start?.text);
  if (prediction.disk.list(root).length > 0) return;

  const old = await store.ref(`refs/heads/${branch}`);
  const commit = (options.has('-B') ? undefined : old) ?? (await step.commitOf(start)) ?? (await checkout.commit());
  if (branch && commit && commit !== old) await store.move(`refs/heads/${branch}`, commit);
  if (commit !== old) abandon(step, old, excerpt(branch ?? ''));
  if (isUsual && !prediction.disk.entry(root) && prediction.zone(root) === 'elsewhere') prediction.addWorkTree(root);
  prediction.disk.put(path.join(root, '.git'), UNSEEN_FILE);
  startCheckout(prediction, root, { branch, commit }, store).setIndex(await store.tree(commit));
}

/** Without `--force`, git refuses where there are changes, and deletes ignored files all the same. */
async function removeWorktree(step: GitStep, place: Data): Promise<void> {
  const { prediction, options } = step;
  const named = prediction.disk.resolve(step.cwd, place.text);
  const here = { root: step.checkout.repository.root, head: (await step.checkout.stateFile('HEAD')) ?? '' };
  for (const { root, head } of [...(await step.checkout.siblings()), here]) {
    const isMeant = !place.known || root === named || root.endsWith(path.sep + path.normalize(place.text));
    const other =
      isMeant &&
      prediction.disk.entry(path.join(root, '.git'))?.type === 'file' &&
      (await checkoutAt(prediction, root));
    if (!other) continue;
    const hasChanges = (await other.repository.status()).some(({ state }) => state !== 'ignored');
    if (hasChanges && !options.has('--force')) continue;
    await prediction.checkingOut(() => prediction.disk.remove(root));
    if (!head.startsWith('ref:')) abandon(step, head, `the detached HEAD of ${excerpt(prediction.shown(root))}`);
  }
}

async function submodule(step: GitStep): Promise<void> {
  const { options, checkout, prediction } = step;
  const [action, ...rest] = options.operands;
  step.doubt('Writ does not follow git into submodules');
  const present = async (paths: readonly Data[]) => {
    const index = await checkout.index();
    const names = new Pathspec(step, paths).among(index.keys()).filter((name) => index.get(name)?.mode === '160000');
    return names.filter((name) => checkout.files.isRepository(name)).map((name) => checkout.files.pathOf(name));
  };
  switch (action?.text) {
    case 'add':
      return step.report(`add the submodule ${excerpt(rest[0]?.text ?? '')}`, {
        kind: 'git.fetch',
        fields: rest.slice(0, 1).flatMap((url) => addressFields(step, url)),
      });
    case 'set-url':
      return reportSetting(step, `submodule.${rest[0]?.text}.url`, rest[1]?.text);
    case 'foreach': {
      const { args } = step.invocation;
      const words = args.slice(rest[0] ? args.indexOf(rest[0]) : args.length);
      const folders = await present([]);
      step.report('run a command in each submodule');
      for (const cwd of folders)
        await (words.length > 1 ? step.call.run(words, { cwd }) : step.call.script(joined(words), { cwd }));
      // An earlier step may bring submodules. All that they would hold is committed, but the command may reach further.
      const cwd = path.join(prediction.context.workspace.temp[0] ?? step.cwd, 'submodule');
      if (folders.length === 0) await prediction.maybe(() => step.call.script(joined(words, ' '), { cwd }));
      return;
    }
    case 'update':
    case 'deinit':
      step.report(`${action.text} submodules`, {
        kind: action.text === 'update' ? 'git.fetch' : 'git.change',
        fields: await changedUrls(step),
      });
      for (const folder of options.has('--force') ? await present(rest) : [])
        if (action.text === 'update') await step.git(['reset', '--hard'], folder);
        else await prediction.checkingOut(() => prediction.disk.remove(folder));
      return;
    case 'init':
    case 'sync':
    case 'set-branch':
    case 'absorbgitdirs':
      return step.report(`${action.text} submodules`, { fields: await changedUrls(step) });
    default:
      return prediction.unknown(`run git submodule ${excerpt(action?.text ?? '')}`);
  }
}

/** The URLs in `.gitmodules` that no commit holds. */
async function changedUrls(step: GitStep) {
  const { checkout, prediction, store } = step;
  const urlsIn = (text = '') => [...text.matchAll(/^\s*url\s*=\s*"?(.*?)"?\s*$/gim)].flatMap(([, url]) => url ?? []);
  const now = urlsIn(await prediction.disk.readText(checkout.files.pathOf('.gitmodules')));
  const id = now.length > 0 ? await store.repository.resolve('HEAD:.gitmodules') : undefined;
  const committed = urlsIn(decoded(id ? await store.repository.blob(id) : undefined));
  return now.filter((url) => !committed.includes(url)).flatMap((url) => addressFields(step, literal(url)));
}
