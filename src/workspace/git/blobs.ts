import { type GitPlace, runGit } from './run';

export const LARGEST_BLOB = 16 * 1024 * 1024;
/** Most actions read few blobs, and should not pay for the others. */
const MOST_READ_ALONE = 8;
const BLOBS_IN_BATCH = 200;

/** The bytes of these blobs, but for those that git lacks. Throws where they are more than `largest` together. */
export async function readBlobs(
  place: GitPlace,
  ids: readonly string[],
  largest?: number,
): Promise<Map<string, Buffer>> {
  const blobs = new Map<string, Buffer>();
  const input = ids.map((id) => `${id}\n`).join('');
  const answers = await runGit(place, ['cat-file', '--batch'], { input, largest });
  // Each answer is "ID TYPE SIZE", the bytes and a line break, or else "ID missing".
  for (let at = 0; at < answers.length; ) {
    const start = answers.indexOf('\n', at) + 1 || answers.length;
    const [id = '', type, size] = answers.toString('latin1', at, start).split(' ');
    if (type === 'blob') blobs.set(id, answers.subarray(start, start + Number(size)));
    at = size === undefined ? start : start + Number(size) + 1;
  }
  return blobs;
}

/** Reads blobs one by one. An action that goes through all changed files does not start git for each. */
export class BlobReader {
  private reads = 0;
  private readonly batchOf = new Map<string, readonly string[]>();
  private latest?: { ids: readonly string[]; blobs: Promise<Map<string, Buffer> | undefined> };

  constructor(private readonly place: GitPlace) {}

  /** These may be asked for, in this order or its reverse. */
  expect(ids: readonly string[]): void {
    for (let start = 0; start < ids.length; start += BLOBS_IN_BATCH) {
      const batch = ids.slice(start, start + BLOBS_IN_BATCH);
      for (const id of batch) this.batchOf.set(id, batch);
    }
  }

  /** Nothing where it is too large, or not fetched yet. */
  async read(id: string): Promise<Uint8Array | undefined> {
    const ids = ++this.reads > MOST_READ_ALONE ? this.batchOf.get(id) : undefined;
    if (ids && !this.latest?.ids.includes(id))
      this.latest = { ids, blobs: readBlobs(this.place, ids, LARGEST_BLOB).catch(() => undefined) };
    const batched = ids && (await this.latest?.blobs)?.get(id);
    return batched ?? runGit(this.place, ['cat-file', 'blob', id], { largest: LARGEST_BLOB }).catch(() => undefined);
  }
}
