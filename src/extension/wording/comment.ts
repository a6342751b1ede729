import type { Decision } from '../../model/decision';
import type { Source } from '../../model/field';
import { count, excerpt, listed } from '../../model/text';
import type { WaitingQuestion } from '../../protocol/editor';
import { headlineOf } from '../../wording/headline';
import {
  agentName,
  effectsByWeight,
  HOW_IT_WOULD_RUN,
  placeOf,
  protectedFields,
  shownValue,
  toYou,
} from '../../wording/phrases';
import { markdown } from '../../wording/safe-text';

/** The only commands that a link in a comment can run. */
export const LINKED_COMMANDS = [
  'writ.approve',
  'writ.approveOnce',
  'writ.approveAlways',
  'writ.reject',
  'writ.showSource',
  'writ.showChanges',
  'writ.showReceipt',
  'writ.acceptPolicy',
  'writ.declinePolicy',
] as const;
type LinkedCommand = (typeof LINKED_COMMANDS)[number];

const MOST_REASONS = 5;
const WARNING_SIGN = '<span class="codicon codicon-warning"></span>';

export function commandUri(command: LinkedCommand, argument: unknown): string {
  const query = encodeURIComponent(JSON.stringify([argument]))
    .replaceAll('(', '%28')
    .replaceAll(')', '%29');
  return `command:${command}?${query}`;
}

/** Without a title of its own, a link's tooltip would be its command. */
function link(text: string, command: LinkedCommand, argument: unknown, title: string): string {
  return `[${text}](${commandUri(command, argument)} "${title}")`;
}

/** A comment's own buttons show only after a click on Reply, so these are links that look like buttons. */
export function button(text: string, command: LinkedCommand, argument: unknown, look: 'primary' | 'secondary'): string {
  // High-contrast themes give buttons a border and no fill, and a border cannot be had here.
  const fill = look === 'primary' ? 'textLink-foreground' : 'descriptionForeground';
  const style = `color:var(--vscode-editor-background);background-color:var(--vscode-${fill});border-radius:3px;`;
  return link(`<span style="${style}">&emsp;**${text}**&emsp;</span>`, command, argument, text);
}

export const sourceTarget = (source: Source, value: string) => ({
  evidence: source.evidence,
  line: source.line,
  value,
});

function reasonLines(decision: Decision): string[] {
  const lossesFirst = decision.reasons.toSorted((a, b) => Number(b.code === 'loss') - Number(a.code === 'loss'));
  const lines = lossesFirst.map(({ code, message, effect = -1, field = -1 }) => {
    const { loss, fields } = decision.manifest.effects[effect] ?? {};
    if (code === 'loss' && loss) return `${WARNING_SIGN}&ensp;**You would lose** ${markdown(loss.what)}.`;
    const { source, value = '' } = fields?.[field] ?? {};
    const text = markdown(toYou(message));
    if (!source) return text;
    const place = markdown(placeOf(source));
    const linked = link(place, 'writ.showSource', sourceTarget(source, value), 'Show the source');
    return text.includes(place) ? text.replace(place, () => linked) : `${text} See ${linked}.`;
  });
  const distinct = [...new Set(lines)];
  const rest = distinct.splice(MOST_REASONS).length;
  return rest ? [...distinct, `And ${count(rest, 'more reason')}: see the details.`] : distinct;
}

/** How far a yes reaches. Plain text. */
export function describeReach({ covers, always }: WaitingQuestion): string {
  if (!covers.length) return 'Approving covers this one action, as it is now.';
  const forProject = always ? ', and “Always” for this project' : '';
  return `Approving covers ${listed(covers, covers.length)} for this session${forProject}.`;
}

function otherApprovals({ decision: { id }, covers, always }: WaitingQuestion): string[] {
  return [
    ...(covers.length ? [link('Only this once', 'writ.approveOnce', id, 'Writ remembers nothing')] : []),
    ...(always ? [link('Always…', 'writ.approveAlways', id, 'Do not ask about this again in this project')] : []),
  ];
}

function keysOf({ covers, always }: WaitingQuestion): string {
  const keys = [
    '**Y** approve',
    covers.length > 0 && '**1** once',
    always && '**A** always',
    '**N** reject',
    '**M** note',
  ];
  return keys.filter(Boolean).join(', ');
}

/** What a diff of one file leaves out, so that nobody approves more than they saw. */
function beyondTheDiff(decision: Decision, file: string): string[] {
  const others = effectsByWeight(decision).filter((effect) => effect.path !== file && effect.kind !== 'file.read');
  return others.length ? [`It would also ${markdown(listed(others.map((effect) => effect.summary)))}.`] : [];
}

/** What the comment must know of the window. */
export interface CommentPlace {
  /** The file in whose diff it stands, if it is not in a receipt. */
  file?: string;
  /** The keys that come before the letter of an answer. */
  chord: string;
  inDemo?: boolean;
}

/** Tells apart the questions of several sessions. */
export function describeAsker({ decision, request }: WaitingQuestion): string {
  const agent = agentName(decision.manifest.principal.host);
  return request === null ? agent : `${agent}: “${excerpt(request)}”`;
}

/** The comment on a waiting question, as Markdown. */
export function commentOf(question: WaitingQuestion, { file, chord, inDemo }: CommentPlace): string {
  const { decision, held, request } = question;
  const changed = decision.delta.files.length;
  const more = [
    ...(changed > (file ? 1 : 0)
      ? [link(`Show ${count(changed, 'changed file')}`, 'writ.showChanges', decision.id, 'Open the diff')]
      : []),
    ...(file ? [link('Details', 'writ.showReceipt', decision.id, 'All effects and values')] : []),
  ];
  const foreign = protectedFields(decision).filter((field) => shownValue(field) !== field.value);
  return [
    `**${markdown(headlineOf(decision))}**`,
    ...(inDemo ? ['_This is the demo: a scripted agent in a throw-away repository._'] : []),
    ...reasonLines(decision),
    ...foreign.map(
      (field) => `Look closely at the ${markdown(field.name)}: it is spelled ${markdown(shownValue(field))}.`,
    ),
    ...(file ? beyondTheDiff(decision, file) : []),
    ...(decision.rewrite ? [HOW_IT_WOULD_RUN[decision.rewrite.how]] : []),
    ...(held ? [] : ['_The agent has stopped waiting. If you approve, ask it to try again._']),
    markdown(describeReach(question)),
    `${button('Approve', 'writ.approve', decision.id, 'primary')}&emsp;${button('Reject', 'writ.reject', decision.id, 'secondary')}`,
    [...otherApprovals(question), ...more].join(' · '),
    ...(request === null ? [] : [`_Your request: “${markdown(excerpt(request))}”_`]),
    `${chord}, then ${keysOf(question)}`,
  ].join('\n\n');
}
