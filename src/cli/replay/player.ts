import { claudeOperation } from '../../hosts/claude-code/tools';
import { codexOperation } from '../../hosts/codex/tools';
import { Ledger } from '../../ledger/ledger';
import type { Action, Operation } from '../../model/action';
import type { CallResult } from '../../model/event';
import { excerpt } from '../../model/text';
import type { Reason, Verdict } from '../../model/verdict';
import { Pipeline } from '../../pipeline/pipeline';
import type { Planner } from '../../pipeline/surroundings';
import { layerPolicies } from '../../policy/policy';
import { AssumedWorkspace } from './assumed-workspace';
import { FileClues, learnRepositoryAfter, learnRepositoryAtStart, learnRepositoryBefore } from './clues';
import type { Episode, RecordedCall } from './episode';

/** What Writ would have answered to one recorded call. Secrets are redacted. */
export interface Replayed {
  episode: Episode['id'];
  call: RecordedCall['id'];
  verdict: Verdict;
  reasons: Pick<Reason, 'code' | 'message'>[];
  tool: string;
  command?: string;
  /** How long the decision took. */
  ms?: number;
}

type ReplayedVerdict = Pick<Replayed, 'verdict' | 'reasons' | 'command' | 'ms'>;

/** Codex calls no hook for the first, and the second is its to-do list. Episodes hold them under these names. */
const UNJUDGED_TOOLS = ['write_stdin', 'update_plan'];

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
  learnRepositoryAtStart(disk.git, episode);
  for (const [file, text] of episode.files ?? []) disk.addFile(file, text);

  async function judge(event: RecordedCall): Promise<ReplayedVerdict> {
    const action: Action = {
      principal: { ...context.principal, subagent: event.subagent },
      call: String(event.id),
      cwd: event.cwd ?? root,
      tool: event.tool,
      input: event.input,
      operation: operationOf(event, episode),
    };
    files.learn(action, event);
    learnRepositoryBefore(disk, event);
    const { plans, answers } = pipeline.session(action);
    plans.start(action.principal);
    await plans.settled();
    const start = performance.now();
    const { decision, unenforced } = await pipeline.propose(action);
    const ms = performance.now() - start;
    if (approve && unenforced === 'ask') answers.remember(decision, 'session');
    // A live session keeps what an action overwrites, and later calls are compared with that.
    for (const bytes of decision.delta.files.map(({ path }) => disk.read(path))) if (bytes) ledger.blobs.put(bytes);
    if (!event.error || action.operation.type === 'shell') disk.apply(decision.delta, (blob) => ledger.blobs.get(blob));
    learnRepositoryAfter(disk, event);
    await pipeline.finish(action, resultOf(event));
    const reasons = decision.reasons
      .filter(({ code }) => code !== 'not-enforced')
      .map(({ code, message }) => ({ code, message }));
    return { verdict: unenforced ?? decision.verdict, reasons, command: decision.command, ms };
  }

  for (const [index, event] of episode.events.entries()) {
    if (event.type === 'prompt') {
      await pipeline.prompt({
        ...context,
        type: 'prompt',
        text: event.text,
        typed: event.typed ?? true,
        turn: String(index),
      });
    } else if (event.type === 'reply') {
      if (episode.events[index + 1]?.type === 'prompt')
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

function operationOf({ tool, input, output }: RecordedCall, { host, tools }: Episode): Operation {
  if (tools?.some(({ name }) => name === tool) && !tool.startsWith('mcp__')) return { type: 'tool', name: tool, input };
  if (UNJUDGED_TOOLS.includes(tool)) return { type: 'bookkeeping' };
  if (host === 'codex') return codexOperation(tool, input);
  const operation = claudeOperation(tool, input);
  // Claude Code turns down an edit that cannot apply before any hook sees it.
  return operation.type === 'edit' && output?.startsWith('<tool_use_error>') ? { type: 'bookkeeping' } : operation;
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
