import { createHash, randomUUID } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import type { BlobStore } from '../../model/blobs';
import { blobId, digest } from '../../model/digest';
import { namesIn, readFile, statOf } from '../disk';
import { encodeNames } from '../names';

const FORMAT = 'v1';
const RESCUED = 'rescued';
const MIB = 1024 * 1024;
const HOUR_MS = 60 * 60 * 1000;
const LARGEST_IN_MEMORY = 32 * MIB;
const { COPYFILE_FICLONE } = fs.constants;

interface StoreCaps {
  bytes: number;
  /** Only copies have room of their own, so that nothing else can push them out. */
  bytesOfOnlyCopies: number;
  days: number;
}
const DEFAULT_CAPS: StoreCaps = { bytes: 1024 * MIB, bytesOfOnlyCopies: 3072 * MIB, days: 14 };

/** Bytes by their git blob id, one private file each. A file's time of change says when it was last needed. */
export class SnapshotStore implements BlobStore {
  /** How much was copied in since the last pruning began. */
  protected grownBy = 0;

  constructor(
    readonly folder: string,
    protected readonly caps = DEFAULT_CAPS,
  ) {}

  put(bytes: Uint8Array): string {
    const blob = blobId(bytes);
    if (this.renew(blob, bytes.length)) return blob;
    writeWhole(this.fileOf(blob), bytes);
    this.grownBy += bytes.length;
    return blob;
  }

  /** Stores a file of any size without holding it in memory, as a reflink where the file system has them. */
  async putFile(file: string): Promise<string> {
    const draft = draftFor(this.fileOf('00'.repeat(20)));
    try {
      await fs.promises.copyFile(encodeNames(file), draft, COPYFILE_FICLONE);
      fs.chmodSync(draft, 0o600);
      // The copy is hashed, since the file itself may still be changing.
      const blob = await blobIdOfFile(draft);
      fs.mkdirSync(path.dirname(this.fileOf(blob)), { recursive: true, mode: 0o700 });
      fs.utimesSync(draft, new Date(), new Date());
      this.grownBy += fs.statSync(draft).size;
      fs.renameSync(draft, this.fileOf(blob));
      return blob;
    } finally {
      fs.rmSync(draft, { force: true });
    }
  }

  /** Nothing where the blob was dropped, a crash damaged it, or it is too large to hold in memory. */
  get(blob: string): Uint8Array | undefined {
    const bytes = isKey(blob) ? readFile(this.fileOf(blob), LARGEST_IN_MEMORY) : undefined;
    return bytes && blobId(bytes) === blob ? bytes : undefined;
  }

  /** Whether the blob is here and undamaged, whatever its size. */
  async holds(blob: string): Promise<boolean> {
    if (this.get(blob)) return true;
    return isKey(blob) && (await blobIdOfFile(this.fileOf(blob)).catch(() => undefined)) === blob;
  }

  copyOut(blob: string, file: string): Promise<void> {
    return fs.promises.copyFile(this.fileOf(blob), encodeNames(file), COPYFILE_FICLONE);
  }

  /** Puts a copy under the file's own name where a person can open it, and says where. Nothing if one is there. */
  async rescue(blob: string, name: string): Promise<string | undefined> {
    const copy = path.join(this.folder, RESCUED, blob.slice(0, 12), name);
    if (statOf(copy)) return undefined;
    fs.mkdirSync(path.dirname(copy), { recursive: true, mode: 0o700 });
    await this.copyOut(blob, copy);
    return copy;
  }

  /** Says whether the blob is here, and keeps it for longer if so. */
  renew(blob: string, size: number): boolean {
    const stat = statOf(this.fileOf(blob));
    const now = new Date();
    if (stat && now.getTime() - stat.mtimeMs > HOUR_MS) fs.utimesSync(this.fileOf(blob), now, now);
    return stat?.size === size;
  }

  /** Release 0.1 stored unusual permissions beside the content, and not in the record. */
  storedPermissions(file: string, blob: string, executable: boolean): number | undefined {
    const text = readFile(this.fileOf(digest([file, blob, executable])))?.toString() ?? '';
    return /^[0-7]{1,3}$/.test(text) ? Number.parseInt(text, 8) : undefined;
  }

  /**
   * Drops what is past the age cap, and then more until the rest fits: large blobs before small ones, and the oldest
   * first. `onlyCopies`, which is asked only if the store is too large, names the blobs that go last.
   */
  async prune(onlyCopies: () => ReadonlySet<string>, now = Date.now()): Promise<void> {
    this.grownBy = 0;
    const isOld = ({ mtimeMs }: fs.Stats) => now - mtimeMs > this.caps.days * 24 * HOUR_MS;
    for (const name of namesIn(path.join(this.folder, RESCUED))) {
      const folder = path.join(this.folder, RESCUED, name);
      if (isOld(fs.statSync(folder))) fs.rmSync(folder, { recursive: true, force: true });
    }
    const top = path.join(this.folder, FORMAT);
    const kept = [];
    for (const name of fs.existsSync(top) ? await fs.promises.readdir(top, { recursive: true }) : []) {
      const file = path.join(top, name);
      const stat = statOf(file);
      if (!stat?.isFile()) continue;
      const blob = name.replace(path.sep, '');
      // A killed service leaves its draft behind.
      if (isKey(blob) ? isOld(stat) : now - stat.ctimeMs > HOUR_MS / 6) fs.rmSync(file, { force: true });
      else if (isKey(blob)) kept.push({ file, blob, size: stat.size, at: stat.mtimeMs });
    }
    if (kept.reduce((sum, { size }) => sum + size, 0) <= this.caps.bytes) return;

    const precious = onlyCopies();
    kept.sort((one, other) => Number(one.size > MIB) - Number(other.size > MIB) || other.at - one.at);
    for (const isPrecious of [true, false]) {
      let room = isPrecious ? this.caps.bytesOfOnlyCopies : this.caps.bytes;
      for (const { file, size } of kept.filter(({ blob }) => precious.has(blob) === isPrecious)) {
        room -= size;
        if (room < 0) fs.rmSync(file, { force: true });
      }
    }
  }

  private fileOf(key: string): string {
    return path.join(this.folder, FORMAT, key.slice(0, 2), key.slice(2));
  }
}

/** Writes a private file in one step. A write that fails, as on a full disk, leaves nothing behind. */
export function writeWhole(file: string, content: Uint8Array | string): void {
  const draft = draftFor(file);
  try {
    fs.writeFileSync(draft, content, { mode: 0o600 });
    fs.renameSync(draft, file);
  } catch (error) {
    fs.rmSync(draft, { force: true });
    throw error;
  }
}

function draftFor(file: string): string {
  fs.mkdirSync(path.dirname(file), { recursive: true, mode: 0o700 });
  return `${file}.${randomUUID()}`;
}

function isKey(text: string): boolean {
  return /^[0-9a-f]{40,64}$/.test(text);
}

async function blobIdOfFile(file: string): Promise<string> {
  const hash = createHash('sha1').update(`blob ${fs.statSync(file).size}\0`);
  for await (const chunk of fs.createReadStream(file, { highWaterMark: MIB })) hash.update(chunk);
  return hash.digest('hex');
}
