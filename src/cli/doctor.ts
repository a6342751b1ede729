import { agentStatuses } from '../hosts/setup/status';
import { messageOf } from '../model/text';
import { Policies } from '../pipeline/policy-files';
import type { AgentStatus } from '../protocol/editor';
import { EditorClient } from '../protocol/editor-client';
import type { Locations } from '../protocol/locations';
import { serviceInfo } from '../protocol/service-control';
import { Sandbox } from '../sandbox/confine/sandbox';
import { whyNoRehearsal } from '../sandbox/rehearsal/rehearse';
import { installedGit } from '../workspace/git/run';
import { placesFor } from '../workspace/places';
import { recentGaps } from './records';
import { print, printJson, remark, timeOf } from './terminal';

/** Probes each agent's hooks and prints the findings. Returns whether an agent is guarded and nothing is wrong. */
export async function doctor(where: Locations, json: boolean): Promise<boolean> {
  const folders = [...new Set([placesFor(process.cwd(), where).root, process.cwd()])];
  const isSwitchedOff = new Policies(where).isSwitchedOff();
  const statuses = await agentStatuses(where, { folders, probe: true, isSwitchedOff });
  const heard = await lastHeard(where).catch((error: unknown) => {
    remark(
      `Writ's service fails (${messageOf(error)}). \`writ service stop\` ends it, and its log is ${where.serviceLog}.`,
    );
    return undefined;
  });
  const sandbox = new Sandbox(where);
  const unconfined = await sandbox.hiddenRoutes([process.cwd()]);
  const agents = statuses.map((status) => ({
    ...status,
    hiddenRoutes: [...unconfined, ...status.hiddenRoutes],
    lastHeard: heard?.get(status.host) ?? null,
  }));
  const silence = heard
    ? 'never. Start a new session of the agent, and check again'
    : 'not known while no service runs';
  const git = await installedGit().catch((error: unknown) => remark(`Problem: ${messageOf(error)}.`));
  const gaps = recentGaps();
  for (const line of gaps.lines) (json ? remark : print)(line);
  if (json) printJson(agents);
  else
    print(
      ...agents.flatMap((agent) => describe(agent, silence)),
      ...(git ? [`Git: ${git.version}`] : []),
      `Confinement: ${await sandbox.describe()}`,
      await describeRehearsal(),
    );
  return (
    Boolean(git) &&
    !gaps.hasLoss &&
    agents.some(({ connected }) => connected) &&
    agents.every(({ problems }) => problems.length === 0)
  );
}

async function describeRehearsal(): Promise<string> {
  const why = process.env.WRIT_NO_REHEARSAL ? 'WRIT_NO_REHEARSAL is set' : await whyNoRehearsal();
  return why ? `Rehearsal: off, since ${why}. Writ asks about what it cannot compute.` : 'Rehearsal: works';
}

/** Nothing where no service runs, as when Writ is switched off: only the service knows. */
async function lastHeard(where: Locations) {
  if (!(await serviceInfo(where))) return undefined;
  const agents = await new EditorClient(where).call('agents', { folders: [], probe: false });
  return new Map(agents.map((agent) => [agent.host, agent.lastHeard]));
}

function describe(
  { host, label, present, connected, lastHeard, problems, hiddenRoutes }: AgentStatus,
  silence: string,
): string[] {
  const faults = problems.map((problem) => `  Problem: ${problem}`);
  if (!connected)
    return [`${label}: ${present ? `not connected. Run \`writ init --host ${host}\`.` : 'not found'}`, ...faults];
  return [
    `${label}: ${problems.length ? 'connected, but NOT guarded as it should be' : 'connected, and its hook works'}`,
    ...faults,
    `  Last heard from: ${lastHeard ? timeOf(lastHeard) : silence}`,
    '  Hidden from any hook:',
    ...hiddenRoutes.map((route) => `    - ${route}`),
  ];
}
