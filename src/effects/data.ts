import type { Origin } from '../model/origin';
import type { Content } from './disk/entry';

/** A word of a command, or what flows through a pipe, with the origins of what it holds. */
export interface Data {
  /** Where it is not `known`, the unresolved parts keep their spelling in the source: `https://$HOST/x`. */
  text: string;
  known: boolean;
  origins: readonly Origin[];
  /** An unresolved word that may turn out to be several words, or none. */
  many?: true;
  /** Its `text` tells what the unresolved output is, and so stays when the output becomes a word. */
  described?: true;
  /** The described value that a jq filter would pick out of this JSON, if that can be told. */
  pick?: (filter: Data) => Data | undefined;
  /** The few values that an unresolved word may have, where each is plain text. */
  choices?: readonly string[];
  /** The word names a pipe that holds this: `<(command)`. */
  content?: Data;
  /** Works out text that is not known up front, at some cost. Its lines may really come in another order. */
  expand?: () => Promise<string | undefined>;
  /** Like `expand`, for lines of which only some may really be there, as after `ls -t | tail`. */
  among?: () => Promise<string | undefined>;
  /** What a file would hold if this were saved in it, where that takes work to find out. */
  saved?: () => Promise<Content | undefined>;
}

export function literal(text: string, origins: readonly Origin[] = []): Data {
  return { text, known: true, origins };
}

export function unresolved(spelling: string, origins: readonly Origin[] = []): Data {
  return { text: spelling, known: false, origins };
}

export function originsOf(...data: readonly (Data | undefined)[]): Origin[] {
  // Most text has none.
  if (!data.some((part) => part?.origins.length)) return [];
  return [...new Set(data.flatMap((part) => part?.origins ?? []))];
}

/** Text that doubles at every step is given up on here. */
const LONGEST_TEXT = 4_000_000;

export function joined(parts: readonly Data[], separator = ''): Data {
  const origins = parts.some((part) => part.origins.length > 0)
    ? [...new Set(parts.flatMap((part) => part.origins))]
    : [];
  if (parts.reduce((length, part) => length + part.text.length, 0) > LONGEST_TEXT) return unresolved('…', origins);
  return { text: parts.map((part) => part.text).join(separator), known: parts.every((part) => part.known), origins };
}

/** For output that tells about its input without showing it. */
export function withoutSecrets(origins: readonly Origin[]): Origin[] {
  return origins.map(({ secret: _, ...origin }) => origin);
}

export function holdsSecret(data: Data): boolean {
  return data.origins.some((origin) => origin.secret);
}

const DECODER = new TextDecoder();

/** Bytes as text, without a byte order mark. A missing file has the empty text. */
export function decoded(bytes: Uint8Array | undefined): string {
  return DECODER.decode(bytes);
}

/** Each line with its line break. */
export function linesIn(text: string): string[] {
  return text.match(/[^\n]*\n|[^\n]+/g) ?? [];
}
