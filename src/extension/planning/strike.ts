import * as vscode from 'vscode';
import * as z from 'zod';
import { notify } from '../commands';
import type { Connection } from '../connection';
import type { Records } from '../records';
import { label } from '../wording/safe-text';
import { describeStep, isStruck } from './graph';

const Step = z.object({ session: z.string(), prompt: z.string(), step: z.string() });

/** With a step from the graph, the list holds only that one, and asks to confirm it. */
export async function strikeStep(connection: Connection, records: Records, argument: unknown): Promise<void> {
  const wanted = Step.safeParse(argument).data;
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
