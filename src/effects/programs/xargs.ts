import path from 'node:path';
import { isOutsideText } from '../../model/origin';
import { type Data, joined, literal, originsOf, unresolved } from '../data';
import { anyWords } from '../shell/state';
import { resolved } from '../shell/walk';
import { Options } from './options';
import type { ProgramCall, ProgramResult, ProgramTable } from './program';

/** More runs than this are followed as one, with an item that is not known. */
const MOST_RUNS = 500;

/** parallel's placeholders: the item, without its extension, its name, its folder, its name without the extension. */
const PLACEHOLDERS = new Map<string, (item: string) => string>([
  ['{}', (item) => item],
  ['{.}', (item) => item.replace(/\.[^./]*$/, '')],
  ['{/}', (item) => path.posix.basename(item)],
  ['{//}', (item) => path.posix.dirname(item)],
  ['{/.}', (item) => path.posix.parse(item).name],
]);

export const XARGS_PROGRAMS: ProgramTable = { xargs, gxargs: xargs, parallel };

async function xargs(call: ProgramCall): Promise<ProgramResult> {
  const valued = '-a -d -E -I -J -L -n -P -s --arg-file --delimiter --max-args --max-procs --max-chars';
  const options = new Options(call.args, { valued, stopAtOperand: true });
  const command = options.operands.length > 0 ? options.operands : [literal('echo')];
  const placeholder = options.value('-I -J --replace')?.text ?? (options.has('-i --replace') ? '{}' : undefined);
  const given = await inputOf(call, options.value('-a --arg-file'));
  // To remove some of a list loses no more than to remove it all. That holds for no other program.
  const candidates = command[0]?.text === 'rm' && !given.known ? await given.among?.() : undefined;
  const input = candidates === undefined ? given : literal(candidates, given.origins);
  const delimiter = options.has('-0 --null')
    ? '\0'
    : options.value('-d --delimiter')?.text.replace('\\n', '\n').replace('\\0', '\0');
  const understood =
    options.others(
      '-a -d -I -i -n -P -r -t -0 --null --arg-file --delimiter --max-args --max-procs --replace --no-run-if-empty',
    ).length === 0;
  const items = input.known
    ? itemsOf(input.text, delimiter, placeholder !== undefined).map((text) => literal(text, input.origins))
    : undefined;
  const size = placeholder || options.has('-L -l') ? 1 : Number(options.value('-n --max-args')?.text) || Infinity;

  const withItems = (batch: readonly Data[]) =>
    placeholder
      ? command.map((word, index) => fill(word, placeholder, joined(batch), isShellCode(command, index)))
      : [...command, ...batch];
  // GNU xargs runs the command once even without input.
  const once = items?.length === 0 && !placeholder && !options.has('-r --no-run-if-empty');
  const known = items && items.length / size <= MOST_RUNS && !input.origins.some((origin) => origin.secret);
  const batches = known ? batchesOf(items, size) : [[anyWords('$ITEM', input)]];
  const runs = (once ? [[]] : batches).map((batch) => () => call.run(withItems(batch), { stdin: literal('') }));
  return runAll(call, runs, Boolean(known) && given.known && understood && !once && !options.has('-P --max-procs'));
}

async function parallel(call: ProgramCall): Promise<ProgramResult> {
  const valued =
    '-j -P -n -N -a -d -I -S --jobs --arg-file --colsep --delay --halt --joblog --results --retries --timeout --sshlogin';
  const options = new Options(call.args, { valued, stopAtOperand: true });
  const separators = options.operands.flatMap(({ text }, index) => (/^::::?\+?$/.test(text) ? [index] : []));
  const [separator = options.operands.length] = separators;
  const template = joined(options.operands.slice(0, separator), ' ');
  if (
    options.has('-S --sshlogin -I --colsep --pipe') ||
    separators.length > 1 ||
    /\{[^./}]/.test(template.text.replaceAll('${', ''))
  ) {
    call.prediction.unknown('run parallel in a way that Writ does not follow');
    return {};
  }
  const listed = options.operands[separator]?.text === ':::' ? options.operands.slice(separator + 1) : undefined;
  const input = listed
    ? joined(listed, '\n')
    : await inputOf(call, options.operands[separator + 1] ?? options.value('-a --arg-file'));
  const lines = input.known ? itemsOf(input.text, options.has('-0 --null') ? '\0' : '\n', true) : undefined;
  const code = /\{[./]*\}/.test(template.text) ? template.text : `${template.text} {}`;
  const forms = [...PLACEHOLDERS];
  const source = {
    ...template,
    text: forms.reduce((text, [mark], index) => text.replaceAll(mark, `"$${index + 1}"`), code),
  };
  const runs = (lines && lines.length <= MOST_RUNS ? lines : [undefined]).map((line) => () => {
    const item = (form: (item: string) => string) =>
      line === undefined ? unresolved('$ITEM', input.origins) : literal(form(line), input.origins);
    return template.text
      ? call.script(source, { args: forms.map(([, form]) => item(form)) })
      : call.script(item(String));
  });
  return runAll(call, runs, false);
}

async function inputOf({ prediction, cwd, stdin }: ProgramCall, file: Data | undefined): Promise<Data> {
  return resolved(
    file ? (file.content ?? (await prediction.readWord(cwd, file))) : (stdin ?? unresolved('')),
    prediction,
  );
}

async function runAll(
  call: ProgramCall,
  runs: readonly (() => Promise<ProgramResult>)[],
  sure: boolean,
): Promise<ProgramResult> {
  const outcomes: ProgramResult[] = [];
  const steps = async () => {
    for (const run of runs) outcomes.push(await run());
  };
  await (sure ? steps() : call.prediction.maybe(steps));
  const stdout = joined(outcomes.map((outcome) => outcome.stdout ?? unresolved('')));
  if (!sure) return { stdout: unresolved('', stdout.origins) };
  return { stdout, status: outcomes.every(({ status }) => status === 'ok') ? 'ok' : undefined };
}

/** Without a delimiter, quotes and backslashes hold an item together. */
function itemsOf(text: string, delimiter: string | undefined, byLine: boolean): string[] {
  if (delimiter !== undefined) return text.split(delimiter).filter((item) => item !== '');
  const items = byLine
    ? text.split('\n').map((line) => line.trimStart())
    : (text.match(/(?:[^ \t\n'"\\]|'[^']*'|"[^"]*"|\\.)+/gs) ?? []);
  return items.filter((item) => item !== '').map((item) => item.replace(/'([^']*)'|"([^"]*)"|\\(.)/gs, '$1$2$3'));
}

function batchesOf(items: readonly Data[], size: number): Data[][] {
  const batches: Data[][] = [];
  for (let start = 0; start < items.length; start += size) batches.push(items.slice(start, start + size));
  return batches;
}

function isShellCode(command: readonly Data[], index: number): boolean {
  return /^(ba|z|da)?sh$/.test(command[0]?.text ?? '') && /^-\w*c$/.test(command[index - 1]?.text ?? '');
}

function fill(word: Data, placeholder: string, item: Data, isCode: boolean): Data {
  if (!word.text.includes(placeholder)) return word;
  const origins = originsOf(word, item);
  // In shell code, a file name that is not known is as good as a variable that is not.
  const asVariable =
    isCode &&
    !item.known &&
    !word.text.includes("'") &&
    origins.every(({ kind, secret }) => !isOutsideText(kind) && !secret);
  const text = word.text.split(placeholder).join(asVariable ? '${ITEM}' : item.text);
  return { text, known: word.known && (item.known || asVariable), origins };
}
