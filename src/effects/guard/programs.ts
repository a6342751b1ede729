import path from 'node:path';
import type { Effect } from '../../model/effect';
import { excerpt } from '../../model/text';
import type { Places } from '../../model/workspace';
import { unresolved } from '../data';
import { EDIT_PROGRAMS } from '../edit/edits';
import { type Finding, protectedField } from '../finding';
import { slashed } from '../paths/spelling';
import type { Prediction } from '../prediction';
import { Options } from '../programs/options';
import type { ProgramCall, ProgramTable } from '../programs/program';
import { isOwnState, ownFileIn, tampering } from './protected-files';

const WRIT_READS = [
  'log',
  'check',
  'verify',
  'doctor',
  'replay',
  'help',
  'answers list',
  'policy check',
  'policy explain',
  'policy kinds',
  'confine status',
];

const DEFAULT_SUBCOMMANDS = new Map([
  ['answers', 'list'],
  ['policy', 'check'],
  ['confine', 'status'],
]);

/** What `writ confine allow` does with each of its options. */
const OPENINGS = new Map([
  ['--port', (value: string) => `let confined code reach this machine's port ${value}`],
  ['--host', (value: string) => `let confined code reach ${value}`],
  ['--read', (value: string) => `let confined code read ${value}`],
  ['--write', (value: string) => `let confined code change ${value}`],
  ['--command', (value: string) => `let "${value}" run with no sandbox`],
]);

/** Flags and variables that start an agent without the user's hooks. */
const WITHOUT_HOOKS =
  /^--(bare|setting-sources|ignore-user-config|no-hooks|no-extensions|agent-dir|pure|safe-mode)\b|^-ne$|disableAllHooks|features\.hooks\s*=\s*false/;

function writ({ args, env, prediction }: ProgramCall) {
  const words = args.map(({ text }) => text).filter((word) => !word.startsWith('-'));
  const [first = 'help', second = DEFAULT_SUBCOMMANDS.get(first) ?? ''] = words;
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
  const lists = first === 'undo' && args[1]?.text === '--list';
  const suggests = args.map(({ text }) => text).join(' ') === 'policy suggest --json';
  const reads = lists || suggests || WRIT_READS.includes(first) || WRIT_READS.includes(`${first} ${second}`);
  // It quotes the lines that values came from.
  if (first === 'why') return { stdout: unresolved('', [{ kind: 'issue', name: 'text that `writ why` quotes' }]) };
  if (reads || elsewhere) return {};
  if (first === 'confine' && second === 'allow' && args.every(({ known }) => known)) reportOpenings(args, prediction);
  else if (['undo', 'init', 'demo'].includes(first)) prediction.unknown(`run writ ${first}`);
  else prediction.report(tampering(`run writ ${excerpt(words.slice(0, 2).join(' '))}`));
  return {};
}

function reportOpenings(args: ProgramCall['args'], prediction: ProgramCall['prediction']): void {
  let describe: ((value: string) => string) | undefined;
  for (const word of args.flatMap(({ text }) => (text.startsWith('--') ? text.split(/=(.*)/s, 2) : text))) {
    if (OPENINGS.has(word)) describe = OPENINGS.get(word);
    else if (describe) prediction.report({ kind: 'sandbox.open', summary: describe(excerpt(word)), target: word });
  }
}

function editor({ name, args, prediction }: ProgramCall) {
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
      fields: new Options(args, { valued: '--install-extension' })
        .values('--install-extension')
        .map(({ text }) => protectedField('package', text)),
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
  'writ-confine': ({ prediction }) => {
    prediction.report(tampering("start Writ's sandbox under a lease of its own choice"));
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

function reachesState(word: string, places: Places): boolean {
  const { writHome } = places;
  const text = slashed(ownFileIn(word, places) ?? word);
  return (
    text.includes(`${slashed(writHome)}/`) || /\.writ\/(run|bin|off|ledger)\b|\bwrit\.sock\b|pipe\/writ-/.test(text)
  );
}

/** They show, find or save what is already there. */
const HARMLESS = [
  'vscode.open',
  'vscode.diff',
  'revealInExplorer',
  'markdown.showPreview',
  'markdown.showPreviewToSide',
  'editor.action.formatDocument',
  'editor.action.organizeImports',
  'typescript.restartTsServer',
  'workbench.action.files.save',
  'workbench.action.files.saveAll',
  'workbench.action.findInFiles',
  'workbench.actions.view.problems',
  'workbench.view.explorer',
  'workbench.view.scm',
];

const RUNS_CODE = new Map([
  ['testing.runAll', "run the project's tests"],
  ['notebook.cell.execute', 'run a notebook cell'],
]);

/** One of Writ's commands, its views or the extension's id, alone or in a link. */
const NAMES_WRIT = /("|command:|:\/\/|view\.extension\.)writ[."]/i;

/** They stop the extension, or press keys and buttons that may be its own. */
const REACHES_WRIT =
  /disableAll|disableExtensions|extension\.bisect|acceptSelectedQuickOpenItem|submitComment|acceptPrimaryAction|^list\.select/i;

/** A command that an agent runs through the editor. Arguments count too: `runCommands` and links can start others. */
export function predictEditorCommand(prediction: Prediction, { id, args }: { id: string; args: unknown }): void {
  const words = JSON.stringify([id, args]);
  const running = RUNS_CODE.get(id);
  if (NAMES_WRIT.test(words)) prediction.report(tampering("use Writ's own commands, which are for the user"));
  else if (words.split('"').some((word) => REACHES_WRIT.test(word)))
    prediction.report(tampering(`run ${excerpt(id)}, which can act on Writ`));
  else if (running) {
    prediction.report({ kind: 'code.run', summary: running, target: id });
    prediction.inexact("it runs the project's code");
  } else if (!HARMLESS.includes(id) || /command:|vscode(-\w+)?:/i.test(words))
    prediction.unknown(`run the editor command ${excerpt(`${id} ${JSON.stringify(args) ?? ''}`)}`);
}
