// Which simple commands of a command line can do their job in a sandbox, and what each needs there.

import path from 'node:path';
import { CLIENTS, INSTALL_AS_THEY_RUN, isInterpreter, PACKAGE_RUNNERS } from '../../catalog/programs';
import { zoneOf } from '../../effects/paths/zones';
import type { CommandLine, WrittenCommand } from '../../model/command-line';
import type { Effect } from '../../model/effect';
import { traitsOf } from '../../model/effect-kind';
import { isWithin } from '../../model/paths';
import type { Workspace } from '../../model/workspace';
import type { Allowance } from '../../sandbox/confine/permit-writer';
import { type Server, serverOf } from '../../sandbox/confine/registries';

/** A simple command that gets the launcher. The shell keeps its pipes, redirections, variables and folder to itself. */
export interface Part {
  command: WrittenCommand;
  /** Where the launcher goes. */
  at: number;
  /** Its effects that run code. */
  code: Effect[];
  /** Nothing where the command itself runs no code, and only its git hooks are confined. */
  allowance?: Allowance;
  hooks?: Allowance;
}

/** An install runs the scripts of what it installs. A dependency that is only written into a manifest runs nothing yet. */
export function runsCode({ kind, verb, needs }: Effect): boolean {
  return kind === 'code.run' || (kind === 'package.install' && verb === 'install' && needs !== undefined);
}

export function changesPackages({ needs = [], commands = [] }: Effect): boolean {
  const installs = commands.some(([program = '']) => INSTALL_AS_THEY_RUN.includes(path.basename(program)));
  return installs || needs.includes('manifests') || needs.includes('environment');
}

export function isUnknown({ unfamiliar, rehearsed }: Effect): boolean {
  return unfamiliar === true && !rehearsed;
}

export function effectsOf({ span }: WrittenCommand, effects: readonly Effect[]): Effect[] {
  return effects.filter((effect) => effect.span?.start === span.start);
}

/** Nothing where the command runs no code, or needs what a sandbox withholds. */
export function partOf(command: WrittenCommand, effects: readonly Effect[], workspace: Workspace): Part | undefined {
  const { launchAt: at } = command;
  const code = effects.filter(runsCode);
  const isBeyond = ({ needs = [] }: Effect) =>
    needs.includes('machine') || (workspace.platform === 'darwin' && needs.includes('mac-services'));
  // Code with a concern is asked about, and a yes is for all that it was given.
  if (at === undefined || code.length === 0 || code.some((effect) => isBeyond(effect) || effect.concern))
    return undefined;
  const hookRuns = code.filter(isHook);
  const hooks = hookRuns.length > 0 ? allowanceFor(hookRuns, []) : undefined;
  if (hookRuns.length === code.length) return { command, at, code, hooks };

  const steps = new Map<string, Allowance['steps'][number]>();
  const stepOf = ({ commands, startsIn }: Effect) => JSON.stringify([commands?.at(-1), startsIn]);
  for (const effect of effects.filter((one) => isHook(one) || isBeyond(one) || !fitsInSandbox(one, workspace))) {
    const words = effect.commands?.at(-1) ?? [];
    if (effect.startsIn === undefined || !canRunOutside(words, effect.startsIn, workspace)) return undefined;
    const { outward, stakes } = traitsOf(effect.kind);
    const step = steps.get(stepOf(effect)) ?? { words, cwd: effect.startsIn, once: false };
    step.once ||= outward === true && stakes !== 'ordinary';
    if (isHook(effect)) step.runsHooks = true;
    steps.set(stepOf(effect), step);
  }
  const inside = effects.filter((effect) => !steps.has(stepOf(effect)));
  if (code.some((effect) => !isHook(effect) && !inside.includes(effect))) return undefined;
  return { command, at, code, hooks, allowance: allowanceFor(inside, [...steps.values()]) };
}

/**
 * The work trees that a command works in, the workspace first. Nothing where it works elsewhere, or in the home folder.
 * `topOf` gives the top of the work tree that holds a folder.
 */
