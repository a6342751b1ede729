import * as vscode from 'vscode';
import * as z from 'zod';
import type { Choice, WaitingQuestion } from '../../protocol/editor';
import { oneLine } from '../../wording/safe-text';
import { decisionIdOf } from '../addresses';
import { type Commands, mention, notify } from '../commands';
import type { Connection } from '../connection';
import { ENDINGS, type Review } from './review';
import type { Reviews } from './reviews';

/** A click or a key this soon after a question appeared or moved was meant for what was there before. */
const TIME_TO_NOTICE_MS = 800;

const CommentReply = z.object({ text: z.string() });
const WaitingRow = z.object({ movedAt: z.number() });

async function confirmAlways({ covers, always }: WaitingQuestion): Promise<boolean> {
  if (!always) throw new Error(`this action can be approved only ${covers.length ? 'for this session' : 'once'}.`);
  const detail = [
    'For every agent and session in this project, that covers:',
    covers.map((subject) => `• ${oneLine(subject)}`).join('\n'),
    "You can revoke it under Remembered, in Writ's sidebar.",
  ].join('\n\n');
  return Boolean(
    await vscode.window.showInformationMessage('Always allow this?', { modal: true, detail }, 'Always Allow'),
  );
}

function keepNote(text: string, why: string): void {
  notify('warning', `${why}, so the agent did not get your note: “${text}”`, {
    'Copy Note': ['writ.copyNote', { text }],
  });
}

/** The answers to a waiting question, from a link, a button, a row, the palette or a key. */
export function answerCommands(connection: Connection, reviews: Reviews): Commands {
  async function show(argument?: unknown) {
    const id = decisionIdOf(argument);
    const review = id ? reviews.get(id) : (reviews.onScreen ?? reviews.waiting[0]);
    if (review && !review.ending) await reviews.reveal(review);
    else mention(id ? 'This question no longer waits' : 'No agent is waiting for you');
  }

  /** A key answers only what the person can see. With nothing on the screen it shows the next review instead. */
  const choosing = (choose: (review: Review) => Promise<void>) => async (argument: unknown) => {
    const id = decisionIdOf(argument);
    const review = id ? reviews.get(id) : reviews.onScreen;
    if (!review || review.ending) return show(argument);
    const since = WaitingRow.safeParse(argument).data?.movedAt ?? review.appearedAt;
    if (Date.now() - since < TIME_TO_NOTICE_MS) return mention('That question had only just appeared. Answer again');
    await choose(review);
  };

  async function answer(review: Review, choice: Choice, note?: string) {
    if (review.ending) return note ? keepNote(note, review.ending.title) : undefined;
    if (review.answered) return;
    review.answered = true;
    const { decision, held } = review.question;
    const { settlement } = await connection
      .call('answer', { id: decision.id, choice, note })
      .catch((error: unknown) => {
        review.answered = false;
        throw error;
      });
    const { title, text } = ENDINGS[settlement];
    if (settlement === 'approved' && !held)
      notify('information', 'Approved. Ask the agent to try the same action again.');
    if (settlement === 'approved' || settlement === 'rejected') return;
    if (note) keepNote(note, title);
    else notify('warning', `${title}. ${text}`);
  }

  const askForNote = choosing(async (review) => {
    const note = await review.askForNote();
    if (note !== undefined) await answer(review, 'reject', note.trim() || undefined);
  });

  return {
    'writ.review': show,
    'writ.approve': choosing((review) => answer(review, review.question.covers.length ? 'session' : 'once')),
    'writ.approveOnce': choosing((review) => answer(review, 'once')),
    'writ.approveForSession': choosing((review) => answer(review, 'session')),
    'writ.approveAlways': choosing(async (review) => {
      if (await confirmAlways(review.question)) await answer(review, 'always');
    }),
    'writ.reject': choosing((review) => answer(review, 'reject')),
    'writ.rejectWithNote': (argument) => {
      const reply = CommentReply.safeParse(argument).data;
      const review = reviews.get(decisionIdOf(argument) ?? '');
      return reply && review ? answer(review, 'reject', reply.text.trim() || undefined) : askForNote(argument);
    },
    'writ.copyNote': async (argument) => {
      await vscode.env.clipboard.writeText(CommentReply.parse(argument).text);
      mention('Your note is on the clipboard');
      const review = reviews.get(decisionIdOf(argument) ?? '');
      if (review?.ending) reviews.close(review);
    },
  };
}
