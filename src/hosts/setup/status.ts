import fs from 'node:fs';
import path from 'node:path';
import { HostName } from '../../model/action';
import { listed, messageOf } from '../../model/text';
import { HOSTS } from '../hosts';
import { hookScript, offSwitch } from './client-scripts';
import { entriesFor, settingsFile } from './connect';
import { isWanted, writHooks } from './hook-entries';
import { type Installation, onWindows, variable, type WritHook } from './host-setup';
import { probe } from './probe';
import { beyondJson, readSettings } from './settings-file';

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
  options: { folders: readonly string[]; probe: boolean },
): Promise<HookStatus[]> {
  const statuses: HookStatus[] = [];
  for (const host of HostName.options) {
    const agent = HOSTS[host];
    const { hooks, problems } = inspect(host, where, options.folders);
    const gate = options.probe ? hooks.find(({ event }) => agent.adapter.events[event] === 'proposal') : undefined;
    const fault = gate && (await probe(agent, gate, where));
    statuses.push({
      host,
      label: agent.label,
      present: isPresent(host, where),
      connected: hooks.length > 0,
      probed: gate ? !fault : null,
      problems: fault && problems.length === 0 ? [fault] : problems,
      hiddenRoutes: [...agent.hiddenRoutes, ...EVERY_HOST_HIDES],
    });
  }
  return statuses;
}

export function inspect(
  host: HostName,
  where: Installation,
  workspaces: readonly string[],
): { hooks: WritHook[]; problems: string[] } {
  const file = settingsFile(host, where);
  let text: string;
  let hooks: WritHook[];
  try {
    text = readSettings(file) ?? '';
    hooks = text.trim() ? writHooks(file, text) : [];
  } catch (error) {
    return { hooks: [], problems: [`${messageOf(error)}. Repair it: the agent may not load its hooks.`] };
  }
  if (hooks.length === 0) return { hooks, problems: [] };

  const entries = entriesFor(host, where);
  const wrong = [...entries.keys()].filter(
    (event) => !hooks.some((hook) => hook.event === event && isWanted(hook, entries)),
  );
  const repair = `Connect the agent again, or run \`writ init --host ${host}\`.`;
  const { label, tolerates } = HOSTS[host];
  const refused = beyondJson(text).filter((extra) => extra !== tolerates);
  const problems = [
    refused.length > 0 &&
      `${label} loads nothing from ${file}, Writ's hooks included, while it has ${listed(refused)}. Make it plain JSON.`,
    fs.existsSync(offSwitch(where)) && `Writ is switched off. Delete ${offSwitch(where)} to switch it on.`,
    !fs.existsSync(hookScript(where)) && `${hookScript(where)} is missing, so every call is blocked. ${repair}`,
    wrong.length > 0 && `Writ's hooks for ${listed(wrong)} in ${file} are missing or were changed. ${repair}`,
    ...HOSTS[host].problems(where, workspaces, hooks),
  ];
  return { hooks, problems: problems.filter((problem) => problem !== false) };
}

/** Whether the agent seems to be installed. */
export function isPresent(host: HostName, where: Installation): boolean {
  const { folder, program, otherSigns } = HOSTS[host];
  const names = onWindows(where) ? [`${program}.exe`, `${program}.cmd`] : [program];
  const onPath = (variable(where, 'PATH') ?? '')
    .split(path.delimiter)
    .flatMap((place) => names.map((name) => path.join(place, name)));
  return [folder(where), ...onPath.filter(path.isAbsolute), ...(otherSigns?.(where) ?? [])].some(fs.existsSync);
}
