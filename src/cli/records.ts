import type { Command } from 'commander';
import { verifyLedger } from '../ledger/chain';
import { decodeLine, type LedgerLine, readLedger, type Selection } from '../ledger/segments';
import { count } from '../model/text';
import { locations } from '../protocol/locations';
import { print, printJson, remark } from './terminal';

/** The ledger's records, oldest first. It says so if any had to be left out. */
export function* readRecords(selection?: Selection): Generator<LedgerLine> {
  let damaged = 0;
  yield* readLedger(locations().ledger, selection, (text) => {
    const line = decodeLine(text);
    if (!line) damaged++;
    return line;
  });
  if (damaged > 0) remark(`Writ left out ${count(damaged, 'record')} that it cannot read. \`writ verify\` says where.`);
}

export function addVerifyCommand(program: Command): void {
  program
    .command('verify')
    .description('check that no record of the ledger was changed, removed or moved')
    .option('--json', 'print {records, faults}')
    .action(({ json }: { json?: true }) => {
      const report = verifyLedger(locations().ledger);
      if (json) printJson(report);
      else print(...report.faults, `${count(report.records, 'record')}, ${count(report.faults.length, 'fault')}`);
      if (report.faults.length > 0) process.exitCode = 1;
    });
}
