import path from 'node:path';
import { analyze } from '../effects/analyze';
import type { AnalysisContext } from '../effects/context';
import { quoteSh } from '../hosts/quoting';
import type { CallKey } from '../ledger/leases';
import { remember } from '../ledger/recent';
import type { Action } from '../model/action';
import { digest } from '../model/digest';
import type { Analysis } from '../model/effect';
import { excerpt } from '../model/text';
import { firstBroken } from '../sandbox/rehearsal/nodes';
import { Plans } from '../sandbox/rehearsal/plans';
import { abandoned, type Rehearsal, rehearse } from '../sandbox/rehearsal/rehearse';
import { realPath } from '../workspace/places';
import type { Assessment } from './assess';
import { beside, findingsOf, inPlaceOf, isAlarming, secretRead } from './rehearsal/findings';
import { mayDestroyWork, mayRehearse, runsProjectTask, wouldAsk } from './rehearsal/occasion';
import { environmentFor, foreignVariable, sightOf } from './rehearsal/setting';
import type { Session } from './session';

/** An agent waits for the first, a person at a terminal for the second. */
const SECONDS = { 'when-it-matters': 10, always: 30 };
const MOST_BYTES = 64 * 1024 * 1024;
const MOST_REMEMBERED = 8;

/** A command's rehearsal. It stands until the state that it rests on changes, or the command has run. */
interface Remembered {
  /** Nothing where this machine cannot rehearse. */
  rehearsal?: Rehearsal;
  /** What was computed of the command at the time. */
  basis: string;
  /** The call that was last decided on it. */
  call?: CallKey;
  /** The ticket that this call was given, and whether the gate had yet to hear a person. */
  offer?: { ticket: string; asks: boolean };
}

/** Runs a session's commands on a copy, where their effect cannot be computed and matters. */
export class Rehearsals {
  private readonly remembered = new Map<string, Remembered>();
  /** The analyses that are right only if their rehearsal is applied. */
  private readonly applied = new WeakSet<Analysis>();

  constructor(private readonly session: Session) {}

  /** A better analysis than the adapters gave, if a rehearsal finds one. */
  async refine(assessment: Assessment): Promise<Analysis | undefined> {
    const { surroundings, history } = this.session;
    const { action, analysis, ruling, scope } = assessment;
    const { rehearses } = surroundings;
    if (!rehearses) return undefined;
    const context = { ...scope, history, unsaved: (file: string) => surroundings.unsaved?.text(file) };
    // The action was analysed on a disk that a crash had left half changed.
    if (rehearses !== 'always' && this.plans().recover()) return analyze(action, context);
    if (!(await this.isCalledFor(assessment))) return undefined;

    const { rehearsal } = await this.recall(assessment, context, SECONDS[rehearses]);
    if (!rehearsal) return undefined;
    const found = await findingsOf(rehearsal, analysis, realPath(action.cwd), context);
    // With nothing to ask about, the command runs as the agent wrote it.
    if (rehearses !== 'always' && !wouldAsk(assessment) && !isAlarming(found)) return undefined;
    if (!found.delta.exact || !(action.rewritable || rehearses === 'always')) return beside(analysis, found);
    const ruled = ruling.reasons.some(({ code }) => code === 'policy-rule');
    const refined = inPlaceOf(analysis, found, ruled);
    // An approval is of this run, also where another would have the same delta.
    refined.premises = { ...refined.premises, rehearsal: digest(rehearsal.steps.map(({ after }) => after)) };
    this.applied.add(refined);
    return refined;
  }

