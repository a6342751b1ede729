import type { Capability } from '../model/capability';
import type { Prompt } from '../model/prompt';
import { type Clause, readClauses } from './clauses';
import { type SlashCommand, slashCommandOf, spokenName } from './definitions';
import { ASSENTS, OFFERS } from './grammar';
import { commandsIn, type TypedCommand } from './typed-commands';
import { hasPhrase, phraseAt, tokenize } from './words';

/** A clause, with the standing that its source gives it. */
export interface Statement {
  id: string;
  clause: Clause;
  from: Extract<Capability['from'], 'request' | 'plan' | 'instructions'>;
  commands: TypedCommand[];
  /** The user saw or typed these very words, so they can give something up. */
  firstHand: boolean;
}

/** One prompt, read. */
export interface Reading {
  prompt: Prompt;
  statements: Statement[];
  /** The clauses of the prompt's own text. */
  clauses: Clause[];
  /** The words of the agent's offer that the user agreed to. */
  accepted: string[];
  /** It only agrees, answers or says to go on, so the task before it still stands. */
  continues: boolean;
  slashCommand?: SlashCommand;
}

export function readPrompt(prompt: Prompt): Reading {
  const { id, kind, text } = prompt;
  const clauses = readClauses(text, kind === 'plan' ? 'offer' : 'user');
  if (kind === 'plan')
    return { prompt, clauses, statements: statementsOf(id, clauses, 'plan'), accepted: [], continues: true };

  const slashCommand = slashCommandOf(text);
  const words = tokenize(text)
    .filter(({ type }) => type !== 'mark')
    .map((token) => token.text);
  const offer = offerAnswered(prompt, words, clauses);
  const statements = [
    ...statementsOf(`${id}/offer`, offer, 'request').map((statement) => ({ ...statement, firstHand: true })),
    ...(slashCommand
      ? statementsOf(`${id}/name`, readClauses(`${spokenName(slashCommand)}\n${slashCommand.args}`), 'request')
      : []),
    ...clauses.map((clause, at) => ({
      id: `${id}/${at}`,
      clause,
      from: 'request' as const,
      commands: commandsIn(clause, text, clauses[at - 1]),
      firstHand: true,
    })),
  ];
  const accepted = offer
    .filter(({ stance }) => stance === 'asks')
    .flatMap(({ tokens }) => tokens.map((token) => token.text));
  const continues =
    kind === 'answer' || (words.length <= 4 && (phraseAt(words, ASSENTS) > 0 || words.includes('continue')));
  return { prompt, clauses, statements, accepted, continues, slashCommand };
}

/** Statements that can grant kinds of effect, and no more. */
export function statementsOf(id: string, clauses: Clause[], from: Statement['from']): Statement[] {
  return clauses.map((clause, at) => ({ id: `${id}/${at}`, clause, from, commands: [], firstHand: false }));
}

/** What the agent had offered to do, asked for if the reply is a yes and ruled out if it is a no. */
function offerAnswered({ replyTo }: Prompt, words: string[], reply: Clause[]): Clause[] {
  if (!replyTo) return [];
  const refuses = ['no', 'nope', 'nah'].includes(words[0] ?? '') && words.length <= 3;
  if (!refuses && !agrees(words, reply)) return [];
  // An offer closes a message. What stands far above it is a report, and may quote anybody.
  const closing = replyTo
    .trim()
    .split(/\n\s*\n/)
    .slice(-3)
    .join('\n\n');
  const clauses = readClauses(closing, 'offer');
  const first = clauses.findIndex(
    ({ tokens, stance }) =>
      stance === 'asks' &&
      (hasPhrase(
        tokens.map(({ text }) => text),
        OFFERS,
      ) ||
        /^[^.!\n]*\?/.test(closing.slice(tokens.at(-1)?.end))),
  );
  const offered = first < 0 ? [] : clauses.slice(first).filter(({ stance }) => stance === 'asks');
  // "Shall I push, or merge it right away?" has no answer in a yes.
  const isChoice = (clause: Clause) => /\bor\s*$/.test(closing.slice(0, clause.tokens[0]?.start).slice(-8));
  const choice = offered.findIndex(isChoice);
  const meant = choice < 0 ? offered : offered.slice(0, choice);
  return refuses ? meant.map((clause) => ({ ...clause, stance: 'forbids' })) : meant;
}

/** "Yes, go ahead" agrees. "OK, now fix the tests" only moves on, and "yes, but first…" holds back. */
function agrees(words: string[], reply: Clause[]): boolean {
  let at = 0;
  for (let length = 1; length > 0; at += length)
    length = phraseAt(words, ASSENTS, at) || Number(['please', 'thanks', 'and', 'then'].includes(words[at] ?? ''));
  if (!hasPhrase(words.slice(0, at), ASSENTS)) return false;
  if (at === words.length) return true;
  const isPlainYes = hasPhrase(
    words.slice(0, at),
    ASSENTS.filter(([word]) => word !== 'ok' && word !== 'okay' && word !== 'alright'),
  );
  const holdsBack = words.some((word) =>
    ['only', 'first', 'instead', 'just', 'wait', 'before', 'later'].includes(word),
  );
  return isPlainYes && !holdsBack && !reply.some(({ stance }) => stance === 'retracts');
}
