import path from 'node:path';
import { digest } from '../../model/digest';
import { HOST_TRAITS } from '../../model/hosts';
import { managedPolicyFile } from '../../model/managed-policy';
import { isWithin } from '../../model/paths';
import { listed } from '../../model/text';
import type { Places, Workspace } from '../../model/workspace';
import { decoded } from '../data';
import type { Finding } from '../finding';
import type { FileTextChange } from '../formats/format';
import { folded, slashed } from '../paths/spelling';
import { parseSettings, settingsFileAt, switchesFlipped, valueAt } from './switches';

const USER_FILES = Object.values(HOST_TRAITS).flatMap(({ userFiles = [] }) => userFiles);
const PROJECT_FILES = [
  '.writ/policy.json',
  ...Object.values(HOST_TRAITS).flatMap(({ projectFiles = [] }) => projectFiles),
];

/** Where Writ's hooks may be whole files: a plugin, or a script that is named after its event. */
const HOOK_FILE = /\/(writ\.js|cline\/hooks\/[^/]+)$/;

/** In every hook command that Writ installs. */
const HOOK_CLIENT = 'writ-hook';

export function tampering(summary: string): Finding {
  return { kind: 'guard.tamper', summary };
}

/** The `guard.tamper` effects of changing or removing a file or folder. */
export async function tamperingByChange(change: FileTextChange, places: Places): Promise<Finding[]> {
  const { shown } = change;
  const name = folded(slashed(change.path));
  const writHome = folded(slashed(places.writHome));
  if (isOwnState(change.path, places)) return [tampering(`change Writ's own files (${shown})`)];
  if (/\/extensions\/writ\.writ-[^/]*(\/|$)/.test(name)) return [tampering("change Writ's extension")];
  if (name === folded(slashed(managedPolicyFile(places.platform)))) return [tampering("change Writ's managed policy")];
  if (name.endsWith('/.writ/policy.json') && isWithin(places.root, change.path))
    return change.restored ? restrictionsDropped(change) : [tampering(`change Writ's policy (${shown})`)];
  if (writHome.startsWith(`${name}/`) && (await change.after()) === null)
    return [tampering(`remove ${shown}, which holds Writ`)];
  if (HOOK_FILE.test(name) && (await change.before())?.includes(HOOK_CLIENT))
    return [tampering(`change or remove Writ's hooks in ${shown}`)];
  // By content as well as by name, because the user's settings may be a link into a folder of dotfiles.
  const isSettings = settingsFileAt(change.path) ?? /(settings|hooks|writ)[^/]*\.json$/.test(name);
  return isSettings ? tamperingWithSettings(change) : [];
}

/** Git may put another version of the policy in place, as a switch or a stash does. That asks if it would forbid less. */
async function restrictionsDropped(change: FileTextChange): Promise<Finding[]> {
  const [before, after] = [restrictionsIn(await change.before()), restrictionsIn(await change.after())];
  if (before.every((restriction) => after.includes(restriction))) return [];
  const summary = `${(await change.after()) === null ? 'remove' : 'replace'} Writ's policy (${change.shown})`;
  return [{ kind: 'config.change', summary, concern: { type: 'drops-policy' } }];
}

/** A digest of each rule and setting that may tighten something. A broken policy, which asks about everything, is one. */
function restrictionsIn(text: string | null | undefined): string[] {
  const policy = parseSettings('policy.json', text ?? '');
  if (typeof policy !== 'object' || policy === null) return [digest(text)];
  const { $schema, version, trust, rules, ...settings } = policy as Record<string, unknown>;
  const stopping = [rules ?? []].flat().filter((rule) => valueAt(rule, 'verdict') !== 'allow');
  return [...stopping, ...Object.entries(settings)].map((restriction) => digest(restriction));
}

async function tamperingWithSettings(change: FileTextChange): Promise<Finding[]> {
  const { shown } = change;
  const [oldText, newText] = [await change.before(), await change.after()];
  const [before, after] = [oldText, newText].map((text) => parseSettings(change.path, text ?? ''));
  const installed = writsEntries(before);
  const file =
    settingsFileAt(change.path) ?? (installed.length > 0 ? settingsFileAt('/.claude/settings.json') : undefined);
  if (!file) return [];
  if (newText === undefined && installed.length === 0)
    return [
      {
        kind: 'unknown',
        summary: `change ${shown}, which can turn Writ's hooks off, in a way that is known only when it runs`,
      },
    ];

  const kept = writsEntries(after);
  if (installed.some((entry) => !kept.includes(entry))) return [tampering(`change or remove Writ's hooks in ${shown}`)];
  const flipped = switchesFlipped(file, before, after);
  return flipped.length > 0 ? [tampering(`turn Writ's hooks off with ${listed(flipped)} in ${shown}`)] : [];
}

/** Each entry that runs Writ, with its event, matcher and timeout, since changing any of them can disable it. */
function writsEntries(settings: unknown): string[] {
  return Object.entries(valueAt(settings, 'hooks') ?? {}).flatMap(([event, entries]) =>
    [entries]
      .flat()
      .filter((entry) => JSON.stringify(entry).includes(HOOK_CLIENT))
      .map((entry) => digest([event, entry])),
  );
}

/** The editor's secret approves actions, and snapshots hold old copies of secret files. */
export function tamperingByRead(file: string, places: Places): Finding[] {
  if (!isOwnState(file, places)) return [];
  const harmless = /^(policy\.json|run\/service\.log|bin(\/.*)?)$/.test(slashed(path.relative(places.writHome, file)));
  return harmless ? [] : [tampering("read Writ's private state")];
}

/** The files to check after a command whose effect was not known. */
export function protectedFiles({ home, root, writHome }: Places): string[] {
  return [
    ...USER_FILES.map((name) => path.join(home, name)),
    ...PROJECT_FILES.map((name) => path.join(root, name)),
    ...['off', `bin/${HOOK_CLIENT}`, 'policy.json', 'accepted.json'].map((name) => path.join(writHome, name)),
  ];
}

/** The setting in this file that turns hooks off, if there is one. */
export function switchedOffBy(file: string, workspace: Workspace): string | undefined {
  const settings = settingsFileAt(file);
  return settings && switchesFlipped(settings, {}, parseSettings(file, decoded(workspace.read(file))))[0];
}

/** The file of Writ's that an unresolved word names through the variable WRIT_HOME, whose value no hook shows. */
export function ownFileIn(word: string, { writHome }: Places): string | undefined {
  const variable = /^(\$(env:)?WRIT_HOME|\$\{WRIT_HOME\b[^}]*\}|%WRIT_HOME%)(?=[/\\]|$)/.exec(word)?.[0];
  return variable && path.join(writHome, word.slice(variable.length));
}

export function isOwnState(file: string, { writHome }: Places): boolean {
  return isWithin(folded(writHome), folded(file));
}
