import fs from 'node:fs';
import { onlyContinues } from '../../intent/replies';
import type { LanguageModel } from '../../model/language-model';
import { type PlanTool, sumOf } from '../../model/plan';
import { messageOf } from '../../model/text';
import { kindOf, plannable } from '../../pipeline/plans';
import { newId } from '../../pipeline/session';
import { LONGEST_QUESTION_MS } from '../../planning/agent/dialogue';
import { isReadKind } from '../../planning/agent/effect-set';
import { execute } from '../../planning/agent/run';
import { operationOf } from '../../planning/agent/tools';
import { BUILT_IN_TOOLS } from '../../planning/catalog';
import { makePlan } from '../../planning/planner';
import { type Call, type Ending, isOwnTool, type RunEvent, Task } from '../../protocol/agent';
import type { Parts } from '../parts';
import { borrowedModel } from '../window-calls';
import { GateMediator } from './mediator';

type Send = (event: RunEvent) => void;

/** One run of the plan-first agent, in a session of its own. `signal` aborts when its window cancels it or goes. */
export async function serveTask(body: unknown, parts: Parts, send: Send, signal: AbortSignal): Promise<void> {
  const task = Task.parse(body);
  const ending = await run(task, parts, send, signal).catch(
    (error: unknown): Ending => ({ outcome: 'failed', text: messageOf(error) }),
  );
  send({ type: 'end', ...ending });
}

async function run(task: Task, parts: Parts, send: Send, signal: AbortSignal): Promise<Ending> {
  const { pipeline, models, invocations } = parts;
  if (!fs.existsSync(task.folder)) throw new Error(`The folder ${task.folder} does not exist.`);
  const context = { principal: { host: 'writ', session: `writ-${newId()}` }, cwd: task.folder } as const;
  const session = pipeline.session(context);
  send({ type: 'started', session: context.principal.session });

  // This is the session's only prompt. What the run itself puts to the model is never recorded as one.
  await pipeline.prompt({ ...context, type: 'prompt', text: task.request, attached: task.attached, typed: true });
  const [request] = session.history.prompts;
  if (!request || onlyContinues(request.text))
    throw new Error('Say in your own words what to do. Each task starts afresh, and pasted text is only data.');

  const invoke = (call: Call) => invocations.ask((id) => send({ type: 'invoke', id, call }), signal);
  const mediator = new GateMediator(parts, session, context, invoke, signal);
  const catalog: PlanTool[] = BUILT_IN_TOOLS.map((tool) => ({ ...tool, acts: !isReadKind(tool.name) }));
  for (const tool of plannable(task.tools).filter(({ name }) => !isOwnTool(name))) {
    const kind = await kindOf(tool.name, operationOf({ tool: tool.name, input: {} }, task.folder), session);
    if (kind) mediator.kinds.set(tool.name, kind);
    catalog.push({ ...tool, kind, acts: kind !== undefined && !isReadKind(kind) });
  }
  session.plans.ownRun = mediator;

  const model = metered(borrowedModel(task.model, models.questions, send, signal), send);
  const planning = await makePlan({
    requests: [request.text],
    catalog,
    model,
    samples: task.samples,
    executes: true,
    signal: AbortSignal.timeout(LONGEST_QUESTION_MS),
  });
  signal.throwIfAborted();
  session.record({ type: 'plan', prompt: request.id, planning });
  const { plan, problems } = planning;
  if (!plan) throw new Error(`There is no plan, so nothing was done. ${problems[0]} Try again, or with another model.`);

  const pasted = mediator.readingsOf(null);
  const setting = { request: request.text, pasted, plan, catalog, model, room: task.room, mediator, signal };
  try {
    return await execute({ ...setting, report: send });
  } finally {
    await pipeline.turnEnded({ ...context, type: 'turn-end' });
  }
}

function metered(model: LanguageModel, send: Send): LanguageModel {
  let usage = sumOf([]);
  return {
    name: model.name,
    async ask(question, signal) {
      const answer = await model.ask(question, signal);
      usage = sumOf([usage, { ...answer, calls: 1 }]);
      send({ type: 'usage', usage });
      return answer;
    },
  };
}
