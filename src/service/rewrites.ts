import type { Action } from '../model/action';
import type { Decision } from '../model/decision';
import { digest } from '../model/digest';
import type { Assessment } from './assess';
import type { Session } from './session';

/** What the host is to run in place of a command that is not denied, if anything. */
export async function rewriteOf(assessment: Assessment, session: Session): Promise<Decision['rewrite']> {
  const { operation, rewritable } = assessment.action;
  if (operation.type !== 'shell' || !rewritable) return undefined;
  const rewrite = (how: 'applied' | 'confined', command: string) => ({
    how,
    command,
    operation: digest({ ...operation, command }),
  });
  const applying = await session.rehearsals.replacement(assessment);
  if (applying !== undefined) return rewrite('applied', applying);
  if (!assessment.confinement) return undefined;
  session.confinement.issue(assessment.confinement);
  return rewrite('confined', assessment.confinement.command);
}

/** A result shows the command that ran. The rest of Writ needs the one that the agent proposed. */
export function asProposed(action: Action, { rewrite, command }: Decision): Action {
  const { operation } = action;
  const rewritten = operation.type === 'shell' && operation.command === rewrite?.command && command !== undefined;
  return rewritten ? { ...action, operation: { ...operation, command } } : action;
}
