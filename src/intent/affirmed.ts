import type { History } from '../model/history';
import { FOREIGN_USING } from '../model/words';
import { type ParsedPrompt, takenBack, type Voiced, voiceOf } from './prompts';
import type { Prohibition } from './reader/refusals';
import type { Token } from './reader/sentences';
import { ENGLISH, lowerCase, PRONOUNS, VERBS, words } from './vocabulary/words';

/** Verbs whose negation is about the value itself, and not about one thing to do with it. */
const USING = words('install add get fetch download visit trust contact');
const SENDING = words(VERBS.send, VERBS.upload);
const USING_ELSEWHERE = new RegExp(String.raw`(?<![a-z])(?:uses?\b|${FOREIGN_USING})`, 'iu');

/** The text of each prompt that can name values, with what the user ruled out, then or later, made blank. */
export function affirmedTexts(prompts: readonly ParsedPrompt[], history: History): string[] {
  const retracted = new Set<Voiced>();
  for (const [index, { statements }] of prompts.entries())
    for (const [at, statement] of statements.entries())
      if (takesBack(statement))
        for (const one of takenBack(statements, at, prompts[index - 1]?.statements ?? [])) retracted.add(one);

  const texts: string[] = [];
  const withdrawn = new Set<string>();
  for (const { prompt, statements, slashCommand } of prompts.toReversed()) {
    if (prompt.kind === 'plan') continue;
    const own = slashCommand?.args ?? prompt.text;
    const out: Token[] = [];
    const offered: string[] = [];
    for (const statement of statements.toReversed()) {
      if (statement.type === 'retraction' || statement.id.includes('/call/')) continue;
      const isOut = statement.type === 'prohibition' ? refusesValues(statement, own) : retracted.has(statement);
      const isKept = (word: string) => !isOut && !withdrawn.has(word);
      if (!statement.id.includes('/offer/')) out.push(...statement.tokens.filter(({ text }) => !isKept(text)));
      else if (statement.type === 'order')
        offered.unshift(
          ...[...statement.tokens.map(({ raw }) => raw), ...(statement.topic?.words ?? [])].filter((word) =>
            isKept(lowerCase(word)),
          ),
        );
      if (statement.type === 'prohibition' && isOut) for (const word of withdrawnBy(statement)) withdrawn.add(word);
    }
    const text = (slashCommand ? `/${slashCommand.name} ` : '') + blank(own, out);
    // The agent wrote the options of its question, and the offer that a yes accepts.
    const agents = [...offered, ...(voiceOf(prompt) === 'offer' ? text.split(/[\s,]+/) : [])];
    texts.unshift(...[voiceOf(prompt) === 'typed' ? text : '', withoutOutsideWords(agents, history)].filter(Boolean));
  }
  return texts;
}

/** "Never mind", "don't install it". */
function takesBack(statement: Voiced): boolean {
  if (statement.type === 'retraction') return statement.of === 'last';
  return (
    statement.type === 'prohibition' && USING.has(statement.verb) && /^(it|that|them)$/.test(statement.words[0] ?? '')
  );
}

/** In another language a "not" may only describe a fault, so it has to come with a word for using or installing. */
function refusesValues({ tokens }: Prohibition, text: string): boolean {
  const isForeign = tokens.some(({ text: word, raw }) => word === 'not' && !ENGLISH.has(lowerCase(raw)));
  return !isForeign || USING_ELSEWHERE.test(text.slice(tokens[0]?.start, tokens.at(-1)?.end));
}

/** "Don't use lodash" takes back an earlier "lodash". "Don't close issue 42" leaves that number named. */
function withdrawnBy({ verb, words: said }: Prohibition): string[] {
  if (SENDING.has(verb)) return said.filter((word) => /@|:\/\//.test(word));
  const object = said.find((word) => !/^(use|the|a|any|want|need|to|you)$/.test(word));
  return (verb === '' || USING.has(verb)) && object !== undefined && !PRONOUNS.has(object) ? [object] : [];
}

function blank(text: string, tokens: Token[]): string {
  let kept = '';
  for (const { start, end } of tokens.toSorted((a, b) => a.start - b.start))
    if (start >= kept.length) kept += text.slice(kept.length, start) + ' '.repeat(end - start);
  return kept + text.slice(kept.length);
}

function withoutOutsideWords(said: string[], history: History): string {
  let kept = said.flatMap((word) => word.split(/\s+/)).filter(Boolean);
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
  const bare = lowerCase(word).replace(/^\w+:\/\/|^\W+/, '');
  return [bare, bare.split(/(?<=.)[@=/:]/, 1)[0] ?? bare].filter(Boolean);
}
