import { analyze } from '../effects/analyze';
import { decide } from '../gate/gate';
import type { Action } from '../model/action';
import { fingerprint } from '../model/digest';
import type { Analysis, Effect } from '../model/effect';
import type { Manifest } from '../model/manifest';
import { stakesOf } from '../model/stakes';
import { excerpt } from '../model/text';
import { type Ruling, strictest } from '../model/verdict';
import { floorMatches } from '../policy/matching';
import { awaitPoll } from '../workspace/watch/events';
import { callKeyOf } from './call-key';
import type { ConfinedCommand } from './confinement/launches';
import { afterBatch } from './host-quirks';
import { checkAnalysisSize, checkInputSize } from './limits';
import type { LiveSession } from './live-session';
import { type Facts, newId, type Scope } from './session';
import { withWorkUnderWay } from './work-under-way';

export interface Assessment extends Facts {
  manifest: Manifest;
  ruling: Ruling;
  /** The ruling counts on this: an action that has it must not run as it was proposed. */
  confinement?: ConfinedCommand;
}

/** Takes an action through the stages up to the gate's ruling. It records nothing, so it can be asked again. */
export async function assess(action: Action, session: LiveSession): Promise<Assessment> {
  checkInputSize(action.input);
  await awaitPoll();
  const stated = await runStages(action, session);
  const cwd = session.terminal.otherFolderFor(action);
  if (cwd === undefined) return stated;
  // The command may run in either of two folders, so the stricter ruling counts.
  const likely = await runStages({ ...action, cwd }, session);
  return strictest([verdictOf(likely), verdictOf(stated)]) === verdictOf(likely) ? likely : stated;
}

/** Starts the planning that is due, and gives it a little time if it could change the answer to this very action. */
export async function awaitPlan(action: Action, untypedTurn: string | undefined, session: LiveSession): Promise<void> {
  const { plans } = session;
  plans.start(action.principal, untypedTurn);
  if (!plans.isWorthWaiting || ['read', 'search', 'fetch'].includes(action.operation.type)) return;
  const assessment = await session.inOrder(() => assess(action, session));
  if (verdictOf(assessment) !== 'deny' && assessment.effects.some(({ plan }) => plan?.standing === 'late'))
    await plans.wait();
}

async function runStages(action: Action, session: LiveSession): Promise<Assessment> {
  const scope = session.scope();
  scope.workspace = afterBatch(scope.workspace, callKeyOf(action), session);

  const computed = await factsOf(action, await analyse(action, scope, session), scope, session);
  // What the user forbade is not rehearsed, nor what they granted, so this comes after the effects are authorised.
  const rehearsed = await session.rehearsals.refine(computed);
  const facts = rehearsed ? await factsOf(action, rehearsed, scope, session) : computed;
  const { effects, rewrite: confinement } = await session.confinement.contain(facts);
  const manifest = manifestOf({ ...facts, effects }, session);
  return { ...facts, manifest, confinement, ruling: decide(manifest, scope.policy, scope.mode) };
}

async function analyse(
  action: Action,
  { workspace, trust, catalog, policy }: Scope,
  session: LiveSession,
): Promise<Analysis> {
  const analysis = await analyze(action, {
    workspace,
    trust,
    catalog,
    history: session.history,
    unsaved: (path) => session.surroundings.unsaved?.text(path),
    onFinalFolder: (folder) => session.terminal.wouldEndIn(action, folder),
  });
  checkAnalysisSize(analysis);
  // A rule on a command holds also where the command would do nothing that Writ reports.
  for (const rule of policy.floors.filter(({ command, target }) => command ?? target)) {
    const matches = (effect: Effect) => floorMatches(rule, { ...effect, fields: [], introduces: undefined }, policy);
    const ruled = analysis.effects.some(matches) ? undefined : commandEffects(analysis).find(matches);
    if (ruled) analysis.effects.push(ruled);
  }
  return analysis;
}

/** Each command that an action would run, as an effect that a rule can match. */
export function commandEffects({ ran = [] }: Analysis): Effect[] {
  return ran.map((cause) => ({
    ...cause,
    kind: 'code.run',
    summary: `run ${excerpt(cause.commands?.at(-1)?.[0] ?? '')}`,
    fields: [],
  }));
}

/** Attributes each value, gives each effect its stakes, and authorises it by the user's words, work under way and the plan. */
async function factsOf(action: Action, analysis: Analysis, scope: Scope, session: LiveSession): Promise<Facts> {
  const { provenance, intent, plans } = session;
  const attributed = await provenance.attribute(analysis, intent.affirmed(), scope);
  const exposed = session.history.exposed;
  const weighed = attributed.map((effect) => ({ ...effect, stakes: stakesOf(effect, exposed) }));
  const authorized = await session.gaps.authorize(weighed, scope.workspace, analysis);
  const underWay = await withWorkUnderWay(authorized, action.cwd, scope.workspace, session.history);
  return { action, scope, analysis, effects: plans.align(underWay, action) };
}

function manifestOf({ action, analysis, effects, scope }: Facts, { history, answers }: LiveSession): Manifest {
  const key = callKeyOf(action);
  const manifest: Manifest = {
    action: fingerprint([action.tool, key.operation, action.cwd]),
    nonce: newId(),
    at: Date.now(),
    principal: action.principal,
    workspace: scope.workspace.root,
    snapshot: fingerprint([analysis.delta, analysis.premises]),
    policyEpoch: scope.policy.epoch,
    adapterRevision: WRIT_BUILD,
    effects,
    effectDigest: fingerprint(analysis.effects),
    lease: history.leases.standing(key),
  };
  return answers.apply(manifest, scope);
}

function verdictOf({ ruling }: Assessment) {
  return ruling.unenforced ?? ruling.verdict;
}
