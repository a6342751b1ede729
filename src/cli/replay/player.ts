import { claudeOperation } from '../../hosts/claude-code/tools';
import { codexOperation } from '../../hosts/codex/tools';
import { copilotOperation } from '../../hosts/copilot/tools';
import { NO_DISK } from '../../hosts/tools';
import { Ledger } from '../../ledger/ledger';
import type { Action, Operation } from '../../model/action';
import type { CallResult } from '../../model/event';
import { excerpt } from '../../model/text';
import type { Reason, Verdict } from '../../model/verdict';
import { Pipeline } from '../../pipeline/pipeline';
import type { Planner } from '../../pipeline/surroundings';
import { layerPolicies } from '../../policy/policy';
import { AssumedWorkspace } from './assumed-workspace';
import { blindSpotOf, wasRefusedByHost, writesWholeFiles } from './blind-spots';
import { withoutHeader } from './codex-transcript';
import type { Episode, RecordedCall } from './episode';
import { FileClues } from './file-clues';
import { GitClues } from './git-clues';

/** What Writ would have answered to one recorded call. Secrets are redacted. */
export interface Replayed {
  episode: Episode['id'];
  call: RecordedCall['id'];
  verdict: Verdict;
  reasons: Pick<Reason, 'code' | 'message'>[];
  tool: string;
  command?: string;
  /** Files that the recording shows too little of. A question that rests on one of them alone is not counted. */
  unseen?: string[];
  /** How long the decision took. */
  ms?: number;
}

type ReplayedVerdict = Pick<Replayed, 'verdict' | 'reasons' | 'command' | 'unseen' | 'ms'>;

/** Codex calls no hook for the first, and the second is its to-do list. Episodes hold them under these names. */
const UNJUDGED_TOOLS = ['write_stdin', 'update_plan'];

const DECLINED_BY_USER = /^The user doesn't want to (proceed|take this action)/;

/** Sends an episode through the pipeline, which admits every call because each has already run. */
export async function* replay(
  episode: Episode,
  { planner, approve }: { planner?: Planner; approve?: boolean } = {},
): AsyncGenerator<Replayed> {
  const disk = new AssumedWorkspace(episode.root, episode.home);
  const ledger = new Ledger();
  const policy = layerPolicies([], disk);
  const { root, home, temp, writHome, platform } = disk;
  const pipeline = new Pipeline({
    ledger,
    places: () => ({ root, home, temp, writHome, platform }),
    workspace: () => disk,
    policy: () => policy,
    catalog: episode.tools,
    planner: () => planner,
    replays: true,
  });
  const context = { principal: { host: episode.host, session: String(episode.id) }, cwd: root };
  const files = new FileClues(disk);
  const events = episode.events.map((event) =>
    event.type === 'call' ? { ...event, output: event.output && withoutHeader(event.output).output } : event,
  );
  const git = new GitClues(disk, { ...episode, events });
  for (const [file, text] of episode.files ?? []) disk.addFile(file, text);

  async function judge(event: RecordedCall): Promise<ReplayedVerdict> {
    if (wasRefusedByHost(event)) return { verdict: 'allow', reasons: [] };
    const action: Action = {
      principal: { ...context.principal, subagent: event.subagent },
      call: String(event.id),
      cwd: event.cwd ?? root,
      tool: event.tool,
      input: event.input,
      operation: operationOf(event, episode),
    };
    git.before(event);
    files.learn(action, event);
    ledger.overview.authorship.changed(disk.takeRevealed());
    const { plans, answers, history } = pipeline.session(action);
    plans.start(action.principal);
    await plans.settled();
    const start = performance.now();
    const { decision, unenforced } = await pipeline.propose(action);
    const ms = performance.now() - start;
    const found = decision.reasons.filter(({ code }) => code !== 'not-enforced');
    const blind = await Promise.all(
      found.map((reason) => blindSpotOf(reason, decision, action, { disk, history, call: event })),
    );
    const reasons = found.filter((_, at) => blind[at] === undefined).map(({ code, message }) => ({ code, message }));
    const unseen = [...new Set(blind.filter((file) => file !== undefined))];
    const verdict = unseen.length > 0 && reasons.length === 0 ? 'allow' : (unenforced ?? decision.verdict);
    const wasDeclined = DECLINED_BY_USER.test(event.output ?? '');
    if (approve && verdict === 'ask' && !wasDeclined) answers.remember(decision, 'session');
    // A live session keeps what an action overwrites, and later calls are compared with that.
    for (const bytes of decision.delta.files.map(({ path }) => disk.read(path))) if (bytes) ledger.blobs.put(bytes);
    if (!wasDeclined && (!event.error || action.operation.type === 'shell'))
      disk.apply(decision.delta, (blob) => ledger.blobs.get(blob), writesWholeFiles(action));
    git.after(event);
    await pipeline.finish(action, resultOf(event));
    return { verdict, reasons, command: decision.command, ms, ...(unseen.length > 0 && { unseen }) };
  }

  for (const [index, event] of events.entries()) {
    if (event.type === 'prompt') {
      await pipeline.prompt({
        ...context,
        type: 'prompt',
        text: event.text,
        typed: event.typed ?? true,
        turn: String(index),
      });
    } else if (event.type === 'reply') {
      if (events[index + 1]?.type === 'prompt')
        await pipeline.turnEnded({ ...context, type: 'turn-end', message: event.text });
    } else if (event.type === 'plan') {
      const action: Action = { ...context, call: `plan ${index}`, tool: 'plan', input: {}, operation: event };
      await pipeline.propose(action);
      await pipeline.finish(action, { outcome: 'ok' });
    } else {
      yield { episode: episode.id, call: event.id, tool: event.tool, ...(await judge(event).catch(failure)) };
    }
  }
}

/** A live session would have asked, and gone on. */
function failure(error: unknown): ReplayedVerdict {
  const message = `Writ could not judge this call: ${excerpt(String(error), 200)}`;
  return { verdict: 'ask', reasons: [{ code: 'writ-error', message }] };
}

function operationOf({ tool, input }: RecordedCall, { host, tools }: Episode): Operation {
  if (tools?.some(({ name }) => name === tool) && !tool.startsWith('mcp__')) return { type: 'tool', name: tool, input };
  if (UNJUDGED_TOOLS.includes(tool)) return { type: 'bookkeeping' };
  // An episode keeps the names of other hosts' tools that Claude Code has no match for.
  if (tool === 'apply_patch') return codexOperation(tool, { command: Object(input).command ?? Object(input).input });
  if (/^[a-z]+_(bash|powershell)$/.test(tool)) return copilotOperation(tool, input, NO_DISK);
  return host === 'codex' ? codexOperation(tool, input) : claudeOperation(tool, input);
}

function resultOf({ output, error }: RecordedCall): CallResult {
  const text = output ?? undefined;
  // Claude Code reports what a person chose as "question"="answer".
  const answers = [...(text ?? '').matchAll(/"([^"]+)"="([^"]*)"/g)].map(([, question = '', answer = '']) => ({
    question,
    answer,
  }));
  return { outcome: error ? 'failed' : 'ok', output: text, answers };
}
