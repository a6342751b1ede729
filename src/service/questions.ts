import { bindingOf } from '../ledger/leases';
import type { Action } from '../model/action';
import type { Decision } from '../model/decision';
import { excerpt } from '../model/text';
import { reachOf } from '../pipeline/answers';
import type { Pipeline } from '../pipeline/pipeline';
import { recordNote } from '../pipeline/prompts';
import type { MethodInput, Settlement } from '../protocol/editor';
import { LONGEST_HOLD_SECONDS, longestHoldSeconds } from '../protocol/transport';
import { isOn, type Window, type Windows } from './windows';

export const PATIENCE = {
  holdMs: LONGEST_HOLD_SECONDS * 1000,
  /** Long enough for a window to reload. */
  windowGoneMs: 30_000,
  openMs: 60 * 60_000,
  recheckMs: 1000,
};

const MOST_WAITING = 100;
const LONGEST_REQUEST = 200;

/** How a hold ends. After `overdue` the question stays open. */
export type Answer = { type: Settlement | 'overdue' | 'no-window'; note?: string };

interface Question {
  action: Action;
  decision: Decision;
  binding: string;
  /** The hooks that wait for the answer. */
  holds: Set<(answer: Answer) => void>;
  request: string | null;
  recheck?: NodeJS.Timeout;
}

/** The actions that wait for a person, and the hooks that are held for them. */
export class Questions {
  private readonly questions = new Set<Question>();
  /** The rejected bindings, by session. A retry hears the same answer until the user speaks, as they do in a note. */
  private readonly rejections = new Map<string, Set<string>>();

  constructor(
    private readonly pipeline: Pipeline,
    private readonly windows: Windows,
    private readonly patience = PATIENCE,
  ) {}

  /** Puts the action to the person at a window on its workspace. `signal` aborts when the hook goes away. */
  async ask(action: Action, decision: Decision, signal: AbortSignal): Promise<Answer> {
    const binding = bindingOf(decision.manifest);
    if (this.rejections.get(action.principal.session)?.has(binding)) return { type: 'rejected' };
    if (signal.aborted) return { type: 'cancelled' };
    if (!this.hasWindow(decision)) return { type: 'no-window' };
    const question =
      [...this.questions].find((open) => open.binding === binding) ?? this.open(action, decision, binding);

    return new Promise((resolve) => {
      const release = (answer: Answer) => {
        clearTimeout(deadline);
        signal.removeEventListener('abort', leave);
        question.holds.delete(release);
        resolve(answer);
      };
      const leave = () =>
        question.holds.size > 1 ? release({ type: 'cancelled' }) : this.settle(question, 'cancelled');
      const deadline = setTimeout(
        () => {
          release({ type: 'overdue' });
          this.publish(question);
        },
        Math.min(this.patience.holdMs, longestHoldSeconds(action.principal.host) * 1000),
      );
      signal.addEventListener('abort', leave);
      question.holds.add(release);
      this.publish(question);
    });
  }

  async answer({ id, choice, note }: MethodInput<'answer'>): Promise<Settlement> {
    const question = [...this.questions].find(({ decision }) => decision.id === id);
    if (!question) return 'stale';
    const { action, decision, binding } = question;
    const session = this.pipeline.session(action);
    if (choice === 'reject') {
      const { session: name } = action.principal;
      if (note) recordNote(note, session);
      else this.rejections.set(name, (this.rejections.get(name) ?? new Set()).add(binding));
      return this.settle(question, 'rejected', note);
    }
    if (!(await this.pipeline.recheck(action, decision)).holds || !this.questions.has(question))
      return this.settle(question, 'stale');
    session.answers.approve(decision, choice);
    return this.settle(question, 'approved');
  }

  /** The user spoke again. A hook that is still held was left behind by a cancelled turn. */
  userSpoke(session: string): void {
    this.rejections.delete(session);
    for (const question of this.questions) {
      const { principal } = question.action;
      if (principal.session === session && !principal.subagent && question.holds.size > 0)
        this.settle(question, 'cancelled');
    }
  }

  show(window: Window): void {
    const questions = [...this.questions]
      .filter(({ decision }) => isOn(window.folders, decision.manifest.workspace))
      .map(({ decision, request, holds }) => ({
        decision,
        request,
        held: holds.size > 0,
        ...reachOf(decision),
      }));
    window.send({ type: 'waiting', questions });
  }

  private hasWindow({ manifest }: Decision): boolean {
    return this.windows.isExpectedOn(manifest.workspace, this.patience.windowGoneMs);
  }

  private open(action: Action, decision: Decision, binding: string): Question {
    if (this.questions.size >= MOST_WAITING) throw new Error(`${MOST_WAITING} actions already wait for an answer`);
    const prompt = this.pipeline.session(action).history.prompts.find(({ id }) => id === decision.prompt);
    const request = prompt ? excerpt(prompt.text, LONGEST_REQUEST) : null;
    const question: Question = { action, decision, binding, request, holds: new Set() };
    this.questions.add(question);
    this.recheckLater(question, 0);
    return question;
  }

  /** In a slow repository it looks less often, so that waiting costs a tenth of a core at most. */
  private recheckLater(question: Question, lastTookMs: number): void {
    const recheck = async () => {
      const start = Date.now();
      const { action, decision, holds } = question;
      if (!this.hasWindow(decision)) {
        for (const release of holds) release({ type: 'no-window' });
        return this.settle(question, 'cancelled');
      }
      if (holds.size === 0 && start - decision.manifest.at > this.patience.openMs)
        return this.settle(question, 'cancelled');
      const now = await this.pipeline.recheck(action, decision);
      if (now.passes || !now.holds) return this.settle(question, now.passes ? 'released' : 'stale');
      if (this.questions.has(question)) this.recheckLater(question, Date.now() - start);
    };
    const delay = Math.max(this.patience.recheckMs, 10 * lastTookMs);
    question.recheck = setTimeout(() => recheck().catch(() => this.settle(question, 'stale')), delay).unref();
  }

  private settle(question: Question, settlement: Settlement, note?: string): Settlement {
    if (!this.questions.delete(question)) return settlement;
    clearTimeout(question.recheck);
    for (const release of question.holds) release({ type: settlement, note });
    const { id, manifest } = question.decision;
    this.windows.tell({ type: 'settled', id, settlement }, manifest.workspace);
    this.publish(question);
    return settlement;
  }

  private publish({ decision }: Question): void {
    for (const window of this.windows.on(decision.manifest.workspace)) this.show(window);
  }
}
