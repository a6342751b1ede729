import path from 'node:path';
import picomatch from 'picomatch';
import type { Data } from '../../data';
import type { Invocation } from '../invocation';
import type { ProgramResult } from '../program';

const MOST_ENTRIES = 20_000;

/** rsync between local folders. It skips files by their times, which Writ does not see, so the delta is never exact. */
export function syncLocally(
  use: Invocation,
  sources: readonly Data[],
  destination: Data,
  deletes: boolean,
): ProgramResult {
  const { disk } = use.prediction;
  use.prediction.inexact('rsync decides by file times what it copies');
  // Where other rules may overrule an exclusion, everything counts as copied or deleted.
  const patterns = use.has('--include --include-from -f --filter --delete-excluded') ? [] : use.values('--exclude');
  const isExcluded = picomatch(
    patterns
      .filter(({ text }) => text)
      .map(({ text }) => (text.startsWith('/') ? text.slice(1) : `**/${text}`).replace(/\/$/, '')),
    { dot: true, flags: 's' },
  );
  const recursive = use.has('-r -a --recursive --archive');
  const top = use.resolve(destination);
  const written = new Set<string>();
  const visited = new Map<string, string>();

  const copy = (from: string, to: string, relative: string): void => {
    const entry = disk.entry(from);
    if (!entry || (relative && isExcluded(relative)) || written.size > MOST_ENTRIES) return;
    written.add(to);
    if (entry.type !== 'directory') {
      if (!use.has('--ignore-existing') || !disk.entry(to)) disk.copy(from, to);
      if (use.has('--remove-source-files')) disk.remove(from);
    } else if (recursive) {
      visited.set(to, relative);
      for (const name of disk.list(from))
        copy(path.join(from, name), path.join(to, name), path.posix.join(relative, name));
    }
  };
  for (const source of sources) {
    const from = use.resolve(source);
    const isContents = /(^|\/)\.?$/.test(source.text);
    const isRename =
      sources.length === 1 &&
      disk.entry(from)?.type === 'file' &&
      disk.entry(top)?.type !== 'directory' &&
      !destination.text.endsWith('/');
    const name = isContents || isRename ? '' : path.basename(from);
    // A source that an earlier step makes may be empty.
    if (!disk.entry(from) && !use.prediction.settled) visited.set(path.join(top, name), name);
    copy(from, path.join(top, name), name);
  }
  if (written.size > MOST_ENTRIES) return use.unknown('which copies too many files to follow');
  for (const [folder, relative] of deletes ? visited : [])
    for (const name of disk.list(folder))
      if (!written.has(path.join(folder, name)) && !isExcluded(path.posix.join(relative, name)))
        disk.remove(path.join(folder, name));
  return {};
}
