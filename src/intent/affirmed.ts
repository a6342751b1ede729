import type { History } from '../model/history';
import type { Clause } from './clauses';
import { DETERMINERS, OBJECT_ENDS, PRONOUNS } from './grammar';
import type { Reading } from './reading';
import { isA } from './verbs';
import { plain, type Token, tokenize } from './words';

/** The text of each prompt that can name values, with what the user ruled out blanked. */
export function affirmedTexts(readings: readonly Reading[], history: History): string[] {
  const texts: string[] = [];
  const withdrawn = new Set<string>();
  let retracted = false;
  for (const { prompt, clauses, accepted } of readings.toReversed()) {
    if (prompt.kind === 'plan') continue;
    const blanks: Token[] = [];
    const wasRetracted = retracted;
    retracted = clauses[0]?.stance === 'retracts';
    for (const [at, clause] of [...clauses.entries()].reverse()) {
      const takenBack = clause.stance === 'asks' && (wasRetracted || clauses[at + 1]?.stance === 'retracts');
      const isOut = clause.stance === 'forbids' || takenBack;
      blanks.push(...clause.tokens.filter(({ text }) => isOut || withdrawn.has(text)));
      for (const word of withdrawnBy(clause)) withdrawn.add(word);
    }
    const typed = blank(prompt.text, blanks);
    // The agent wrote the options of its question, and the offer that a yes accepts.
    texts.unshift(
      prompt.kind === 'typed'
        ? typed
        : withoutOutsideWords(
            tokenize(typed).map(({ text }) => text),
            history,
          ),
    );
    if (accepted.length > 0 && !wasRetracted)
      texts.unshift(
        withoutOutsideWords(
          accepted.filter((word) => !withdrawn.has(word)),
          history,
        ),
      );
  }
  return texts;
}

/** "Don't use lodash" takes back an earlier "lodash". "Don't close issue 42" leaves that number named. */
function withdrawnBy({ stance, verb, object, words }: Clause): string[] {
  if (stance !== 'forbids') return [];
  const isAboutValue =
    verb === '' || isA(verb, 'install') || ['fetch', 'download', 'visit', 'trust', 'contact'].includes(verb);
  const named = isAboutValue ? object.slice(-1) : isA(verb, 'send') ? words.filter((word) => /@|:\/\//.test(word)) : [];
  return named.filter((word) => !PRONOUNS.has(word) && !DETERMINERS.has(word) && !OBJECT_ENDS.has(word));
}

function blank(text: string, tokens: Token[]): string {
  let kept = '';
  for (const { start, end } of tokens.toSorted((a, b) => a.start - b.start))
    kept += text.slice(kept.length, start) + ' '.repeat(end - start);
  return kept + text.slice(kept.length);
}

function withoutOutsideWords(words: string[], history: History): string {
  let kept = words;
  for (const { outside, blob } of history.evidence) {
    if (!outside) continue;
    const stored = history.text(blob);
    const text = plain(stored ?? '');
    // Evidence that is no longer kept could have held any of them.
    kept =
      stored === undefined
        ? []
        : kept.filter((word) => !word.split(/\s+/).some((part) => part.length > 1 && text.includes(part)));
  }
  return kept.join(' ');
}
