import { toolName } from '../../model/plan';
import type { CallProgress } from '../../protocol/agent';
import { toYou } from '../wording/phrases';
import { markdown } from '../wording/safe-text';
import type { StepState } from './state';

export const callState = ({ state, repair }: CallProgress) =>
  `${repair ? 'extra read, ' : ''}${state === 'waiting' ? 'waits for you' : state}`;

export const stepState = ({ state }: StepState) => (state === 'partly' ? 'partly done' : state);

export function callMarkdown(call: CallProgress): string {
  const notes = call.notes.map((note) => `  \n  ${markdown(toYou(note))}`).join('');
  return `- **${callState(call)}:** ${markdown(call.summary)}${notes}\n`;
}

export function stepMarkdown(step: StepState): string {
  return `- **${stepState(step)}:** ${markdown(toolName(step.tool))}  \n  ${markdown(step.note ?? '')}\n`;
}

/** Keeps the lines and their indents, and nothing else that Markdown could make of the text. */
export function textAsMarkdown(text: string): string {
  const line = (one: string) => markdown(one).replace(/^[ \t]+/, (indent) => '\u00a0'.repeat(indent.length));
  return text
    .split(/\r?\n\s*\n/)
    .map((paragraph) => paragraph.split(/\r?\n/).map(line).join('  \n'))
    .join('\n\n');
}
