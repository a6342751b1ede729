import path from 'node:path';
import { isWithin } from '../../model/paths';
import { isOn } from '../../model/repository';
import { excerpt } from '../../model/text';
import { type Data, literal, originsOf, unresolved } from '../data';
import { gitOptions } from '../programs/options';
import type { ProgramCall, ProgramResult, ProgramTable } from '../programs/program';
import { BRANCHES } from './commands/branches';
import { COMMIT } from './commands/commit';
import { CONFIGURING } from './commands/configuring';
import { FETCHING_COMMANDS } from './commands/fetching';
import { MERGING, PATCHES } from './commands/merging';
import { PUSH } from './commands/push';
import { REPLAYING } from './commands/replaying';
import { CLEAN, RESET } from './commands/reset';
import { STAGING } from './commands/staging';
import { STASH } from './commands/stash';
import { SWITCHING } from './commands/switching';
import { UPKEEP } from './commands/upkeep';
import { WORKTREES } from './commands/worktrees';
import { noteHook, reportChecks, reportSkipped, watchRejection } from './hooks';
import { followHelpers, type GitInvocation, readInvocation } from './invocation';
import { predictReading, READ_ONLY } from './reading';
import { isCosmetic, namesCommand } from './settings';
import { watchStagedWork } from './staged-work';
import { Checkout, checkoutAt, emptyRepository } from './state/checkout';
import { Store } from './state/store';
import { GitStep, type Subcommand, type SubcommandTable } from './step';

/** Git installs these as programs of their own. */
const withName = (name: string) => (call: ProgramCall) => git({ ...call, args: [literal(name), ...call.args] });

export const GIT_PROGRAMS: ProgramTable = {
  git,
  'git-lfs': withName('lfs'),
  'git-filter-repo': withName('filter-repo'),
};

/** Options that change only what git prints. */
/** A rule's `command` names a few at most. */
const MOST_OPERANDS_KEPT = 5;
const QUIET_OPTIONS = '-q|--quiet -v|--verbose --progress';
/** Options whose value is a command that git runs to reach the other side. */
const TRANSPORT_OPTIONS = '--upload-pack --receive-pack';

async function git(call: ProgramCall): Promise<ProgramResult> {
  const invocation = readInvocation(call);
  if (!invocation) return {};
  const { name, args } = invocation;
  await followHelpers(invocation);
  if (READ_ONLY.has(name) || args[0]?.text === '--help' || (args.length === 1 && args[0]?.text === '-h'))
    return predictReading(invocation);
  const subcommand = Object.hasOwn(SUBCOMMANDS, name) ? SUBCOMMANDS[name] : undefined;
  if (!subcommand) return followAlias(invocation);

  const { options: understood, inexactOptions = '' } = subcommand;
  const options = gitOptions(args, `${QUIET_OPTIONS} ${understood} ${inexactOptions}`);
  const operands = [name, ...options.operands.slice(0, MOST_OPERANDS_KEPT).map(({ text }) => text)];
  call.prediction.disk.cause.parsed = { operands, flags: [...invocation.flags, ...options.spellings()] };
  if (subcommand.reads?.(options)) return predictReading(invocation);
  const checkout = await checkoutFor(invocation);
  if (!checkout) return {};

  const step = new GitStep(invocation, options, checkout);
  const unmodelled = [
    ...options.unlisted,
    ...options.given.map((option) => option.name).filter((given) => inexactOptions.split(/[\s|=]/).includes(given)),
  ];
  if (unmodelled[0]) step.doubt(`Writ does not model git ${name} ${excerpt(unmodelled[0])}`);
  if (options.operands.some((word) => !word.known)) step.doubt(`a word of git ${name} is known only when it runs`);
  await noteSurroundings(step, subcommand);
  for (const command of options.values(TRANSPORT_OPTIONS)) await call.script(command, { cwd: invocation.cwd });
  watchStagedWork(step);
  watchRejection(step);
  checkout.store.commands++;
  await subcommand.predict(step);
  // Most of them go over the whole index.
  if (checkout.hasStaged) call.prediction.effort.note(10 + (await checkout.index()).size / 150);
  return { status: step.isSure && call.prediction.settled ? 'ok' : undefined, proof: step.proof };
}

async function checkoutFor({
  call: { prediction },
  name,
  cwd,
  outOfSight,
}: GitInvocation): Promise<Checkout | undefined> {
  const isBare = ['HEAD', 'objects', 'refs'].every((part) => prediction.disk.entry(path.join(cwd, part)));
  if (outOfSight !== undefined || isBare) {
    prediction.unknown(
      `run git ${name} in ${excerpt(outOfSight ?? 'a repository without a work tree')}, which Writ cannot inspect`,
    );
    return undefined;
  }
  const checkout = await checkoutAt(prediction, cwd);
  if (checkout) return checkout;
  // Git would fail here, unless a step that Writ could not follow has made a repository.
  prediction.inexact(`${prediction.shown(cwd)} is in no repository`);
  const nowhere = emptyRepository(cwd);
  return new Checkout(prediction, nowhere, new Store(prediction, nowhere));
}

