import type { Origin } from '../model/origin';

/** A word of a command, or what flows through a pipe, with the origins of what it holds. */
export interface Data {
  /** Where it is not `known`, the unresolved parts keep their spelling in the source: `https://$HOST/x`. */
  text: string;
  known: boolean;
  origins: readonly Origin[];
}

export function literal(text: string, origins: readonly Origin[] = []): Data {
  return { text, known: true, origins };
}

export function unresolved(spelling: string, origins: readonly Origin[] = []): Data {
  return { text: spelling, known: false, origins };
}

export function originsOf(...data: readonly (Data | undefined)[]): Origin[] {
  return data.flatMap((part) => part?.origins ?? []);
}