export function rootsOf(
  { commands }: CommandLine,
  cwd: string,
  workspace: Workspace,
  places: { topOf(folder: string): string; realPath(file: string): string },
): string[] | undefined {
  const { root, home } = workspace;
  if (isWithin(root, home)) return undefined;
  const folders = [cwd];
  const added: string[] = [];
  for (const { program, words, known } of commands) {
    const resolve = (word: string) => places.realPath(path.resolve(folders.at(-1) ?? cwd, word));
    if (known.slice(0, 3).join(' ') === 'git worktree add') added.push(...known.slice(3).map(resolve));
    const target = known[1] ?? words[1]?.replace(/^(~|\$HOME)(?=\/|$)/, home);
    if (program === 'cd' || program === 'pushd') folders.push(resolve(target ?? home));
  }
  // A work tree that this very command adds is not on the disk yet.
  const newTrees = added.filter((top) => !workspace.entry(top) && folders.some((folder) => isWithin(top, folder)));
  const others = folders.filter(
    (folder) => !newTrees.some((top) => isWithin(top, folder)) && zoneOf(folder, workspace) !== 'scratch',
  );
  if (others.some((folder) => zoneOf(places.realPath(folder), workspace) !== 'workspace')) return undefined;
  const tops = others.map(places.topOf).filter((top) => workspace.entry(path.join(top, '.git')));
  return [...new Set([root, ...newTrees, ...tops.filter((top) => zoneOf(top, workspace) === 'workspace')])];
}

export function withPrefixes(source: string, prefixes: readonly { at: number; prefix: string }[]): string {
  const lastFirst = [...prefixes].sort((a, b) => b.at - a.at);
  return lastFirst.reduce((text, { at, prefix }) => text.slice(0, at) + prefix + text.slice(at), source);
}

function isHook({ needs }: Effect): boolean {
  return needs?.includes('hook') === true;
}

function fitsInSandbox(effect: Effect, workspace: Workspace): boolean {
  const { kind, path: file, zone } = effect;
  if (runsCode(effect) || kind === 'file.read' || serverIn(effect) !== undefined) return true;
  if (kind === 'net.read' && effect.needs?.includes('registry')) return true;
  // What it does to a file is the gate's business. The sandbox only has to hold that file.
  const isAboutFile = !kind.startsWith('git.') && !traitsOf(kind).outward && (zone ?? file) !== undefined;
  return isAboutFile && (zone ?? zoneOf(file ?? '', workspace)) !== 'elsewhere';
}

function canRunOutside(
  [program = '', first = '']: readonly string[],
  cwd: string,
  { root, platform }: Workspace,
): boolean {
  // Confined code can make a repository anywhere below the top, with settings that start a program.
  const isOwnRepository = program !== 'git' || (cwd === root && !first.startsWith('-'));
  return platform === 'linux' && CLIENTS.includes(program) && isOwnRepository;
}

function allowanceFor(effects: readonly Effect[], steps: Allowance['steps']): Allowance {
  const distinct = <Item>(items: Item[]) => [...new Set(items)];
  const filesOf = (wanted: (effect: Effect) => boolean) =>
    distinct(effects.filter(wanted).flatMap((effect) => effect.paths ?? effect.path ?? []));
  const words = distinct(effects.flatMap(({ commands = [] }) => commands));
  const tools = distinct(words.map(([program = '']) => path.basename(program)));
  return {
    needs: distinct(effects.flatMap(({ needs = [] }) => needs)),
    unknown: effects.filter(runsCode).every(isUnknown) && !tools.some((tool) => PACKAGE_RUNNERS.includes(tool)),
    tools,
    reads: filesOf(({ kind }) => kind === 'file.read' || kind === 'code.run'),
    arguments: distinct(words.flatMap((command) => command.slice(1))).filter((word) =>
      /^(-[\w-]+=)?(\/|\.\.\/)/.test(word),
    ),
    changes: filesOf(({ kind }) => kind === 'file.write' || kind === 'file.delete'),
    cleanups: effects.flatMap(cleanupIn),
    servers: effects.flatMap((effect) => serverIn(effect) ?? []),
    steps,
  };
}

function cleanupIn({ kind, script, path: file, commands = [] }: Effect): Allowance['cleanups'] {
  // Behind an interpreter it is some other file's code that deletes, and that may be marked.
  const isOwnStep = () => !commands.some(([program = '']) => isInterpreter(path.basename(program)));
  return kind === 'file.delete' && script && file && isOwnStep() ? [{ script, file }] : [];
}

function serverIn({ fields, needs }: Effect): Server | undefined {
  const [url, ...others] = fields.filter(({ role }) => role === 'protected');
  return needs?.includes('named-server') && url && others.length === 0 ? serverOf(url.value) : undefined;
}
