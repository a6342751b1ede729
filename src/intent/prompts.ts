import type { Prompt } from '../model/prompt';
import { type SlashCommand, slashCommandOf, spokenName } from './definitions';
import { readStatements, type Statement } from './reader/statements';
import { isMerelyAnswer, onlyContinues, takenUp } from './replies';

/**
 * Whose words a statement is in:
 * - `typed` by the user
 * - an `offer` or an option of the agent's, which the user took up
 * - the `definition` of a slash command that the user called
 * - a `plan` that the user accepted
 */
export type Voice = 'typed' | 'offer' | 'definition' | 'plan';

export type Voiced = Statement & { id: string; voice: Voice };

export interface ParsedPrompt {
  prompt: Prompt;
  statements: Voiced[];
  /** It only agrees, answers or says to go on, so the task before it still stands. */
  continues: boolean;
  slashCommand?: SlashCommand;
}

/** The agent wrote the options of its own question. An answer to no question is the user's note on a rejection. */
export function voiceOf({ kind, replyTo }: Prompt): Voice {
  return kind !== 'answer' ? kind : replyTo === undefined ? 'typed' : 'offer';
}

export function parsePrompt(prompt: Prompt): ParsedPrompt {
  const { id, kind, text, replyTo = '' } = prompt;
  const slashCommand = kind === 'typed' ? slashCommandOf(text) : undefined;
  // A "no" that answers a question takes back nothing else.
  const answersNo = /[?？]/.test(replyTo) && /^\W*no\w*\W*$/i.test(text);
  // "Merge it" is about the pull request that the agent has just named.
  const numbers = replyTo.match(/#\d+|(?<=\b(?:PR|pull request) |\/pull\/)\d+/gi) ?? [];
  const isAnswer = !slashCommand && isMerelyAnswer(text, replyTo);
  const own = (answersNo ? [] : readStatements(slashCommand?.args ?? text, numbers)).filter(
    ({ type }) => type !== 'order' || !isAnswer,
  );
  const called = slashCommand ? readStatements(spokenName(slashCommand)) : [];
  return {
    prompt,
    slashCommand,
    continues: kind !== 'typed' || onlyContinues(text),
    statements: [
      ...voiced(`${id}/offer`, 'offer', takenUp(replyTo, text)),
      ...voiced(
        `${id}/call`,
        'typed',
        called.filter(({ type }) => type === 'order'),
      ),
      ...voiced(id, voiceOf(prompt), own),
    ],
  };
}

/** The user typed the words, or answered them directly. Only such words give up work, or rule out what needs no request. */
export function isFirstHand({ voice }: Voiced): boolean {
  return voice === 'typed' || voice === 'offer';
}

export function voiced(id: string, voice: Voice, statements: Statement[]): Voiced[] {
  return statements.map((statement, at) => ({ ...statement, id: `${id}/${at}`, voice }));
}

/** The orders that the retraction at this place takes back: those before it in its prompt, or else the last prompt's. */
export function takenBack(statements: Voiced[], at: number, before: Voiced[]): Voiced[] {
  const own = statements.slice(0, at).filter(({ type }) => type === 'order');
  return own.length > 0 ? own : before;
}
