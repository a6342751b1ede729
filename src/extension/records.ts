import type { Decision, PastAction } from '../model/decision';
import type { MethodOutput, SessionSummary, WaitingAction } from '../protocol/editor';
import type { Connection } from './connection';

export type SessionRecord = MethodOutput<'session'>;

/** A decision, and what came of it unless it still waits. */
export interface Found {
  decision: Decision;
  past?: PastAction;
}

/** What the service has told this window: the waiting actions, and the sessions that somebody looked at. */
export class Records {
  /** Oldest first. */
  waiting: WaitingAction[] = [];
  private readonly loaded = new Map<string, Promise<SessionRecord>>();

  constructor(private readonly connection: Connection) {
    connection.on(['waiting'], ({ actions }) => {
      this.waiting = actions;
    });
    connection.on(['activity'], ({ session }) => this.loaded.delete(session));
    connection.on(['connected', 'disconnected'], () => {
      this.waiting = [];
      this.loaded.clear();
    });
  }

  waitingAction(id: string | undefined): WaitingAction | undefined {
    return this.waiting.find((action) => action.decision.id === id);
  }

  /** Newest first. */
  sessions(): Promise<SessionSummary[]> {
    return this.connection.call('sessions', { folders: this.connection.folders });
  }

  session(session: string): Promise<SessionRecord> {
    const record = this.loaded.get(session) ?? this.connection.call('session', { session });
    this.loaded.set(session, record);
    record.catch(() => this.loaded.delete(session));
    return record;
  }

  async find(id: string | undefined): Promise<Found> {
    if (id === undefined) throw new Error('choose an action in the Waiting or Activity view first.');
    const waiting = this.waitingAction(id);
    if (waiting) return { decision: waiting.decision };
    for (const { session } of await this.sessions()) {
      const past = (await this.session(session)).actions.find((action) => action.decision.id === id);
      if (past) return { decision: past.decision, past };
    }
    throw new Error('this request is no longer open. The Activity view shows what came of it.');
  }
}
