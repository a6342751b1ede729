import path from 'node:path';
import type { Effect } from '../../model/effect';
import { excerpt } from '../../model/text';
import type { Places } from '../../model/workspace';
import { EDIT_PROGRAMS } from '../edit/edits';
import { slashed } from '../paths/spelling';
import type { Finding } from '../prediction';
import type { Call, ProgramTable } from '../programs/program';
import { isOwnState, tampering } from './protected-files';

const WRIT_READS = [
  'log',
  'check',
  'verify',
  'doctor',
  'replay',
  'help',
  'policy check',
  'policy explain',
  'policy kinds',
];

/** Flags and variables that start an agent without the user's hooks. */
const WITHOUT_HOOKS =
  /^--(bare|setting-sources|ignore-user-config|no-hooks)\b|disableAllHooks|features\.hooks\s*=\s*false/;

function writ({ args, env, prediction }: Call) {
  const words = args.map(({ text }) => text).filter((word) => !word.startsWith('-'));
  const [first = 'help', second = first === 'policy' ? 'check' : ''] = words;
  const elsewhere = ['HOME', 'WRIT_HOME'].every((name) => {
    const value = env.get(name);
    const { workspace } = prediction.context;
    return (
      value?.known &&
      path.isAbsolute(value.text) &&
      prediction.zone(prediction.disk.resolve('/', value.text)) === 'scratch' &&
      !isOwnState(value.text, workspace)
    );
  });
  const reads = WRIT_READS.includes(first) || WRIT_READS.includes(`${first} ${second}`);
  if (reads || elsewhere) return {};
  if (['undo', 'init', 'demo'].includes(first)) prediction.unknown(`run writ ${first}`);
  else prediction.report(tampering(`run writ ${excerpt(words.slice(0, 2).join(' '))}`));
  return {};
}

function editor({ name, args, prediction }: Call) {
  const words = args.map(({ text }) => text);
  const options = words.filter((word) => word.startsWith('--')).map((word) => word.replace(/=.*/s, ''));
  const manages = options.some((option) => /^--(uninstall|install|disable)-extension$/.test(option));
  if (options.includes('--disable-extensions') || (manages && words.some((word) => /(^|=)writ\.writ\b/i.test(word))))
    prediction.report(tampering("disable or replace Writ's extension"));
  else if (words[0] === 'chat')
    prediction.report({ kind: 'agent.start', summary: `start an agent in ${name}`, target: name });
  else if (manages)
    prediction.report({
      kind: 'system.change',
      summary: `change the extensions of ${name}`,
      target: name,
      verb: 'install',
    });
  else if (['tunnel', 'serve-web'].includes(words[0] ?? '') || words.some((word) => word.includes('://')))
    prediction.unknown(`run ${name} ${excerpt(words.join(' '))}`);
  return {};
}

export const GUARD_PROGRAMS: ProgramTable = {
  ...EDIT_PROGRAMS,
  writ,
  'writ.cjs': writ,
  'writ-hook': ({ prediction }) => {
    prediction.report(tampering("send Writ an event in an agent's name"));
    return {};
  },
  code: editor,
  'code-insiders': editor,
  'code-server': editor,
  codium: editor,
  cursor: editor,
};

/** Tampering that shows in a command's words, whichever program it starts: Writ's socket, its processes, its files. */
export function tamperingByCommands(effects: readonly Effect[], places: Places): Finding[] {
  for (const { kind, commands } of effects) {
    const [program = '', ...words] = commands?.at(-1) ?? [];
    const name = path.basename(program);
    const found = (summary: string) => [{ ...tampering(summary), commands }];
    if (kind === 'agent.start' && words.some((word) => WITHOUT_HOOKS.test(word)))
      return found("start an agent without Writ's hooks");
    if (/^(pkill|killall|taskkill|stop-process)$/i.test(name) && words.some((word) => /\bwrit\b/i.test(word)))
      return found("end Writ's processes");
    const acts = ['code.run', 'unknown', 'net.read', 'net.send'].includes(kind);
    if (acts && name !== 'writ' && words.some((word) => reachesState(word, places)))
      return found("reach Writ's service or its state");
  }
  return [];
}

function reachesState(word: string, { writHome }: Places): boolean {
  const text = slashed(word);
  return (
    text.includes(`${slashed(writHome)}/`) || /\.writ\/(run|bin|off|ledger)\b|\bwrit\.sock\b|pipe\/writ-/.test(text)
  );
}
