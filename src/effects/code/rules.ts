import path from 'node:path';
import picomatch from 'picomatch';
import { type Data, joined, literal, unresolved } from '../data';
import { originsAt } from '../disk/reads';
import { slashed } from '../paths/spelling';
import { isSecretName, secretVariable } from '../shell/environment';
import type { CallRule, Script, Use } from './script';
import { type CodeValue, concatenated, derived, list, text } from './value';

/** The operands of a call. A path object's own path comes first. */
function operandsOf({ self, args }: Use): CodeValue[] {
  return self && (self.name === 'Path' || self.name === undefined) && !self.fields ? [self, ...args] : [...args];
}

/** A function that does what a command does to its first `count` operands. */
export function like(command: string, count = 1): CallRule {
  return async (use) => {
    const operands = [...operandsOf(use), ...use.options.values(), derived(), derived()].slice(0, count);
    await start(use.script, [...command.split(' ').map((word) => literal(word)), ...operands.map(({ data }) => data)]);
    return undefined;
  };
}

async function start(script: Script, words: readonly Data[], cwd = script.cwd): Promise<CodeValue> {
  const { stdout } = await script.call.run(words, { cwd });
  return { data: unresolved('${…}', stdout?.origins) };
}

/** Starts a program from a list of words, or shell code from a string. */
export async function spawn({ script, options }: Use, command: CodeValue = derived()): Promise<CodeValue> {
  const folder = options.get('cwd')?.data;
  if (folder && !folder.known) script.unknown('run a command in a folder that is known only when it runs');
  const cwd = script.call.prediction.disk.resolve(script.cwd, folder?.text ?? '.');
  const words = command.items?.map(({ data }) => data);
  const shell = /^true$/i.test(options.get('shell')?.data.text ?? '');
  const input = options.get('input')?.data;
  const launch = { cwd, stdin: input };
  const { stdout } = await (words && !shell
    ? script.call.run(words, launch)
    : script.call.script(words ? joined(words, ' ') : command.data, launch));
  script.printed.push(...(stdout?.origins ?? []));
  for (const stream of ['stdout', 'stderr']) await options.get(stream)?.write?.(unresolved('', stdout?.origins));
  return { data: unresolved('${…}', stdout?.origins) };
}

export async function readFile(script: Script, { data }: CodeValue = derived()): Promise<CodeValue> {
  const { prediction } = script.call;
  if (data.text === '0' || data.text === '/dev/stdin') return inputOf(script);
  if (data.known) script.filesRead.add(prediction.disk.resolve(script.cwd, data.text));
  const content = await prediction.readWord(script.cwd, data);
  // A secret's value must not get into the words of a command.
  const shown = content.known && !content.origins.some((origin) => origin.secret);
  return { data: shown ? content : unresolved('${…}', content.origins) };
}

export function inputOf({ call }: Script): CodeValue {
  const input = call.stdin ?? unresolved('');
  return {
    data: input.known && !input.origins.some((origin) => origin.secret) ? input : unresolved('${…}', input.origins),
  };
}

/** Opens a file for writing. Writing back to a file that the script has read is an edit, not a replacement. */
export async function openToWrite(script: Script, { data }: CodeValue = derived(), mode = 'w'): Promise<CodeValue> {
  const { prediction } = script.call;
  if (/^([12]|\/dev\/std(out|err))$/.test(data.text))
    return { ...derived(), write: async ({ origins }) => void script.printed.push(...origins) };
  const file = prediction.locate(script.cwd, data, 'write');
  if (!file) return derived();
  const edits = mode.includes('r') || (mode.includes('w') && script.filesRead.has(file));
  let written = mode.includes('r') ? unresolved('') : literal('');
  const write = async (more: Data) => {
    if (!edits) return prediction.write(file, more, { append: true });
    written = joined([written, more]);
    prediction.edit(file, written.known ? Buffer.from(written.text) : undefined, more.origins);
  };
  if (!edits) await prediction.write(file, literal(''), { append: !mode.includes('w') });
  else if (!mode.includes('r')) prediction.edit(file);
  return { ...derived(), name: 'File', write };
}

export const reads: CallRule = (use) => readFile(use.script, operandsOf(use)[0]);

export function writes(mode: string): CallRule {
  return async (use) => {
    const [file, content = derived()] = operandsOf(use);
    const flag = use.options.get('flag')?.data.text;
    await (await openToWrite(use.script, file, flag ?? mode)).write?.(content.data);
    return derived();
  };
}

export const opens: CallRule = async (use) => {
  const [file = use.options.get('file'), given] = operandsOf(use);
  const mode = (use.options.get('mode') ?? given)?.data ?? literal('r');
  if (mode.known && !/[wax+]/.test(mode.text)) return { ...(await readFile(use.script, file)), name: 'File' };
  return openToWrite(use.script, file, mode.known ? mode.text : 'w');
};

export const prints: CallRule = async ({ script, args, options }) => {
  const { data } = derived(...args);
  const write = options.get('file')?.write;
  if (write) await write(data);
  else script.printed.push(...data.origins);
  return derived();
};

/** An HTTP request, judged as curl's would be. */
export function fetches(
  script: Script,
  url: CodeValue = derived(),
  method: CodeValue,
  body: CodeValue | undefined,
  ...others: (CodeValue | undefined)[]
): Promise<CodeValue> {
  const header = derived(...others).data;
  const words = [literal('curl'), literal('-X'), { ...method.data, text: method.data.text.toUpperCase() }];
  if (body) words.push(literal('--data-raw'), body.data);
  if (header.origins.length > 0) words.push(literal('-H'), { ...header, text: 'header: ${…}' });
  return start(script, [...words, literal('--url'), url.data]);
}

