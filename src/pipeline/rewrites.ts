import type { Action, Operation } from '../model/action';
import type { Decision } from '../model/decision';
import { remember } from '../model/recent';
import { callKeyOf, digestOf } from './call-key';

const MOST_KEPT = 200;

/** The commands that hosts run in place of a session's own. They can hold a secret, so the ledger has only their digests. */
export class Rewrites {
  private readonly commands = new Map<string, string>();

  /** Keeps the command, and returns what the decision records of it. */
  keep(
    how: 'applied' | 'confined',
    operation: Extract<Operation, { type: 'shell' }>,
    command: string,
  ): Decision['rewrite'] {
    const rewritten = digestOf({ ...operation, command });
    remember(this.commands, rewritten, command, MOST_KEPT);
    return { how, operation: rewritten };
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
