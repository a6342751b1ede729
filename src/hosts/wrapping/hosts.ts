import fs from 'node:fs';
import path from 'node:path';
import * as z from 'zod';
import type { Principal } from '../../model/action';
import { tail, textOfFile } from '../files';
import { HOSTS } from '../hosts';
import { jsonIn } from '../tools';
import { claudeCodeReception } from './claude-code';
import type { Reception, Rewritten } from './reception';
import { argumentsOf, valuesOf, withPrompt } from './reception';

interface Wrapping {
  reception(rewritten: Rewritten): Reception;
  /** The folders of a project from which the running agent takes hooks or settings. */
  folders: string[];
}

/** The hosts whose commands Writ can confine. */
export const WRAPPING = new Map<Principal['host'], Wrapping>([
  ['claude-code', { reception: claudeCodeReception, folders: ['.claude'] }],
  ['codex', { reception: codexReception, folders: ['.codex'] }],
  ['copilot', { reception: copilotReception, folders: ['.github', '.claude'] }],
  ['gemini', { reception: geminiReception, folders: ['.gemini'] }],
  ['opencode', { reception: opencodeReception, folders: ['.opencode'] }],
  ['pi', { reception: () => 'runs', folders: ['.pi'] }],
  ['vscode-local', { reception: vscodeReception, folders: ['.github', '.vscode'] }],
  ['writ', { reception: () => 'runs', folders: [] }],
]);

const TurnContext = z.object({
  type: z.literal('turn_context'),
  payload: z.object({ sandbox_policy: z.object({ type: z.string() }) }),
});
const SANDBOX_IS_ON = /"sandbox"\s*:\s*(true|"(?!false)|\{[^}]*"enabled"\s*:\s*true)/;

/** Its payload does not say whether its sandbox is on. Its transcript does. */
function codexReception(rewritten: Rewritten): Reception {
  const { action, root, where } = rewritten;
  const turn = tail(action.transcript ?? '')
    .split('\n')
    .filter((line) => line.includes('"type":"turn_context"'))
    .flatMap((line) => jsonIn(line, TurnContext)?.payload ?? [])
    .at(-1);
  if (!turn) return 'unfit';
  if (turn.sandbox_policy.type !== 'danger-full-access') return 'own-sandbox';
  const rules = [HOSTS.codex.folder(where), path.join(root, '.codex')].flatMap((top) =>
    textsIn(path.join(top, 'rules')),
  );
  if (rules.some((text) => /["'](forbidden|prompt)["']/.test(text) && namesProgram(text, rewritten))) return 'unfit';
  return 'runs';
}

function copilotReception({ action, where }: Rewritten): Reception {
  const args = argumentsOf(action);
  const has = (...flags: string[]) => flags.some((flag) => args.includes(flag));
  const settings = ['config.json', 'settings.json'].map((name) =>
    textOfFile(path.join(HOSTS.copilot.folder(where), name)),
  );
  const denies = valuesOf(args, '--deny-tool').some((rule) => rule.includes('shell'));
  if (has('--sandbox') || settings.some((text) => SANDBOX_IS_ON.test(text))) return 'own-sandbox';
  if (denies) return 'unfit';
  return has('--yolo', '--allow-all') || (has('--allow-all-tools') && has('--allow-all-paths'))
    ? 'runs'
    : withPrompt(args);
}

function geminiReception(rewritten: Rewritten): Reception {
  const { action, root, where } = rewritten;
  const args = argumentsOf(action);
  const tops = [HOSTS.gemini.folder(where), path.join(root, '.gemini')];
  const settings = tops.map((top) => textOfFile(path.join(top, 'settings.json')));
  const policies = tops.flatMap((top) => textsIn(path.join(top, 'policies')));
  const sandboxed =
    args.includes('--sandbox') || args.includes('-s') || settings.some((text) => SANDBOX_IS_ON.test(text));
  const restricts = [...settings, ...policies].some(
    (text) => /"(deny|ask_user|exclude|excludeTools|core|coreTools)"/.test(text) && namesProgram(text, rewritten),
  );
  if (sandboxed) return 'own-sandbox';
  if (restricts) return 'unfit';
  const yolo = args.includes('--yolo') || args.includes('-y') || valuesOf(args, '--approval-mode')[0] === 'yolo';
  const allowsLauncher = [...args, ...settings, ...policies].some((text) => text.includes('writ-confine'));
  return yolo || allowsLauncher ? 'runs' : withPrompt(args);
}

const EDITORS = ['Code', 'Code - Insiders', 'VSCodium'];
const Unsandboxed = z.object({ requestUnsandboxedExecution: z.literal(true) });

/** It prompts for what no rule approves, and the launcher is approved by none until the user says so. */
function vscodeReception({ action, root, where: { home } }: Rewritten): Reception {
  const folders = [
    path.join(root, '.vscode'),
    ...['.config', 'Library/Application Support'].flatMap((top) =>
      EDITORS.map((name) => path.join(home, top, name, 'User')),
    ),
    ...['.vscode-server/data/Machine', '.local/share/code-server/User'].map((name) => path.join(home, name)),
  ];
  const setting = /^[\s{]*"chat\.agent\.sandbox\.enabled"\s*:\s*"?(\w+)/m;
  const [value = ''] = folders.flatMap(
    (folder) => setting.exec(textOfFile(path.join(folder, 'settings.json')))?.[1] ?? [],
  );
  return /^(on|true)$/.test(value) && !Unsandboxed.safeParse(action.input).success ? 'own-sandbox' : 'runs';
}

/** A command that no rule names falls under the same wildcard with the launcher as without it. */
function opencodeReception(rewritten: Rewritten): Reception {
  const { root, where } = rewritten;
  const tops = [HOSTS.opencode.folder(where), root, path.join(root, '.opencode')];
  const settings = tops.flatMap((top) => [
    ...['opencode.json', 'opencode.jsonc'].map((name) => textOfFile(path.join(top, name))),
    ...(top === root ? [] : ['agent', 'agents'].flatMap((name) => textsIn(path.join(top, name)))),
  ]);
  const rules = settings.flatMap((text) => text.match(/[^\n{,]+:\s*["']?(allow|ask|deny)\b/g) ?? []);
  const restricts = rules.some((rule) => !rule.endsWith('allow'));
  return restricts && namesProgram(rules.join('\n'), rewritten) ? 'unfit' : 'runs';
}

function namesProgram(text: string, { wrapped }: Rewritten): boolean {
  const named = new Set(text.split(/[^\w.-]+/));
  return wrapped.some(({ program = '' }) => named.has(program));
}

function textsIn(folder: string): string[] {
  return fs.existsSync(folder) ? fs.readdirSync(folder).map((name) => textOfFile(path.join(folder, name))) : [];
}
