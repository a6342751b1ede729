import type { Command } from 'commander';
import { verifyLedger } from '../ledger/verify';
import { count } from '../model/text';
import { locations } from '../protocol/locations';
import { print, printJson } from './terminal';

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
