import type { Prompt } from '../model/prompt';
import { type SlashCommand, slashCommandOf, spokenName } from './definitions';
import { type Clause, readClauses } from './english/clauses';
import { maySayNo } from './other-languages';
import { callsOff, onlyContinues, takenUp } from './replies';
import { commandsIn, type TypedCommand } from './typed-commands';

/**
 * Whose words a clause is in:
 * - `typed` by the user
 * - an `offer` or an option of the agent's, which the user took up
 * - the `definition` of a slash command that the user called
 * - a `plan` that the user accepted
 * - an `instructions` file
 */
export type Voice = 'typed' | 'offer' | 'definition' | 'plan' | 'instructions';

export interface Statement {
  id: string;
  voice: Voice;
  clause: Clause;
  commands: TypedCommand[];
}

/** One prompt, read. */
export interface Reading {
  prompt: Prompt;
  statements: Statement[];
  /** The clauses of the prompt's own text, and those of the agent's that it takes up. */
  own: Clause[];
  offered: Clause[];
  /** It only agrees, answers or says to go on, so the task before it still stands. */
  continues: boolean;
  /** It may forbid something in a language that Writ does not read, so no earlier request stands. */
  mayForbid: boolean;
  slashCommand?: SlashCommand;
}

const VOICES = { typed: 'typed', answer: 'offer', plan: 'plan' } as const;

export function readPrompt(prompt: Prompt): Reading {
  const { id, kind, text, replyTo = '' } = prompt;
  const slashCommand = kind === 'typed' ? slashCommandOf(text) : undefined;
  const called = slashCommand ? [spokenName(slashCommand), slashCommand.args].join('\n') : '';
  const offered = takenUp(replyTo, text);
  const own = readClauses(text, kind === 'plan' ? 'agent' : 'user');
  if (own[0] && kind === 'typed' && callsOff(replyTo, text)) own[0].stance = 'retracts';
  return {
    prompt,
    own,
    offered,
    slashCommand,
    continues: kind !== 'typed' || onlyContinues(text),
    mayForbid: kind !== 'plan' && maySayNo(text),
    statements: [
      ...statementsOf(`${id}/offer`, 'offer', '', offered),
      ...statementsOf(`${id}/call`, 'typed', called),
      ...statementsOf(id, VOICES[kind], text, own),
    ],
  };
}

export function statementsOf(id: string, voice: Voice, text: string, clauses = readClauses(text)): Statement[] {
  return clauses.flatMap((clause, at) => {
    const commands = commandsIn(clause, text, clauses[at - 1]);
    // A plan lists the files that it changes without a verb.
    const counts = clause.stance !== 'mentions' || commands.length > 0 || voice === 'plan';
    return counts ? { id: `${id}/${at}`, voice, clause, commands } : [];
  });
}
