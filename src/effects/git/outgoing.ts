import { isSecretPath } from '../../catalog/secrets';
import type { Origin } from '../../model/origin';
import type { TreeEntry } from '../../model/repository';
import { excerpt } from '../../model/text';
import { decoded } from '../data';
import { distinct, originsIn } from '../disk/reads';
import type { GitStep } from './step';

type OutgoingChange = { path: string; entry: TreeEntry | null };

/** More files than this are neither listed nor searched for known secrets. Secret files always are. */
const MOST_LISTED = 100;

/** The origins of the files that go into a commit, or out with a push. */
export async function carriedBy(
  { checkout, prediction, store }: GitStep,
  changes: readonly OutgoingChange[],
): Promise<Origin[]> {
  const origins: Origin[] = [];
  for (const { path: name, entry } of changes) {
    if (!entry || entry.mode === '120000' || entry.mode === '160000') continue;
    const file = checkout.files.pathOf(name);
    const content = store.contents.get(entry.id);
    // Without its text, a name that only may hold a secret counts as one. Only then is the text worth loading.
    const bytes = isSecretPath(file)
      ? await (content ? prediction.disk.load(content) : store.repository.blob(entry.id))
      : null;
    const secret = bytes !== null && bytes?.length !== 0 && isSecretPath(file, () => bytes && decoded(bytes));
    if (secret || origins.length < MOST_LISTED)
      origins.push({ kind: 'file', name: prediction.shown(file), path: file, ...(secret && { secret }) });
    if (content)
      origins.push(...originsIn(prediction.disk.entry(file), file, prediction).filter((origin) => origin.secret));
  }
  return distinct(origins);
}

export function fileLines(changes: readonly OutgoingChange[]): string[] {
  const newest = new Map(changes.toReversed().map(({ path, entry }) => [path, entry]));
  const lines = [...newest].map(([name, entry]) => `${excerpt(name)}${entry ? '' : ' (deleted)'}`).sort();
  return lines.length > MOST_LISTED
    ? [...lines.slice(0, MOST_LISTED), `and ${lines.length - MOST_LISTED} more files`]
    : lines;
}
