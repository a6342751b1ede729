// Stamps change whenever a file does, so that nobody has to read it again to know.
import fs from 'node:fs';

/** A file's times may not show a second change that follows the first this closely. */
const CLOCK_GRAIN_MS = 2000;

/** Of a file or folder. Nothing for one that has only just changed. */
export function settledStamp(stat: fs.Stats | undefined): string | undefined {
  const isSettled = stat && Date.now() - stat.ctimeMs > CLOCK_GRAIN_MS;
  return isSettled ? `${stat.ino} ${stat.ctimeMs} ${stat.mtimeMs}` : undefined;
}

/** Of files that are replaced whole, as git's are. It follows links. */
export function stampOfFiles(files: readonly string[]): string {
  return files
    .map((file) => fs.existsSync(file) && fs.statSync(file, { bigint: true }))
    .map((stat) => (stat ? `${stat.ino}:${stat.size}:${stat.ctimeNs}` : 'none'))
    .join();
}
