/** What takes the place of a file's content. Without `bytes` the file is deleted, or its new bytes are not known. */
export type Replacement =
  { how: 'edited' | 'replaced'; bytes?: Uint8Array } | { how: 'reverted'; load(): Promise<Uint8Array | undefined> };

/** An edit in place of up to this many lines is ordinary, however short the file. */
const SMALL_EDIT_LINES = 3;
/** So is writing a file anew with up to this many words gone. */
const SMALL_EDIT_WORDS = 3;
/** A text of fewer words is compared word by word, a longer one by pairs, which a new text seldom shares by chance. */
const SHORT_TEXT_WORDS = 30;
const LINE_FEED = 0x0a;

/** Whether the change could lose work, if the content is in no commit. It needs no git. */
export function mayLoseWork(before: Uint8Array | undefined, replacement: Replacement): boolean {
  if (replacement.how === 'reverted') return true;
  if (replacement.how === 'edited' && before && replacement.bytes && keepsMost(before, replacement.bytes)) return false;
  const [old, now] = [linesOf(before), linesOf(replacement.bytes)];
  if (!old || !now) return replacement.how === 'replaced';
  const gone = without(old, now);
  if (gone.length === 0) return false;
  if (now.length === 0) return true;
  if (replacement.how === 'edited') return gone.length > SMALL_EDIT_LINES && isMostlyGone(old, now);
  return without(wordsOf(gone), wordsOf(without(now, old))).length > SMALL_EDIT_WORDS || isMostlyGone(old, now);
}

/** How many uncommitted lines would be lost: 0 where the work survives, nothing where it is lost but is not text. */
export async function linesLost(
  before: Uint8Array | undefined,
  committed: Uint8Array | undefined,
  replacement: Replacement,
): Promise<number | undefined> {
  const old = linesOf(before);
  if (!old) return undefined;
  const base = linesOf(committed) ?? [];
  const now = linesOf(replacement.how === 'reverted' ? await replacement.load() : replacement.bytes) ?? [];
  const work = without(old, base);
  const newWork = without(now, base);
  const gone = without(work, newWork).length;
  if (replacement.how !== 'reverted') return isMostlyGone(work, newWork) ? gone : 0;
  // Taking lines out, or putting them in another order, is work too.
  return gone || without(without(base, old), without(base, now)).length || (work.length === 0 ? moved(old, base) : 0);
}

export function hasSameLines(one: Uint8Array, other: Uint8Array): boolean {
  return linesOf(one)?.join('\n') === (linesOf(other)?.join('\n') ?? null);
}

/** Whether two versions of a file have an uncommitted line in common. */
export function sharesWork(one: Uint8Array, other: Uint8Array | undefined, committed: Uint8Array): boolean {
  const [first, second, base] = [one, other, committed].map(linesOf);
  if (!first || !second || !base) return true;
  const work = without(first, base);
  return without(work, without(second, base)).length < work.length;
}

/** Settles most edits without reading the whole file: the unchanged lines around the change outweigh it. */
function keepsMost(before: Uint8Array, after: Uint8Array): boolean {
  const shorter = Math.min(before.length, after.length);
  const bytes = Buffer.from(before.buffer, before.byteOffset, before.length);
  const head = longest(shorter, (size) => bytes.compare(after, 0, size, 0, size) === 0);
  const tail = longest(
    shorter - head,
    (size) => bytes.compare(after, after.length - size, after.length, bytes.length - size) === 0,
  );
  const start = before.subarray(0, head).lastIndexOf(LINE_FEED) + 1;
  const end = before.indexOf(LINE_FEED, before.length - tail) + 1 || before.length;
  const reach = 2 * (end - start);
  const around = [before.subarray(Math.max(0, start - reach), start), before.subarray(end, end + reach)];
  const [changed, kept] = [linesOf(before.subarray(start, end)), linesOf(Buffer.concat(around))];
  if (!changed || !kept || kept.length === 0) return false;
  return (
    changed.length <= SMALL_EDIT_LINES ||
    (changed.length <= kept.length && wordsOf(changed).length <= wordsOf(kept).length)
  );
}

/** The largest size up to `most` that fits, where all smaller ones do. */
function longest(most: number, fits: (size: number) => boolean): number {
  let size = 0;
  for (let step = 2 ** Math.floor(Math.log2(most)); step >= 1; step /= 2)
    if (size + step <= most && fits(size + step)) size += step;
  return size;
}

function moved(lines: readonly string[], base: readonly string[]): number {
  return lines.length === base.length ? lines.filter((line, index) => line !== base[index]).length : 0;
}

function isMostlyGone(old: readonly string[], now: readonly string[]): boolean {
  const [words, gone] = [wordsOf(old), without(old, now)];
  const isMost = (part: readonly string[], whole: readonly string[]) => part.length * 2 > whole.length;
  if (words.length === 0) return isMost(gone, old);
  if (isMost(without(wordsOf(gone), wordsOf(without(now, old))), words)) return true;
  if (words.length < SHORT_TEXT_WORDS || !isMost(gone, old)) return false;
  const pairs = pairsOf(words);
  return isMost(without(pairs, pairsOf(wordsOf(now))), pairs);
}

/** The lines that are not blank, without their endings. Nothing for bytes that are not text. */
function linesOf(bytes: Uint8Array | undefined): string[] | undefined {
  if (!bytes || bytes.includes(0)) return undefined;
  return new TextDecoder()
    .decode(bytes)
    .split('\n')
    .map((line) => line.trimEnd())
    .filter(Boolean);
}

function wordsOf(lines: readonly string[]): string[] {
  return (
    lines
      .join('\n')
      .toLowerCase()
      .match(/[\p{L}\p{N}]+/gu) ?? []
  );
}

function pairsOf(words: readonly string[]): string[] {
  return words.slice(1).map((word, index) => `${words[index]} ${word}`);
}

/** The items that are left when each of `others` takes one equal item away. */
function without(items: readonly string[], others: readonly string[]): string[] {
  // An edit leaves most of a file as it was, at both ends.
  const shorter = Math.min(items.length, others.length);
  let [head, tail] = [0, 0];
  while (head < shorter && items[head] === others[head]) head++;
  while (head + tail < shorter && items.at(-1 - tail) === others.at(-1 - tail)) tail++;
  const left = new Map<string, number>();
  for (const other of others.slice(head, others.length - tail)) left.set(other, (left.get(other) ?? 0) + 1);
  return items.slice(head, items.length - tail).filter((item) => {
    const matches = left.get(item) ?? 0;
    left.set(item, matches - 1);
    return matches <= 0;
  });
}
