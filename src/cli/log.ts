import { styleText } from 'node:util';
import { type Command, InvalidArgumentError, Option } from 'commander';
import type { Decision } from '../model/decision';
import { count, excerpt } from '../model/text';
import { locations } from '../protocol/locations';
import { describeAction } from '../wording/headline';
import { actionState, agentName, describeOutcome, ranAfterAsking, toYou } from '../wording/phrases';
import { markdown, oneLine } from '../wording/safe-text';
import { placesFor } from '../workspace/places';
import { type LoggedCall, readCalls } from './records';
import { print, printJson, remark, timeOf } from './terminal';

interface LogOptions {
  json?: true;
  markdown?: true;
  session?: string;
  workspace?: string | true;
  since?: number;
  until?: number;
  interruptions?: true;
  summary?: true;
  all?: true;
}

const UNIT_MS: Record<string, number> = { m: 60_000, h: 3_600_000, d: 86_400_000, w: 604_800_000 };
const COLUMNS = { allow: 'allowed', ask: 'asked', deny: 'denied' } as const;
const COLOURS = { allow: 'green', ask: 'yellow', deny: 'red' } as const;
const ROWS_AT_A_GLANCE = 30;
/** GitHub takes 1 MiB for a step's summary. */
const MOST_MARKDOWN_ROWS = 300;

export function addLogCommand(program: Command): void {
  program
    .command('log')
    .description('list the decisions, oldest first')
    .option('--workspace [folder]', "only this folder's workspace, by default the current one")
    .option(
      '--since <time>',
      'from this time on: 2026-03-01, "2026-03-01 14:00", today, or 30m, 2h, 7d, 1w ago',
      timeIn,
    )
    .option('--until <time>', 'before this time', timeIn)
    .option('--session <id>', "only this session, by the agent's own id")
    .option('--interruptions', 'only what Writ asked about or denied')
    .option('--all', 'in a terminal, list every call, as a pipe gets them')
    .option('--json', 'print one JSON object a line')
    .addOption(new Option('--markdown', "print a report, as for a CI job's summary").conflicts(['json', 'summary']))
    .addOption(
      new Option('--summary', 'count the calls of each session instead: allowed, asked, denied, escaped').conflicts(
        'interruptions',
      ),
    )
    .action((options: LogOptions) => {
      const { json, session, interruptions } = options;
      const calls = selected(options);
      if (options.markdown) printMarkdown(calls);
      else if (options.summary) for (const tally of talliesOf(calls)) (json ? printJson : printTally)(tally);
      else if (json) printRows(calls, interruptions);
      else if (process.stdout.isTTY && !options.all) printAtAGlance(calls);
      else printCalls(calls);
      if (calls.length > 0 || json || options.markdown) return;
      const isFiltered = (options.workspace ?? options.since ?? options.until) !== undefined;
      const place = session ? `in a session with the id ${session}` : isFiltered ? 'that fits' : 'yet';
      remark(`Writ has recorded no ${interruptions ? 'interruption' : 'decision'} ${place}.`);
    });
}

/** A date with no zone is local, as in the log. */
function timeIn(text: string): number {
  const [, amount, unit = ''] = /^(\d+) ?([mhdw])$/i.exec(text) ?? [];
  if (amount) return Date.now() - Number(amount) * (UNIT_MS[unit.toLowerCase()] ?? 0);
  if (text.toLowerCase() === 'today') return new Date().setHours(0, 0, 0, 0);
  const time = /^\d{4}-\d\d-\d\d/.test(text) ? Date.parse(text.length === 10 ? `${text}T00:00` : text) : Number.NaN;
  if (Number.isNaN(time))
    throw new InvalidArgumentError('Give a date such as 2026-03-01, "today", or an age such as 2h.');
  return time;
}

function selected({ session, workspace, since = 0, until = Infinity, interruptions }: LogOptions): LoggedCall[] {
  const root = workspace && placesFor(workspace === true ? process.cwd() : workspace, locations()).root;
  return readCalls({ mentioning: session ? [session] : undefined, since }).filter(
    ({ first: { manifest, verdict } }) =>
      manifest.at >= since &&
      manifest.at < until &&
      (!root || manifest.workspace === root) &&
      (!session || manifest.principal.session === session) &&
      !(interruptions && verdict === 'allow'),
  );
}

