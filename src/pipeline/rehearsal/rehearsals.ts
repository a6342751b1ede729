import { randomBytes } from 'node:crypto';
import { analyze } from '../../effects/analyze';
import type { AnalysisContext } from '../../effects/context';
import type { CallKey } from '../../ledger/leases';
import type { Action } from '../../model/action';
import type { FileChange } from '../../model/delta';
import { digest } from '../../model/digest';
import type { Analysis } from '../../model/effect';
import { remember } from '../../model/recent';
import { excerpt } from '../../model/text';
import { firstBroken, withoutTime } from '../../sandbox/rehearsal/changes';
import { abandoned, type Rehearsal, rehearse } from '../../sandbox/rehearsal/rehearse';
import { Tickets } from '../../sandbox/rehearsal/tickets';
import { realPath } from '../../workspace/places';
import { callKeyOf } from '../call-key';
import type { Facts, Session } from '../session';
import { environmentFor, foreignVariable, visibilityOf } from './environment';
import { beside, findingsOf, inPlaceOf, isAlarming, secretRead } from './findings';
import { applyingCommand } from './replacement';
import { mayDestroyWork, mayRehearse, needsDiff, runsProjectTask } from './when';

/** An agent waits for the first, a person at a terminal for the second. */
const SECONDS = { 'when-it-matters': 10, always: 30 };
const MOST_BYTES = 64 * 1024 * 1024;
const MOST_REMEMBERED = 8;

/** A command's rehearsal. It stands until the state that it rests on changes, or the command has run. */
interface KeptRehearsal {
  /** Nothing where this machine cannot rehearse. */
  rehearsal?: Rehearsal;
  /** What was computed of the command at the time. */
  basis: string;
  files?: FileChange[];
  /** The call that was last decided on it, and the ticket in that call's replacement. */
  call?: CallKey;
  ticket?: string;
  /** The host is to ask its user first. */
  awaitsHost?: boolean;
}

/** Runs a session's commands on a copy, where their effect cannot be computed and matters. */
export class Rehearsals {
  private readonly remembered = new Map<string, KeptRehearsal>();
  /** The analyses that are right only if their rehearsal is applied. */
  private readonly applied = new WeakSet<Analysis>();

  constructor(private readonly session: Session) {}

  /** A better analysis than the adapters gave, if a rehearsal finds one. */
  async refine(facts: Facts): Promise<Analysis | undefined> {
    const { surroundings, history } = this.session;
    const { action, scope } = facts;
    const { rehearses } = surroundings;
    if (!rehearses) return undefined;
    const context = { ...scope, history, unsaved: (file: string) => surroundings.unsaved?.text(file) };
    // The action was analysed on a disk that a crash had left half changed.
    if (rehearses !== 'always' && this.tickets().recover()) return analyze(action, context);
    this.forgetEnded();
    if (!(await this.isCalledFor(facts))) return undefined;

    const entry = await this.recall(facts, context, SECONDS[rehearses]);
    const { rehearsal } = entry;
    if (!rehearsal) return undefined;
    const computed = facts.analysis;
    const found = await findingsOf(rehearsal, computed, realPath(action.cwd), context);
    entry.files = found.delta.files;
    // With nothing to ask about, the command runs as the agent wrote it.
    if (rehearses !== 'always' && !needsDiff(facts) && !isAlarming(found)) return undefined;
    if (!found.delta.exact || !(action.rewritable || rehearses === 'always')) return beside(computed, found);
    const refined = inPlaceOf(computed, found);
    // An approval also covers what a delta leaves out: folders, permissions and git's records.
    const steps = digest(rehearsal.steps.map(({ path, after }) => [path, withoutTime(after)]));
    refined.premises = { ...refined.premises, rehearsal: steps };
    this.applied.add(refined);
    return refined;
  }

  /** What the command did to files when it was rehearsed. The same bytes after its real run are its own work. */
  changesOf(action: Action): FileChange[] {
    return (action.operation.type === 'shell' && this.remembered.get(keyOf(action))?.files) || [];
  }

