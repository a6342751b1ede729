import { analyze } from '../effects/analyze';
import { onlyContinues } from '../intent/replies';
import type { Action, Operation, Principal } from '../model/action';
import type { EffectKind } from '../model/effect-kind';
import type { Evidence } from '../model/evidence';
import { HOST_TRAITS } from '../model/hosts';
import type { AttributedEffect } from '../model/manifest';
import type { Doubt, PlanTool } from '../model/plan';
import type { Prompt } from '../model/prompt';
import type { ToolDescription } from '../model/trust';
import { align, markLate, type PlanProgress, withDoubts } from '../planning/align';
import { BUILT_IN_TOOLS, isBuiltIn, planNamesOf } from '../planning/catalog';
import { makePlan } from '../planning/planner';
import { EvidenceSearch } from '../provenance/evidence/search';
import type { Session } from './session';
import type { Planner } from './surroundings';

const LONGEST_PLANNING_MS = 90_000;
/** Counted from the start of planning, so that a slow model holds up one call at most. */
const LONGEST_WAIT_MS = 15_000;
const MOST_EARLIER_REQUESTS = 3;

/** What the plan-first agent knows of its own calls. Its plans name every tool, also one that stands for a kind of effect. */
export interface OwnRun {
  /** The kind of effect that each tool was offered to the planner with. A step grants no other. */
  kinds: ReadonlyMap<string, EffectKind>;
  calls: ReadonlyMap<string, { tool: string; doubts: readonly Doubt[] }>;
}

interface Pending {
  prompt: string;
  startedAt: number;
  done: Promise<void>;
}

/** The plans of one session. They are made beside its queue of steps, so that no other call waits for the model. */
export class Plans {
  ownRun?: OwnRun;
  private pending?: Pending;
  private search?: EvidenceSearch;

  constructor(private readonly session: Session) {}

  /** Has the current request planned, unless that is done, or it belongs to a turn that no person started. */
  start({ host }: Principal, untypedTurn?: string): void {
    const { surroundings, history } = this.session;
    // Writ's own agent plans with the model of its run.
    const planner = host === 'writ' ? undefined : surroundings.planner?.(history.workspace);
    const request = planner && this.request();
    if (!request || history.plans.has(request.id) || this.pending?.prompt === request.id) return;
    if (untypedTurn !== undefined && request.turn === untypedTurn) return;

    const done = this.plan(request, planner, host)
      .catch(console.error)
      .finally(() => {
        if (this.pending?.prompt === request.id) this.pending = undefined;
      });
    this.pending = { prompt: request.id, startedAt: Date.now(), done };
  }

  get isWorthWaiting(): boolean {
    return this.pending !== undefined && Date.now() - this.pending.startedAt < LONGEST_WAIT_MS;
  }

  /** Until the plan has come, or is late. */
  async wait(): Promise<void> {
    const { done, startedAt = 0 } = this.pending ?? {};
    const late = new Promise((resolve) => setTimeout(resolve, startedAt + LONGEST_WAIT_MS - Date.now()).unref());
    await Promise.race([done, late]);
  }

  /** Until the model has answered or failed. */
  async settled(): Promise<void> {
    await this.pending?.done;
  }

  align(effects: AttributedEffect[], { tool, call = '' }: Action): AttributedEffect[] {
    const { history } = this.session;
    const request = this.pending || history.plans.size > 0 ? this.request() : undefined;
    if (!request) return effects;
    const { plan, struck = [] } = history.plans.get(request.id) ?? {};
    if (!plan) return this.pending?.prompt === request.id ? markLate(effects, tool) : effects;

    const run: PlanProgress = {
      prompt: request.id,
      plan,
      struck,
      isStrict: history.prompts.at(-1) === request && history.exposed,
      uses: (capability) => history.uses(capability),
      namesOf: (effect) => {
        const names = planNamesOf(effect, tool);
        return names.length > 0 && this.ownRun?.kinds.get(tool) === effect.kind ? [tool, ...names] : names;
      },
      hasRun: (name) => history.evidenceSince(request.id).some((evidence) => this.isResultOf([name], evidence)),
      supplies: (tools, field) => {
        this.search ??= new EvidenceSearch(history);
        const isNamed = (evidence: Evidence) => this.isResultOf(tools, evidence);
        const released = history.evidence.find(({ id }) => id === field.source?.evidence);
        return Boolean((released && isNamed(released)) || this.search.first(field, isNamed, (at) => !at.quarantined));
      },
    };
    const doubts = this.ownRun?.calls.get(call)?.doubts ?? [];
    return align(effects, run).map((effect) => withDoubts(effect, doubts));
  }

