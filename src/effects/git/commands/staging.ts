import path from 'node:path';
import { isAtOrBelow } from '../../../model/git-names';
import type { TreeEntry } from '../../../model/repository';
import { listed } from '../../../model/text';
import { plainIndex } from '../moves';
import { Pathspec } from '../pathspec';
import { judgeStaged } from '../staged-work';
import { isHidden, overlaid, same } from '../state/trees';
import { type GitStep, type Subcommand, type SubcommandTable, spelled } from '../step';

const add: Subcommand = {
  options: '-A|--all -u|--update -f|--force -n|--dry-run --ignore-errors --sparse',
  inexactOptions:
    '-p|--patch -i|--interactive -e|--edit -N|--intent-to-add --chmod= --pathspec-from-file= --no-all --renormalize',
  reads: (options) => options.has('--dry-run'),
  async predict(step) {
    const { options, checkout } = step;
    step.report(`stage ${listed(spelled(options.operands)) || 'all changes'}`);
    if (options.has('--patch --interactive --edit --intent-to-add')) return;
    if (options.operands.length === 0 && !options.has('--all --update --pathspec-from-file')) return;
    const pathspec = new Pathspec(step, options.operands);
    const index = await plainIndex(step);
    const { untracked, ignored } = await checkout.files.others(index);
    const ignoredFolders = new Set(ignored.map((name) => name.replace(/\/$/, '')));
    const namedIgnored = pathspec.names.filter((name) => isAtOrBelow(ignoredFolders, name) && !index.has(name));
    const forced = options.has('--force') ? [...pathspec.among(ignored), ...namedIgnored] : [];
    const fresh = await checkout.files.filesOf([...pathspec.among(untracked), ...forced]);
    if (namedIgnored.length > 0) step.doubt('it names an ignored path');

    const unmatched = pathspec
      .unmatched([...index.keys(), ...untracked, ...ignored])
      .filter((name) => !namedIgnored.includes(name));
    if (options.has('--update') && pathspec.unmatched([...index.keys()]).length > 0)
      step.doubt('it names an untracked path');
    if (unmatched.some((name) => checkout.files.typeOf(name))) step.doubt('it names a path with nothing to stage');
    if (step.isStoppedBy(unmatched.length > 0)) return;
    const added = options.has('--update') ? [] : fresh.map((name) => name.replace(/\/$/, ''));
    await stage(step, [...pathspec.among(await checkout.files.edited(index)), ...added]);
  },
};

/** Puts these files into the index as they are in the work tree. */
export async function stage(step: GitStep, names: readonly string[]): Promise<void> {
  const index = await step.checkout.index();
  const seen = names.filter((name) => !isHidden(index.get(name)));
  const staged = overlaid(index, await step.checkout.files.versions(seen, index), seen);
  if (seen.some((name) => staged.has(path.posix.dirname(name)))) step.doubt('a folder takes the place of a file');
  step.checkout.setIndex(staged);
  judgeStaged(step, seen);
}

