import * as vscode from 'vscode';
import * as z from 'zod';
import { describeUsage } from '../../model/plan';
import { label } from '../../wording/safe-text';
import { type Commands, notify } from '../commands';
import type { Connection } from '../connection';
import { describeStep, isStruck } from '../graph/plans';
import type { Records } from '../records';

/** With no model chosen, it only listens for the setting, and the planner's code stays unloaded. */
export function planningCommands(connection: Connection, records: Records, context: vscode.ExtensionContext): Commands {
  const { secrets, globalState, subscriptions } = context;
  let lending = new AbortController();

  const lendAgain: () => void = connection.batched(0, async () => {
    lending.abort();
    lending = new AbortController();
    const { signal } = lending;
    // The demo's scripted agent must cost nothing.
    if (connection.demo || vscode.workspace.getConfiguration('writ.planner').get('source') === 'off') return;
    await (await import('./lending')).lend(connection, context, lendAgain, signal);
  });
  connection.on(['connected'], lendAgain);
  subscriptions.push(
    vscode.workspace.onDidChangeConfiguration((change) => change.affectsConfiguration('writ.planner') && lendAgain()),
    secrets.onDidChange(lendAgain),
    { dispose: () => lending.abort() },
  );
  return {
    'writ.choosePlanner': async () => (await import('./choice')).choosePlanner(secrets),
    'writ.strikeStep': (argument) => strikeStep(connection, records, argument),
    'writ.showPlanningUsage': async () => {
      const { spent } = await import('./models');
      notify('information', `Planning and tasks have used ${describeUsage(spent(globalState))}.`);
    },
  };
}

const StepAddress = z.object({ session: z.string(), prompt: z.string(), step: z.string() });

/** With a step from the graph, the list holds only that one, and asks to confirm it. */
async function strikeStep(connection: Connection, records: Records, argument: unknown): Promise<void> {
  const wanted = StepAddress.safeParse(argument).data;
  const session = wanted?.session ?? (await records.sessions())[0]?.session;
  const plans = session ? (await records.session(session)).plans : [];
  const planning = plans?.findLast(({ prompt }) => !wanted || prompt === wanted.prompt);
  const steps = (planning?.plan?.steps ?? []).filter(
    (step) =>
      (wanted ? step.id === wanted.step : step.acts || step.replan.length > 0) && planning && !isStruck(step, planning),
  );
  if (!session || !planning || steps.length === 0)
    return notify('information', 'The latest request has no step to strike.');
  const chosen = await vscode.window.showQuickPick(
    steps.map((step) => ({ label: label(step.tool), description: label(describeStep(step)), step: step.id })),
    { title: 'Strike a step', placeHolder: 'Until your next request, no agent takes it without asking.' },
  );
  if (chosen) await connection.call('strike', { session, prompt: planning.prompt, step: chosen.step });
}
