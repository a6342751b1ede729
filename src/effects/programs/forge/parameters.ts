import type { EffectKind } from '../../../model/effect-kind';
import type { Data } from '../../data';
import { keyOf, leavesOf, readDocument } from '../../formats/document';
import type { Invocation } from '../invocation';

export type Parameter = readonly [name: string, value: Data];
export type Endpoint = readonly [pattern: RegExp, kind: EffectKind, verb: string];

/** What `gh api` sends, from its options and its input. */
export async function parametersOf(use: Invocation): Promise<Parameter[]> {
  const typed = use.values('-F --field');
  const parameters: Parameter[] = [];
  for (const word of [...use.values('-f --raw-field'), ...typed]) {
    const [name = '', text = ''] = word.text.split(/=(.*)/s);
    const fromFile = typed.includes(word) && text.startsWith('@');
    parameters.push([name, fromFile ? await use.read({ ...word, text: text.slice(1) }) : { ...word, text }]);
  }
  const input = use.value('--input');
  if (!input) return parameters;
  const body = await use.read(input);
  const leaves = leavesOf(readDocument('json', body.text).root);
  if (leaves.length === 0) return [...parameters, ['input', { ...body, known: false }]];
  return [...parameters, ...leaves.map((leaf): Parameter => [keyOf(leaf), { ...body, text: leaf.text ?? '' }])];
}

/** An approval or a closing is told from a comment or an edit only by a parameter. */
export function refined(
  kind: EffectKind,
  verb: string,
  parameters: readonly Parameter[],
): { kind: EffectKind; verb: string } {
  const says = (name: RegExp, value: RegExp) =>
    parameters.some(([key, { text }]) => name.test(key) && value.test(text));
  if (says(/^event$/, /^APPROVE$|\$/i) || says(/^query$/, /event\s*:\s*APPROVE/))
    return { kind: 'forge.merge', verb: 'approve' };
  return { kind, verb: verb === 'edit' && says(/^state(_event)?$/, /^close/i) ? 'close' : verb };
}