/** A statement on a connection, judged as the database's own client would be. */
export function queries(client: string, option?: string): CallRule {
  return async ({ script, self, args: [statement = derived()] }) => {
    let connection = self;
    while (connection && !connection.items) connection = connection.self;
    const database = connection?.items?.[0]?.data ?? unresolved('${…}');
    if (database.text === ':memory:') return derived();
    // Placeholders stand for values, which do not change what kind of statement it is.
    const sql = { ...statement.data, text: statement.data.text.replace(/%(\(\w+\))?s/g, 'NULL') };
    return start(script, [literal(client), database, ...(option ? [literal(option)] : []), sql]);
  };
}

export function connects(name: string): CallRule {
  return ({ args }) => ({ ...list(args), name });
}

export const changesFolder: CallRule = ({ script, args: [folder] }) => {
  if (folder?.data.known) script.cwd = script.call.prediction.disk.resolve(script.cwd, folder.data.text);
  else script.unknown('run code in a folder that is known only when it runs');
  return undefined;
};

export const evaluates: CallRule = ({ script, args }) =>
  script.run((args.findLast(({ fields }) => !fields) ?? derived()).data);

export const same: CallRule = (use) => ({ data: (operandsOf(use)[0] ?? derived()).data });

export function editsText(change: (subject: string, ...args: string[]) => string | undefined): CallRule {
  return ({ self, args }) => {
    const result =
      self && [self, ...args].every(({ data }) => data.known)
        ? change(self.data.text, ...args.map(({ data }) => data.text))
        : undefined;
    return self && result !== undefined && result.length < 4_000_000 ? text(result, self, ...args) : undefined;
  };
}

/** `name.endswith('.py')`, where Python also takes several endings. */
export function testsText(holds: (subject: string, part: string) => boolean): CallRule {
  return ({ self, args: [part, extra] }) => {
    const parts = part?.items ?? (part ? [part] : []);
    if (!self || extra || ![self, ...parts].every(({ data }) => data.known)) return undefined;
    return { ...derived(self), truth: parts.some(({ data }) => holds(self.data.text, data.text)) };
  };
}

export const splits: CallRule = ({ self, args: [separator, extra] }) =>
  self?.data.known && separator?.data.known !== false && !extra && self.data.text.length < 10_000
    ? list(
        (separator ? self.data.text.split(separator.data.text) : self.data.text.trim().split(/\s+/)).map((part) =>
          text(part, self),
        ),
      )
    : undefined;

export function onPath(change: (file: string, script: Script) => string): CallRule {
  return (use) => {
    const [file = text('.')] = operandsOf(use);
    return file.data.known
      ? { ...text(change(file.data.text, use.script), file), name: file.name }
      : { ...derived(file), name: file.name };
  };
}

export function temporary({ script }: Pick<Use, 'script'>): CodeValue {
  const [folder = '/tmp'] = script.call.prediction.context.workspace.temp;
  return text(path.join(folder, 'tmp.XXXXXXXX'));
}

/** What dotenv libraries give back: the settings of a file, by default `.env`. It is a secret once it is printed or sent. */
export const loadsSettings: CallRule = ({ script, args: [file], options }) => {
  const named = (options.get('dotenv_path') ?? file?.fields?.get('path') ?? file)?.data;
  const { prediction } = script.call;
  const resolved = prediction.disk.resolve(script.cwd, named?.known && named.text ? named.text : '.env');
  const entry = prediction.disk.entry(resolved);
  return { data: unresolved('${…}', entry ? originsAt(resolved, entry, prediction) : []) };
};

export function variableOf({ call }: Script, name: string): CodeValue {
  const known = name === 'HOME' ? literal(call.prediction.context.workspace.home) : undefined;
  return {
    data: call.env.get(name) ?? known ?? unresolved(`$${name}`, isSecretName(name) ? [secretVariable(name)] : []),
  };
}

/** The names in a folder that match a pattern, each after `prefix`. */
export function listFiles(script: Script, folder: CodeValue, pattern: CodeValue, prefix?: CodeValue): CodeValue {
  const { disk } = script.call.prediction;
  if (!folder.data.known || !pattern.data.known || !pattern.data.text) return derived(folder, pattern);
  const top = disk.resolve(script.cwd, folder.data.text);
  const deep = /\*\*|\//.test(pattern.data.text);
  const names = deep ? disk.filesBelow(top)?.map((file) => slashed(path.relative(top, file))) : disk.list(top);
  const matches = picomatch(pattern.data.text, { dot: true });
  const found = names
    ?.filter((name) => matches(name))
    .map((name) => (prefix ? { ...concatenated([prefix, text(name)], '/'), name: prefix.name } : text(name)));
  return found ? list(found) : derived(folder);
}

export const globs: CallRule = ({ script, args: [pattern = derived()] }) => {
  const { base, glob } = picomatch.scan(pattern.data.text);
  if (!pattern.data.known) return derived(pattern);
  return glob ? listFiles(script, text(base || '.'), text(glob), base ? text(base) : undefined) : list([pattern]);
};

export const listsFolder: CallRule = ({ script, args: [folder = text('.')], options }) =>
  options.size > 0 ? derived(folder) : listFiles(script, folder, text('*'));

export const writesToSelf: CallRule = async ({ self, args: [content = derived()] }) => {
  await self?.write?.(content.items ? derived(content).data : content.data);
  return derived();
};
