import path from 'node:path';
import type { Function as FunctionNode } from 'unbash';
import { type Data, literal, originsOf, unresolved } from '../data';

export interface Variable {
  /** One value, the elements of an array, or nothing where the variable is unset. */
  values: readonly Data[];
  exported?: boolean;
  /** Its attributes change what is stored (`declare -A`, `-i`, `-u`), so its value is never known. */
  opaque?: boolean;
  /** It is read-only. */
  fixed?: boolean;
}

/** What a shell remembers between commands. It never changes: two branches each go on from their own. */
export interface ShellState {
  /** Where the shell may be: several folders after a `cd` on one branch only. */
  folders: readonly [string, ...string[]];
  /** It moved to a folder that Writ cannot name, so `folders` is only where it was before. */
  folderUnknown: boolean;
  /** What the command line set. `@` holds the positional parameters. Any other variable is inherited. */
  variables: ReadonlyMap<string, Variable>;
  /** The definitions that a name may have. `undefined` among them means that it may have none. */
  functions: ReadonlyMap<string, readonly (FunctionNode | undefined)[]>;
  aliases: ReadonlyMap<string, Data>;
  /** The options of `set` and `shopt` that are on, or that may be. */
  options: ReadonlyMap<string, 'on' | 'maybe'>;
  /** The proofs of the commands that went well on every way here. */
  succeeded: readonly symbol[];
}

/** The state in which a command may succeed, and that in which it may fail. With neither, it does not come back. */
export interface Flow {
  ok?: ShellState;
  failed?: ShellState;
}

const MOST_FOLDERS = 4;

export function flowOf(state: ShellState, status: 'ok' | 'failed' | undefined): Flow {
  return { ok: status === 'failed' ? undefined : state, failed: status === 'ok' ? undefined : state };
}

export function statusOf({ ok, failed }: Flow): 'ok' | 'failed' | undefined {
  if (ok && failed) return undefined;
  return ok ? 'ok' : failed && 'failed';
}

export function statusFrom(truth: boolean | undefined): 'ok' | 'failed' | undefined {
  if (truth === undefined) return undefined;
  return truth ? 'ok' : 'failed';
}

export function mergeFlows(...flows: readonly Flow[]): Flow {
  return { ok: merge(...flows.map((flow) => flow.ok)), failed: merge(...flows.map((flow) => flow.failed)) };
}

export function mapFlow(flow: Flow, change: (state: ShellState) => ShellState): Flow {
  const ok = flow.ok && change(flow.ok);
  return { ok, failed: flow.failed === flow.ok ? ok : flow.failed && change(flow.failed) };
}

/** The state after a command, however it ended. */
export function after(flow: Flow): ShellState | undefined {
  return merge(flow.ok, flow.failed);
}

/** What holds on all these branches. Where the others add nothing to the first, it is that same object. */
export function merge(...states: readonly (ShellState | undefined)[]): ShellState | undefined {
  return states.reduce((first, second) => (first && second ? mergeTwo(first, second) : (first ?? second)), undefined);
}

export function anyWords(spelling: string, ...sources: readonly (Data | undefined)[]): Data {
  return { ...unresolved(spelling, originsOf(...sources)), many: true };
}

/** A path as it stands once the shell is in a folder that is not known. */
export function fromUnknownFolder(word: Data): Data {
  return path.isAbsolute(word.text) ? word : { ...word, text: `$PWD/${word.text}`, known: false };
}

export function initialState(cwd: string, env: ReadonlyMap<string, Data>, args: readonly Data[]): ShellState {
  const variables = new Map<string, Variable>();
  for (const [name, value] of env) variables.set(name, { values: [value], exported: true });
  variables.set('@', { values: args }).set('IFS', { values: [literal(' \t\n')] });
  return {
    folders: [cwd],
    folderUnknown: false,
    variables,
    functions: new Map(),
    aliases: new Map(),
    options: new Map(),
    succeeded: [],
  };
}

