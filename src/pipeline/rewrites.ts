import type { Action } from '../model/action';
import type { Decision } from '../model/decision';
import { remember } from '../model/recent';
import type { Assessment } from './assess';
import { callKeyOf, digestOf } from './call-key';
import type { Session } from './session';

const MOST_KEPT = 200;

/** The commands that hosts run in place of a session's own. They can hold a secret, so the ledger has only their digests. */
export class Rewrites {
  private readonly commands = new Map<string, string>();

  constructor(private readonly session: Session) {}

  /** The rewrite of a command that is not denied, if it needs one. */
  async issue(assessment: Assessment): Promise<Decision['rewrite']> {
    const { operation, rewritable } = assessment.action;
    if (operation.type !== 'shell' || !rewritable) return undefined;
    const keep = (how: 'applied' | 'confined', command: string) => {
      const rewritten = digestOf({ ...operation, command });
      remember(this.commands, rewritten, command, MOST_KEPT);
      return { how, operation: rewritten };
    };
    const applying = await this.session.rehearsals.replacement(assessment);
    if (applying !== undefined) return keep('applied', applying);
    if (!assessment.confinement) return undefined;
    this.session.confinement.issue(assessment.confinement);
    return keep('confined', assessment.confinement.command);
  }

  /** Nothing for a rewrite from before the service started. */
  commandOf({ rewrite }: Decision): string | undefined {
    return rewrite && this.commands.get(rewrite.operation);
  }
}

/** A result shows the command that ran. The rest of Writ needs the one that the agent proposed. */
export function asProposed(action: Action, { rewrite, command }: Decision): Action {
  const { operation } = action;
  const rewritten = operation.type === 'shell' && callKeyOf(action).operation === rewrite?.operation;
  return rewritten && command !== undefined ? { ...action, operation: { ...operation, command } } : action;
}
