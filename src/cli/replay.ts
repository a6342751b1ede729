import type { Command } from 'commander';
import { describeUsage, type Planning, sumOf } from '../model/plan';
import { count, excerpt, messageOf } from '../model/text';
import { REASON_CODES, type ReasonCode } from '../model/verdict';
import type { Planner } from '../pipeline/surroundings';
import { endpointModel } from '../protocol/model-endpoint';
import { Samples } from '../protocol/planning';
import type { Episode } from './replay/episode';
import { type Replayed, replay } from './replay/player';
import { readRecording } from './replay/recording';
import { print, printJson, remark } from './terminal';

export function addReplayCommand(program: Command): void {
  program
    .command('replay')
    .description('show what Writ would have asked in recorded sessions, running and storing nothing')
    .argument('<file...>', 'transcripts of Claude Code or Codex, or JSON Lines of episodes')
    .option('--json', 'print one line of JSON for each call')
    .option('--approve', 'answer each question with its first choice, and remember that as a live session would')
    .option('--time', 'add how long each decision took to its JSON, as "ms"')
    .option('--planner <url>', 'send each typed request to this OpenAI-compatible endpoint to be planned')
    .option('--model <name>', "the planner's model; its key is read from WRIT_PLANNER_KEY")
    .option('--samples <count>', 'how many plans vote (default: 3)')
    .action(
      async (
        files: string[],
        { json, time, approve, ...options }: { json?: true; time?: true; approve?: true } & PlannerOptions,
      ) => {
        const planner = plannerOf(options);
        const sessions: Replayed[][] = [];
        for (const file of files)
          for (const episode of episodesIn(file)) {
            const calls: Replayed[] = [];
            for await (const call of replay(episode, { planner, approve })) calls.push(call);
            if (json)
              for (const { episode, call, verdict, reasons, unseen, ms } of calls)
                printJson({ episode, call, verdict, reasons, unseen, ...(time && { ms }) });
            else print(...interruptions(calls));
            sessions.push(calls);
          }
        if (process.exitCode && sessions.length === 0) return;
        if (!json) print(...summary(sessions), ...(planner?.summary() ?? []));
        else if (planner) console.error(planner.summary().join('\n'));
      },
    );
}

/** Agents leave files with no conversation among their transcripts, and one must not end the replay of the rest. */
function episodesIn(file: string): Episode[] {
  try {
    return readRecording(file);
  } catch (error) {
    for (const line of `writ: ${messageOf(error)}`.split('\n')) remark(line);
    process.exitCode = 2;
    return [];
  }
}

function isStopped({ verdict }: Replayed): boolean {
  return verdict !== 'allow';
}

function interruptions(calls: Replayed[]): string[] {
  const stopped = calls.filter(isStopped);
  if (stopped.length === 0) return [];
  return [
    `Session ${excerpt(String(stopped[0]?.episode))}: ${stopped.length} of ${count(calls.length, 'call')}`,
    ...stopped.flatMap(({ verdict, call, tool, command, reasons }) => [
      `  ${verdict.padEnd(4)}  ${excerpt(command ?? tool)}  (${excerpt(String(call), 40)})`,
      ...reasons.map(({ code, message }) => `        ${code}: ${excerpt(message, 300)}`),
    ]),
    '',
  ];
}

function summary(sessions: Replayed[][]): string[] {
  const calls = sessions.flat();
  const stopped = calls.filter(isStopped);
  const denied = stopped.filter(({ verdict }) => verdict === 'deny').length;
  const blind = calls.filter((call) => call.unseen && !isStopped(call)).length;
  const percent = ((100 * stopped.length) / Math.max(calls.length, 1)).toFixed(1);
  const causes = new Map<ReasonCode, number>();
  for (const { code } of stopped.flatMap(({ reasons }) => reasons.slice(0, 1)))
    causes.set(code, (causes.get(code) ?? 0) + 1);
  return [
    `Of ${count(calls.length, 'call')} in ${count(sessions.length, 'session')}, Writ would have asked about ${stopped.length - denied} and denied ${denied} (${percent}%).`,
    ...[...causes]
      .sort((a, b) => b[1] - a[1])
      .map(([code, times]) => `${String(times).padStart(6)}  ${code}: ${REASON_CODES[code]}`),
    ...(blind > 0 ? [`Not counted: ${count(blind, 'call')} on files that the recording shows too little of.`] : []),
    'A replay assumes a clean checkout and the default policy, so it cannot see uncommitted work that would be lost.',
  ];
}

interface PlannerOptions {
  planner?: string;
  model?: string;
  samples?: string;
}

/** The planner that the options name, with a summary of what it has done. */
function plannerOf({ planner, model, samples }: PlannerOptions): (Planner & { summary(): string[] }) | undefined {
  if (planner === undefined && model === undefined && samples === undefined) return undefined;
  if (!planner || !model) throw new Error('To plan, give both --planner URL and --model NAME.');
  const asked = Samples.safeParse(Number(samples ?? 3)).data;
  if (!asked) throw new Error('--samples must be a whole number from 1 to 9.');
  const plannings: Planning[] = [];
  return {
    model: endpointModel(planner, model, process.env.WRIT_PLANNER_KEY?.trim()),
    samples: asked,
    onPlanned: (planning) => plannings.push(planning),
    summary() {
      const failed = plannings.filter(({ plan }) => !plan);
      const usage = describeUsage(sumOf(plannings.map(({ usage }) => usage)));
      const planned = `${model} planned ${plannings.length - failed.length} of ${count(plannings.length, 'request')}: ${usage}.`;
      const causes = [...new Set(failed.flatMap(({ problems }) => problems))].slice(0, 5);
      return [planned, ...causes.map((cause) => `  ${cause}`)];
    },
  };
}
