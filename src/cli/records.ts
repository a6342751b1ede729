import type { Command } from 'commander';
import { Activity } from '../ledger/activity';
import { verifyLedger } from '../ledger/chain';
import { decodeLine, type LedgerLine, readLedger, type Selection } from '../ledger/segments';
import type { Decision, PastAction } from '../model/decision';
import { GAP_CAUSES } from '../model/gap';
import { count } from '../model/text';
import { locations } from '../protocol/locations';
import { print, printJson, remark, timeOf } from './terminal';

const DAY_MS = 24 * 60 * 60_000;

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

/** A call with each decision on it. The first is the question, where there was one. */
export interface LoggedCall extends PastAction {
  first: Decision;
  decisions: { seq: number; at: number; decision: Decision }[];
}

export function readCalls(selection?: Selection): LoggedCall[] {
  const activity = new Activity();
  const chains = new Map<string, LoggedCall['decisions']>();
  for (const entry of readRecords(selection)) {
    activity.apply(entry);
    const { seq, at, record } = entry;
    if (record.type !== 'decision') continue;
    const { decision } = record;
    chains.set(decision.id, [...(chains.get(decision.follows ?? '') ?? []), { seq, at, decision }]);
  }
  return activity.calls().map((call) => {
    const decisions = chains.get(call.decision.id) ?? [];
    return { ...call, decisions, first: decisions[0]?.decision ?? call.decision };
  });
}

/** What Writ has failed to record in the last day, in words. A loss of records is a fault, and a gap a warning. */
export function recentGaps(): { lines: string[]; hasLoss: boolean } {
  const since = Date.now() - DAY_MS;
  const lines: string[] = [];
  let hasLoss = false;
  for (const { at, record } of readLedger(locations().ledger, { mentioning: ['gap', 'loss'], since })) {
    if (at < since) continue;
    if (record.type === 'gap')
      lines.push(
        `Writ knows only part of session ${record.session}, since ${GAP_CAUSES[record.cause]}. It counts as exposed.`,
      );
    if (record.type !== 'loss') continue;
    hasLoss = true;
    lines.push(
      `Problem: at ${timeOf(at)} Writ found that ${GAP_CAUSES.ledger}. What they held cannot be undone, and older sessions count as exposed.`,
    );
  }
  return { lines, hasLoss };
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
