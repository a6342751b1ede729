import { type Data, literal } from '../data';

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
