import { createHash } from 'node:crypto';
import canonicalize from 'canonicalize';
import { memoized } from './recent';

/** SHA-256 of a plain JSON value in its RFC 8785 form, so that key order never matters. */
export function digest(value: unknown): string {
  return createHash('sha256').update(spellingOf(value)).digest('hex');
}

/** RFC 8785 has no form for half a surrogate pair, which cutting a text can leave. JSON escapes it. */
function spellingOf(value: unknown): string {
  try {
    return canonicalize(value) ?? 'null';
  } catch {
    return JSON.stringify(value);
  }
}

/** A quicker digest, for a value that Writ builds itself. Another order of its keys gives another result. */
export function fingerprint(value: object): string {
  return hashOnce(JSON.stringify(value));
}

/** Most calls change nothing, or repeat an earlier one. */
const hashOnce = memoized((text) => createHash('sha256').update(text).digest('hex'), { most: 100, longest: 300 });

/** The id that git gives these bytes. */
export function blobId(bytes: Uint8Array): string {
  return createHash('sha1').update(`blob ${bytes.length}\0`).update(bytes).digest('hex');
}

/** The id under which git holds these bytes where it converts line endings. */
export function blobIdWithLf(bytes: Uint8Array): string {
  return blobId(Buffer.from(Buffer.from(bytes).toString('latin1').replaceAll('\r\n', '\n'), 'latin1'));
}
