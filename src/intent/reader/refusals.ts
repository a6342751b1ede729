// How people rule something out. These are read generously, since a wrong prohibition costs only a question.

import { commandsIn, type TypedCommand } from '../matching/typed-commands';
import {
  DETERMINERS,
  isVerb,
  LATER,
  OWN_WORK,
  PRONOUNS,
  RUNNING,
  STATING,
  STEPS,
  verbOf,
  words,
} from '../vocabulary/words';
import type { Clause } from './clauses';
import { conditionOf, type ReadClause } from './grammar';
import type { Token } from './sentences';

/** The user rules something out, or puts it off. */
export interface Prohibition {
  type: 'prohibition';
  /** Empty where only a thing is ruled out: "no new dependencies". */
  verb: string;
  words: string[];
  /** What it leaves free: "don't change anything except cart.js". */
  except: string[];
  /** It outlasts the task: "never", "from now on". */
  lasts: boolean;
  commands: TypedCommand[];
  /** Its words, which then name no value. */
  tokens: Token[];
}

/** What may stand between "don't" and the verb that it is about. */
const BEFORE_VERB = words(
  'even ever yet you to want need any a an the more think about try bother be do make run use go please just should dare',
);
const UNTOUCHED = words('alone untouched unchanged');
const READ_ONLY =
  /^(?:(?:stay|be|this|is|a|its|in) )*read-only(?: mode| please)?$|\bread-only (?:task|session|review|audit|look|pass|analysis|investigation)\b/;

export function prohibition(verb: string, said: string[], more: Partial<Prohibition> = {}): Prohibition {
  return { type: 'prohibition', verb, words: said, except: [], lasts: false, commands: [], tokens: [], ...more };
}

/** What a "don't" rules out. `lastVerb` is that of the clause before, and `topic` what "it" stands for. */
export function negatedBy(
  { words: all, tokens }: Clause,
  text: string,
  lastVerb: string | undefined,
  topic: string[],
): Prohibition {
  const [negation = '', ...said] = all;
  // "Merge 16 but not 17" and "don't touch src or docs" repeat the verb.
  const repeated = /^(not|except)$/.test(negation) ? lastVerb : undefined;
  const first = said.findIndex((word) => !BEFORE_VERB.has(word));
  // "No prod deploys", "never run npm publish here", "do not under any circumstances merge".
  const step =
    negation !== 'not' && !verbOf(said[first]) ? said.slice(0, 5).findIndex((word) => STEPS.has(verbOf(word))) : -1;
  const at = Math.max(first, step);
  const own = repeated !== undefined && !isVerb(said[0]) && !STEPS.has(verbOf(said[0])) ? undefined : verbOf(said[at]);
  const rest = own ? said.slice(first).toSpliced(at - first, 1) : said;
  const code = tokens.filter((token) => token.type === 'code').slice(0, 1);
  return prohibition(
    own ?? repeated ?? (said[0] === 'run' ? 'run' : ''),
    words('it them').meet(rest) ? [...rest, ...topic] : rest,
    {
      commands: commandsIn(code.length > 0 ? code : tokens.slice(RUNNING.has(said[0]) ? 2 : 1), text),
      lasts: negation === 'never' || /\b(ever|from now on|any ?more)\b/.test(said.join(' ')),
      tokens,
    },
  );
}

/** The prohibition that needs no "don't". */
export function impliedBy(
  { strength, words: all }: ReadClause,
  previous: Clause | undefined,
  topic: string[],
): Prohibition | undefined {
  const [verb = '', ...said] = all;
  const text = all.join(' ');
  if (READ_ONLY.test(text)) return prohibition('change', ['anything']);
  if (/^only (touch|change|edit|modify) /.test(text))
    return prohibition('change', ['anything'], { except: said.slice(1) });
  // "The lockfile must not be changed", "src is off limits".
  const [, subject, passive = 'change'] = /^(.+) (?:must-not-be (\w+)|(?:is|are) off limits)/.exec(text) ?? [];
  if (subject)
    return prohibition((/ing$/.test(subject) && verbOf(subject)) || (verbOf(passive) ?? ''), subject.split(' '));
  if (/ (not allowed|forbidden|banned)\b/.test(text) && verbOf(verb))
    return prohibition(verbOf(verb) ?? '', said.slice(0, said.findIndex(STATING.has)));
  if (/^stop \w+ing\b/.test(text) && verbOf(said[0])) return prohibition(verbOf(said[0]) ?? '', said.slice(1));

  // "Skip the push", "leave the merge to me", "I'll push it myself", "ask me before pushing".
  const at = all.findIndex((word, index) => STEPS.has(verbOf(word)) && (index > 0 || !strength));
  const dropsStep =
    /^(skip|stop|cancel|hold|leave)$/.test(verb) && said.slice(0, at - 1).every(DETERMINERS.has) && !/hook/.test(text);
  const waits = verb === 'before' && /^(ask|wait|check|confirm)$/.test(previous?.words[0] ?? '');
  if (at >= 0 && (dropsStep || waits || /^(ill|i will|nothing) | my job$/.test(text)))
    return prohibition(verbOf(all[at]) ?? '', all.slice(at + 1));

  if (!strength || !/^(keep|leave|preserve) (?!an? )/.test(text)) return undefined;
  const kept = [...said.filter((word) => !UNTOUCHED.has(word)), ...(PRONOUNS.has(said[0]) ? topic : [])];
  return UNTOUCHED.has(said.at(-1)) ? prohibition('change', kept) : prohibition('keep', kept, { lasts: true });
}

/** "Wait for Dana", "ask me first", "next week, …" and "but only once I say so" put off every step in the text. */
export function waitsForAll(clause: ReadClause, at: number, clauses: Clause[]): boolean {
  const [[verb = '', ...said], previous, next] = [clause.words, clauses[at - 1]?.words ?? [], clauses[at + 1]];
  if (clause.type === 'condition') {
    const standsAlone = clause.leads.includes('but') || said.length === 0 || /^(only|not)$/.test(previous.at(-1) ?? '');
    return conditionOf(clause) === 'later' && (standsAlone || previous[0] === 'wait');
  }
  if (clause.type === 'fragment') return LATER.has(verb) && said.length === 0;
  if (!clause.strength || next?.words[0] === 'before') return false;
  if (verb === 'wait') return !said.every(OWN_WORK.has) || (said.length === 0 && at > 0 && next?.type !== 'condition');
  return /^(ask|check|confirm) (me|with) .*\bfirst\b/.test(clause.words.join(' '));
}
