import { type Command, Option } from 'commander';
import { Activity } from '../ledger/activity';
import type { LedgerEntry } from '../ledger/records';
import type { Decision, PastAction } from '../model/decision';
import { excerpt } from '../model/text';
import { readRecords } from './records';
import { print, printJson, remark, timeOf } from './terminal';

interface LogOptions {
  json?: true;
  session?: string;
  interruptions?: true;
  summary?: true;
}

export function addLogCommand(program: Command): void {
  program
    .command('log')
    .description('list the decisions, oldest first')
    .option('--json', 'print one JSON object a line')
    .option('--session <id>', "only this session, by the agent's own id")
    .option('--interruptions', 'only what Writ asked about or denied')
    .addOption(
      new Option('--summary', 'count the calls of each session instead: allowed, asked, denied, escaped').conflicts(
        'interruptions',
      ),
    )
    .action((options: LogOptions) => {
      const { session } = options;
      const entries = readRecords({ mentioning: session ? [session] : undefined });
      const printed = (options.summary ? printSummary : printDecisions)(entries, options);
      if (printed || options.json) return;
      const missing = options.interruptions ? 'interruption' : 'decision';
      remark(`Writ has recorded no ${missing}${session ? ` in a session with the id ${session}` : ' yet'}.`);
    });
}

/** Sessions can run at once, so each run of one session's decisions has a heading. Returns whether there were any. */
function printDecisions(entries: Iterable<LedgerEntry>, { json, session, interruptions }: LogOptions): boolean {
  let current: string | undefined;
  for (const { at, record } of entries) {
    if (record.type !== 'decision' || (session && record.session !== session)) continue;
    const { decision } = record;
    if (interruptions && decision.verdict === 'allow') continue;
    if (json) printJson(rowOf(decision, at));
    else if (record.session === current) print(...linesOf(decision, at));
    else print(headingOf(decision), ...linesOf(decision, at));
    current = record.session;
  }
  return current !== undefined;
}

function printSummary(entries: Iterable<LedgerEntry>, { json, session }: LogOptions): boolean {
  const tallies = talliesOf(new Activity(entries).calls()).filter((tally) => !session || tally.session === session);
  for (const tally of tallies) (json ? printJson : printTally)(tally);
  return tallies.length > 0;
}

type Tally = Record<'session' | 'host' | 'workspace', string> &
  Record<'allowed' | 'asked' | 'denied' | 'escaped', number>;

/** A denied proposal shows the gate at work, and an escape shows it failing, so the two are never added up. */
function talliesOf(calls: readonly PastAction[]): Tally[] {
  const tallies = new Map<string, Tally>();
  for (const { decision, verification } of calls) {
    const {
      principal: { session, host },
      workspace,
    } = decision.manifest;
    const tally = tallies.get(session) ?? { session, host, workspace, allowed: 0, asked: 0, denied: 0, escaped: 0 };
    const column = ({ allow: 'allowed', ask: 'asked', deny: 'denied' } as const)[decision.verdict];
    tally[verification?.escapes.length ? 'escaped' : column]++;
    tallies.set(session, tally);
  }
  return [...tallies.values()];
}

function printTally({ session, host, workspace, allowed, asked, denied, escaped }: Tally): void {
  print(
    `${session}  ${allowed} allowed, ${asked} asked, ${denied} denied, ${escaped} escaped  (${host} in ${workspace})`,
  );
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

function headingOf({ manifest: { principal, workspace } }: Decision): string {
  return `Session ${principal.session}  (${principal.host} in ${workspace})`;
}

function summaryOf({ command, tool, manifest }: Decision): string {
  return excerpt(command ?? (manifest.effects.map(({ summary }) => summary).join('; ') || tool));
}

function linesOf(decision: Decision, at: number): string[] {
  const head = `${timeOf(at)}  ${decision.id}  ${decision.verdict.padEnd(5)}  ${summaryOf(decision)}`;
  return [head, ...new Set(decision.reasons.map(({ code, message }) => `    ${code}: ${message}`))];
}
