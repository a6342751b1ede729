import { type Data, joined, literal, unresolved } from '../data';
import type { Walk } from './walk';

/** What a file descriptor is open on. */
export interface Stream {
  /** What is left to read. Nothing for the agent's own terminal. */
  input?: Data;
  write?(data: Data): void | Promise<void>;
}

export type Streams = ReadonlyMap<number, Stream>;

/** The agent's terminal. */
export function terminal(walk: Walk): Streams {
  const output: Stream = { write: (data) => walk.prediction.shows(data.origins) };
  return new Map([
    [0, {}],
    [1, output],
    [2, output],
  ]);
}

/** Collects output, for a pipe or a substitution. */
export class Capture implements Stream {
  data: Data = literal('');
  private readonly doubt: number;

  constructor(private readonly walk: Walk) {
    this.doubt = walk.doubt;
  }

  write(data: Data): void {
    const certain = this.walk.doubt === this.doubt;
    this.data = joined([this.data, certain ? data : unresolved(data.text, data.origins)]);
  }
}
