import { ADAPTER_REVISION, analyze } from '../effects/analyze';
import { decide } from '../gate/gate';
import type { Action } from '../model/action';
import { fingerprint } from '../model/digest';
import type { Analysis } from '../model/effect';
import type { Manifest } from '../model/manifest';
import { type Ruling, strictest } from '../model/verdict';
import { withApprovals } from './answers';
import { callKeyOf } from './call-key';
import type { ConfinedCommand } from './confinement/confinement';
import { afterBatch } from './host-quirks';
import { checkAnalysisSize, checkInputSize } from './limits';
import { newId, type Scope, type Session } from './session';

export interface Assessment {
  action: Action;
  scope: Scope;
  analysis: Analysis;
  manifest: Manifest;
  ruling: Ruling;
  /** The ruling counts on this: an action that has it must not run as it was proposed. */
  confinement?: ConfinedCommand;
}

/** Action, effects and fields, manifest, gate. It records nothing, so it can be asked again. */
export async function assess(action: Action, session: Session): Promise<Assessment> {
  checkInputSize(action.input);
  const stated = await assessAsStated(action, session);
  const cwd = session.terminal.otherFolderFor(action);
  if (cwd === undefined) return stated;
  const likely = await assessAsStated({ ...action, cwd }, session);
  return strictest([likely.ruling.verdict, stated.ruling.verdict]) === likely.ruling.verdict ? likely : stated;
}

/** Starts the planning that is due, and gives it a little time if it could change the answer to this very action. */
export async function awaitPlan(action: Action, untypedTurn: string | undefined, session: Session): Promise<void> {
  const { plans } = session;
  plans.start(action.principal, untypedTurn);
  if (!plans.isWorthWaiting || ['read', 'search', 'fetch'].includes(action.operation.type)) return;
  const { manifest, ruling } = await session.inOrder(() => assess(action, session));
  if (ruling.verdict !== 'deny' && manifest.effects.some(({ plan }) => plan?.standing === 'late')) await plans.wait();
}

async function assessAsStated(action: Action, session: Session): Promise<Assessment> {
  const { history, surroundings } = session;
  const scope = session.scope();
  scope.workspace = afterBatch(scope.workspace, callKeyOf(action), session);
  const analysis = await analyze(action, {
    workspace: scope.workspace,
    trust: scope.trust,
    catalog: scope.catalog,
    history,
    unsaved: (path) => surroundings.unsaved?.text(path),
    onFinalFolder: (folder) => session.terminal.wouldEndIn(action, folder),
  });
  checkAnalysisSize(analysis);
  const computed = await judge({ action, scope, analysis }, session);
  const rehearsed = await session.rehearsals.refine(computed);
  return rehearsed ? judge({ action, scope, analysis: rehearsed }, session) : computed;
}

async function judge(
  { action, scope, analysis }: Omit<Assessment, 'manifest' | 'ruling'>,
  session: Session,
): Promise<Assessment> {
  const { history, provenance, intent } = session;
  const { workspace, policy } = scope;
  const key = callKeyOf(action);
  const attributed = await provenance.attribute(analysis, intent.affirmed(), scope);
  const confinement = await session.confinement.confine(action, analysis, attributed, scope);
  const proposed: Manifest = {
    action: fingerprint([action.tool, key.operation, action.cwd]),
    nonce: newId(),
    at: Date.now(),
    principal: action.principal,
    workspace: workspace.root,
    snapshot: fingerprint([analysis.delta, analysis.premises]),
    policyEpoch: policy.epoch,
    adapterRevision: ADAPTER_REVISION,
    effects: session.plans.align(await intent.authorize(confinement?.effects ?? attributed, workspace), action),
    effectDigest: fingerprint(analysis.effects),
    lease: history.leases.standing(key),
  };
  const manifest = withApprovals(proposed, history, policy);
  return { action, scope, analysis, manifest, ruling: decide(manifest, policy), confinement };
}
