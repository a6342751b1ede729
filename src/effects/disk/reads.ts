import path from 'node:path';
import { isToolOutput } from '../../catalog/caches';
import { isKeyFile, isSecretPath } from '../../catalog/secrets';
import type { Effect } from '../../model/effect';
import type { Origin } from '../../model/origin';
import { count, excerpt } from '../../model/text';
import type { AnalysisContext } from '../context';
import { decoded } from '../data';
import type { Finding } from '../finding';
import { commonFolder } from '../paths/spelling';
import type { Content, Entry } from './entry';
import type { PredictedDisk } from './predicted-disk';

/** The part of a prediction that reading needs. */
interface DiskReader {
  disk: PredictedDisk;
  context: AnalysisContext;
  shown(file: string): string;
}

/** More reads than this are one effect. */
const MOST_SINGLE_READS = 20;

export function distinct(origins: readonly Origin[]): Origin[] {
  if (origins.length < 2) return [...origins];
  return [...new Map(origins.map((origin) => [JSON.stringify(origin), origin])).values()];
}

/** The origins of what is read at a path: the file itself, and all that went into it. */
export function originsAt(file: string, entry: Entry | undefined, prediction: DiskReader): Origin[] {
  // What the agent has just spelled out is no secret from it, whatever the file is called.
  const spelledOut = entry?.type === 'file' && entry.content.from === 'bytes' && !sourceOf(entry.content);
  const own = spelledOut
    ? [{ kind: 'file', name: prediction.shown(file), path: file } as const]
    : originsOfPath(file, prediction);
  return distinct([...own, ...originsIn(entry, file, prediction)]);
}

/** The origins of what the steps so far put into a file. */
export function originsIn(entry: Entry | undefined, file: string, prediction: DiskReader): Origin[] {
  if (entry?.type !== 'file') return [];
  const source = sourceOf(entry.content);
  return [...entry.origins, ...(source === undefined || source === file ? [] : originsOfPath(source, prediction))];
}

export function secretsBelow(folder: string, prediction: DiskReader): Origin[] {
  const { disk } = prediction;
  if (disk.entry(folder)?.type !== 'directory') return [];
  const skip = (inner: string) => isToolOutput(path.basename(inner)) || path.basename(inner) === '.git';
  // In a very large tree, look where secrets usually lie: at the top.
  const files = disk.filesBelow(folder, skip) ?? disk.list(folder).map((name) => path.join(folder, name));
  return files.flatMap((file) => originsAt(file, disk.entry(file), prediction).filter((origin) => origin.secret));
}

/** A `secret.read` for each secret among what the agent is shown, but for those that are reported already. */
export function secretReads(shown: readonly Origin[], reported: readonly Effect[]): Finding[] {
  if (!shown.some((origin) => origin.secret)) return [];
  return distinct(shown.filter((origin) => origin.secret))
    .filter(({ name }) => !reported.some((effect) => effect.kind === 'secret.read' && effect.target === name))
    .map(({ name, path: file }) => ({
      kind: 'secret.read',
      summary: `see the secrets in ${excerpt(name)}`,
      target: name,
      ...(file && { path: file }),
    }));
}

/** Keeps the effects few where a glob names many files. */
export function mergeReads(effects: readonly Effect[], prediction: DiskReader): readonly Effect[] {
  const isRead = (effect: Effect) => effect.kind === 'file.read' && effect.path !== undefined;
  const reads = effects.filter(isRead);
  const [first] = reads;
  if (!first || reads.length <= MOST_SINGLE_READS) return effects;
  const paths = [...new Set(reads.flatMap((read) => read.path ?? []))];
  const top = commonFolder(paths);
  const summary = `read ${count(paths.length, 'file')} in ${excerpt(prediction.shown(top))}`;
  return [{ ...first, summary, path: top, paths }, ...effects.filter((effect) => !isRead(effect))];
}

function originsOfPath(file: string, prediction: DiskReader): Origin[] {
  const { real } = prediction.disk;
  const text = () => {
    const bytes = real.read(file);
    return bytes && decoded(bytes);
  };
  // A folder named `.env` is a Python environment.
  const secret = isSecretPath(file, text)
    ? !real.entry(path.join(file, 'pyvenv.cfg'))
    : isKeyFile(file, real.size(file), text);
  const own: Origin = { kind: 'file', name: prediction.shown(file), path: file, ...(secret && { secret }) };
  const label = prediction.context.history.label(file);
  return label ? [own, label.origin] : [own];
}

function sourceOf(content: Content | undefined): string | undefined {
  if (!content || content.from === 'git') return undefined;
  return content.from === 'disk' ? content.path : sourceOf(content.keeps);
}
