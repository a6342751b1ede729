import { type Data, joined, literal, originsOf, unresolved } from '../data';
import { Options } from './options';
import type { ProgramCall, ProgramResult, ProgramTable } from './program';

const ESCAPES = new Map(
  Object.entries({ n: '\n', t: '\t', r: '\r', a: '\x07', b: '\b', e: '\x1b', f: '\f', v: '\v', '\\': '\\' }),
);

export function echo(args: readonly Data[]): Data {
  const start = args.findIndex((word) => !/^-[neE]+$/.test(word.text));
  const [flags, words] = start < 0 ? [joined(args).text, []] : [joined(args.slice(0, start)).text, args.slice(start)];
  const line = joined([joined(words, ' '), literal(flags.includes('n') ? '' : '\n')]);
  if (/e[^E]*$/.test(flags)) return withEscapes(line, /^0[0-7]{0,3}/);
  // zsh and dash read escapes without being told to, and bash does not.
  return { ...line, known: line.known && !/\\[\\abcefnrtv0xu]/.test(line.text) };
}

export function printf([format = literal(''), ...args]: readonly Data[]): Data {
  const unknown = unresolved('', originsOf(format, ...args));
  if (!format.known || args.some((word) => word.many)) return unknown;
  const tokens = format.text.split(/(%[-+ #0-9.*]*.?)/s);
  const ahead = args.toReversed();
  const output = [literal('', format.origins)];
  do {
    for (const [index, token] of tokens.entries())
      if (index % 2 === 0) output.push(withEscapes(literal(token), /^[0-7]{1,3}/));
      else output.push(token === '%%' ? literal('%') : converted(token, ahead.pop()));
  } while (ahead.length > 0 && ahead.length < args.length && output.length < 100_000);
  return ahead.length > 0 && ahead.length < args.length ? unknown : joined(output);
}

function converted(conversion: string, word: Data | undefined): Data {
  const [, flag, width, type] = /^%([-0]?)(\d{0,3})([sdb])$/.exec(conversion) ?? [];
  const value = word ?? literal(type === 'd' ? '0' : '');
  const plain = type === 'd' ? /^(0|[1-9]\d{0,14})$/.test(value.text) : !width || /^[ -~]*$/.test(value.text);
  if (!type || !plain) return unresolved(value.text, value.origins);
  const data = type === 'b' ? withEscapes(value, /^0?[0-7]{1,3}/) : value;
  const filler = flag === '0' && type === 'd' ? '0' : ' ';
  return { ...data, text: flag === '-' ? data.text.padEnd(Number(width)) : data.text.padStart(Number(width), filler) };
}

/** Bytes beyond ASCII, and `\c`, which ends the output, leave the text unknown. */
function withEscapes(data: Data, octal: RegExp): Data {
  let known = data.known;
  const text = data.text.replace(/\\(x[\da-fA-F]{1,2}|[0-7]{1,4}|.)/gs, (whole, code: string) => {
    const digits = octal.exec(code)?.[0];
    if (!digits && !/^x./.test(code)) {
      known &&= !/[cuUE"'?]/.test(code);
      return ESCAPES.get(code) ?? whole;
    }
    const byte = digits ? Number.parseInt(digits, 8) : Number.parseInt(code.slice(1), 16);
    known &&= byte < 128;
    return String.fromCharCode(byte) + (digits ? code.slice(digits.length) : '');
  });
  return { ...data, text, known };
}

const LONGEST_SEQUENCE = 2000;
const silent = (status: ProgramResult['status']) => (): ProgramResult => ({ status, stdout: literal('') });

/** The programs that shells build in, as `xargs` or `find -exec` start them, and a few that only steer a script. */
export const UTILITY_PROGRAMS: ProgramTable = {
  echo: ({ args }) => ({ status: 'ok', stdout: echo(args) }),
  printf: ({ args }) => ({ stdout: printf(args) }),
  pwd: ({ cwd }) => ({ status: 'ok', stdout: unresolved(cwd) }),
  true: silent('ok'),
  sleep: silent('ok'),
  false: silent('failed'),
  test: silent(undefined),
  '[': silent(undefined),

  which: () => ({}),

  seq,
};

function seq({ args }: ProgramCall): ProgramResult {
  const options = new Options(args);
  const numbers = options.operands.map(({ text }) => (/^[1-9]\d{0,8}$|^0$/.test(text) ? Number(text) : Number.NaN));
  const [first = 1, step = 1] = numbers.slice(0, -1);
  const length = Math.floor(((numbers.at(-1) ?? Number.NaN) - first) / step) + 1;
  if (options.given.length > 0 || !(length > 0 && length <= LONGEST_SEQUENCE)) return {};
  return { status: 'ok', stdout: literal(Array.from({ length }, (_, index) => `${first + index * step}\n`).join('')) };
}
