import type { Plan, PlanStep } from '../../model/plan';
import { count } from '../../model/text';
import type { Ending, Progress } from '../../protocol/agent';
import { isBuiltIn } from '../catalog';
import { Calls, type Mediator } from './calls';
import { ask, lastQuestion, MOST_TRIES, type StepOutcome, type Work } from './dialogue';
import { agendaOf } from './effect-set';
import { readAnswer } from './model-messages';
import { type KeptEvidence, Results } from './results';
import { StepRun } from './steps';
import { Toolbox } from './tools';

export interface RunSetting extends Pick<Work, 'request' | 'catalog' | 'model' | 'signal'> {
  /** What the user pasted or attached. */
  pasted: KeptEvidence[];
  plan: Plan;
  /** How many characters of results fit into one question. */
  room: number;
  mediator: Mediator;
  report(progress: Progress): void;
}

/**
 * Executes a voted plan. The model only fills in inputs: which step is next, and what it may do, is fixed.
 * Rejects when the run is cancelled or the model fails.
 */
export async function execute({ pasted, plan, room, mediator, report, ...setting }: RunSetting): Promise<Ending> {
  const { catalog, signal } = setting;
  const agenda = agendaOf(plan, (tool) => catalog.find(({ name }) => name === tool)?.acts ?? true);
  const toolbox = new Toolbox(catalog.filter(({ name }) => !isBuiltIn(name)));
  const results = new Results(room);
  const calls = new Calls(mediator, toolbox, results, report);
  const work: Work = { ...setting, agenda, outcomes: new Map(), toolbox, results, calls };
  const call = { tool: '(pasted or attached by the user)', input: {} };
  if (pasted.length > 0) results.add({ call, state: 'done', readings: pasted, remarks: [] });

  report({ type: 'plan', steps: agenda });
  for (const step of agenda) {
    signal.throwIfAborted();
    report({ type: 'step', id: step.id, state: 'running' });
    const obstacle = mediator.isStruck(step) ? 'You struck this step.' : lackOf(step, work);
    const outcome: StepOutcome = obstacle ? { state: 'stopped', note: obstacle } : await new StepRun(step, work).take();
    work.outcomes.set(step.id, outcome);
    report({ type: 'step', id: step.id, ...outcome });
  }
  const isWhole = [...work.outcomes.values()].every(({ state }) => state === 'done' || state === 'skipped');
  return { outcome: isWhole ? 'done' : 'incomplete', text: await answer(work) };
}

function lackOf({ after }: PlanStep, { agenda, outcomes }: Work): string | undefined {
  const needed = agenda.find(({ id }) => after.includes(id) && outcomes.get(id)?.state === 'stopped');
  return needed && `It needs the step ${needed.tool}, which did not work.`;
}

async function answer(work: Work): Promise<string> {
  const problems: string[] = [];
  for (let tries = 1; tries <= MOST_TRIES; tries++) {
    const reply = readAnswer(await ask(lastQuestion(problems, work), work));
    if (typeof reply === 'string' && reply !== '') return reply;
    if (typeof reply === 'string') problems.push('The answer is empty.');
    else if (await work.calls.repairAll(reply, problems)) tries--;
  }
  return `The model wrote no report. The run made ${count(work.results.all.length, 'call')}.`;
}
