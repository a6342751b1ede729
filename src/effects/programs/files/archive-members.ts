import { gunzipSync } from 'node:zlib';

const BLOCK = 512;
const LARGEST_UNPACKED = 64 * 1024 * 1024;
const ZIP_END = Buffer.from('PK\x05\x06');

export interface Member {
  name: string;
  /** The target of a symbolic link. */
  link?: string;
}

/** The files in a zip archive or a tar archive, plain or gzipped. Nothing for any other format, or a damaged one. */
export function membersOf(archive: Uint8Array): Member[] | undefined {
  const bytes = Buffer.from(archive);
  try {
    if (bytes.toString('latin1', 0, 2) === 'PK') return zipMembers(bytes);
    return tarMembers(bytes[0] === 0x1f ? gunzipSync(bytes, { maxOutputLength: LARGEST_UNPACKED }) : bytes);
  } catch {
    return undefined;
  }
}

/** Each member is a header block and its data. Types `L` and `x` carry a long name for the next one. */
function tarMembers(bytes: Buffer): Member[] | undefined {
  const members: Member[] = [];
  let longName: string | undefined;
  for (let at = 0; bytes[at]; ) {
    const field = (start: number, length: number) =>
      bytes.toString('utf8', at + start, at + start + length).replace(/\0.*/s, '');
    const [size, type, format] = [Number.parseInt(field(124, 12), 8), field(156, 1), field(257, 6)];
    if (!format.startsWith('ustar') || !(size >= 0)) return undefined;
    const name = longName ?? [format === 'ustar' && field(345, 155), field(0, 100)].filter(Boolean).join('/');
    longName =
      type === 'L' ? field(BLOCK, size) : type === 'x' ? /^\d+ path=(.*)$/m.exec(field(BLOCK, size))?.[1] : undefined;
    if (/^[0127]?$/.test(type)) members.push({ name, ...(type === '2' && { link: field(157, 100) }) });
    at += BLOCK + Math.ceil(size / BLOCK) * BLOCK;
  }
  return members;
}

/** The record at the end points to a directory with one record for each member. */
function zipMembers(bytes: Buffer): Member[] {
  const end = bytes.lastIndexOf(ZIP_END);
  const members: Member[] = [];
  let at = bytes.readUInt32LE(end + 16);
  for (let left = bytes.readUInt16LE(end + 10); left > 0; left--) {
    const [name = 0, extra = 0, comment = 0] = [28, 30, 32].map((offset) => bytes.readUInt16LE(at + offset));
    members.push({ name: bytes.toString('utf8', at + 46, at + 46 + name) });
    at += 46 + name + extra + comment;
  }
  return members.filter(({ name }) => !name.endsWith('/'));
}