/** What, apart from its words, can change a command's result. */
async function noteSurroundings(step: GitStep, { hooks }: Subcommand): Promise<void> {
  const { disk } = step.prediction;
  const { root, gitFolder, commonFolder } = step.checkout.repository;
  const config = await step.config();
  const setting = (key: string) => config.get(key)?.at(-1);
  const tuned = [...step.invocation.settings.keys()].find((key) => !isCosmetic(key) && !namesCommand(key));
  const skewed = step.invocation.skewed ?? tuned;
  if (skewed) step.doubt(`Writ does not model ${excerpt(skewed)}`);
  if (step.checkout.isBusy) step.doubt('git is in the middle of something');
  if (disk.touched().some((file) => isWithin(commonFolder, file)))
    step.doubt("an earlier step changes git's own files");
  if (isOn(setting('core.sparsecheckout'))) step.doubt('the checkout is sparse');
  if (setting('core.symlinks') === 'false') step.doubt('git checks links out as files');
  if ((setting('extensions.objectformat') ?? 'sha1') !== 'sha1') step.doubt('the repository does not use SHA-1');
  if (!disk.entry(step.cwd) || !disk.entry(gitFolder)) step.doubt('its folder may not exist');
  const workTree = setting('core.worktree');
  if (workTree && disk.resolve(gitFolder, workTree) !== root)
    step.prediction.unknown(`run git ${step.name} on the files in ${excerpt(workTree)}`);

  const folderOf = (hooksPath: string | undefined) =>
    hooksPath
      ? disk.resolve(
          root,
          hooksPath.replace(/^~(?=\/)/, () => step.prediction.context.workspace.home),
        )
      : path.join(commonFolder, 'hooks');
  const folder = folderOf(setting('core.hookspath'));
  await reportSkipped(
    step,
    hooks?.split(' ') ?? [],
    folderOf((await step.store.config()).get('core.hookspath')?.at(-1)),
    folder,
  );
  for (const hook of ['reference-transaction', 'post-index-change', ...(hooks?.split(' ') ?? [])]) {
    const file = disk.resolve(folder, hook);
    const entry = disk.entry(file);
    if (entry?.type !== 'file' || (!entry.executable && step.prediction.context.workspace.platform !== 'win32'))
      continue;
    step.doubt(`the ${hook} hook may change anything`);
    noteHook(step, hook);
    await reportChecks(step, file);
    // The user's own hooks are theirs. Ones that the command picks are part of the command.
    if (step.invocation.settings.has('core.hookspath'))
      await step.prediction.maybe(() => step.call.run([literal(file)], { cwd: root }));
  }
}

async function followAlias({ call, name, globals, args, cwd, settings }: GitInvocation): Promise<ProgramResult> {
  const checkout = await checkoutAt(call.prediction, cwd);
  const key = `alias.${name.toLowerCase()}`;
  const stored = settings.has(key) ? undefined : await checkout?.setting(key);
  const alias = settings.get(key) ?? (stored === undefined ? undefined : literal(stored));
  if (!alias?.known) {
    call.prediction.unknown(`run git ${excerpt(name)}, which Writ does not know`, originsOf(...args));
    return { stdout: unresolved('') };
  }
  if (!alias.text.startsWith('!')) return call.run([literal('git'), ...globals, ...aliasWords(alias), ...args]);
  const source = { ...alias, text: alias.text.slice(1) + (args.length > 0 ? ' "$@"' : '') };
  return call.script(source, { cwd: checkout?.repository.root ?? cwd, args });
}

/** Git splits an alias at spaces, minding quotes and backslashes, and expands nothing. */
function aliasWords(alias: Data): Data[] {
  const words = alias.text.match(/(?:'[^']*'|"(?:\\.|[^"\\])*"|\\.|\S)+/gs) ?? [];
  const unquoted = (word: string) =>
    word.replace(
      /'([^']*)'|"((?:\\.|[^"\\])*)"|\\(.)/gs,
      (_, single, double, escaped) => single ?? escaped ?? double.replace(/\\(.)/gs, '$1'),
    );
  return words.map((word) => ({ ...alias, text: unquoted(word) }));
}

const SUBCOMMANDS: SubcommandTable = {
  ...STAGING,
  ...COMMIT,
  ...SWITCHING,
  ...RESET,
  ...CLEAN,
  ...STASH,
  ...BRANCHES,
  ...MERGING,
  ...REPLAYING,
  ...PATCHES,
  ...FETCHING_COMMANDS,
  ...PUSH,
  ...CONFIGURING,
  ...WORKTREES,
  ...UPKEEP,
};