  /** The command that applies what was rehearsed, for the host to run in place of the admitted one. */
  async replacement({ action, analysis, ruling, scope }: Assessment): Promise<string | undefined> {
    const { operation, principal, call } = action;
    const entry = this.remembered.get(keyOf(action));
    // An agent that goes on to another call was told no. What it was not allowed must not stay within its reach.
    for (const other of this.remembered.values()) {
      const sameCall = other === entry && other.call?.call === call;
      const passedOver = other.offer?.asks && other.call?.principal.subagent === principal.subagent;
      if (!sameCall && (other === entry || passedOver)) this.withdraw(other);
    }
    if (!entry || operation.type !== 'shell') return undefined;
    entry.call = { principal, call, operation: digest(operation) };
    if (!entry.rehearsal || !action.rewritable || !this.applied.has(analysis)) return undefined;

    const ticket = entry.offer?.ticket ?? this.plans().offer(entry.rehearsal);
    entry.offer = { ticket, asks: ruling.verdict === 'ask' };
    const writ = path.join(scope.workspace.writHome, 'bin', 'writ');
    const shown = excerpt(await this.session.provenance.redact(operation.command, scope), 500);
    const { folder } = entry.rehearsal;
    const move = folder === realPath(action.cwd) ? '' : ` && cd ${quoteSh(folder)}`;
    return `${quoteSh(writ)} apply -- ${ticket} ${quoteSh(shown)}${move}`;
  }

  private async isCalledFor(assessment: Assessment): Promise<boolean> {
    const { surroundings, history } = this.session;
    const { operation } = assessment.action;
    if (operation.type !== 'shell' || operation.dialect !== 'bash' || operation.unseenInput) return false;
    if (process.env.WRIT_NO_REHEARSAL || !mayRehearse(assessment)) return false;
    if (surroundings.rehearses === 'always') return true;
    const paused = Date.now() < surroundings.ledger.overview.pausedUntil;
    if (paused || assessment.scope.policy.profile === 'observe' || runsProjectTask(assessment)) return false;
    return wouldAsk(assessment) || mayDestroyWork(assessment, history);
  }

  private async recall(assessment: Assessment, context: AnalysisContext, seconds: number): Promise<Remembered> {
    const { action, analysis } = assessment;
    const basis = digest([analysis.delta, analysis.premises]);
    const known = this.remembered.get(keyOf(action));
    const over = known?.call && !this.session.history.leases.awaiting(known.call);
    if (known?.basis === basis && !over && !firstBroken(known.rehearsal?.premises ?? [])) return known;

    // The call has ended and its plan is still there, as when the host's own sandbox keeps Writ's state read-only.
    const unapplied = known && this.withdraw(known) && over;
    const rehearsal = unapplied
      ? abandoned('worked, but the result could not be applied', action)
      : await this.run(assessment, context, seconds);
    const entry = { rehearsal, basis };
    remember(this.remembered, keyOf(action), entry, MOST_REMEMBERED);
    return entry;
  }

  private async run(assessment: Assessment, context: AnalysisContext, seconds: number) {
    const { operation } = assessment.action;
    if (operation.type !== 'shell') return undefined;
    const { command } = operation;
    const { workspace } = context;
    const cwd = realPath(assessment.action.cwd);
    const cue = { command, cwd, env: environmentFor(workspace), limits: { seconds, bytes: MOST_BYTES } };
    const rehearsal = await sightOf(workspace, cwd)
      .then((sight) => rehearse(cue, sight))
      .catch(() => undefined);
    const secret = rehearsal && secretRead(rehearsal, context);
    if (secret) return abandoned(`read the secrets in ${excerpt(secret.name)}`, cue);
    const variable = foreignVariable(command, assessment);
    if (variable) rehearsal?.obstacles.push(`used ${variable}, which may differ in the agent's shell`);
    return rehearsal;
  }

  /** Says whether a plan was still waiting. */
  private withdraw(entry: Remembered): boolean {
    const { offer } = entry;
    entry.offer = undefined;
    return offer !== undefined && this.plans().withdraw(offer.ticket);
  }

  private plans(): Plans {
    return new Plans(this.session.places.writHome);
  }
}

function keyOf({ operation, cwd }: Action): string {
  return digest([operation, cwd]);
}
