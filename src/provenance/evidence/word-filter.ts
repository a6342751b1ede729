/** A hash of each run of ASCII letters and digits, whatever its case. */
export function wordHashes(text: string): number[] {
  const hashes: number[] = [];
  eachWord(text, (hash) => hashes.push(hash));
  return hashes;
}

/** A Bloom filter of a text's words, an eighth of its size. It never misses a word, and seldom claims one. */
export class WordFilter {
  private readonly bits: Uint32Array;

  constructor(text: string) {
    this.bits = new Uint32Array(8 + (text.length >>> 5));
    const add = (hash: number) => {
      const slot = hash % this.bits.length;
      this.bits[slot] = (this.bits[slot] ?? 0) | maskOf(hash);
    };
    eachWord(text, add);
    // In a JSON string, `\nword` holds "word" as well as "nword".
    if (text.includes('\\')) eachWord(text.replace(/\\[nrt]/g, ' '), add);
  }

  mayHold(hashes: readonly number[]): boolean {
    return hashes.every((hash) => (~(this.bits[hash % this.bits.length] ?? 0) & maskOf(hash)) === 0);
  }
}

function maskOf(hash: number): number {
  const mixed = Math.imul(hash, 0x9e3779b1);
  return (1 << (mixed >>> 27)) | (1 << (mixed >>> 22)) | (1 << (mixed >>> 17));
}

function eachWord(text: string, visit: (hash: number) => void): void {
  let hash = 0;
  for (let at = 0; at <= text.length; at++) {
    const code = at < text.length ? text.charCodeAt(at) : 0;
    const lower = code | 0x20;
    if ((lower >= 0x61 && lower <= 0x7a) || (code >= 0x30 && code <= 0x39))
      hash = Math.imul(hash ^ lower, 0x01000193) || 1;
    else if (hash !== 0) {
      visit(hash >>> 2);
      hash = 0;
    }
  }
}
