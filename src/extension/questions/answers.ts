import * as vscode from 'vscode';
import * as z from 'zod';
import type { Choice, WaitingQuestion } from '../../protocol/editor';
import { decisionIdOf } from '../addresses';
import { type Commands, notify } from '../commands';
import type { Connection } from '../connection';
import { describeRules } from '../wording/comment';
import { headlineOf } from '../wording/phrases';
import { label } from '../wording/safe-text';
import { ENDINGS, type Review } from './review';
import type { Reviews } from './reviews';

/** A click or a key this soon after a review appeared was meant for the one before it. */
const TIME_TO_NOTICE_MS = 600;

const CommentReply = z.object({ text: z.string() });

async function confirmRules({ rules }: WaitingQuestion): Promise<boolean> {
  const detail = describeRules(rules);
  return Boolean(await vscode.window.showInformationMessage('Always allow this?', { modal: true, detail }, 'Add Rule'));
}

function askForNote({ decision }: WaitingQuestion): Thenable<string | undefined> {
  return vscode.window.showInputBox({
    title: label(headlineOf(decision)),
    prompt: 'Reject it, and tell the agent what to do instead.',
    ignoreFocusOut: true,
  });
}

/** The answers to a waiting question, from a link, a button, a row, the palette or a key. */
export function answerCommands(connection: Connection, reviews: Reviews): Commands {
  function named(id: string): Review {
    const review = reviews.get(id);
    if (!review) throw new Error('this question is no longer waiting.');
    return review;
  }

  async function show(argument?: unknown) {
    const id = decisionIdOf(argument);
    const review = id ? named(id) : (reviews.onScreen ?? reviews.oldest);
    if (review) await reviews.reveal(review);
    else notify('information', 'No agent is waiting for you.');
  }

  /** A key answers only what the person can see. With nothing on the screen it shows the next review instead. */
  const choosing =
    (choose: (question: WaitingQuestion, argument: unknown) => Promise<void>) => async (argument: unknown) => {
      const id = decisionIdOf(argument);
      const review = id ? named(id) : reviews.onScreen;
      if (!review) return show();
      if (Date.now() - review.appearedAt > TIME_TO_NOTICE_MS) await choose(review.question, argument);
    };

  async function answer({ decision, held }: WaitingQuestion, choice: Choice, note?: string) {
    const { settlement } = await connection.call('answer', { id: decision.id, choice, note });
    const ending = ENDINGS[settlement];
    if (ending) notify('warning', `${ending.title}. ${ending.text}`);
    else if (settlement === 'approved' && !held)
      notify('information', 'Approved. Ask the agent to try the same action again.');
  }

  function withRules(question: WaitingQuestion): WaitingQuestion {
    if (!question.rules.length)
      throw new Error('no rule is narrow enough for this action, so it can only be approved once.');
    return question;
  }

  return {
    'writ.review': show,
    'writ.approve': choosing((question) => answer(question, 'once')),
    'writ.approveForSession': choosing((question) => answer(withRules(question), 'session')),
    'writ.approveAlways': choosing(async (question) => {
      if (await confirmRules(withRules(question))) await answer(question, 'always');
    }),
    'writ.reject': choosing((question) => answer(question, 'reject')),
    'writ.rejectWithNote': choosing(async (question, argument) => {
      const note = CommentReply.safeParse(argument).data?.text ?? (await askForNote(question));
      if (note !== undefined) await answer(question, 'reject', note.trim() || undefined);
    }),
  };
}
