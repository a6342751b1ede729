import type { FieldType } from '../../model/field';
import { occurrences, type Value } from './tokens';

/**
 * `clearly`: the words around it show that it is meant as a value of this type.
 * `loosely`: it is a whole token, but may be an ordinary word ("fix the request handler" and the package `request`).
 */
export type Naming = 'clearly' | 'loosely' | undefined;

interface Cues {
  /** Values that could as well be part of any sentence. */
  ordinary: RegExp;
  before: RegExp;
  after?: RegExp;
}

const PLAIN_WORD = /^[a-z]+$/i;
/** The earlier members of a list: "install zod, yup and ". */
const LIST = String.raw`(?:[\w@#/.-]+(?:,? (?:and|or|&) |, ))*`;
const leading = (cues: string, fillers: string) =>
  new RegExp(String.raw`(?:^|[^\p{L}])(?:${cues}):? ?(?:(?:${fillers}) )*${LIST}$`, 'iu');

const CUES: Partial<Record<FieldType, Cues>> = {
  package: {
    ordinary: PLAIN_WORD,
    before: leading(
      String.raw`instal\p{L}*(?: [\w@/.-]+)*|(?:add|use|using|with|to|on|in|for|try|need|get|upgrade|update|bump|pin|i|package|library|dependency|crate|gem|module)s?`,
      String.raw`-{1,2}[\w-]+|latest|newest`,
    ),
    after: /^(?:@|[=~>]=| v?\d| (?:package|library|lib|dependency|crate|gem|module|plugin|as a)\b)/i,
  },
  ref: {
    ordinary: PLAIN_WORD,
    before: leading(
      'to|into|onto|on|from|against|off|branch|tag|base|push|merge|delete|called|named|origin|upstream',
      'the|remote',
    ),
    after: /^ (?:branch|tag)\b/i,
  },
  remote: {
    ordinary: PLAIN_WORD,
    before: leading('to|from|remote|push|pull|fetch|called|named', 'the|my|our|-{1,2}[\\w-]+'),
    after: /^(?:\/| remote\b)/i,
  },
  issue: {
    ordinary: /^\d+$/,
    before:
      /(?:[#!]|\/(?:issues|pulls?|merge_requests)\/|\b(?:issue|pr|mr|pull|request|ticket|bug|number|gh \w+ \w+)s?[ :-]*(?:#?\d+(?:,? (?:and|or) |, ))*)$/i,
  },
};

const QUOTE = /[`'"“”‘’]/;
const REACH = 120;

/** How the user's own words name a value. */
export function naming(typed: readonly string[], value: Value): Naming {
  const cues = CUES[value.type];
  let found: Naming;
  for (const text of typed)
    for (const at of occurrences(text, value)) {
      if (!cues?.ordinary.test(value.value)) return 'clearly';
      const before = text.slice(Math.max(0, at - REACH), at);
      const after = text.slice(at + value.value.length, at + value.value.length + REACH);
      const quoted = QUOTE.test(before.slice(-1)) && QUOTE.test(after.charAt(0));
      const alone = text.trim().length <= value.value.length + 1;
      if (quoted || alone || cues.before.test(before) || cues.after?.test(after)) return 'clearly';
      found = 'loosely';
    }
  return found;
}