function mergeTwo(first: ShellState, second: ShellState): ShellState {
  if (first === second) return first;
  const added = second.folders.filter((folder) => !first.folders.includes(folder));
  const tooMany = first.folders.length + added.length > MOST_FOLDERS;
  const shared = first.succeeded.filter((proof) => second.succeeded.includes(proof));
  const merged: ShellState = {
    folders: added.length === 0 || tooMany ? first.folders : [...first.folders, ...added],
    folderUnknown: first.folderUnknown || second.folderUnknown || tooMany,
    variables: mergeMaps(first.variables, second.variables, mergeVariable),
    functions: mergeMaps(first.functions, second.functions, (one = [undefined], other = [undefined]) =>
      other.every((definition) => one.includes(definition)) ? one : [...new Set([...one, ...other])],
    ),
    aliases: mergeMaps(first.aliases, second.aliases, (one, _, name) =>
      one?.known === false ? one : unresolved(name),
    ),
    options: mergeMaps(first.options, second.options, () => 'maybe'),
    succeeded: shared.length === first.succeeded.length ? first.succeeded : shared,
  };
  return Object.values(merged).every((part, index) => part === Object.values(first)[index]) ? first : merged;
}

function mergeMaps<Value>(
  first: ReadonlyMap<string, Value>,
  second: ReadonlyMap<string, Value>,
  combine: (one: Value | undefined, other: Value | undefined, name: string) => Value,
): ReadonlyMap<string, Value> {
  if (first === second) return first;
  let merged: Map<string, Value> | undefined;
  for (const name of new Set([...first.keys(), ...second.keys()])) {
    const [one, other] = [first.get(name), second.get(name)];
    const value = one === other ? one : combine(one, other, name);
    if (value !== undefined && value !== one) merged = (merged ?? new Map(first)).set(name, value);
  }
  return merged ?? first;
}

function mergeVariable(one: Variable | undefined, other: Variable | undefined, name: string): Variable {
  // `cd -` after a `cd` that may not have happened is taken to lead back, not to a folder from before the command.
  const only = name === 'OLDPWD' && !(one && other) && (one ?? other);
  if (only) return only;
  const [values, others] = [one?.values ?? [], other?.values ?? []];
  const spelling = `$${name}`;
  const exported = one?.exported || other?.exported;
  const opaque = one?.opaque || other?.opaque;
  const equal =
    other && values.length === others.length && values.every((value, index) => isSameValue(value, others[index]));
  const open = values.length === 1 && values[0]?.many && values[0].text === spelling;
  const noNewOrigin = originsOf(...others).every((origin) =>
    originsOf(...values).some((known) => known.name === origin.name),
  );
  const choices = values.length === 1 && others.length === 1 ? choicesAmong([...values, ...others]) : undefined;
  const noNewChoice = choices && choices.length === values[0]?.choices?.length;
  if (one && (equal || open || noNewChoice) && noNewOrigin && !one.exported === !exported && !one.opaque === !opaque)
    return one;
  const value = choices ? { ...unresolved(spelling), choices } : anyWords(spelling, ...values, ...others);
  return { values: [value], exported, opaque, fixed: one?.fixed || other?.fixed };
}

function isSameValue(one: Data, other: Data | undefined): boolean {
  return one.text === other?.text && one.known === other.known && one.choices?.join() === other.choices?.join();
}

const MOST_CHOICES = 4;
/** Text that means the same whether or not the shell matches it against files. */
const PLAIN = /^[\w./][\w./@:=+ -]{0,200}$/;

/** The values that a word has if it is any one of these. Nothing unless they are few, and all known and plain. */
export function choicesAmong(words: readonly (Data | undefined)[]): string[] | undefined {
  const texts = words.flatMap((word) => (word?.known ? [word.text] : (word?.choices ?? [''])));
  const choices = [...new Set(texts)];
  const arePlain = choices.every((text) => PLAIN.test(text)) && words.every((word) => word?.origins.length === 0);
  return arePlain && choices.length <= MOST_CHOICES ? choices : undefined;
}

/** The words that each choice stands for. Unless it is quoted, `uv run` is two. */
export function wordsOfChoices({ choices = [], many }: Data): Data[][] {
  return choices.map((choice) => (many ? choice.trim().split(/ +/) : [choice]).map((text) => literal(text)));
}
