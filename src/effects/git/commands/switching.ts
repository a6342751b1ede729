import path from 'node:path';
import type { Tree } from '../../../model/repository';
import { excerpt, listed } from '../../../model/text';
import { type Data, literal } from '../../data';
import { abandon } from '../losses';
import { carryOver, originsOfRevision, overwrite, plainIndex, resetSubmodules, resetTo } from '../moves';
import { Pathspec } from '../pathspec';
import { commitNamed, hasRoomFor, isValidName, previousHead, refNamed } from '../state/revisions';
import { EMPTY_TREE, overlaid } from '../state/trees';
import { type GitStep, type SubcommandTable, spelled } from '../step';
import { follow, newBranch } from './branches';

const SHARED = '-f|--force -d|--detach -t|--track --guess --orphan= --recurse-submodules --overwrite-ignore';
const INEXACT = '-m|--merge --conflict= --ignore-other-worktrees --no-overwrite-ignore';
const INEXACT_ON_PATHS = '-p|--patch -2|--ours -3|--theirs --pathspec-from-file= --ignore-skip-worktree-bits';

export const SWITCHING: SubcommandTable = {
  switch: {
    options: `${SHARED} -c|--create= -C|--force-create= --discard-changes`,
    inexactOptions: INEXACT,
    hooks: 'post-checkout',
    predict: (step) => switchTo(step, step.options.operands[0]),
  },
  checkout: {
    options: `${SHARED} -b= -B= --overlay`,
    inexactOptions: `${INEXACT} ${INEXACT_ON_PATHS}`,
    hooks: 'post-checkout',
    predict: checkOut,
  },
  restore: {
    options: '-s|--source= -S|--staged -W|--worktree --overlay --recurse-submodules',
    inexactOptions: `-m|--merge --conflict= --ignore-unmerged ${INEXACT_ON_PATHS}`,
    hooks: 'post-checkout',
    async predict(step) {
      const { options } = step;
      const staged = options.has('--staged');
      const source = options.value('--source') ?? (staged ? literal('HEAD') : undefined);
      await restore(step, options.operands, {
        source,
        staged,
        files: !staged || options.has('--worktree'),
        overlay: options.has('--overlay'),
      });
    },
  },
};

/** `git checkout NAME` switches branches if it can, and otherwise overwrites the file of that name. */
async function checkOut(step: GitStep): Promise<void> {
  const { options, checkout } = step;
  const [first, ...rest] = options.operands;
  const onPaths = options.has('--patch --ours --theirs --pathspec-from-file');
  const isRevision = async (word: Data) =>
    word.known &&
    Boolean(
      (await commitNamed(checkout, word.text)) ?? (rest.length === 0 && (await remoteBranchNamed(step, word.text))),
    );
  const hasSource = options.separator === undefined ? first && (await isRevision(first)) : options.separator > 0;
  const paths = hasSource ? rest : options.operands;
  if (options.has('-b -B --orphan --detach --track') || (paths.length === 0 && !onPaths)) return switchTo(step, first);

  if (first && !hasSource && options.separator === undefined) {
    const matches = new Pathspec(step, [first]).among((await checkout.index()).keys()).length > 0;
    // It may name a commit that an earlier step brings, or that Writ cannot work out.
    if (rest.length > 0 && (!matches || !first.known)) step.doubt(`Writ cannot tell what ${excerpt(first.text)} is`);
    else if (!matches && !checkout.files.typeOf(checkout.files.nameOf(path.join(step.cwd, first.text))))
      return switchTo(step, first);
  }
  const source = hasSource ? first : undefined;
  await restore(step, paths, {
    source,
    staged: source !== undefined,
    files: true,
    overlay: !options.has('--no-overlay'),
  });
}

interface Restoring {
  /** The index, where it is left out. */
  source?: Data;
  staged: boolean;
  files: boolean;
  /** Files that the source lacks stay. */
  overlay: boolean;
}

async function restore(
  step: GitStep,
  paths: readonly Data[],
  { source, staged, files, overlay }: Restoring,
): Promise<void> {
  const { options, checkout } = step;
  step.report(`${files ? 'restore' : 'unstage'} ${listed(spelled(paths)) || 'files'}`, {
    verb: files ? 'restore' : 'unstage',
  });
  if (paths.length === 0 && !options.has('--patch --pathspec-from-file')) return step.refuse();
  if (files) await checkout.forgetDoubtfulSaves();
  const pathspec = new Pathspec(step, paths);
  const index = await plainIndex(step);
  const tree = source ? await treeOf(step, source) : index;
  const names = pathspec.among(tree.keys(), overlay ? [] : index.keys());
  if (step.isStoppedBy(pathspec.unmatched(names).length > 0)) return;

  // Taking one side of a conflict is how conflicts are resolved, and both sides stay in their commits.
  const conflicts = await checkout.index();
  const settled = names.filter((name) => source || conflicts.get(name)?.flag !== 'conflicted');
  const origins = await originsOfRevision(step, source?.text);
  if (files) await overwrite(step, tree, settled, origins);
  // Picking files out of somebody else's work is an edit like any other, and is judged by what it means.
  for (const file of files && origins.length > 0 ? settled.map((name) => checkout.files.pathOf(name)) : []) {
    const entry = step.prediction.disk.entry(file);
    if (entry?.type === 'file' && entry.content.from === 'git') step.prediction.disk.put(file, entry);
  }
  if (staged) checkout.setIndex(overlaid(index, tree, settled));
  if (files) await resetSubmodules(step, names);
}

