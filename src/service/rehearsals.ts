import type { Analysis } from '../model/effect';
import type { Assessment } from './assess';
import type { Session } from './session';

/** Runs a session's commands on a copy, where their effect cannot be computed and matters. */
export class Rehearsals {
  constructor(readonly session: Session) {}

  /** A better analysis than the adapters gave, if a rehearsal finds one. */
  async refine(_assessment: Assessment): Promise<Analysis | undefined> {
    return undefined;
  }

  /** The command that applies what was rehearsed, for the host to run in place of the admitted one. */
  async replacement(_assessment: Assessment): Promise<string | undefined> {
    return undefined;
  }
}
