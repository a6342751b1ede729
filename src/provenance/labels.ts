import path from 'node:path';
import type { Analysis } from '../model/effect';
import { type FileLabel, NO_LABEL } from '../model/evidence';
import type { History } from '../model/history';
import { isOutsideText, type Origin } from '../model/origin';
import { exposes, trueOrigin } from './evidence/results';

/** Notes, instructions and shell scripts. Without a label, a later session would take their values for the project's own. */
const PROSE = /\.(?:mdx?|mdc|markdown|txt|rst|adoc|org|sh|bash)$|[/\\][A-Z_-]+$/;

/**
 * A file takes the origin of the outside text or the secret that flows into it.
 * Notes take that of the last outside text that the agent read.
 */
export function labelsFor({ effects, delta }: Analysis, history: History): FileLabel[] {
  if (delta.files.length === 0) return [];
  const flows = new Map<string, Origin[]>();
  for (const { kind, path: one, paths, carries = [] } of effects)
    if (kind === 'file.write' && one)
      for (const file of paths ?? [one]) flows.set(file, paths ? originsOf(file, carries) : carries);

  const lastOutsideText = () => history.evidence.findLast(({ outside }) => outside)?.origin;
  return delta.files.flatMap(({ path: file, before, after }) => {
    const origins = (flows.get(file) ?? []).map((origin) => trueOrigin(origin, history));
    const old = before && after ? history.label(file)?.origin : undefined;
    const secret = origins.find((origin) => origin.secret && origin.path !== file) ?? (old?.secret ? old : undefined);
    const text =
      origins.find((origin) => exposes(origin)) ??
      (after && PROSE.test(file) ? lastOutsideText() : undefined) ??
      origins.find(({ kind }) => isOutsideText(kind));
    const source = text ?? secret;
    if (!source) return !old && history.label(file) ? [{ path: file, origin: NO_LABEL }] : [];
    // Copying a copy names the first source only.
    const name = /\(from (.*)\)$/.exec(source.name)?.[1] ?? source.name;
    const origin: Origin = { kind: source.kind, name, url: source.url, ...(secret && { secret: true }) };
    return [{ path: file, origin }];
  });
}

/** An effect on many files carries the origins of them all. Where files are copied, each keeps its name. */
function originsOf(file: string, carries: readonly Origin[]): Origin[] {
  const isCopy = carries.some((origin) => origin.path);
  return carries.filter((origin) => !isCopy || path.basename(origin.path ?? '') === path.basename(file));
}
