import { decodeLine, EMPTY_CHAIN, hashOfLine, linesOf, readMark, segmentFiles } from './segments';

export interface LedgerReport {
  records: number;
  faults: string[];
}

/** Finds lines that were changed, removed, added or reordered. It can run beside the service. */
export function verifyLedger(folder: string): LedgerReport {
  const head = readMark(folder, 'head');
  const base = readMark(folder, 'base') ?? EMPTY_CHAIN;
  const faults: string[] = [];
  let previous: typeof base | undefined = base;
  let newest = base.seq;
  let records = 0;
  for (const segment of segmentFiles(folder)) {
    for (const [index, text] of linesOf(segment).entries()) {
      const fault = (what: string) => faults.push(`${segment}, line ${index + 1}: ${what}`);
      const line = decodeLine(text);
      if (!line) fault('the record cannot be read');
      else if (line.hash !== hashOfLine(text) || (line.seq === head?.seq && line.hash !== head.hash))
        fault('the record was changed');
      // A segment at or below the base is one whose removal was interrupted.
      else if (previous && line.seq > base.seq && (line.prev !== previous.hash || line.seq !== previous.seq + 1))
        fault(`the record does not follow number ${previous.seq}; records were removed, added or moved`);
      previous = line;
      newest = line?.seq ?? newest + 1;
      records++;
    }
  }
  if (head && newest < head.seq) faults.push(`${folder}: the ledger ends at record ${newest}, but had ${head.seq}`);
  if (!head && records > 1) faults.push(`${folder}: the mark of its newest record is missing`);
  return { records, faults };
}
