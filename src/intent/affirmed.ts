import type { History } from '../model/history';
import type { Clause } from './english/clauses';
import { PRONOUNS } from './english/grammar';
import { hasNoObject } from './english/predicate';
import { type Token, tokenize } from './english/tokens';
import { isA } from './english/verbs';
import { plain, words } from './english/words';
import { withoutRefusals } from './other-languages';
import type { Reading } from './reading';

/** Verbs whose negation is about the value itself, and not about one thing to do with it. */
const USING = words('use install add get fetch download visit trust contact');

/** The text of each prompt that can name values, with what the user ruled out, then or later, made blank. */
export function affirmedTexts(readings: readonly Reading[], history: History): string[] {
  const texts: string[] = [];
  const withdrawn = new Set<string>();
  let isRetracted = false;
  for (const { prompt, own, offered } of readings.toReversed()) {
    if (prompt.kind === 'plan') continue;
    const out: Token[] = [];
    for (const [at, clause] of [...own.entries()].reverse()) {
      const next = own.slice(at + 1, at + 3).find((other) => other.verb !== '' || takesBack(other));
      const isTakenBack = clause.stance === 'asks' && (isRetracted || takesBack(next));
      out.push(
        ...clause.tokens.filter(({ text }) => isTakenBack || clause.stance === 'forbids' || withdrawn.has(text)),
      );
      for (const word of withdrawnBy(clause)) withdrawn.add(word);
    }
    const text = withoutRefusals(blank(prompt.text, out));
    // The agent wrote the options of its question, and the offer that a yes accepts.
    const accepted = offered.flatMap(({ stance, context, tokens }) =>
      stance === 'asks' && !isRetracted ? [...tokenize(context.join(' ')), ...tokens] : [],
    );
    const agents = [
      ...accepted.filter((token) => !withdrawn.has(token.text)),
      ...(prompt.kind === 'answer' ? tokenize(text) : []),
    ];
    texts.unshift(...[prompt.kind === 'typed' ? text : '', withoutOutsideWords(agents, history)].filter(Boolean));
    isRetracted = takesBack(own.find((clause) => clause.stance === 'asks' || takesBack(clause)));
  }
  return texts;
}

/** "Never mind", "don't install it". */
function takesBack(clause: Clause | undefined): boolean {
  return (
    clause?.stance === 'retracts' || (clause?.stance === 'forbids' && USING.has(clause.verb) && hasNoObject(clause))
  );
}

/** "Don't use lodash" takes back an earlier "lodash". "Don't close issue 42" leaves that number named. */
function withdrawnBy({ stance, verb, object, rest }: Clause): string[] {
  if (stance !== 'forbids') return [];
  if (isA(verb, 'send', 'upload')) return rest.filter((word) => /@|:\/\//.test(word));
  return verb === '' || USING.has(verb) ? object.slice(-1).filter((word) => !PRONOUNS.has(word)) : [];
}

function blank(text: string, tokens: Token[]): string {
  let kept = '';
  for (const { start, end } of tokens.toSorted((a, b) => a.start - b.start))
    kept += text.slice(kept.length, start) + ' '.repeat(end - start);
  return kept + text.slice(kept.length);
}

function withoutOutsideWords(tokens: Token[], history: History): string {
  let kept = tokens.flatMap(({ raw }) => raw.split(/\s+/));
  for (const { outside, blob } of history.evidence) {
    if (!outside || kept.length === 0) continue;
    // Evidence that is no longer kept could have held any of them.
    const text = history.text(blob)?.toLowerCase();
    kept = text === undefined ? [] : kept.filter((word) => !coresOf(word).some((core) => text.includes(core)));
  }
  return kept.join(' ');
}

/** A value is still the outside text's when the agent has added a version, a scheme or a `#`. */
function coresOf(word: string): string[] {
  const bare = plain(word).replace(/^\w+:\/\/|^\W+/, '');
  return [bare, bare.split(/(?<=.)[@=/:]/, 1)[0] ?? bare].filter(Boolean);
}