  /** The task at hand. A "yes" or a "continue" leaves it standing, and anything else that the user types ends it. */
  private request(): Prompt | undefined {
    return this.session.history.prompts.findLast(({ kind, text }) => kind === 'typed' && !onlyContinues(text));
  }

  private async plan(request: Prompt, planner: Planner, host: Principal['host']): Promise<void> {
    const { session } = this;
    const { prompts, plans } = session.history;
    // Only `text` is the user's own. What it replies to, the options of a question and an accepted plan are the agent's.
    const earlier = prompts.filter(({ id }) => plans.has(id)).slice(-MOST_EARLIER_REQUESTS);
    const requests = [...earlier, request].map(({ text }) => text);
    const catalog = await catalogFor(session, HOST_TRAITS[host].hasEditorTools ? planner.tools : []);
    const signal = AbortSignal.timeout(LONGEST_PLANNING_MS);
    const { model, samples } = planner;
    const planning = await makePlan({ requests, catalog, model, samples, signal });
    session.record({ type: 'plan', prompt: request.id, planning });
    planner.onPlanned?.(planning);
  }

  private isResultOf(tools: readonly string[], { origin, call }: Evidence): boolean {
    const decision = call === null ? undefined : this.session.history.admitted.findLast((one) => one.call === call);
    const names = [
      ...(decision?.manifest.effects.flatMap((effect) => planNamesOf(effect, decision.tool)) ?? []),
      // Reads of files are not kept among the admitted actions, and some hosts give their calls no id.
      origin.path ? 'file.read' : KINDS_OF_READ[origin.kind],
      origin.kind === 'mcp' ? origin.request?.tool : undefined,
      this.ownRun?.calls.get(call ?? '')?.tool,
    ];
    return tools.some((tool) => names.includes(tool));
  }
}

const KINDS_OF_READ: Partial<Record<Evidence['origin']['kind'], string>> = {
  issue: 'forge.read',
  'ci-log': 'forge.read',
  web: 'net.read',
  download: 'net.read',
};

const MOST_TOOLS = 200;
const TOOL_NAME = /^[\w.-]{1,80}$/;

export function plannable(tools: readonly ToolDescription[]): ToolDescription[] {
  return tools.slice(0, MOST_TOOLS).filter(({ name }) => TOOL_NAME.test(name) && !isBuiltIn(name));
}

/** The kind of effect that a tool has by its name alone. */
export async function kindOf(tool: string, operation: Operation, session: Session): Promise<EffectKind | undefined> {
  const { history } = session;
  const principal = { host: 'writ', session: history.session } as const;
  const action: Action = { principal, cwd: history.workspace, tool, input: {}, operation };
  return (await analyze(action, { ...session.scope(), history })).effects[0]?.kind;
}

/** The kinds of effect, and the known tools that stand for none of them. Nothing in it depends on what the agent did. */
export async function catalogFor(session: Session, editorTools: readonly ToolDescription[] = []): Promise<PlanTool[]> {
  const scope = session.scope();
  const inPolicy = [...scope.policy.tools.keys()].map((name): ToolDescription => ({ name }));
  const known = new Map([...inPolicy, ...(scope.catalog ?? []), ...editorTools].map((tool) => [tool.name, tool]));
  const catalog = [...BUILT_IN_TOOLS];
  for (const { name, description, parameters } of plannable([...known.values()])) {
    const kind = await kindOf(name, { type: 'tool', name, input: {} }, session);
    if (kind === 'tool.call' || kind === 'tool.read')
      catalog.push({ name, description, parameters, acts: kind === 'tool.call' });
  }
  return catalog;
}
