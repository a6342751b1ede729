import {
  CONDITION_ENDS,
  CONDITIONS,
  DETERMINERS,
  LEAD_INS,
  NEGATIONS,
  OFFERS,
  POLITE_QUESTIONS,
  RESERVATIONS,
} from './grammar';
import { baseOf, isA, isVerb } from './verbs';
import { type Phrases, words } from './words';

/** "I'll push" keeps it from the agent when the user says it, and proposes it when the agent does. */
export type Speaker = 'user' | 'agent';

/** The words before a verb, and what they make of it. */
export interface Opening {
  length: number;
  stance?: 'forbids' | 'defers';
  /** It is a request even if a question mark follows. */
  polite?: true;
}

/** "In ci.yml bump Node." */
const FRONTED_PLACES = words('in to for inside');

const FARTHEST_OPENING = 20;

const SHARED: [Phrases, Partial<Opening>][] = [
  [POLITE_QUESTIONS, { polite: true }],
  [NEGATIONS, { stance: 'forbids' }],
];
const TABLES: Record<Speaker, [Phrases, Partial<Opening>][]> = {
  user: [...SHARED, [RESERVATIONS, { stance: 'defers' }], [LEAD_INS, {}]],
  agent: [...SHARED, [OFFERS, { polite: true }], [LEAD_INS, {}]],
};

/** Reads lead-ins for as long as there are any, the longest each time. */
export function openingOf(said: readonly string[], speaker: Speaker, from = 0): Opening {
  let opening: Opening = { length: from };
  for (;;) {
    const at = opening.length;
    const lengths = TABLES[speaker].map(([table]) => table.lengthAt(said, at));
    const longest = Math.max(...lengths);
    if (longest === 0 || stopsThing(said, at)) return opening;
    opening = { ...opening, ...TABLES[speaker][lengths.indexOf(longest)]?.[1], length: at + longest };
  }
}

/** "Stop pushing" and "cancel the deploy" forbid. "Stop the server" and "cancel the order" ask. */
function stopsThing(said: readonly string[], at: number): boolean {
  const [verb, next = '', last, beyond] = said.slice(at, at + 4);
  const isStep =
    next.endsWith('ing') || (next === 'the' && beyond === undefined && isA(last, 'step') && last !== 'build');
  return (verb === 'stop' || verb === 'cancel' || (verb === 'hold' && next !== 'off')) && !isStep;
}

/** "When you are done with issue 42 open a PR". */
function followsNumber(said: readonly string[], at: number): boolean {
  return /^#?\d+$/.test(said[at - 1] ?? '') && DETERMINERS.has(said[at + 1]);
}

/** An opening that no mark sets off: "if the tests pass you can push", "it matters that you don't push". */
export function lateOpeningOf(said: readonly string[], speaker: Speaker, from: number): Opening | undefined {
  const isCondition = CONDITIONS.has(said[from]);
  const isPlace = FRONTED_PLACES.has(said[from]);
  for (let at = from + 1; at < Math.min(said.length, from + FARTHEST_OPENING); at++) {
    // With nothing after it, the word ends the place: "in the test setup".
    const isInside = at > from + 1 && at < said.length - 1;
    if (isPlace && isInside && isA(said[at], 'create', 'change', 'send') && !DETERMINERS.has(said[at - 1]))
      return { length: at };
    const endsCondition = isCondition && (CONDITION_ENDS.has(said[at - 1]) || followsNumber(said, at));
    if (!endsCondition && (isCondition || NEGATIONS.lengthAt(said, at) === 0)) continue;
    const opening = openingOf(said, speaker, at);
    const verb = said[opening.length] ?? '';
    if (endsCondition ? isVerb(verb) : isA(baseOf(verb), 'step') && !verb.endsWith('ed')) return opening;
  }
  return undefined;
}
