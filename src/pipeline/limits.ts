import type { Analysis } from '../model/effect';

const DEEPEST_INPUT = 100;
const MOST_INPUT_VALUES = 50_000;
const MOST_PROTECTED_VALUES = 5000;

/** A call that is refused for its size. Asking would not do: nobody can review it, and a denial could hide in it. */
export class TooLarge extends Error {}

export function checkInputSize(input: unknown): void {
  let values = 0;
  const visit = (value: unknown, depth: number): void => {
    if (depth > DEEPEST_INPUT) throw new TooLarge(`its input is nested more than ${DEEPEST_INPUT} deep`);
    if (++values > MOST_INPUT_VALUES) throw new TooLarge(`its input holds more than ${MOST_INPUT_VALUES} values`);
    if (typeof value === 'object' && value !== null) for (const part of Object.values(value)) visit(part, depth + 1);
  };
  visit(input, 0);
}

export function checkAnalysisSize({ effects }: Analysis): void {
  const values = effects.flatMap(({ fields }) => fields).filter(({ role }) => role === 'protected');
  if (values.length > MOST_PROTECTED_VALUES)
    throw new TooLarge(`it names more than ${MOST_PROTECTED_VALUES} packages, links or other protected values`);
}
