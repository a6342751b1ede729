import { decodeLine, type Line, readLedger, type Selection } from '../ledger/segments';
import { count } from '../model/text';
import { locations } from '../protocol/locations';
import { remark } from './terminal';

/** The ledger's records, oldest first. It says so if any had to be left out. */
export function* readRecords(selection?: Selection): Generator<Line> {
  let damaged = 0;
  yield* readLedger(locations().ledger, selection, (text) => {
    const line = decodeLine(text);
    if (!line) damaged++;
    return line;
  });
  if (damaged > 0) remark(`Writ left out ${count(damaged, 'record')} that it cannot read. \`writ verify\` says where.`);
}
