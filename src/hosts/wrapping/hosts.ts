import fs from 'node:fs';
import path from 'node:path';
import * as z from 'zod';
import type { Principal } from '../../model/action';
import { tail } from '../claude-code/transcript';
import { AGENTS } from '../setup/agents';
import { jsonIn } from '../tools';
import { claudeCodeStance } from './claude-code';
import { argumentsOf, type Question, type Stance, textOfFile, valuesOf } from './stance';

interface Wrapping {
  stance(question: Question): Stance;
  /** The folders of a project from which the running agent takes hooks or settings. */
  folders: string[];
}

/** The hosts whose commands Writ can confine. */
export const WRAPPING = new Map<Principal['host'], Wrapping>([
  ['claude-code', { stance: claudeCodeStance, folders: ['.claude'] }],
  ['codex', { stance: codexStance, folders: ['.codex'] }],
  ['copilot', { stance: copilotStance, folders: ['.github', '.claude'] }],
  ['gemini', { stance: geminiStance, folders: ['.gemini'] }],
  ['writ', { stance: () => 'same', folders: [] }],
]);

const TurnContext = z.object({
  type: z.literal('turn_context'),
  payload: z.object({ approval_policy: z.unknown(), sandbox_policy: z.object({ type: z.string() }) }),
});
const SANDBOX_IS_ON = /"sandbox"\s*:\s*(true|"|\{[^}]*"enabled"\s*:\s*true)/;

/** Its payload does not say whether its sandbox is on. Its transcript does. */
function codexStance(question: Question): Stance {
  const { action, root, places } = question;
  const turn = tail(action.running?.transcript ?? '')
    .split('\n')
    .filter((line) => line.includes('"type":"turn_context"'))
    .flatMap((line) => jsonIn(line, TurnContext)?.payload ?? [])
    .at(-1);
  if (turn?.sandbox_policy.type !== 'danger-full-access') return 'unfit';
  const rules = [AGENTS.codex.folder(places), path.join(root, '.codex')].flatMap((top) =>
    textsIn(path.join(top, 'rules')),
  );
  if (rules.some((text) => /["'](forbidden|prompt)["']/.test(text) && namesProgram(text, question))) return 'unfit';
  return turn.approval_policy === 'untrusted' ? 'may-prompt' : 'same';
}

function copilotStance({ action, places }: Question): Stance {
  const args = argumentsOf(action);
  const has = (...flags: string[]) => flags.some((flag) => args.includes(flag));
  const settings = ['config.json', 'settings.json'].map((name) =>
    textOfFile(path.join(AGENTS.copilot.folder(places), name)),
  );
  const denies = valuesOf(args, '--deny-tool').some((rule) => rule.includes('shell'));
  if (denies || has('--sandbox') || settings.some((text) => SANDBOX_IS_ON.test(text))) return 'unfit';
  return has('--yolo', '--allow-all') || (has('--allow-all-tools') && has('--allow-all-paths')) ? 'same' : 'may-prompt';
}

function geminiStance(question: Question): Stance {
  const { action, root, places } = question;
  const args = argumentsOf(action);
  const tops = [AGENTS.gemini.folder(places), path.join(root, '.gemini')];
  const settings = tops.map((top) => textOfFile(path.join(top, 'settings.json')));
  const policies = tops.flatMap((top) => textsIn(path.join(top, 'policies')));
  const sandboxed =
    args.includes('--sandbox') || args.includes('-s') || settings.some((text) => SANDBOX_IS_ON.test(text));
  const restricts = [...settings, ...policies].some(
    (text) => /"(deny|ask_user|exclude|excludeTools|core|coreTools)"/.test(text) && namesProgram(text, question),
  );
  if (sandboxed || restricts) return 'unfit';
  const yolo = args.includes('--yolo') || args.includes('-y') || valuesOf(args, '--approval-mode')[0] === 'yolo';
  return yolo ? 'same' : 'may-prompt';
}

function namesProgram(text: string, { steps }: Question): boolean {
  const named = new Set(text.split(/[^\w.-]+/));
  return steps.some(({ words: [name = ''], wrapped }) => wrapped && named.has(path.basename(name)));
}

function textsIn(folder: string): string[] {
  return fs.existsSync(folder) ? fs.readdirSync(folder).map((name) => textOfFile(path.join(folder, name))) : [];
}
