import type { PastAction } from '../../model/decision';
import type { Prompt } from '../../model/prompt';
import { actionState, changesOf, protectedFields } from '../../wording/phrases';

export const FILTERS = new Map<string, (action: PastAction) => boolean>([
  ['All actions', () => true],
  ['Asked or blocked', (action) => action.decision.reasons.length > 0 && actionState(action) !== 'allowed'],
  ['Changed files', (action) => action.decision.verdict !== 'deny' && changesOf(action).length > 0],
  ['Used a value that the agent read', ({ decision }) => protectedFields(decision).some((field) => field.source)],
]);

/** Without letter case and accents. */
const folded = (text: string) => text.normalize('NFD').replace(/\p{M}/gu, '').toLowerCase();

/** Whether each word occurs in the request that led to the action, or in its command, effects, values, sources or reasons. */
export function matchesSearch({ decision }: PastAction, search: string, prompts: Prompt[]): boolean {
  const effects = decision.manifest.effects.flatMap(({ summary, path, fields }) => [
    summary,
    path,
    ...fields.flatMap(({ value, source }) => [value, source?.name]),
  ]);
  const request = prompts.find(({ id }) => id === decision.prompt)?.text;
  const text = folded(
    [request, decision.tool, decision.command, ...effects, ...decision.reasons.map(({ message }) => message)].join(
      '\n',
    ),
  );
  return folded(search)
    .split(/\s+/)
    .every((word) => text.includes(word));
}
