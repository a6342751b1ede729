import path from 'node:path';
import { excerpt } from '../../../model/text';
import { mapInTurns } from '../../../model/turns';
import { type Data, literal, originsOf, unresolved } from '../../data';
import { gnuOptions, type OptionSyntax, type Options } from '../options';
import type { Program, ProgramCall, ProgramResult } from '../program';

/**
 * A program that changes files. `act` says whether it would succeed, or nothing if that cannot be told.
 * Any option outside the syntax makes the delta inexact.
 */
export function changer(
  syntax: OptionSyntax,
  act: (call: ProgramCall, options: Options) => boolean | undefined | Promise<boolean | undefined>,
): Program {
  return async (call): Promise<ProgramResult> => {
    const options = gnuOptions(call.args, syntax);
    if (asksForHelp(call)) return {};
    const [other] = options.unlisted;
    if (other) call.prediction.inexact(`Writ does not model ${call.name} ${excerpt(other)}`);
    const mayFail = mayBeBsd(call) && isGnuOnly(call, options);
    if (mayFail) call.prediction.inexact(`BSD's ${call.name} reads these options in another way`);
    const succeeds = await (mayFail ? call.prediction.maybe(async () => act(call, options)) : act(call, options));
    const stdout = options.has('-v --verbose') ? unresolved('') : literal('');
    return { stdout, status: exitStatus(call, succeeds) };
  };
}

/** A Mac has BSD's programs, but its user may have put GNU's before them. Under names such as `gsed` they are GNU's. */
export function mayBeBsd({ name, prediction }: ProgramCall): boolean {
  return /^darwin$|bsd$/.test(prediction.context.workspace.platform) && !name.startsWith('g');
}

/** BSD's programs take no long options, none after an operand, and no `-t FOLDER`, `-T` or `-D`. */
function isGnuOnly({ name, args }: ProgramCall, options: Options): boolean {
  const isInOrder = options.operands.every((word, index) => word === args.at(index - options.operands.length));
  const ownLetters = /^(cp|mv|ln|install)$/.test(name) ? '-t -T -D -b -u' : '';
  return !isInOrder || options.has(ownLetters) || options.given.some((option) => option.name.startsWith('--'));
}

/** Only as the first word: to a BSD program, `rm -r notes --help` names two files. */
export function asksForHelp({ args: [first] }: ProgramCall): boolean {
  return first?.text === '--help' || first?.text === '--version';
}

/** After a step that Writ cannot see through, a file that seems to be missing may well be there. */
export function exitStatus(call: ProgramCall, succeeds: boolean | undefined): ProgramResult['status'] {
  if (succeeds === undefined || !call.prediction.settled) return undefined;
  return succeeds ? 'ok' : 'failed';
}

/** Acts on every item, as these programs do even after one has failed. */
export async function onEach<Item>(
  items: readonly Item[],
  act: (item: Item) => boolean | undefined | Promise<boolean | undefined>,
): Promise<boolean | undefined> {
  const results = await mapInTurns(items, act);
  return results.includes(undefined) ? undefined : items.length > 0 && !results.includes(false);
}

/** Whether a file can be made or written at this path. Where the disk is not settled, its folder may have come since. */
export function canWrite(call: ProgramCall, file: string, word?: Data): boolean {
  const { disk, settled } = call.prediction;
  const type = disk.entry(file)?.type;
  if (type === 'directory' || word?.text === '' || word?.text.endsWith('/')) return false;
  return type === 'special' || !settled || disk.entry(path.dirname(file))?.type === 'directory';
}

/** Writes to the file that a word names, and says whether that would succeed. */
export async function writeTo(call: ProgramCall, word: Data, data: Data, append = false): Promise<boolean | undefined> {
  const file = call.prediction.locate(call.cwd, word, 'write');
  if (file === undefined) return undefined;
  if (call.prediction.disk.entry(file)?.type === 'special' && /^\/dev\/(std|tty|fd)/.test(file))
    call.prediction.shows(data.origins);
  if (!canWrite(call, file, word)) return false;
  await call.prediction.write(file, data, { append });
  return true;
}

/** What a filter reads: the files that these words name, or else its standard input. Without `text`, no file is loaded. */
export function inputsOf(call: ProgramCall, files: readonly Data[], { text = true } = {}): Promise<Data[]> {
  const { prediction, cwd } = call;
  return mapInTurns(files.length > 0 ? files : [literal('-')], (word) => {
    if (['-', '/dev/stdin'].includes(word.text)) return call.stdin ?? unresolved('');
    if (text || !word.known) return prediction.readWord(cwd, word);
    return unresolved('', prediction.open(prediction.disk.resolve(cwd, word.text)));
  });
}

/** A single input stays as it is, so that its text can still be worked out later. */
export function asOneInput(parts: readonly Data[]): Data {
  const [only, ...more] = parts;
  if (only && more.length === 0) return only;
  const origins = originsOf(...parts);
  return parts.every((part) => part.known)
    ? literal(parts.map((part) => part.text).join(''), origins)
    : unresolved('', origins);
}
