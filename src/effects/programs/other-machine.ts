// Follows a command on a machine whose files Writ cannot see: a server, a pod, a container.

import path from 'node:path';
import { isToolOutput } from '../../catalog/caches';
import { deletesFiles, onlyLooks } from '../../catalog/remote-commands';
import { addressOf, isLoopback } from '../../model/address';
import type { Effect, Loss } from '../../model/effect';
import type { Field } from '../../model/field';
import { isWithin } from '../../model/paths';
import { excerpt, listed } from '../../model/text';
import type { Workspace } from '../../model/workspace';
import { type Data, literal, originsOf, unresolved } from '../data';
import { Prediction } from '../prediction';
import { isSecretName, secretVariable } from '../shell/environment';
import { CLIENT_PROGRAMS } from './databases/clients';
import { Options } from './options';
import type { OtherMachine, Program, ProgramCall, ProgramResult } from './program';
import { SHELL_PROGRAMS } from './shells';
import { WRAPPER_PROGRAMS } from './wrappers';
import { XARGS_PROGRAMS } from './xargs';

/** What a command does there. */
export interface RemoteRun {
  /** Writ knows each of its programs, and none changes anything. */
  onlyReads: boolean;
  /** The files and folders that it deletes, but for those that tools make again. */
  deleted: string[];
  /** The effects that count wherever they happen: on databases, on volumes and clusters, and on the network. */
  effects: Effect[];
  stdout: Data;
}

const HOME = path.resolve('/~');
const TEMP = ['/tmp', '/var/tmp', '/var/cache', '/var/lib/apt/lists'].map((folder) => path.resolve(folder));
const BUILD_OUTPUT = /(?:^|[/\\])(?:dist|build|target|coverage|\.cache)(?:[/\\]\*)?$/;

const UNSEEN_DISK: Workspace = {
  root: path.resolve('/no-workspace'),
  home: HOME,
  temp: TEMP,
  writHome: path.resolve('/no-writ'),
  platform: 'linux',
  entry: () => undefined,
  read: () => undefined,
  list: () => [],
  repository: async () => undefined,
};

const STARTS_OTHERS = { ...WRAPPER_PROGRAMS, ...XARGS_PROGRAMS, ...SHELL_PROGRAMS };

/** With no disk to predict, a program only reads if the catalog or its own adapter says so. */
class UnseenMachine implements OtherMachine {
  changes = false;
  readonly deleted = new Set<string>();
  private programs = 0;

  constructor(readonly prediction: Prediction) {
    prediction.inexact('the files of another machine are not known');
  }

  async run(call: ProgramCall, program: Program | undefined, isInstalled: boolean): Promise<ProgramResult> {
    const args = call.args.map(({ text }) => text);
    const number = ++this.programs;
    if (deletesFiles(call.name, args)) for (const file of filesNamedBy(call)) this.deleted.add(file);
    const { result, effects } = await this.prediction.watch(async () => (await program?.(call)) ?? {});
    const startedAnother = Object.hasOwn(STARTS_OTHERS, call.name) && this.programs > number;
    const isQuery = effects.some((effect) => effect.kind !== 'file.read' && isReading(effect));
    const tellsVersion = program !== undefined && args.join() === '--version';
    if (!isInstalled || !(onlyLooks(call.name, args) || startedAnother || isQuery || tellsVersion)) this.changes = true;
    const sought = /^(?:e?grep|rg)$/.test(call.name) && soughtSecret(call);
    return sought ? { stdout: unresolved('', [secretVariable(sought)]) } : result;
  }
}

/** The secret variable that a search of whole folders looks for. Their `.env` files cannot be checked from here. */
function soughtSecret({ name, args }: ProgramCall): string | undefined {
  const options = new Options(args);
  if (options.has('-l -c -q') || !(name === 'rg' || options.has('-r -R --recursive'))) return undefined;
  if (options.operands.some(({ text }) => /\blogs?\b/.test(text))) return undefined;
  return options.operands.flatMap(({ text }) => text.match(/\b[A-Z][A-Z_\d]+\b/g) ?? []).find(isSecretName);
}

