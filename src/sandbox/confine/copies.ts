// Confined code works on a copy of the project's workflows and settings, so that a formatter can do its job there.
// What it only reformatted is written back when it ends. If it is killed, or changed more, the real files stay as they are.

import fs from 'node:fs';
import path from 'node:path';
import { laterFileKind } from '../../catalog/runs-later';
import { isWithin } from '../../model/paths';
import { attempt } from '../../workspace/disk';
import { existing, textOf } from './places';

/** A larger folder is read-only instead. */
const MOST_COPIED = { files: 300, bytes: 8 << 20 };

export class WorkingCopies {
  /** The copy of each file or folder. */
  readonly of = new Map<string, string>();
  /** What each of their files held at the start. */
  private readonly original = new Map<string, Buffer>();

  constructor(
    private readonly folder: string,
    paths: readonly string[],
  ) {
    for (const top of new Set(paths)) {
      const files = existing([top])[0] === top ? filesIn(top) : undefined;
      if (!files) continue;
      const copy = path.join(folder, String(this.of.size));
      fs.cpSync(top, copy, { recursive: true, verbatimSymlinks: true, preserveTimestamps: true });
      this.of.set(top, copy);
      for (const file of files) this.original.set(file, fs.readFileSync(copy + file.slice(top.length)));
    }
  }

  /** Writes back what may be, and returns the files whose changes are dropped. */
  settle(): string[] {
    return [...this.of].flatMap(([top, copy]) => {
      const now = filesIn(copy)?.map((file) => top + file.slice(copy.length));
      if (!now) return top;
      const all = new Set([...now, ...[...this.original.keys()].filter((file) => isWithin(top, file))]);
      return [...all].filter((file) => !now.includes(file) || !this.accept(file, copy + file.slice(top.length)));
    });
  }

  remove(): void {
    attempt(() => fs.rmSync(this.folder, { recursive: true, force: true }));
  }

  private accept(file: string, copy: string): boolean {
    const [before, after] = [this.original.get(file), attempt(() => readPlainFile(copy))];
    if (!before || !after) return false;
    if (before.equals(after)) return true;
    const matters = laterFileKind(file) !== undefined || !/\.(md|ya?ml|txt)$/.test(file);
    if (matters && !isReformatted(file, String(before), String(after))) return false;
    // Somebody may have changed the real file meanwhile.
    if (textOf(file) !== new TextDecoder().decode(before)) return false;
    fs.writeFileSync(file, after);
    return true;
  }
}

/** The same words and operators in the same order. Only spaces, quotes, brackets and separators may differ. */
export function isReformatted(file: string, before: string, after: string): boolean {
  const token = /\.mdc?$/i.test(file) ? /[\p{L}\p{N}]+/gu : /[^\s'",;:=()[\]{}\\]+/g;
  const [old, now] = [before, after].map((text) => text.match(token)?.join(' '));
  return old === now;
}

/** The regular files at a path. Nothing where they are too many, or something else than a file or a link is among them. */
function filesIn(top: string): string[] | undefined {
  const [found, waiting] = [[] as string[], [top]];
  let bytes = 0;
  for (const file of waiting) {
    const stat = attempt(() => fs.lstatSync(file));
    const inner = stat?.isDirectory() ? attempt(() => fs.readdirSync(file)) : [];
    if (!stat || !inner || stat.isFIFO() || stat.isSocket() || inner.includes('.git')) return undefined;
    waiting.push(...inner.slice(0, MOST_COPIED.files).map((name) => path.join(file, name)));
    if (stat.isFile()) found.push(file);
    bytes += stat.size;
    if (waiting.length > MOST_COPIED.files || bytes > MOST_COPIED.bytes) return undefined;
  }
  return found;
}

/** What is left running could put a link or a pipe in a file's place. */
function readPlainFile(file: string): Buffer {
  const descriptor = fs.openSync(file, fs.constants.O_NOFOLLOW | fs.constants.O_NONBLOCK);
  try {
    return fs.readFileSync(descriptor);
  } finally {
    fs.closeSync(descriptor);
  }
}
