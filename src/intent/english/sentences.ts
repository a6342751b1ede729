import { CLAUSE_OPENERS, CONDITION_ENDS } from './grammar';
import { openingOf } from './opening';
import { type Token, textsOf, tokenize } from './tokens';
import { isA } from './verbs';
import { words } from './words';

/** A stretch of a sentence that may hold one verb, and the marks and conjunctions before it. */
export interface Fragment {
  joints: string[];
  tokens: Token[];
}

export interface Sentence {
  fragments: Fragment[];
  isQuestion: boolean;
}

export interface Line {
  sentences: Sentence[];
  /** An `item` belongs to the line that introduces its list. */
  role: 'prose' | 'item' | 'quotation';
  endsInColon: boolean;
  /** A blank line follows it, or it is a block of code. */
  endsParagraph: boolean;
}

const CONJUNCTIONS = words('and or but then so');
const SIGNS_FOR_AND = words('& + &&');
/** These mean "and" only between steps: "commit n push", "fix 42 -> PR", but "rename add -> append". */
const STEP_JOINTS = words('n -> => →');
const EMOJI =
  /^\p{Extended_Pictographic}[\p{Extended_Pictographic}\p{Emoji_Modifier}\p{Default_Ignorable_Code_Point}]*$/u;
const REFUSING_EMOJI = /[❌❎🚫⛔🛑🙅👎✖✋]/u;
/** After these an opener is in the middle of a phrase: "I don't want", "why don't you". */
const SUBJECTS = words('i you we why');
/** A bullet, a number, a heading's mark or a checkbox. */
const LIST_MARKER = /^(\d{1,2}|[*•>#]+|\[x?\]?|\])$/;
const LONGEST_LEAD_IN = 12;

export function linesOf(text: string): Line[] {
  return splitAfter(tokenize(text), '\n').flatMap((line, index, lines) => {
    const tokens = line.filter(({ raw }) => raw !== '\n');
    const first = tokens.findIndex(
      ({ type, raw }, at) => type !== 'mark' && !(isMarker(tokens, at) && LIST_MARKER.test(raw)),
    );
    if (first < 0) return [];
    const isItem = first > 0 || tokens[0]?.type === 'code';
    return {
      role: tokens[0]?.raw.startsWith('>') ? 'quotation' : isItem ? 'item' : 'prose',
      endsParagraph:
        (lines[index + 1]?.length === 1 && lines[index + 1]?.[0]?.raw === '\n') || tokens[0]?.type === 'code',
      endsInColon: tokens.at(-1)?.text === ':',
      sentences: splitAfter(tokens.slice(first), '.!?').map((sentence) => ({
        fragments: fragmentsOf(sentence),
        isQuestion: sentence.at(-1)?.text === '?',
      })),
    };
  });
}

/** A number is a marker only before a mark: "1. Push", and not "17 is ready". */
function isMarker(tokens: Token[], at: number): boolean {
  return !/^\d/.test(tokens[at]?.raw ?? '') || tokens[at + 1]?.type === 'mark';
}

function splitAfter(tokens: Token[], marks: string): Token[][] {
  const groups: Token[][] = [[]];
  for (const token of tokens) {
    groups.at(-1)?.push(token);
    if (token.type === 'mark' && marks.includes(token.text)) groups.push([]);
  }
  return groups;
}

function fragmentsOf(sentence: Token[]): Fragment[] {
  const said = sentence.map(({ type, text }) => (type === 'word' ? text : ''));
  const fragments: Fragment[] = [];
  let current: Fragment = { joints: [], tokens: [] };
  for (const [at, token] of sentence.entries()) {
    const joint = jointOf(token, said[at - 1], said[at + 1]);
    const opens = CLAUSE_OPENERS.lengthAt(said, at) > 0 && !SUBJECTS.has(said[at - 1]) && !onlyLeadsIn(current.tokens);
    if (current.tokens.length > 0 && (joint || opens)) {
      fragments.push(current);
      current = { joints: [], tokens: [] };
    }
    if (joint) current.joints.push(joint);
    else current.tokens.push(token);
  }
  return current.tokens.length > 0 ? [...fragments, current] : fragments;
}

function jointOf({ type, text }: Token, before = '', after = ''): string | undefined {
  if (type === 'quote' || type === 'code') return undefined;
  const endsStep = isA(before, 'step') || CONDITION_ENDS.has(before) || /^#?\d+$/.test(before);
  if (SIGNS_FOR_AND.has(text) || (STEP_JOINTS.has(text) && endsStep && isA(after, 'step'))) return 'and';
  if (EMOJI.test(text)) return REFUSING_EMOJI.test(text) ? undefined : ',';
  return type === 'mark' || CONJUNCTIONS.has(text) ? text : undefined;
}

function onlyLeadsIn(tokens: Token[]): boolean {
  return tokens.length <= LONGEST_LEAD_IN && openingOf(textsOf(tokens), 'user').length === tokens.length;
}
