import fs from 'node:fs';
import path from 'node:path';
import * as z from 'zod';
import type { Principal } from '../../model/action';
import { tail, textOfFile } from '../files';
import { HOSTS } from '../hosts';
import { jsonIn } from '../tools';
import { claudeCodeReception } from './claude-code';
import type { Reception, Rewritten } from './reception';
import { argumentsOf, valuesOf } from './reception';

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
  ['writ', { reception: () => 'same', folders: [] }],
]);

const TurnContext = z.object({
  type: z.literal('turn_context'),
  payload: z.object({ approval_policy: z.unknown(), sandbox_policy: z.object({ type: z.string() }) }),
});
const SANDBOX_IS_ON = /"sandbox"\s*:\s*(true|"|\{[^}]*"enabled"\s*:\s*true)/;

/** Its payload does not say whether its sandbox is on. Its transcript does. */
function codexReception(rewritten: Rewritten): Reception {
  const { action, root, where } = rewritten;
  const turn = tail(action.running?.transcript ?? '')
    .split('\n')
    .filter((line) => line.includes('"type":"turn_context"'))
    .flatMap((line) => jsonIn(line, TurnContext)?.payload ?? [])
    .at(-1);
  if (turn?.sandbox_policy.type !== 'danger-full-access') return 'unfit';
  const rules = [HOSTS.codex.folder(where), path.join(root, '.codex')].flatMap((top) =>
    textsIn(path.join(top, 'rules')),
  );
  if (rules.some((text) => /["'](forbidden|prompt)["']/.test(text) && namesProgram(text, rewritten))) return 'unfit';
  return turn.approval_policy === 'untrusted' ? 'may-prompt' : 'same';
}

function copilotReception({ action, where }: Rewritten): Reception {
  const args = argumentsOf(action);
  const has = (...flags: string[]) => flags.some((flag) => args.includes(flag));
  const settings = ['config.json', 'settings.json'].map((name) =>
    textOfFile(path.join(HOSTS.copilot.folder(where), name)),
  );
  const denies = valuesOf(args, '--deny-tool').some((rule) => rule.includes('shell'));
  if (denies || has('--sandbox') || settings.some((text) => SANDBOX_IS_ON.test(text))) return 'unfit';
  return has('--yolo', '--allow-all') || (has('--allow-all-tools') && has('--allow-all-paths')) ? 'same' : 'may-prompt';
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
  if (sandboxed || restricts) return 'unfit';
  const yolo = args.includes('--yolo') || args.includes('-y') || valuesOf(args, '--approval-mode')[0] === 'yolo';
  return yolo ? 'same' : 'may-prompt';
}

function namesProgram(text: string, { wrapped }: Rewritten): boolean {
  const named = new Set(text.split(/[^\w.-]+/));
  return wrapped.some(({ program = '' }) => named.has(program));
}

function textsIn(folder: string): string[] {
  return fs.existsSync(folder) ? fs.readdirSync(folder).map((name) => textOfFile(path.join(folder, name))) : [];
}