const rm: Subcommand = {
  options: '-f|--force -r -n|--dry-run --cached --ignore-unmatch',
  inexactOptions: '--pathspec-from-file= --sparse',
  reads: (options) => options.has('--dry-run'),
  async predict(step) {
    const { options, checkout } = step;
    const { files } = checkout;
    step.report(`${options.has('--cached') ? 'stop tracking' : 'remove'} ${listed(spelled(options.operands))}`);
    if (options.operands.length === 0 && !options.has('--pathspec-from-file')) return step.refuse();
    const pathspec = new Pathspec(step, options.operands);
    const [index, head] = [await plainIndex(step), await checkout.headTree()];
    const names = pathspec.among(index.keys());
    const now = await files.versions(names, index);
    const wouldLose = (name: string) => {
      const [isStaged, isEdited] = [!same(index.get(name), head.get(name)), !same(now.get(name), index.get(name))];
      return now.has(name) && (options.has('--cached') ? isStaged && isEdited : isStaged || isEdited);
    };
    const unsafe = new Set(options.has('--force') ? [] : names.filter(wouldLose));
    const isUnmatched = !options.has('--ignore-unmatch') && pathspec.unmatched(names).length > 0;
    const needsRecursion =
      !options.has('-r') && pathspec.names.some((name) => names.some((inner) => !name || inner.startsWith(`${name}/`)));
    if (step.isStoppedBy(unsafe.size > 0 || isUnmatched || needsRecursion)) return;

    const removed = names.filter((name) => !unsafe.has(name));
    checkout.setIndex(overlaid(index, new Map(), removed));
    if (options.has('--cached')) return;
    const folders = new Set(removed.filter((name) => files.typeOf(name) === 'directory'));
    if (folders.size > 0) step.doubt('it removes a submodule or a folder');
    const goes = (name: string) => !folders.has(name) || (index.get(name)?.mode === '160000' && options.has('--force'));
    await files.remove(removed.filter(goes), (folder) => files.pathOf(folder) === step.cwd);
  },
};

const mv: Subcommand = {
  options: '-f|--force -n|--dry-run',
  inexactOptions: '-k --sparse',
  reads: (options) => options.has('--dry-run'),
  async predict(step) {
    const { options, checkout, prediction } = step;
    const { files } = checkout;
    step.report(`move ${spelled(options.operands).join(' to ')}`);
    const destination = options.operands.at(-1);
    if (!destination || options.operands.length < 2) return step.refuse();
    if (options.operands.some((word) => !word.known)) {
      if (options.has('--force')) prediction.locate(step.cwd, destination, 'write');
      return;
    }
    const nameOf = (text: string) => files.nameOf(path.resolve(step.cwd, text));
    const target = nameOf(destination.text);
    const intoFolder = files.typeOf(target) === 'directory';
    const moves = options.operands.slice(0, -1).map(({ text }) => {
      const from = nameOf(text);
      return { from, to: intoFolder ? path.posix.join(target, path.basename(from)) : target };
    });
    const index = new Map(await plainIndex(step));
    const tracked = (from: string): [string, TreeEntry][] => {
      const own = index.get(from);
      return own ? [[from, own]] : [...index].filter(([name]) => name.startsWith(`${from}/`));
    };
    const canMove = ({ from, to }: { from: string; to: string }) =>
      files.typeOf(from) &&
      tracked(from).length > 0 &&
      !`${to}/`.startsWith(`${from}/`) &&
      !to.startsWith('../') &&
      (!files.typeOf(to) || (options.has('--force') && ![from, to].some((name) => files.typeOf(name) === 'directory')));
    const isOdd = ({ from, to }: { from: string; to: string }) =>
      files.typeOf(path.posix.dirname(to)) !== 'directory' ||
      tracked(from).some(([name, { mode }]) => mode === '160000' || !files.typeOf(name)) ||
      (!files.typeOf(to) && tracked(to).length > 0);
    if (
      moves.some(isOdd) ||
      new Set(moves.map(({ to }) => to)).size < moves.length ||
      (!intoFolder && destination.text.endsWith('/'))
    )
      step.doubt('git may refuse to move this');
    if (step.isStoppedBy(!moves.every(canMove) || (moves.length > 1 && !intoFolder))) return;

    for (const move of moves) {
      if (!canMove(move)) {
        step.doubt('git may refuse to move this');
        continue;
      }
      for (const [name, entry] of tracked(move.from)) {
        index.delete(name);
        index.set(move.to + name.slice(move.from.length), entry);
      }
      prediction.disk.move(files.pathOf(move.from), files.pathOf(move.to));
      judgeStaged(
        step,
        tracked(move.to).map(([name]) => name),
      );
    }
    checkout.setIndex(index);
  },
};

export const STAGING: SubcommandTable = { add, stage: add, rm, mv };