function filesNamedBy({ name, args, cwd }: ProgramCall): string[] {
  const words = args.map(({ text }) => text);
  const named =
    {
      find: words.slice(
        0,
        words.findIndex((word) => word.startsWith('-')),
      ),
      dd: words.flatMap((word) => /^of=(.*)/.exec(word)?.[1] ?? []),
      git: [],
      journalctl: ['/var/log/journal'],
    }[name] ?? new Options(args, { valued: '-s --size -n' }).operands.map(({ text }) => text);
  return named.length > 0 ? named.map((file) => path.resolve(cwd, file)) : [cwd];
}

function isReading({ kind, verb = '' }: Effect): boolean {
  if (kind === 'net.read') return /^(?:get|head|probe)$/.test(verb);
  return kind === 'file.read' || kind === 'db.read' || kind === 'infra.read';
}

function isReplaceable(file: string): boolean {
  return (
    !file.includes('$') && (TEMP.some((temp) => isWithin(temp, file)) || isToolOutput(file) || BUILD_OUTPUT.test(file))
  );
}

function countsAnywhere({ kind, loss, fields, interactive, commands }: Effect): boolean {
  // Other code that Writ cannot read there is a change like any other.
  if (kind === 'unknown') return interactive === true || Object.hasOwn(CLIENT_PROGRAMS, commands?.at(-1)?.[0] ?? '');
  return kind.startsWith('db.') || kind === 'download.run' || loss?.of === 'data' || fields.some(leadsOutside);
}

/** A package from a public registry, or a host that is neither that machine nor, having no dot, a neighbour of it. */
function leadsOutside({ type, value, registry }: Field): boolean {
  if (type !== 'url' && type !== 'host') return registry !== undefined;
  const address = addressOf(value);
  return !address || (address.host.includes('.') && !isLoopback(address));
}

/** Follows shell code, or a program with its words, at `place`, which fits after a noun: "on box.example". */
export async function followOn(
  { prediction, script }: Pick<ProgramCall, 'prediction' | 'script'>,
  place: string,
  command: Data | readonly Data[],
  cwd = HOME,
): Promise<RemoteRun> {
  const there = new Prediction({ ...prediction.context, workspace: UNSEEN_DISK }, prediction.effort);
  const machine = new UnseenMachine(there);
  const how = { machine, cwd: path.resolve(HOME, cwd) };
  // A part that is not known keeps its spelling, such as `$DIR`, so the programs around it can still be told.
  const { result, effects } = await there.watch(() =>
    'text' in command ? script({ ...command, known: true }, how) : script(literal('"$@"'), { ...how, args: command }),
  );
  const isKnown = !('text' in command) || command.known;
  const origins = originsOf(result.stdout).filter(({ secret, url }) => secret || url);
  return {
    onlyReads: isKnown && !machine.changes && there.disk.hasNoSteps && effects.every(isReading),
    deleted: [...machine.deleted].filter((file) => !isReplaceable(file)),
    effects: effects.filter(countsAnywhere).map(({ commands = [], script: _, path: __, ...effect }) => ({
      ...effect,
      summary: `${effect.summary} ${place}`,
      commands: [...(prediction.disk.cause.commands ?? []), ...commands],
    })),
    stdout: unresolved('', [
      { kind: 'command', name: `the output of a command ${place}` },
      ...origins.map(({ path: _, ...origin }) => ({ ...origin, name: `${origin.name} (not on this machine)` })),
    ]),
  };
}

/** What is gone with files of which Writ can keep no copy. */
export function lossOf(deleted: readonly string[], place: string): { loss?: Loss; verb?: string } {
  const names = deleted.map((file) => excerpt(file.startsWith(HOME) ? file.slice(HOME.length - 1) : file, 60));
  return deleted.length > 0
    ? { verb: 'delete', loss: { of: 'data', what: `what is in ${listed(names)} ${place}` } }
    : {};
}

/** Reports the effects that count wherever they happen, and gives what the command prints. */
export function reportThere(
  { prediction }: Pick<ProgramCall, 'prediction'>,
  { effects, stdout }: RemoteRun,
): ProgramResult {
  for (const effect of effects) prediction.report(effect);
  return { stdout };
}
