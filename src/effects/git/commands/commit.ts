import type { Field } from '../../../model/field';
import type { Tree } from '../../../model/repository';
import { count, excerpt } from '../../../model/text';
import { type Data, originsOf, unresolved } from '../../data';
import { holdsPeoplesWork } from '../../disk/loss';
import { opaqueField } from '../../finding';
import { plainIndex } from '../moves';
import { carriedBy, fileLines } from '../outgoing';
import { Pathspec } from '../pathspec';
import { differing, overlaid } from '../state/trees';
import type { GitStep, SubcommandTable } from '../step';
import { stage } from './staging';

export const COMMIT_HOOKS = 'pre-commit prepare-commit-msg commit-msg post-commit post-rewrite';
export const MESSAGE_OPTIONS = '-m|--message= -F|--file=';

export const COMMIT: SubcommandTable = {
  commit: {
    options: `${MESSAGE_OPTIONS} -a|--all --amend --allow-empty --no-edit -n|--no-verify -s|--signoff --author= --date=
      --reset-author --trailer= --no-gpg-sign -o|--only -i|--include --dry-run --short --porcelain --long`,
    inexactOptions: `-p|--patch --interactive -e|--edit -C|--reuse-message= -c|--reedit-message= --fixup= --squash=
      -t|--template= --cleanup= --pathspec-from-file=`,
    hooks: COMMIT_HOOKS,
    reads: (options) => options.has('--dry-run --short --porcelain --long'),
    predict: commit,
  },
};

async function commit(step: GitStep): Promise<void> {
  const { options, checkout, store } = step;
  const [head, branch, before] = [await checkout.commit(), await checkout.branch(), await checkout.index()];
  const amends = options.has('--amend');
  const tree = await treeToCommit(step);
  const headTree = await checkout.headTree();
  const changes = differing(headTree, tree ?? headTree).map((path) => ({ path, entry: tree?.get(path) ?? null }));
  const message = await messageOf(step);
  const where = branch === undefined ? 'a detached HEAD' : excerpt(branch);
  const files = changes.length > 0 ? count(changes.length, 'file') : 'what is staged';
  const sources = changes.map(({ path, entry }) => {
    const content = entry && store.contents.get(entry.id);
    return content?.from === 'disk' ? content.path : checkout.files.pathOf(path);
  });
  const adopts =
    (amends && head && !store.planned.has(head) && !step.prediction.context.history.committedByAgent(head)) ||
    (await holdsPeoplesWork(sources, step.prediction));
  step.report(amends ? `amend the last commit on ${where}` : `commit ${files} to ${where}`, {
    kind: 'git.commit',
    verb: amends ? 'amend' : 'commit',
    target: branch,
    fields: messageFields(message),
    carries: [...(await carriedBy(step, changes)), ...originsOf(message)],
    details: fileLines(changes),
    ...(adopts && { adopts: true }),
  });

  if (!message?.known ? !(amends && options.has('--no-edit')) : !message.text.trim())
    step.doubt('the message is not known');
  await noteAuthorship(step);
  const merged = (await checkout.stateFile('MERGE_HEAD'))?.split('\n') ?? [];
  const parents = amends && head ? ((await store.commit(head))?.parents ?? []) : [...(head ? [head] : []), ...merged];
  const isEmpty = tree && parents.length < 2 && differing(await store.tree(parents[0]), tree).length === 0;
  if (step.isStoppedBy(!tree || (isEmpty && !options.has('--allow-empty')) || (amends && !head)))
    return checkout.setIndex(before);
  const subject = message?.text.trim().split('\n')[0] ?? '';
  await checkout.advance(store.plan({ tree: tree ?? headTree, parents, subject, replaces: amends ? head : undefined }));
}

/** Stages what the command itself adds. Nothing where git refuses its paths. */
async function treeToCommit(step: GitStep): Promise<Tree | undefined> {
  const { options, checkout } = step;
  const index = await plainIndex(step);
  const hasPaths = options.operands.length > 0;
  if (!hasPaths && options.has('--only --include')) step.doubt('it names no paths');
  if (options.has('--all') && hasPaths) return undefined;
  if (options.has('--all')) await stage(step, await checkout.files.edited(index));
  if (!hasPaths) return checkout.index();

  const pathspec = new Pathspec(step, options.operands);
  const head = await checkout.headTree();
  const names = pathspec.among(index.keys(), options.has('--include') ? [] : head.keys());
  if (pathspec.unmatched(names).length > 0) {
    if (!options.has('--include')) return undefined;
    step.doubt('it names an untracked path');
  }
  await stage(step, names);
  return options.has('--include') ? checkout.index() : overlaid(head, await checkout.index(), names);
}

/** The message given by `-m` or `-F`. */
export async function messageOf({ options, prediction, call, cwd }: GitStep): Promise<Data | undefined> {
  const file = options.value('--file');
  if (file) return file.text === '-' ? (call.stdin ?? unresolved('')) : prediction.readWord(cwd, file);
  const parts = options.values('--message');
  if (parts.length === 0) return undefined;
  const text = parts.map((part) => part.text).join('\n\n');
  return { text, known: parts.every((part) => part.known), origins: originsOf(...parts) };
}

export function messageFields(message: Data | undefined): Field[] {
  return message ? [opaqueField('message', message)] : [];
}

/** Making a commit fails without an author, or with a key that cannot sign. */
export async function noteAuthorship(step: GitStep): Promise<void> {
  if (!(await step.setting('user.email')) || (await step.isTurnedOn('--gpg-sign', 'commit.gpgsign')))
    step.doubt('git may not be able to sign the commit');
}
