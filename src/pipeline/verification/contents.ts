// How much two versions of a file have in common, and where else one of them is.

import path from 'node:path';
import type { BlobStore } from '../../model/blobs';
import { blobId, blobIdWithLf } from '../../model/digest';
import { isWithin } from '../../model/paths';
import type { Workspace } from '../../model/workspace';
import { runGit } from '../../workspace/git/run';
import { decodeNames } from '../../workspace/names';

/** Larger files are compared by their size. */
export const LARGEST_COMPARED = 1024 * 1024;

type MaybeBlob = string | null | undefined;

export class Contents {
  constructor(
    private readonly blobs: BlobStore,
    private readonly workspace: Workspace,
  ) {}

  /** Whether the later content is an edit of the earlier. Of bytes that are no text, that can only be `assumed`. */
  continues(earlier: MaybeBlob, later: MaybeBlob, assumed = true): boolean {
    const [from, to] = [this.bytesOf(earlier), this.bytesOf(later)];
    if (!from || !to || from.includes(0)) return assumed && to?.length !== 0;
    if (Math.max(from.length, to.length) > LARGEST_COMPARED) return to.length * 2 >= from.length;
    const [own, words] = [wordsOf(from).split(' '), new Set(wordsOf(to).split(' '))];
    return sharesLines(from, to.toString()) || own.filter((word) => words.has(word)).length * 2 > own.length;
  }

  /** As after a program has added to the text, or formatted it. */
  hasAllOf(earlier: MaybeBlob, later: MaybeBlob): boolean {
    const [from, to] = [this.bytesOf(earlier), this.bytesOf(later)];
    if (!from || !to) return false;
    return to.includes(from) || (Math.max(from.length, to.length) <= LARGEST_COMPARED && wordsOf(from) === wordsOf(to));
  }

  isOnDisk(file: string, blob: string): boolean {
    const bytes = this.workspace.read(file);
    return !!bytes && blobId(bytes) === blob;
  }

  /** Those whose content git does not hold under their path in any of these revisions, or anywhere. */
  async notInGit<Found extends { path: string }>(
    found: readonly Found[],
    blobOf: (each: Found) => MaybeBlob,
    revisions: readonly string[] | 'anywhere',
  ): Promise<Found[]> {
    const { root } = this.workspace;
    const spellings = found.flatMap((each) => {
      const blob = blobOf(each);
      if (!blob || !isWithin(root, each.path) || each.path.includes('\n')) return [];
      const name = path.relative(root, each.path).replaceAll(path.sep, '/');
      return revisions === 'anywhere'
        ? [blob, this.withUnixLines(blob)]
        : revisions.map((revision) => `${revision}:${name}`);
    });
    if (spellings.length === 0) return [...found];
    const input = spellings.map((each) => `${each}\n`).join('');
    const answers = await runGit(this.workspace, ['cat-file', '--batch-check'], { input }).then(decodeNames, () => '');
    const held = new Set(answers.match(/^\w+(?= blob )/gm));
    const isHeld = (blob: MaybeBlob) =>
      !!blob && held.size > 0 && (held.has(blob) || held.has(this.withUnixLines(blob)));
    return found.filter((each) => !isHeld(blobOf(each)));
  }

  private withUnixLines(blob: string): string {
    const bytes = this.bytesOf(blob);
    return bytes?.includes('\r\n') ? blobIdWithLf(bytes) : blob;
  }

  private bytesOf(blob: MaybeBlob): Buffer | undefined {
    const bytes = blob ? this.blobs.get(blob) : undefined;
    return bytes && Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
  }
}

/** What a formatter leaves as it is: the words, numbers and operators, in whatever order and layout. */
export function wordsOf(bytes: Uint8Array | null): string {
  const text = new TextDecoder().decode(bytes ?? undefined).toLowerCase();
  return (text.match(/[\p{L}\p{N}]+|[+<>=!&]/gu) ?? []).sort().join(' ');
}

/** Whether the text has at least half of these lines. */
export function sharesLines(bytes: Uint8Array | null, text: string): boolean {
  const lines = new TextDecoder()
    .decode(bytes ?? undefined)
    .split('\n')
    .filter(Boolean);
  const others = new Set(text.split('\n'));
  return lines.filter((line) => others.has(line)).length * 2 >= lines.length;
}
