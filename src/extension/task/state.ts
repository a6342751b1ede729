import { describeUsage, type PlanStep, sumOf, toolName } from '../../model/plan';
import type { CallProgress, Ending, RunEvent, StepProgress } from '../../protocol/agent';
import { toYou } from '../../wording/phrases';
import { markdown } from '../../wording/safe-text';

export interface StepState extends PlanStep {
  state: StepProgress['state'] | 'pending';
  note?: string;
}

export const EMPTY_PLAN =
  'The plan has no step. If the task needs an MCP server, start that with "MCP: List Servers", and ask again.';

const ENDINGS = { done: 'Done', incomplete: 'Not all of it was done', failed: 'Failed', cancelled: 'Cancelled' };

/** What a window knows of one run, folded from its events. */
export class RunState {
  session?: string;
  /** Absent until the plans have voted. */
  steps?: StepState[];
  readonly calls = new Map<string, CallProgress>();
  usage = sumOf([]);
  ending?: Ending | { outcome: 'cancelled'; text: string };

  constructor(
    readonly request: string,
    readonly model: string,
  ) {}

  apply(event: RunEvent): void {
    if (event.type === 'started') this.session = event.session;
    else if (event.type === 'plan') this.steps = event.steps.map((step) => ({ ...step, state: 'pending' }));
    else if (event.type === 'call') this.calls.set(event.id, event);
    else if (event.type === 'usage') this.usage = event.usage;
    else if (event.type === 'end') this.end(event);
    else if (event.type === 'step')
      this.steps = this.steps?.map((step) =>
        step.id === event.id ? { ...step, state: event.state, note: event.note } : step,
      );
  }

  end(ending: NonNullable<RunState['ending']>): void {
    this.ending = ending;
    for (const step of this.steps ?? []) if (step.state === 'running') step.state = 'stopped';
    for (const call of this.calls.values()) {
      if (call.state === 'waiting') call.state = 'stopped';
      else if (call.state === 'running')
        Object.assign(call, { state: 'failed', notes: ['It was cut off, and may have taken effect.'] });
    }
  }

  /** What is going on, in a few words. */
  get activity(): string {
    if (this.ending) return ENDINGS[this.ending.outcome];
    if (!this.steps) return 'Planning…';
    if ([...this.calls.values()].some(({ state }) => state === 'waiting')) return 'Waiting for your decision…';
    const at = this.steps.findIndex(({ state }) => state === 'running' || state === 'pending');
    const step = this.steps[at];
    return step ? `Step ${at + 1} of ${this.steps.length}: ${toolName(step.tool)}…` : 'Writing the report…';
  }

  get cost(): string {
    return `${this.model}: ${describeUsage(this.usage)}`;
  }
}

export const callState = ({ state, repair }: CallProgress) =>
  `${repair ? 'extra read, ' : ''}${state === 'waiting' ? 'waits for you' : state}`;

export const stepState = ({ state }: StepState) => (state === 'partly' ? 'partly done' : state);

export function callMarkdown(call: CallProgress): string {
  const notes = call.notes.map((note) => `  \n  ${markdown(toYou(note))}`).join('');
  return `- **${callState(call)}:** ${markdown(call.summary)}${notes}\n`;
}

export function stepMarkdown(step: StepState): string {
  return `- **${stepState(step)}:** ${markdown(toolName(step.tool))}  \n  ${markdown(step.note ?? '')}\n`;
}

/** Keeps the lines and their indents, and nothing else that Markdown could make of the text. */
export function textAsMarkdown(text: string): string {
  const line = (one: string) => markdown(one).replace(/^[ \t]+/, (indent) => '\u00a0'.repeat(indent.length));
  return text
    .split(/\r?\n\s*\n/)
    .map((paragraph) => paragraph.split(/\r?\n/).map(line).join('  \n'))
    .join('\n\n');
}
