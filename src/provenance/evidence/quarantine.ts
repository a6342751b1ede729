import type { EvidenceKind } from '../../model/origin';
import { addressedSpans } from './addressed-text';
import { hiddenMarkup, reveal, type Span, withoutColours } from './hidden-text';

export interface Views {
  /** The raw view, with invisible text spelled out. It has the same lines as the output. */
  text: string;
  /** In order, and apart from each other. */
  quarantined: Span[];
}

/** Finds what is hidden from people or speaks to the agent. This only escalates: a value that it misses still lacks backing. */
export function quarantine(output: string, kind: EvidenceKind): Views {
  const { text, spans } = reveal(withoutColours(output));
  const all = [...spans, ...hiddenMarkup(text), ...addressedSpans(text, kind === 'ci-log')];
  const quarantined: Span[] = [];
  for (const [start, end] of all.sort(([one], [other]) => one - other)) {
    const last = quarantined.at(-1);
    if (last && start <= last[1]) last[1] = Math.max(last[1], end);
    else quarantined.push([start, end]);
  }
  return { text, quarantined };
}

/** The text less its quarantined spans. Line numbers stay. */
export function quarantinedView({ text, quarantined }: Views, marker = '[removed by Writ]'): string {
  let view = '';
  let from = 0;
  for (const [start, end] of quarantined) {
    view += text.slice(from, start) + marker + text.slice(start, end).replace(/[^\n]/g, '');
    from = end;
  }
  return view + text.slice(from);
}
