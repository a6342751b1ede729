import fs from 'node:fs';
import { HostName } from '../../model/action';
import { HOST_TRAITS } from '../../model/hosts';
import { programPaths } from '../../model/programs';
import { HOSTS } from '../hosts';
import { hookScript, offSwitch } from './client-scripts';
import { type Installation, onWindows, reconnect } from './host-setup';
import { probe } from './probe';

export interface HookStatus {
  host: HostName;
  label: string;
  present: boolean;
  connected: boolean;
  probed: boolean | null;
  problems: string[];
  hiddenRoutes: string[];
}

const EVERY_HOST_HIDES = [
  'What an allowed script, git hook or MCP server goes on to do',
  "Another hook's rewrite of a call that Writ has already judged: Writ notices it only afterwards",
];

/** Whether each agent's hooks are in place and can run in these workspaces. Without `probe` it starts no process. */
export async function agentStatuses(
  where: Installation,
  options: { folders: readonly string[]; probe: boolean; isSwitchedOff: boolean },
): Promise<HookStatus[]> {
  const statuses: HookStatus[] = [];
  for (const host of HostName.options) {
    const agent = HOSTS[host];
    const { connected, gate, problems } = inspect(host, where, options.folders);
    if (connected && options.isSwitchedOff)
      problems.unshift(`Writ is switched off. Delete ${offSwitch(where)} to switch it on.`);
    const probed = options.probe && gate !== undefined;
    const fault = probed && (await probeCallers(host, gate, where));
    statuses.push({
      host,
      label: agent.label,
      present: isPresent(host, where),
      connected,
      probed: probed ? !fault : null,
      problems: fault && problems.length === 0 ? [fault] : problems,
      hiddenRoutes: [...agent.hiddenRoutes, ...EVERY_HOST_HIDES],
    });
  }
  return statuses;
}

async function probeCallers(host: HostName, gate: string, where: Installation): Promise<string | undefined> {
  for (const caller of HOSTS[host].callers(where)) {
    const fault = await probe(caller, gate, where);
    const { host: calling } = caller.adapter;
    if (fault) return calling === host ? fault : `${HOST_TRAITS[calling].label} runs these hooks too. ${fault}`;
  }
  return undefined;
}

export function inspect(host: HostName, where: Installation, workspaces: readonly string[]) {
  const found = HOSTS[host].hooks(where).inspect();
  if (!found.connected) return found;
  const problems = [
    !fs.existsSync(hookScript(where)) &&
      `${hookScript(where)} is missing, so every call is blocked. ${reconnect(host)}`,
    ...found.problems,
    ...(HOSTS[host].problems?.(where, workspaces) ?? []),
  ];
  return { ...found, problems: problems.filter((problem) => problem !== false) };
}

/** Whether the agent seems to be installed. */
export function isPresent(host: HostName, where: Installation): boolean {
  const { folder, program, otherSigns } = HOSTS[host];
  const names = onWindows(where) ? [`${program}.exe`, `${program}.cmd`] : [program];
  const programs = names.flatMap((name) => programPaths(name, where.env));
  return [folder(where), ...programs, ...(otherSigns?.(where) ?? [])].some(fs.existsSync);
}
