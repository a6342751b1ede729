import { isDeepStrictEqual } from 'node:util';
import * as vscode from 'vscode';
import * as z from 'zod';
import { describeUsage, type Planning, sumOf, Usage } from '../../model/plan';
import { messageOf } from '../../model/text';
import { EditorClient } from '../../protocol/editor-client';
import { Samples } from '../../protocol/planning';
import { type Commands, notify } from '../commands';
import type { Connection } from '../connection';
import type { Records } from '../records';
import { label } from '../wording/safe-text';
import { choosePlanner } from './choice';
import { describeStep, isStruck } from './graph';
import { chosenModel, plannerSettings } from './models';

const SPENT = 'planner.usage';
const MESSAGE_MS = 10_000;

const Step = z.object({ session: z.string(), prompt: z.string(), step: z.string() });

/** Lends the chosen model to the service. With none chosen, it only listens for the setting. */
export function planningCommands(connection: Connection, records: Records, context: vscode.ExtensionContext): Commands {
  const { secrets, globalState, subscriptions } = context;
  const spent = () => Usage.safeParse(globalState.get(SPENT)).data ?? sumOf([]);
  let lending = new AbortController();
  let hasWarned = false;

  /** A model that stays broken is announced once, and after that only in passing. */
  function warn(problem: string): void {
    const message = `Writ has no plan, so its rules alone decide. ${problem}`;
    if (hasWarned) vscode.window.setStatusBarMessage(label(message), MESSAGE_MS);
    else notify('warning', message, { 'Choose Model': ['writ.choosePlanner'] });
    hasWarned = true;
  }

  async function planned({ plan, problems, usage }: Planning): Promise<void> {
    if (plan) hasWarned = false;
    else warn(problems[0] ?? '');
    await globalState.update(SPENT, sumOf([spent(), usage]));
  }

  async function lend(): Promise<void> {
    lending.abort();
    lending = new AbortController();
    const { signal } = lending;
    // The demo's scripted agent must cost nothing.
    if (connection.stage) return;
    const model = await chosenModel(secrets).catch((error: unknown) => warn(messageOf(error)));
    if (!model || signal.aborted) return;
    const samples = Samples.catch(3).parse(plannerSettings().get('samples'));
    const offer = { folders: connection.folders, samples, tools: mcpTools() };
    try {
      for await (const event of new EditorClient(connection.where).lend(offer, model, signal)) {
        if (event.type !== 'planned') continue;
        await planned(event.planning);
        // MCP servers start late, and VS Code has no event for a change of tools.
        if (!isDeepStrictEqual(mcpTools(), offer.tools)) lendAgain();
      }
    } catch (error) {
      if (!signal.aborted) throw error;
    }
  }

  /** With a step from the graph, the list holds only that one, and asks to confirm it. */
  async function strikeStep(argument: unknown): Promise<void> {
    const wanted = Step.safeParse(argument).data;
    const session = wanted?.session ?? (await records.sessions())[0]?.session;
    const plans = session ? (await records.session(session)).plans : [];
    const planning = plans?.findLast(({ prompt }) => !wanted || prompt === wanted.prompt);
    const steps = (planning?.plan?.steps ?? []).filter(
      (step) =>
        (wanted ? step.id === wanted.step : step.acts || step.replan.length > 0) &&
        planning &&
        !isStruck(step, planning),
    );
    if (!session || !planning || steps.length === 0)
      return notify('information', 'The latest request has no step to strike.');
    const chosen = await vscode.window.showQuickPick(
      steps.map((step) => ({ label: label(step.tool), description: label(describeStep(step)), step: step.id })),
      { title: 'Strike a step', placeHolder: 'Until your next request, Writ asks before the agent takes it.' },
    );
    if (chosen) await connection.call('strike', { session, prompt: planning.prompt, step: chosen.step });
  }

  const lendAgain = connection.batched(0, lend);
  connection.on(['connected'], lendAgain);
  subscriptions.push(
    vscode.workspace.onDidChangeConfiguration((change) => change.affectsConfiguration('writ.planner') && lendAgain()),
    secrets.onDidChange(lendAgain),
    { dispose: () => lending.abort() },
  );
  return {
    'writ.choosePlanner': () => choosePlanner(secrets),
    'writ.strikeStep': strikeStep,
    'writ.showPlanningUsage': () => notify('information', `Planning has used ${describeUsage(spent())}.`),
  };
}

function mcpTools() {
  return vscode.lm.tools
    .filter(({ name }) => name.startsWith('mcp_'))
    .map(({ name, description, inputSchema }) => ({ name, description, parameters: inputSchema }));
}