/** The files of a revision. For one that Writ cannot work out, HEAD's show which edits are at stake. */
export async function treeOf(step: GitStep, revision: Data | undefined): Promise<Tree> {
  return step.store.tree((await step.commitOf(revision)) ?? (await step.checkout.commit()));
}

async function switchTo(step: GitStep, word: Data | undefined): Promise<void> {
  const { options, checkout, store } = step;
  const { branch, isNew, start, replaces } = await destinationOf(step, word);
  const ref = `refs/heads/${branch}`;
  const old = await store.ref(ref);
  const summary =
    branch === undefined
      ? `check out ${excerpt(word?.text ?? 'HEAD')}`
      : `switch to ${isNew ? 'the new branch ' : ''}${excerpt(branch)}`;
  step.report(summary, {
    verb: 'switch',
    target: branch,
    introduces: isNew && branch ? await newBranch(step, branch) : undefined,
  });

  const discards = options.has('--force --discard-changes');
  if (discards) await checkout.forgetDoubtfulSaves();
  const [from, left] = [await checkout.commit(), await checkout.branch()];
  const found = start && (await step.commitOf(start));
  const to = found ?? from;
  if (options.operands.length > 1 || (options.has('--track') && !word)) step.doubt('git may refuse these words');
  const hasNoRoom = isNew && !(await hasRoomFor(checkout, ref));
  // Git finds that out only after it has changed the files.
  if (hasNoRoom) step.doubt('git may refuse this name');
  const isTaken = isNew && old && !replaces;
  const needsBranch = step.name === 'switch' && !options.has('--detach') && !isNew && (!branch || !word);
  const isBusy = branch !== undefined && (await checkout.isCheckedOutElsewhere(branch));
  if (isBusy && isNew) step.doubt('another work tree has this branch');
  if (step.isStoppedBy(isTaken || needsBranch || isBusy)) return;

  const isOrphan = options.has('--orphan');
  const target = isOrphan && step.name === 'switch' ? EMPTY_TREE : undefined;
  const origins = await originsOfRevision(step, word?.text);
  if (discards) await resetTo(step, target ?? (await store.tree(to)), origins);
  else if (
    (to !== from || target) &&
    !(await carryOver(step, await store.tree(from), target ?? (await store.tree(to)), origins))
  )
    return;

  if (hasNoRoom) return;
  if (isNew && to && !isOrphan) await store.move(ref, to);
  if (isNew && branch && start) await follow(step, branch, start.text);
  if (branch !== undefined || to) await checkout.setHead(branch === undefined ? { commit: to ?? '' } : { branch });
  if (isNew && old && old !== to) abandon(step, old, excerpt(branch ?? ''));
  if (left && start && !found) checkout.mayStayOn = { branch: left, scope: step.prediction.scope };
  if (!left && from !== to) abandon(step, from, 'the detached HEAD');
}

interface SwitchTarget {
  /** HEAD is detached without one. */
  branch?: string;
  isNew?: boolean;
  /** The new branch may take the place of one of that name. */
  replaces?: boolean;
  /** The revision that HEAD will be at, unless it stays. */
  start?: Data;
}

async function destinationOf(step: GitStep, word: Data | undefined): Promise<SwitchTarget> {
  const { options, checkout, store } = step;
  const created = options.value('-b -B --create --force-create --orphan');
  if (created && !created.known) step.doubt('the name of the branch is known only when it runs');
  if (created) return { branch: created.text, isNew: true, replaces: options.has('-B --force-create'), start: word };
  if (options.has('--detach')) return { start: word };
  if (!word || (step.name === 'checkout' && ['HEAD', '@'].includes(word.text)))
    return { branch: await checkout.branch() };
  if (options.has('--track --no-track'))
    return { branch: word.text.replace(/^(refs\/)?(remotes\/)?[^/]*\//, ''), isNew: true, start: word };

  const name = ['-', '@{-1}'].includes(word.text) ? (await previousHead(checkout))?.branch : word.text;
  if (name && (await store.ref(`refs/heads/${name}`))) return { branch: name, start: literal(`refs/heads/${name}`) };
  if (word.known && (await commitNamed(checkout, word.text))) return { start: word };
  const remote = await remoteBranchNamed(step, word.text);
  if (remote) return { branch: word.text, isNew: true, start: literal(remote) };
  if (!isValidName(word.text) || /HEAD$|^[0-9a-f]{7,}$/.test(word.text)) return { start: word };
  // No such branch is known, but it may be fetched or made before this runs.
  return { branch: word.text, isNew: true, start: word };
}

/** The one remote branch of this name, from which git makes a local one. */
async function remoteBranchNamed(step: GitStep, name: string): Promise<string | undefined> {
  const refs = [...(await step.store.refs()).keys()];
  const candidates = refs.filter((ref) => ref.replace(/^refs\/remotes\/[^/]+\//, '') === name && ref !== name);
  if (candidates.length > 1 || (candidates.length > 0 && step.checkout.files.typeOf(name)))
    step.doubt(`${excerpt(name)} is ambiguous`);
  const guesses = !step.options.has('--no-guess') && (await step.setting('checkout.guess')) !== 'false';
  return guesses && !(await refNamed(step.checkout, name)) ? candidates[0] : undefined;
}
