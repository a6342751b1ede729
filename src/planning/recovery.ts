import { covers } from '../intent/matching/match';
import { readStatements } from '../intent/reader/statements';
import { EffectKind } from '../model/effect-kind';
import type { AttributedEffect } from '../model/manifest';
import { wordsOf } from '../model/words';
import type { Places } from '../model/workspace';

/** Whether Writ's own reader takes the words as an order for this kind of effect, or for this tool. */
export function isRequested(tool: string, request: string): boolean {
  const kind = EffectKind.safeParse(tool).data;
  const effect: AttributedEffect = kind
    ? { kind, summary: '', fields: [] }
    : { kind: 'tool.call', summary: '', fields: [], target: tool, verb: wordsOf(tool).join(' ') };
  const nowhere = { root: '/', home: '/' } as Places;
  return readStatements(request).some((one) => one.type === 'order' && covers(one, effect, nowhere));
}
