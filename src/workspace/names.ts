// A file's name is bytes, and need not be UTF-8. Writ spells each stray byte as a private-use character, so that such a
// name can be listed, judged, stored and opened like any other.
import { isUtf8 } from 'node:buffer';

const FIRST = 0x10ff00;
const STRAY_BYTES = /([\u{10ff80}-\u{10ffff}]+)/u;

/** A name, or a listing of names, as text. */
export function decodeNames(bytes: Buffer): string {
  return bytes.toString('latin1').replace(/[\x80-\xff]+/g, (run) => {
    const part = Buffer.from(run, 'latin1');
    if (isUtf8(part) && !STRAY_BYTES.test(part.toString())) return part.toString();
    return [...part].map((byte) => String.fromCodePoint(FIRST + byte)).join('');
  });
}

/** Whether a name that Node read as UTF-8 is what `decodeNames` would give. */
export function isPlainName(name: string): boolean {
  return !name.includes('\uFFFD') && !STRAY_BYTES.test(name);
}

/** What to give the file system or git for a text from `decodeNames`. */
export function encodeNames(text: string): string | Buffer {
  if (!STRAY_BYTES.test(text)) return text;
  const strayBytes = (part: string) => Buffer.from([...part].map((each) => (each.codePointAt(0) ?? 0) - FIRST));
  return Buffer.concat(
    text.split(STRAY_BYTES).map((part, index) => (index % 2 ? strayBytes(part) : Buffer.from(part))),
  );
}
