import type { Command } from 'commander';
import { readLedger } from '../ledger/segments';
import { verifyLedger } from '../ledger/verify';
import type { Decision } from '../model/decision';
import { count, excerpt } from '../model/text';
import { locations } from '../protocol/locations';
import { print, printJson } from './terminal';

export function addLedgerCommands(program: Command): void {
  program
    .command('log')
    .description('list the decisions, oldest first')
    .option('--json', 'print one JSON object a line')
    .option('--session <id>', "only this session, by the agent's own id")
    .action(({ json, session }: { json?: true; session?: string }) => {
      for (const { at, record } of readLedger(locations().ledger, { mentioning: session ? [session] : undefined })) {
        if (record.type !== 'decision' || (session && record.session !== session)) continue;
        if (json) printJson(rowOf(record.decision, at));
        else print(...linesOf(record.decision, at));
      }
    });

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

/** Programs read this. Add keys, and never change one. */
function rowOf({ id, call, tool, verdict, reasons, manifest }: Decision, at: number) {
  const { principal, workspace, effects } = manifest;
  return {
    id,
    time: new Date(at).toISOString(),
    host: principal.host,
    session: principal.session,
    call,
    workspace,
    tool,
    verdict,
    reasons: reasons.map(({ code, message }) => ({ code, message })),
    effects: effects.map(({ kind, summary }) => ({ kind, summary })),
    fields: effects
      .flatMap(({ fields }) => fields)
      .map(({ name, role, value, authority, source }) => ({ name, role, value, authority, source })),
  };
}

function summaryOf({ command, tool, manifest }: Decision): string {
  return excerpt(command ?? (manifest.effects.map(({ summary }) => summary).join('; ') || tool));
}

function linesOf(decision: Decision, at: number): string[] {
  // The Swedish form is the ISO one, in local time.
  const time = new Date(at).toLocaleString('sv');
  const head = `${time}  ${decision.id}  ${decision.verdict.padEnd(5)}  ${summaryOf(decision)}`;
  return [head, ...decision.reasons.map(({ code, message }) => `    ${code}: ${message}`)];
}
