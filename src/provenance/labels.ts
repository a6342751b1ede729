import type { Analysis } from '../model/effect';
import type { FileLabel } from '../model/evidence';
import type { History } from '../model/history';
import { isOutsideText, type Origin } from '../model/origin';
import { exposes, trueOrigin } from './evidence/results';

/** Files that a later reader takes as notes or instructions. Code that is written while exposed has its own check. */
const PROSE = /\.(?:mdx?|mdc|markdown|txt|rst|adoc|org)$|[/\\][A-Z_-]+$/;

/** A file takes the origin of the outside text that flows into it. Notes take that of the last outside text that the agent read. */
export function labelsFor({ effects, delta }: Analysis, history: History): FileLabel[] {
  const atHand = history.evidence.findLast(({ outside }) => outside)?.origin;
  const flows = new Map<string, Origin>();
  for (const { kind, path, carries = [] } of effects) {
    const origins = kind === 'file.write' ? carries.map((origin) => trueOrigin(origin, history)) : [];
    const origin = origins.find((origin) => exposes(origin)) ?? origins.find(({ kind }) => isOutsideText(kind));
    if (path && origin) flows.set(path, origin);
  }
  for (const { path, after } of delta.files)
    if (atHand && after && PROSE.test(path) && !flows.has(path)) flows.set(path, atHand);
  return [...flows].map(([path, { kind, name, url }]) => ({
    path,
    // Copying a copy names the first source only.
    origin: { kind, name: /\(from (.*)\)$/.exec(name)?.[1] ?? name, ...(url && { url }) },
  }));
}
