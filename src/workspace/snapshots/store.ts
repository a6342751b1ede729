import { randomUUID } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import type { BlobStore } from '../../model/blobs';
import { blobId, digest } from '../../model/digest';

const FORMAT = 'v1';
const DAY_MS = 24 * 60 * 60 * 1000;

export interface Caps {
  bytes: number;
  days: number;
}
const DEFAULT_CAPS: Caps = { bytes: 1024 ** 3, days: 14 };

/** Bytes by their git blob id, one private file each. A file's time of change says when it was last needed. */
export class Store implements BlobStore {
  constructor(
    readonly folder: string,
    private readonly caps = DEFAULT_CAPS,
  ) {}

  put(bytes: Uint8Array): string {
    const blob = blobId(bytes);
    if (!this.renew(blob, bytes.length)) this.write(blob, bytes);
    return blob;
  }

  /** Nothing where the blob was dropped, or a crash damaged it. */
  get(blob: string): Uint8Array | undefined {
    const bytes = this.read(blob);
    return bytes && blobId(bytes) === blob ? bytes : undefined;
  }

  /** Says whether the blob is here, and keeps it for longer if so. */
  renew(blob: string, size: number): boolean {
    const stat = fs.statSync(this.fileOf(blob), { throwIfNoEntry: false });
    const now = new Date();
    if (stat && now.getTime() - stat.mtimeMs > DAY_MS / 24) fs.utimesSync(this.fileOf(blob), now, now);
    return stat?.size === size;
  }

  /** Git's modes do not say that a file was private, so unusual permissions are kept beside its content. */
  putPermissions(file: string, blob: string, permissions: number): void {
    this.write(digest([file, blob, (permissions & 0o100) !== 0]), Buffer.from(permissions.toString(8)));
  }

  getPermissions(file: string, blob: string, executable: boolean): number | undefined {
    const text = this.read(digest([file, blob, executable]))?.toString() ?? '';
    return /^[0-7]{1,3}$/.test(text) ? Number.parseInt(text, 8) : undefined;
  }

  /** Drops what is past the age cap, and then the oldest until the rest fits the size cap. */
  async prune(now = Date.now()): Promise<void> {
    const top = path.join(this.folder, FORMAT);
    const kept = [];
    for (const name of fs.existsSync(top) ? await fs.promises.readdir(top, { recursive: true }) : []) {
      const file = path.join(top, name);
      const stat = fs.statSync(file, { throwIfNoEntry: false });
      if (stat?.isFile()) kept.push({ file, size: stat.size, at: stat.mtimeMs });
    }
    let total = 0;
    for (const { file, size, at } of kept.sort((one, other) => other.at - one.at)) {
      total += size;
      if (total > this.caps.bytes || now - at > this.caps.days * DAY_MS) fs.rmSync(file, { force: true });
    }
  }

  private read(key: string): Buffer | undefined {
    return /^[0-9a-f]{40,64}$/.test(key) && fs.existsSync(this.fileOf(key))
      ? fs.readFileSync(this.fileOf(key))
      : undefined;
  }

  private write(key: string, bytes: Uint8Array): void {
    const file = this.fileOf(key);
    const draft = `${file}.${randomUUID()}`;
    fs.mkdirSync(path.dirname(file), { recursive: true, mode: 0o700 });
    fs.writeFileSync(draft, bytes, { mode: 0o600 });
    fs.renameSync(draft, file);
  }

  private fileOf(key: string): string {
    return path.join(this.folder, FORMAT, key.slice(0, 2), key.slice(2));
  }
}
