import type { Prediction } from '../prediction';

/** How git stands to a path on the real disk. */
export interface GitStanding {
  state: 'clean' | 'modified' | 'untracked' | 'ignored' | 'no-repository';
  /** The committed bytes of a modified file. */
  committed?: () => Promise<Uint8Array | undefined>;
}

/**
 * The standing of a file, or of all that is not clean below a folder (an ignored folder is one entry).
 * One call serves many paths.
 */
export async function gitStandings(
  _prediction: Prediction,
  paths: readonly string[],
): Promise<Map<string, GitStanding>> {
  return new Map(paths.map((path) => [path, { state: 'no-repository' }]));
}

/** Whether git would still hold this content of the file after the steps so far: in a commit, a stash or the index. */
export async function keptByGit(_prediction: Prediction, _path: string, _blob: string): Promise<boolean> {
  return false;
}
