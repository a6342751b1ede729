import { isUtf8 } from 'node:buffer';
import { type Data, linesIn, literal, unresolved } from '../../data';
import type { Options } from '../options';
import type { ProgramCall } from '../program';

/** What a filter prints for this input, where that is cheap to work out. */
export type Filter = (input: Data, options: Options, call: ProgramCall) => Data | undefined;

/** Text that is worked out only if it becomes the words of a command. */
export function onDemand(expand: () => Promise<string | undefined>, origins: Data['origins'] = []): Data {
  return { ...unresolved('', origins), expand };
}

export async function expanded(data: Data): Promise<string | undefined> {
  return data.known ? data.text : data.expand?.();
}

/** Some of these lines, in any order. */
export function someOf(among: Data['among'], origins: Data['origins'] = []): Data {
  return { ...unresolved('', origins), among };
}

/** All the lines that the text may hold. */
export async function possibleLines(data: Data): Promise<string | undefined> {
  return (await expanded(data)) ?? data.among?.();
}

export const cat: Filter = (input, options) => (options.given.length === 0 ? input : undefined);

export const firstLines: Filter = (input, options, call) =>
  someLines(input, options, call, (lines, amount) => lines.slice(0, Number(amount)));

export const lastLines: Filter = (input, options, call) =>
  someLines(input, options, call, (lines, amount) =>
    lines.slice(amount.startsWith('+') ? Math.max(0, Number(amount) - 1) : Math.max(0, lines.length - Number(amount))),
  );

function someLines(
  input: Data,
  options: Options,
  call: ProgramCall,
  pick: (lines: string[], amount: string) => string[],
) {
  const short = /^-\d+$/.test(call.args[0]?.text ?? '') && call.args.length <= 2;
  const amount = short ? call.args[0]?.text.slice(1) : (options.value('-n --lines')?.text ?? '10');
  const understood = short || options.others('-n --lines').length === 0;
  if (!understood || options.operands.length > 1 || !amount || !/^\+?\d+$/.test(amount)) return undefined;
  return input.known ? literal(pick(linesIn(input.text), amount).join('')) : someOf(() => possibleLines(input));
}

/** The order depends on the locale, so the text serves only as words. */
export const sortedLines: Filter = (input, options) => {
  if (
    options.others('-u -r -n -V -z').length > 0 ||
    options.operands.length > 1 ||
    (options.has('-u') && options.has('-n'))
  )
    return undefined;
  if (input.among && !input.expand) return someOf(input.among);
  return onDemand(async () => {
    const text = await expanded(input);
    if (text === undefined || options.has('-z')) return text;
    const lines = linesIn(text).map((line) => line.replace(/\n?$/, '\n'));
    return (options.has('-u') ? [...new Set(lines)] : lines).sort().join('');
  });
};

/** Decoding is followed so that `echo ... | base64 -d | sh` is judged by what it runs. */
export const base64: Filter = (input, options) => {
  if (!input.known || options.given.length !== 1 || !options.has('-d -D --decode')) return undefined;
  const encoded = input.text.replaceAll('\n', '');
  const bytes = Buffer.from(encoded, 'base64');
  return bytes.toString('base64') === encoded && isUtf8(bytes) ? literal(bytes.toString()) : undefined;
};
