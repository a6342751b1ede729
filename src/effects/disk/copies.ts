import path from 'node:path';
import { blobId } from '../../model/digest';
import type { History } from '../../model/history';
import { isWithin } from '../paths/spelling';
import type { StatedChange } from './changes';
import type { Content } from './entry';
import type { DiskStep, Overlay } from './overlay';

/** The copies of what is on the disk now that an outcome holds: those that it makes, and those that agents made earlier. */
export class Copies {
  private readonly blobs = new Set<string>();
  private readonly paths = new Set<string>();
  private readonly written: Buffer[] = [];
  private readonly mirrors: DiskStep[];

  constructor(
    changes: readonly StatedChange[],
    private readonly outcome: Overlay,
    private readonly history: History,
  ) {
    this.mirrors = outcome.allSteps().filter((step) => step.mirrors && !outcome.real.doubtAbout(step.path));
    for (const { path: file, after, states } of changes) {
      if (after?.type !== 'file' || outcome.real.doubtAbout(file)) continue;
      if (states.after?.blob) this.blobs.add(states.after.blob);
      this.add(after.content, file);
    }
  }

  holdFile(file: string, blob: string | undefined): boolean {
    if (this.paths.has(file) || (blob && this.blobs.has(blob))) return true;
    if (this.mirrorsOf(file).some((mirror) => this.outcome.source(mirror) === file)) return true;
    if (blob && this.history.writtenWith(blob).some((copy) => this.keeps(copy, blob))) return true;
    // As after `cat a b > c`.
    const bytes = this.written.length > 0 && this.outcome.real.read(file);
    return !!bytes && this.written.some((whole) => whole.includes(Buffer.from(bytes)));
  }

  holdFolder(folder: string): boolean {
    return this.mirrorsOf(folder).some(
      (mirror) => this.outcome.source(mirror) === folder && this.outcome.stepsBelow(mirror).length === 0,
    );
  }

  /** Whether a file holds this content now, and is left alone. */
  private keeps(file: string, blob: string): boolean {
    const { real } = this.outcome;
    // A second name of the same file would change with it.
    const isLeft = !this.outcome.stepAt(file) && real.entry(file)?.type === 'file' && !real.doubtAbout(file);
    const bytes = isLeft ? real.read(file) : undefined;
    return bytes !== undefined && blobId(bytes) === blob;
  }

  /** Where the path would be in each folder that was copied or moved as a whole. */
  private mirrorsOf(file: string): string[] {
    return this.mirrors.flatMap(({ path: copy, mirrors }) =>
      mirrors && isWithin(mirrors, file) ? [path.join(copy, path.relative(mirrors, file))] : [],
    );
  }

  /** A file that was moved and then edited in place still counts. An edit where it lies is no copy of itself. */
  private add(content: Content, at: string): void {
    if (content.from === 'disk' && content.path !== at) this.paths.add(content.path);
    if (content.from === 'bytes')
      this.written.push(Buffer.from(content.bytes.buffer, content.bytes.byteOffset, content.bytes.length));
    if (content.from === 'unknown') for (const held of content.holds ?? []) this.add(held, at);
    if ('keeps' in content && content.keeps) this.add(content.keeps, at);
  }
}
