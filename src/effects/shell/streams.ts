import { type Data, joined, literal, unresolved } from '../data';
import type { Prediction } from '../prediction';
import type { Walk } from './walk';

/** What a file descriptor is open on. */
export interface Stream {
  /** What is left to read. Nothing for the agent's own terminal. */
  input?: Data;
  /** The agent can type into it with no hook seeing that. */
  unseen?: boolean;
  write?(data: Data): void | Promise<void>;
}

export type Streams = ReadonlyMap<number, Stream>;

/** The agent's terminal. */
export function terminal(walk: Walk, unseen?: boolean): Streams {
  const output: Stream = { write: (data) => walk.prediction.shows(data.origins) };
  return new Map([
    [0, { unseen }],
    [1, output],
    [2, output],
  ]);
}

/** Text that is about to become words, worked out if that was put off. */
export async function resolved(data: Data, prediction: Prediction): Promise<Data> {
  const text = data.known ? undefined : await data.expand?.();
  if (text === undefined) return data;
  if (text.trim().includes('\n') || text.includes('\0')) prediction.inexact('files may be listed in another order');
  return literal(text, data.origins);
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
    const first = this.data.known && this.data.text === '' && this.data.origins.length === 0;
    if (certain && first) this.data = data;
    else this.data = joined([this.data, certain && data.known ? data : unresolved(data.text || '$(…)', data.origins)]);
  }
}
