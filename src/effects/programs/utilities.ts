import { literal, unresolved } from '../data';
import { echo, printf } from '../shell/printing';
import { Options } from './options';
import type { Call, Outcome, ProgramTable } from './program';

const LONGEST_SEQUENCE = 2000;
const silent = (status: Outcome['status']) => (): Outcome => ({ status, stdout: literal('') });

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

function seq({ args }: Call): Outcome {
  const options = new Options(args);
  const numbers = options.operands.map(({ text }) => (/^[1-9]\d{0,8}$|^0$/.test(text) ? Number(text) : Number.NaN));
  const [first = 1, step = 1] = numbers.slice(0, -1);
  const length = Math.floor(((numbers.at(-1) ?? Number.NaN) - first) / step) + 1;
  if (options.given.length > 0 || !(length > 0 && length <= LONGEST_SEQUENCE)) return {};
  return { status: 'ok', stdout: literal(Array.from({ length }, (_, index) => `${first + index * step}\n`).join('')) };
}
