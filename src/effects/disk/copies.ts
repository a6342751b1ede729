import path from 'node:path';
import { isWithin } from '../paths/spelling';
import type { StatedChange } from './changes';
import type { Content } from './entry';
import type { Overlay, Step } from './overlay';

/** The copies that an outcome's changes make of what is on the disk now. */
export class Copies {
  private readonly blobs = new Set<string>();
  private readonly paths = new Set<string>();
  private readonly written: Buffer[] = [];
  private readonly mirrors: Step[];

  constructor(
    changes: readonly StatedChange[],
    private readonly outcome: Overlay,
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
    // As after `cat a b > c`.
    const bytes = this.written.length > 0 && this.outcome.real.read(file);
    return !!bytes && this.written.some((whole) => whole.includes(Buffer.from(bytes)));
  }

  holdFolder(folder: string): boolean {
    return this.mirrorsOf(folder).some(
      (mirror) => this.outcome.source(mirror) === folder && this.outcome.stepsBelow(mirror).length === 0,
    );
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
