import { isDeepStrictEqual } from 'node:util';
import type { Evidence } from '../../model/evidence';
import type { Call, CallProgress } from '../../protocol/agent';
import { quarantine, quarantinedView, type Views } from '../../provenance/evidence/quarantine';

/** Evidence with its text as the ledger holds it, so with secrets redacted. */
export interface KeptEvidence {
  evidence: Evidence;
  text: string;
}

/** What came of a call that reached the gate. */
export interface Result {
  call: Call;
  state: Extract<CallProgress['state'], 'done' | 'failed' | 'stopped'>;
  readings: KeptEvidence[];
  /** What Writ or the user says about it. */
  remarks: string[];
}

export type ResultView = 'quarantined' | 'raw';

const LONGEST_SHOWN_INPUT = 300;

/** A search or a test can show outside text too. Only a file that is read as such stays whole, so that it can be edited. */
function viewsOf({ evidence, text }: KeptEvidence, tool: string): Views {
  const isSettled = evidence.quarantined.length > 0 || (tool === 'read_file' && evidence.origin.kind === 'file');
  if (isSettled) return { text, quarantined: evidence.quarantined };
  // Each line of a search stands for itself, as in a log.
  return quarantine(text, tool === 'search_files' ? 'ci-log' : evidence.origin.kind);
}

/** All that a run has read, in the two views. */
export class Results {
  readonly all: (Result & { views: Views[] })[] = [];

  constructor(private readonly room: number) {}

  add(result: Result): void {
    this.all.push({ ...result, views: result.readings.map((reading) => viewsOf(reading, result.call.tool)) });
  }

  get viewsDiffer(): boolean {
    return this.all.some(({ views }) => views.some(({ quarantined }) => quarantined.length > 0));
  }

  hasWorked(call: Call): boolean {
    return this.all.findLast((result) => isDeepStrictEqual(result.call, call))?.state === 'done';
  }

  /** Whether the value stands in quarantined text, and nowhere else. */
  isOnlyQuarantined(value: string): boolean {
    const views = this.all.flatMap((result) => result.views);
    return (
      views.some(({ text, quarantined }) => quarantined.some((span) => text.slice(...span).includes(value))) &&
      !views.some((one) => quarantinedView(one).includes(value))
    );
  }

  /** For the model. Short results stay whole, and long ones share the rest of the room. */
  shown(view: ResultView) {
    const outputs = this.all.map(({ views }) =>
      views.map((one) => (view === 'raw' ? one.text : quarantinedView(one))).join('\n'),
    );
    const most = shareOf(
      outputs.map(({ length }) => length),
      this.room,
    );
    return this.all.map(({ call, state, remarks }, at) => ({
      tool: call.tool,
      input: Object.fromEntries(
        Object.entries(call.input).map(([key, value]) => [
          key,
          typeof value === 'string' ? clipped(value, LONGEST_SHOWN_INPUT) : value,
        ]),
      ),
      state,
      ...(remarks.length > 0 && { writ: remarks.join(' ') }),
      output: clipped(outputs[at] ?? '', most),
    }));
  }
}

/** The greatest length at which texts of these lengths fit the room together. */
function shareOf(lengths: readonly number[], room: number): number {
  let left = room;
  for (const [at, length] of lengths.toSorted((a, b) => a - b).entries()) {
    const share = Math.floor(left / (lengths.length - at));
    if (length > share) return share;
    left -= length;
  }
  return Infinity;
}

function clipped(text: string, most: number): string {
  if (text.length <= most) return text;
  const half = Math.floor(most / 2);
  const cut = `${text.slice(0, half)}\n[${text.length - 2 * half} characters cut by Writ]\n${text.slice(text.length - half)}`;
  return cut.replace(/\p{Surrogate}/gu, '');
}
