import type { Decision, PastAction } from '../model/decision';
import type { MethodOutput, SessionSummary, WaitingQuestion } from '../protocol/editor';
import type { Connection } from './connection';

export type SessionDetails = MethodOutput<'session'>;

/** A decision, and what came of it unless it still waits. */
export interface FoundAction {
  decision: Decision;
  past?: PastAction;
}

/** What the service has told this window: the waiting questions, and the sessions that somebody looked at. */
export class Records {
  /** Oldest first. */
  waiting: WaitingQuestion[] = [];
  private readonly loaded = new Map<string, Promise<SessionDetails>>();

  constructor(private readonly connection: Connection) {
    connection.on(['waiting'], ({ questions }) => {
      this.waiting = questions;
    });
    connection.on(['activity'], ({ session }) => this.loaded.delete(session));
    connection.on(['connected', 'disconnected'], () => {
      this.waiting = [];
      this.loaded.clear();
    });
  }

  question(id: string | undefined): WaitingQuestion | undefined {
    return this.waiting.find(({ decision }) => decision.id === id);
  }

  /** Newest first. */
  sessions(): Promise<SessionSummary[]> {
    return this.connection.call('sessions', { folders: this.connection.folders });
  }

  session(session: string): Promise<SessionDetails> {
    const record = this.loaded.get(session) ?? this.connection.call('session', { session });
    this.loaded.set(session, record);
    record.catch(() => this.loaded.delete(session));
    return record;
  }

  async find(id: string | undefined): Promise<FoundAction> {
    if (id === undefined) throw new Error('choose an action in the Waiting or Activity view first.');
    const waiting = this.question(id);
    if (waiting) return { decision: waiting.decision };
    for (const { session } of await this.sessions()) {
      const past = (await this.session(session)).actions.find((action) => action.decision.id === id);
      if (past) return { decision: past.decision, past };
    }
    throw new Error('this question is no longer open. The Activity view shows what came of it.');
  }
}