/** Sessions can run at once, so each run of one session's calls has a heading. */
function printCalls(calls: readonly LoggedCall[]): void {
  for (const [index, call] of calls.entries()) {
    const { id, verdict, reasons, manifest } = call.first;
    const { principal, workspace, at } = manifest;
    if (!isSameSession(call, calls[index - 1]))
      print(`Session ${principal.session}  (${principal.host} in ${workspace})`);
    print(
      `${timeOf(at)}  ${id}  ${verdict.padEnd(5)}  ${summaryOf(call.first)}${marksOf(call)}`,
      ...new Set(reasons.map(({ code, message }) => `    ${code}: ${message}`)),
    );
  }
}

/** The newest calls, a line each. Runs of calls that simply passed are counted. */
function printAtAGlance(calls: readonly LoggedCall[]): void {
  const runs: LoggedCall[][] = [];
  for (const call of calls) {
    const run = runs.at(-1);
    if (run?.[0] && isQuiet(run[0]) && isQuiet(call) && isSameSession(call, run[0])) run.push(call);
    else runs.push([call]);
  }
  const shown = runs.slice(-ROWS_AT_A_GLANCE);
  const paint = (style: Parameters<typeof styleText>[0], text: string) =>
    process.stdout.hasColors() ? styleText(style, text) : text;
  const clip = (text: string, used: number) =>
    excerpt(oneLine(text), Math.max(20, (process.stdout.columns || 100) - used));
  let heading = '';
  for (const run of shown) {
    const call = run.at(-1) as LoggedCall;
    const { id, verdict, reasons, manifest } = call.first;
    const [day, time = ''] = timeOf(manifest.at).split(' ');
    const title = oneLine(
      `${day}  ${agentName(manifest.principal.host)} in ${manifest.workspace}, session ${excerpt(manifest.principal.session, 9)}`,
    );
    if (title !== heading) console.log(`${heading && '\n'}${paint('bold', title)}`);
    heading = title;
    const start = `  ${time.slice(0, 5)}  ${paint(COLOURS[verdict], COLUMNS[verdict].padEnd(7))}  `;
    const others = run.length > 1 ? `${count(run.length, 'call')}, the last: ` : '';
    const marks = marksOf(call);
    if (isQuiet(call)) console.log(start + paint('dim', clip(others + summaryOf(call.first), 18)));
    else console.log(`${start}${clip(summaryOf(call.first), 32 + marks.length)}${marks}  ${paint('dim', id)}`);
    if (reasons[0]) console.log(`${' '.repeat(18)}${clip(toYou(reasons[0].message), 18)}`);
  }
  const earlier = calls.length - shown.flat().length;
  const more = earlier > 0 ? ` ${count(earlier, 'earlier call')} not shown.` : '';
  if (calls.length > 0)
    console.log(paint('dim', `\n\`writ why ID\` explains a line, and --all lists every call.${more}`));
}

function printMarkdown(calls: readonly LoggedCall[]): void {
  const stopped = calls.filter(({ first }) => first.verdict !== 'allow' || first.reasons.length > 0);
  const table = (rows: readonly LoggedCall[]) => [
    '',
    '| Outcome | Action | Why |',
    '|---|---|---|',
    ...rows.slice(0, MOST_MARKDOWN_ROWS).map((call) => {
      const why = [...new Set(call.first.reasons.map(({ message }) => message))].join(' ');
      return `| ${[describeOutcome(call), describeAction(call.first), why].map((text) => markdown(excerpt(text, 400))).join(' | ')} |`;
    }),
    ...(rows.length > MOST_MARKDOWN_ROWS ? ['', `And ${rows.length - MOST_MARKDOWN_ROWS} more.`] : []),
    '',
  ];
  const passed = calls.filter((call) => !stopped.includes(call));
  const counts = Object.entries(COLUMNS).map(
    ([verdict, word]) => `${calls.filter(({ first }) => first.verdict === verdict).length} ${word}`,
  );
  print(
    '## Writ',
    '',
    calls.length > 0
      ? `${count(calls.length, 'call')}: ${counts.join(', ')}. ${calls.filter(wasConfined).length} ran in a sandbox.`
      : 'Writ judged no call. If an agent ran, it ran without the hooks, and was not guarded.',
    ...(stopped.length > 0 ? table(stopped) : ['']),
    ...(passed.length > 0
      ? [`<details><summary>${count(passed.length, 'call')} that passed</summary>`, ...table(passed), '</details>']
      : []),
  );
}

