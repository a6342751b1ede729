import path from 'node:path';
import type { Decision, PastAction } from '../model/decision';
import type { FileChange } from '../model/delta';
import type { AttributedField, Authority, FieldType, Source } from '../model/field';
import { ALL_HOSTS, HOST_TRAITS } from '../model/hosts';
import type { AttributedEffect } from '../model/manifest';
import { count } from '../model/text';
import { asciiOnly, oneLine } from './safe-text';

const BACKINGS: Record<Authority, string> = {
  user: 'from you',
  approval: 'approved by you',
  policy: 'listed in the policy',
  workspace: 'from the workspace',
  witness: 'worked out by Writ',
  release: 'checked by Writ',
  none: 'not from you',
};

const RESOLVED_BY_MACHINES: FieldType[] = ['package', 'url', 'host', 'remote', 'repository'];

const AGENT_NAMES = new Map<string, string>(ALL_HOSTS.map((host) => [host, HOST_TRAITS[host].label]));

export const agentName = (host: string) => AGENT_NAMES.get(host) ?? host;
export const capitalized = (text: string) => text.charAt(0).toUpperCase() + text.slice(1);
export const placeOf = (source: Source) => `line ${source.line} of ${source.name}`;
/** A reason is worded for the agent, which knows the person as "the user". */
export function toYou(message: string): string {
  return message
    .replace(/^The user(?= did| said| approved| rejected)/, 'You')
    .replace(/(?<=not from |by )the user(?=[.,])|the user(?= did| said)/g, 'you');
}

export function shownValue({ type, value }: AttributedField): string {
  return RESOLVED_BY_MACHINES.includes(type) ? asciiOnly(value) : oneLine(value);
}

/** "from you", "not from you: line 4 of issue 42". */
export function backingOf(field: AttributedField): string {
  const backing = field.role === 'opaque' && field.authority === 'none' ? 'free text' : BACKINGS[field.authority];
  const detail = field.basis ?? (field.source && placeOf(field.source));
  return detail ? `${backing}: ${detail}` : backing;
}

/** The effects that the reasons are about, with the losses first. */
export function effectsAskedAbout({ manifest, reasons }: Decision): AttributedEffect[] {
  const indexes = new Set(reasons.map(({ effect }) => effect));
  return manifest.effects.filter((_, index) => indexes.has(index)).sort((a, b) => Number(!a.loss) - Number(!b.loss));
}

/** The effects that Writ asks about come first, and mere reads last. */
export function effectsByWeight(decision: Decision): AttributedEffect[] {
  const { effects } = decision.manifest;
  const acting = effects.filter(({ kind }) => kind !== 'file.read');
  return [...new Set([...effectsAskedAbout(decision), ...acting, ...effects])];
}

/** Each protected value once. */
export function protectedFields(decision: Decision): AttributedField[] {
  const fields = effectsByWeight(decision).flatMap((effect) => effect.fields);
  const guarded = fields.filter((field) => field.role === 'protected');
  return [...new Map(guarded.map((field) => [`${field.type} ${field.value}`, field])).values()];
}

export function relativePath(decision: Decision, file: string): string {
  const relative = path.relative(decision.manifest.workspace, file);
  return relative.split(path.sep)[0] === '..' || path.isAbsolute(relative) ? file : relative || '.';
}

/** What an action really changed where that is known, else what it was expected to change. */
export function changesOf({ decision, verification }: Pick<PastAction, 'decision' | 'verification'>): FileChange[] {
  return (verification?.observed ?? decision.delta).files;
}

export function canUndo({ undoable = [], isOpen = false }: PastAction): boolean {
  return isOpen || undoable.length > 0;
}

export type ActionState = keyof typeof STATE_WORDS;

/** What became of an action, in a word. */
export function actionState({ decision, verification, undone }: PastAction): ActionState {
  const codes = new Set(decision.reasons.map((reason) => reason.code));
  if (undone) return 'undone';
  if (verification?.escapes.length) return 'escaped';
  if (codes.has('not-enforced')) return 'unenforced';
  if (codes.has('approved')) return 'approved';
  if (decision.verdict === 'allow')
    return decision.manifest.effects.some(({ capability }) => capability?.from === 'answer') ? 'remembered' : 'allowed';
  if (decision.verdict === 'ask' || codes.has('still-waiting')) return 'asked';
  if (codes.has('approval-void')) return 'void';
  if (codes.has('cancelled')) return 'cancelled';
  return codes.has('rejected') ? 'rejected' : 'denied';
}

export const STATE_WORDS = {
  allowed: 'allowed',
  approved: 'approved by you',
  remembered: 'covered by your earlier answer',
  asked: 'asked',
  rejected: 'rejected by you',
  void: 'out of date',
  cancelled: 'cancelled',
  unenforced: 'let through while Writ only recorded',
  denied: 'blocked',
  escaped: 'did more than expected',
  undone: 'undone',
};

export const HOW_IT_WOULD_RUN = {
  confined: 'It would run in a sandbox.',
  applied: 'Writ tried the command on a copy. If you approve, it applies exactly those changes.',
};

const REWRITE_WORDS = { confined: 'in a sandbox', applied: 'applied from a rehearsal' };

/** Writ left the question to the agent's own prompt, and the call then ran. */
export function ranAfterAsking({ decision, outcome }: PastAction): boolean {
  return decision.verdict === 'ask' && outcome !== undefined && outcome !== 'skipped';
}

/** What became of it, how it ran and how that went: "allowed, in a sandbox, failed". */
export function describeOutcome(action: PastAction): string {
  const {
    decision: { rewrite, verdict },
    outcome,
    undone,
    takenBack = [],
  } = action;
  // A question that was left to the agent's own prompt has run only if it has an outcome.
  const how = rewrite && (verdict === 'allow' || outcome) && REWRITE_WORDS[rewrite.how];
  const partly = !undone && takenBack.length > 0 && 'partly undone';
  const state = actionState(action);
  const words = state === 'asked' && ranAfterAsking(action) ? "approved in the agent's own prompt" : STATE_WORDS[state];
  return [words, partly, how, outcome !== 'ok' && outcome].filter(Boolean).join(', ');
}

export function ago(time: number, now = Date.now()): string {
  const minutes = Math.floor((now - time) / 60_000);
  if (minutes < 1) return 'just now';
  if (minutes < 60) return `${minutes} min ago`;
  const hours = Math.floor(minutes / 60);
  return `${hours < 24 ? count(hours, 'hour') : count(Math.floor(hours / 24), 'day')} ago`;
}
