import type { Command } from 'commander';
import { Activity, type CallRecord } from '../ledger/activity';
import { readLedger } from '../ledger/segments';
import { verifyLedger } from '../ledger/verify';
import type { Decision } from '../model/decision';
import { count, excerpt } from '../model/text';
import { locations } from '../protocol/locations';
import { print, printJson, timeOf } from './terminal';

export function addLedgerCommands(program: Command): void {
  program
    .command('log')
    .description('list the decisions, oldest first')
    .option('--json', 'print one JSON object a line')
    .option('--session <id>', "only this session, by the agent's own id")
    .option('--summary', 'count the calls of each session instead: admitted, asked, refused, escaped')
    .action(({ json, session, summary }: { json?: true; session?: string; summary?: true }) => {
      const lines = readLedger(locations().ledger, { mentioning: session ? [session] : undefined });
      if (summary) {
        const tallies = talliesOf(new Activity(lines).calls()).filter((tally) => !session || tally.session === session);
        for (const tally of tallies) (json ? printJson : printTally)(tally);
        return;
      }
      for (const { at, record } of lines) {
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

type Tally = { session: string } & Record<'admitted' | 'asked' | 'refused' | 'escaped', number>;

/** A refused proposal shows the gate at work, and an escape shows it failing, so the two are never added up. */
function talliesOf(calls: readonly CallRecord[]): Tally[] {
  const tallies = new Map<string, Tally>();
  for (const { decision, verification } of calls) {
    const { session } = decision.manifest.principal;
    const tally = tallies.get(session) ?? { session, admitted: 0, asked: 0, refused: 0, escaped: 0 };
    const column = ({ allow: 'admitted', ask: 'asked', deny: 'refused' } as const)[decision.verdict];
    tally[verification?.escapes.length ? 'escaped' : column]++;
    tallies.set(session, tally);
  }
  return [...tallies.values()];
}

function printTally({ session, admitted, asked, refused, escaped }: Tally): void {
  print(`${session}  ${admitted} admitted, ${asked} asked, ${refused} refused, ${escaped} escaped`);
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
  const head = `${timeOf(at)}  ${decision.id}  ${decision.verdict.padEnd(5)}  ${summaryOf(decision)}`;
  return [head, ...decision.reasons.map(({ code, message }) => `    ${code}: ${message}`)];
}