type Tally = Record<'session' | 'host' | 'workspace', string> &
  Record<'allowed' | 'asked' | 'denied' | 'escaped', number>;

/** A denied proposal shows the gate at work, and an escape shows it failing, so the two are never added up. */
function talliesOf(calls: readonly LoggedCall[]): Tally[] {
  const tallies = new Map<string, Tally>();
  for (const { decision, verification } of calls) {
    const { principal, workspace } = decision.manifest;
    const { session, host } = principal;
    const tally = tallies.get(session) ?? { session, host, workspace, allowed: 0, asked: 0, denied: 0, escaped: 0 };
    tally[verification?.escapes.length ? 'escaped' : COLUMNS[decision.verdict]]++;
    tallies.set(session, tally);
  }
  return [...tallies.values()];
}

function printTally({ session, host, workspace, allowed, asked, denied, escaped }: Tally): void {
  print(
    `${session}  ${allowed} allowed, ${asked} asked, ${denied} denied, ${escaped} escaped  (${host} in ${workspace})`,
  );
}

/** Programs read these. Add keys, and never change one. */
function printRows(calls: readonly LoggedCall[], onlyInterruptions = false): void {
  const rows = calls
    .flatMap((call) => call.decisions.map((entry) => ({ ...entry, of: call })))
    .sort((a, b) => a.seq - b.seq);
  for (const { at, decision, of } of rows) {
    const { id, call, tool, verdict, reasons, manifest } = decision;
    const { principal, workspace, effects } = manifest;
    if (onlyInterruptions && verdict === 'allow') continue;
    printJson({
      id,
      time: new Date(at).toISOString(),
      host: principal.host,
      session: principal.session,
      call,
      workspace,
      tool,
      verdict,
      confined: wasConfined(of),
      answer: answerOf(of),
      reasons: reasons.map(({ code, message }) => ({ code, message })),
      effects: effects.map(({ kind, summary }) => ({ kind, summary })),
      fields: effects
        .flatMap(({ fields }) => fields)
        .map(({ name, role, value, authority, source }) => ({ name, role, value, authority, source })),
    });
  }
}

export function answerOf(call: LoggedCall): 'approved' | 'rejected' | 'remembered' | null {
  // What happened to the call later does not change the answer.
  const state = actionState({ decision: call.decision, undone: false });
  if (state === 'rejected' || state === 'remembered') return state;
  return state === 'approved' || ranAfterAsking(call) ? 'approved' : null;
}

function wasConfined(call: LoggedCall): boolean {
  return call.decision.rewrite?.how === 'confined' && (call.decision.verdict === 'allow' || ranAfterAsking(call));
}

/** What became of a call, where its verdict does not say it all. */
function marksOf(call: LoggedCall): string {
  const words = describeOutcome(call).replace(/^(allowed|asked)(, |$)/, '');
  return words && !(words === 'blocked' && call.first.verdict === 'deny') ? `  (${words})` : '';
}

function isQuiet(call: LoggedCall): boolean {
  return call.first.verdict === 'allow' && actionState(call) === 'allowed' && !call.first.rewrite;
}

function isSameSession(call: LoggedCall, other: LoggedCall | undefined): boolean {
  return call.first.manifest.principal.session === other?.first.manifest.principal.session;
}

function summaryOf(decision: Decision): string {
  return excerpt(decision.command ?? describeAction(decision));
}