  /** The command that applies what was rehearsed, for the host to run in place of the admitted one. */
  replacement(facts: Facts, admitted: boolean): string | undefined {
    const { action, analysis } = facts;
    const { principal, call } = action;
    const entry = this.remembered.get(keyOf(action));
    // No hook tells that the user said no to the host. An agent that goes on to another call was told so.
    for (const other of this.remembered.values()) {
      const passedOver = other.awaitsHost && other.call?.principal.subagent === principal.subagent;
      if (other === entry ? other.call?.call !== call : passedOver) this.withdraw(other);
    }
    if (!entry) return undefined;
    entry.call = callKeyOf(action);
    if (!entry.rehearsal || !this.applied.has(analysis)) return undefined;
    entry.ticket ??= randomBytes(16).toString('hex');
    entry.awaitsHost = false;
    if (admitted) this.offer(entry);
    return applyingCommand(entry.ticket, entry.rehearsal.folder, facts, this.session);
  }

  /** The host's own prompt decides. Until this or an admission, the ticket in a replacement applies nothing. */
  leaveToHost(action: Action): void {
    const entry = this.remembered.get(keyOf(action));
    if (!entry) return;
    entry.awaitsHost = true;
    this.offer(entry);
  }

  private async isCalledFor(facts: Facts): Promise<boolean> {
    const { surroundings, history } = this.session;
    const { operation } = facts.action;
    if (operation.type !== 'shell' || operation.dialect !== 'bash') return false;
    if (process.env.WRIT_NO_REHEARSAL || !mayRehearse(facts)) return false;
    if (surroundings.rehearses === 'always') return true;
    if (facts.scope.mode !== 'enforcing' || runsProjectTask(facts)) return false;
    return needsDiff(facts) || mayDestroyWork(facts, history);
  }

  private async recall(facts: Facts, context: AnalysisContext, seconds: number): Promise<KeptRehearsal> {
    const { action, analysis } = facts;
    const basis = digest([analysis.delta, analysis.premises]);
    const known = this.remembered.get(keyOf(action));
    if (known?.basis === basis && !firstBroken(known.rehearsal?.premises ?? [])) return known;
    if (known) this.withdraw(known);
    const entry = { rehearsal: await run(facts, context, seconds), basis };
    remember(this.remembered, keyOf(action), entry, MOST_REMEMBERED);
    return entry;
  }

  private forgetEnded(): void {
    for (const [key, entry] of this.remembered) {
      const { call, rehearsal, basis } = entry;
      if (!call || rehearsal?.cutShort || this.session.history.leases.awaiting(call)) continue;
      // Its ticket is unused and nothing has changed: applying it failed, and would fail again.
      if (this.withdraw(entry) && rehearsal && !firstBroken(rehearsal.premises))
        this.remembered.set(key, { basis, rehearsal: abandoned('worked, but could not be applied', rehearsal.folder) });
      else this.remembered.delete(key);
    }
  }

  private offer({ ticket, rehearsal }: KeptRehearsal): void {
    if (ticket && rehearsal) this.tickets().offer(ticket, rehearsal, this.session.places.root);
  }

  /** Says whether its ticket was still unused. */
  private withdraw(entry: KeptRehearsal): boolean {
    const { ticket } = entry;
    entry.ticket = undefined;
    return ticket !== undefined && this.tickets().withdraw(ticket);
  }

  private tickets(): Tickets {
    return new Tickets(this.session.places.writHome);
  }
}

function keyOf({ operation, cwd }: Action): string {
  return digest([operation, cwd]);
}

/** Nothing where the sandbox does not start. `writ doctor` says why. */
async function run(facts: Facts, context: AnalysisContext, seconds: number) {
  const { operation } = facts.action;
  if (operation.type !== 'shell') return undefined;
  const { command } = operation;
  const { workspace } = context;
  const cwd = realPath(facts.action.cwd);
  const rehearsed = { command, cwd, env: environmentFor(workspace), limits: { seconds, bytes: MOST_BYTES } };
  const rehearsal = await visibilityOf(workspace, cwd)
    .then((visibility) => rehearse(rehearsed, visibility))
    .catch(() => undefined);
  const secret = rehearsal && secretRead(rehearsal, context);
  if (secret) return abandoned(`read the secrets in ${excerpt(secret.name)}`, cwd);
  const variable = foreignVariable(command, facts);
  if (variable) rehearsal?.obstacles.push(`used ${variable}, which may differ in the agent's shell`);
  return rehearsal;
}
