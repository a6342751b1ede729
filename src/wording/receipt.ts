import type { Decision, PastAction } from '../model/decision';
import { type FileChange, isStaged, type RefChange, STAGED } from '../model/delta';
import type { Source } from '../model/field';
import type { AttributedEffect } from '../model/manifest';
import { count } from '../model/text';
import {
  agentName,
  backingOf,
  capitalized,
  changesOf,
  describeOutcome,
  effectsByWeight,
  placeOf,
  relativePath,
  shownValue,
  toYou,
} from './phrases';
import { oneLine, unmasked } from './safe-text';

/** One line of a receipt. Every line starts with Writ's own mark, so no text of an agent can pose as another part. */
export interface ReceiptLine {
  text: string;
  /** Makes the last occurrence of `text` in the line a link. */
  link?: { text: string } & ({ source: Source; value: string } | { changesOf: string });
}

const MOST_LINES_OF_A_LIST = 200;
const LAST_LINE_FOR_THE_COMMENT = 12;

export const line = (mark: string, text: string): ReceiptLine => ({ text: `  ${mark} ${oneLine(text)}` });

export function section(title: string, lines: ReceiptLine[]): ReceiptLine[] {
  const rest = lines.length - MOST_LINES_OF_A_LIST;
  const shown = rest > 0 ? [...lines.slice(0, MOST_LINES_OF_A_LIST), line('…', count(rest, 'more line'))] : lines;
  return lines.length ? [{ text: '' }, { text: title }, ...shown] : [];
}

function effectLines({ summary, fields, details = [] }: AttributedEffect): ReceiptLine[] {
  const values = fields.map((field) => {
    const mark = field.role === 'opaque' ? '○' : field.authority === 'none' ? '✗' : '✓';
    const { source, value } = field;
    return {
      text: `      ${mark} ${oneLine(field.name)} = ${shownValue(field).replaceAll('←', '<-')}  ← ${oneLine(backingOf(field))}`,
      link: source && { text: oneLine(placeOf(source)), source, value },
    };
  });
  return [line('•', capitalized(summary)), ...values, ...details.map((detail) => line('    ┆', detail))];
}

function fileLine(decision: Decision, { path, before, after, writer }: FileChange, isTakenBack: boolean): ReceiptLine {
  const name = oneLine(relativePath(decision, path));
  const mode = before && after && before.mode !== after.mode ? ` (mode ${before.mode} → ${after.mode})` : '';
  const note = isTakenBack ? ' (taken back)' : writer === 'unknown' ? ' (may be your work)' : '';
  const link = { text: name, changesOf: decision.id };
  return { ...line(before ? (after ? '~' : '-') : '+', name + mode + note), link };
}

function refLine({ name, before, after }: RefChange): ReceiptLine {
  const short = (id: string | null) => id?.replace(/^([0-9a-f]{8})[0-9a-f]+$/, '$1') ?? 'nothing';
  const known = name.replace(/^refs\/(heads|remotes)\//, '').replace(/^refs\/tags\//, 'tag ');
  return line(
    '~',
    `${known}: ${short(before)} → ${typeof after === 'object' && after ? 'a new commit' : short(after)}`,
  );
}

function opening(decision: Decision, past?: PastAction): ReceiptLine[] {
  const { principal, workspace } = decision.manifest;
  const agent = agentName(principal.host) + (principal.subagent ? ' (a subagent)' : '');
  const verb = decision.command ? 'run' : `use ${decision.tool}`;
  const place = decision.cwd === workspace ? '' : ` in ${relativePath(decision, decision.cwd)}`;
  const title = past
    ? `${agent} wanted to ${verb}${place}: ${describeOutcome(past)}`
    : `${agent} wants to ${verb}${place}`;
  const command = decision.command?.trimEnd().split('\n') ?? [];
  return [{ text: oneLine(title) }, ...command.map((text) => ({ text: `  │ ${unmasked(text)}` }))];
}

/** The line under which the comment stands: after the command, unless that would push it out of sight. */
export function commentLineOf(decision: Decision): number {
  return Math.min(opening(decision).length, LAST_LINE_FOR_THE_COMMENT);
}

/** All that Writ knows of an action. Without `past` the action is waiting, and the comment gives the reasons. */
export function receiptOf(decision: Decision, past?: PastAction): ReceiptLine[] {
  const { manifest, reasons } = decision;
  const { verification } = past ?? {};
  const takenBack = new Set(past?.takenBack);
  const delta = verification?.observed ?? decision.delta;
  const effects = effectsByWeight(decision);
  const why = section(
    'Why',
    reasons.map(({ message }) => line('•', toYou(message))),
  );
  return [
    ...opening(decision, past),
    ...(past ? why : []),
    ...section('Not as expected', verification?.escapes.map((text) => line('!', text)) ?? []),
    ...section(
      'What would be lost',
      effects.flatMap(({ loss }) => (loss ? line('!', loss.what) : [])),
    ),
    ...section(past ? 'Effects' : 'What it would do', effects.flatMap(effectLines)),
    ...section(
      'Files',
      changesOf({ decision, verification }).map((change) => fileLine(decision, change, takenBack.has(change.path))),
    ),
    ...section('Branches and tags', delta.refs.filter(({ name }) => !isStaged(name)).map(refLine)),
    ...section(
      'Staged or unstaged',
      delta.refs.flatMap(({ name }) => (isStaged(name) ? line('~', name.slice(STAGED.length)) : [])),
    ),
    ...section(
      'What Writ cannot foresee',
      delta.gaps.map((gap) => line('?', gap)),
    ),
    ...section('Too large to undo', verification?.notKept.map((file) => line('!', relativePath(decision, file))) ?? []),
    ...(past ? [] : why),
    ...section('Details', [
      line('·', `folder    ${decision.cwd}`),
      line('·', `time      ${new Date(manifest.at).toLocaleString()}`),
      ...(reasons.length ? [line('·', `reasons   ${[...new Set(reasons.map(({ code }) => code))].join(', ')}`)] : []),
      line('·', `decision  ${decision.id}`),
      line('·', `session   ${manifest.principal.session}`),
      line(
        '·',
        `manifest  effects ${manifest.effectDigest.slice(0, 12)}, snapshot ${manifest.snapshot.slice(0, 12)}, policy ${manifest.policyEpoch.slice(0, 12)}`,
      ),
    ]),
  ];
}
