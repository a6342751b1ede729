import type {
  AndOr,
  ArithmeticFor,
  Case,
  CompoundList,
  Elif,
  For,
  Pipeline,
  PipelineNode,
  Select,
  While,
} from 'unbash';
import { traitsOf } from '../../model/effect-kind';
import { type Data, originsOf, unresolved } from '../data';
import { Prediction } from '../prediction';
import type { ProgramResult } from '../programs/program';
import type { Bash } from './bash';
import { BUILTINS } from './builtins';
import { matchesWord } from './conditions';
import { after, type Flow, merge, mergeFlows, type ShellState, statusFrom } from './state';
import { setVariable, valuesOf } from './variables';
import { Capture, type Stream, type Streams, Walk } from './walk';
import { calculate, expandText, expandWords } from './words';

/** `a && b && c || d` is two chains after `a`. */
export async function runAndOr(bash: Bash, { commands, operators }: AndOr): Promise<Flow> {
  const run = (node: PipelineNode) => (node === commands.at(-1) ? bash.run(node) : bash.testing(() => bash.run(node)));

  // Each link runs inside the doubt of the one before, on which it can therefore count.
  async function chain(flow: Flow, index: number, end: number): Promise<Flow> {
    const node = commands[index + 1];
    if (index === end || !node) return flow;
    const [next, skipping] =
      operators[index] === '&&' ? [flow.ok, { failed: flow.failed }] : [flow.failed, { ok: flow.ok }];
    if (!next && skipping.failed && isSkippedByChance(bash, commands[index]))
      await reportOutwardSteps(bash, skipping.failed, commands.slice(index + 1, end + 1));
    const rest = await bash.branch(next, after(skipping), async () => chain(await run(node), index + 1, end));
    return mergeFlows(rest, skipping);
  }

  let flow = commands[0] ? await run(commands[0]) : bash.end('ok');
  for (let start = 0, end = 1; start < operators.length; end++) {
    if (operators[end] === operators[start]) continue;
    flow = await chain(flow, start, end);
    start = end;
  }
  return flow;
}

export async function runPipeline(bash: Bash, pipeline: Pipeline): Promise<Flow> {
  const negations = pipeline.prefixes.filter((prefix) => prefix.type === 'Negation').length;
  const [only, second] = pipeline.commands;
  const steps = () => (only && !second ? bash.run(only) : runStages(bash, pipeline));
  const flow = await (negations > 0 ? bash.testing(steps) : steps());
  return negations % 2 === 1 ? { ok: flow.failed, failed: flow.ok } : flow;
}

async function runStages(bash: Bash, { commands, operators }: Pipeline): Promise<Flow> {
  const statuses: ProgramResult['status'][] = [];
  let input: Data | undefined;
  for (const [index, command] of commands.entries()) {
    const pipe = new Capture(bash.walk);
    const streams = new Map<number, Stream>();
    const beside = 'redirects' in command ? command.redirects[0] : undefined;
    if (input) streams.set(0, { input, beside });
    if (operators[index]) streams.set(1, { write: (data) => pipe.write(data), beside });
    if (operators[index] === '|&') streams.set(2, pipe);
    if (!operators[index] && mayChangeShell(bash, command) && bash.dialect.isZsh())
      return runHere(bash, command, streams);
    statuses.push(await bash.subshell((child) => child.run(command), streams));
    input = pipe.data;
  }
  const last = statuses.at(-1);
  // With pipefail, a stage may also fail because the next one stopped reading.
  return bash.end(bash.state.options.has('pipefail') && last !== 'failed' ? undefined : last);
}

function mayChangeShell({ state }: Bash, node: PipelineNode): boolean {
  const name = node.type === 'Command' ? node.name?.value : undefined;
  return name === undefined || BUILTINS.has(name) || state.functions.has(name);
}

/** Zsh runs the last command of a pipeline in the shell itself, so that what it sets stays set. */
async function runHere(bash: Bash, node: PipelineNode, streams: Streams): Promise<Flow> {
  const outer = bash.streams;
  bash.streams = new Map([...outer, ...streams]);
  const flow = await bash.run(node);
  bash.streams = outer;
  return bash.state.options.has('pipefail') ? { ...flow, failed: after(flow) } : flow;
}

export async function runIf(
  bash: Bash,
  [first, ...others]: readonly Pick<Elif, 'clause' | 'then'>[],
  otherwise: CompoundList | undefined,
): Promise<Flow> {
  if (!first) return bash.runList(otherwise?.commands ?? []);
  const { ok, failed } = await bash.testing(() => bash.runList(first.clause.commands));
  return mergeFlows(
    await bash.branch(ok, failed, () => bash.runList(first.then.commands)),
    await bash.branch(failed, ok, () => runIf(bash, others, otherwise)),
  );
}

export async function runCase(bash: Bash, node: Case): Promise<Flow> {
  const subject = await expandText(bash, node.word);
  const finished: Flow[] = [];
  let unmatched: ShellState | undefined = bash.state;
  let fallingThrough: ShellState | undefined;
  let doubtful = false;
  for (const item of node.items) {
    let entry = fallingThrough;
    for (const pattern of item.pattern) {
      if (!unmatched) break;
      bash.state = unmatched;
      const matches = await matchesWord(bash, subject, pattern);
      doubtful ||= matches === undefined;
      if (matches !== false) entry = merge(entry, bash.state);
      unmatched = matches ? undefined : bash.state;
    }
    const flow = await bash.branch(entry, doubtful, () => bash.runList(item.body.commands));
    const goesOn = item !== node.items.at(-1) && item.terminator;
    fallingThrough = goesOn === ';&' ? after(flow) : undefined;
    if (goesOn === ';;&') unmatched = merge(unmatched, after(flow));
    if (goesOn !== ';&') finished.push(flow);
  }
  return mergeFlows(...finished, { ok: unmatched });
}

/** Whether the agent's own `a && b` leaves out `b` only because `a` would fail as things stand, and is no test. */
function isSkippedByChance(bash: Bash, failing: PipelineNode | undefined): boolean {
  const name = failing?.type === 'Command' ? failing.name?.text : undefined;
  return (
    !bash.source.file && bash.walk.prediction.settled && name !== undefined && !['false', 'test', '['].includes(name)
  );
}

/**
 * What is missing now may be there when the command runs, made by another call of the same turn. A change to files
 * is then caught and can be undone, but a push or an upload cannot. So those count even in steps that would be skipped.
 */
async function reportOutwardSteps(bash: Bash, state: ShellState, skipped: readonly PipelineNode[]): Promise<void> {
  const { prediction, startShell, spans } = bash.walk;
  if (!bash.walk.first(`skipped ${skipped[0]?.pos}`)) return;

  const apart = new Prediction(prediction.context, prediction.effort);
  apart.inexact('no status is known');
  const shell = bash.copyIn(new Walk(apart, startShell, spans), state);
  const { effects } = await apart.watch(async () => {
    for (const node of skipped) shell.state = after(await shell.run(node)) ?? shell.state;
  });
  for (const effect of effects) {
    const { outward, forbidden } = traitsOf(effect.kind);
    if ((outward && effect.kind !== 'unknown') || effect.kind === 'download.run' || forbidden)
      prediction.report(effect);
  }
}

/** Beyond this, the remaining rounds are followed as one, with what differs between them unresolved. */
const MOST_ROUNDS = 500;

interface Loop {
  /** Succeeds where there is another round. With `any`, it must allow for every round that is left. */
  next(any: boolean): Promise<Flow>;
  body: CompoundList;
  update?(): Promise<Flow>;
  /** It ends of itself, so it is followed round by round even after one that may have left it. */
  finite?: boolean;
}

export async function runFor(bash: Bash, node: For | Select): Promise<Flow> {
  const name = node.name.value;
  const words = node.wordlist ? await expandWords(bash, node.wordlist) : [...valuesOf(bash, '@')];
  const counted = node.type === 'For' && !words.some((word) => word.many);
  const ahead = words.toReversed();
  const next = async (any: boolean) => {
    const word = any || !counted ? unresolved(`$${name}`, originsOf(...words)) : ahead.pop();
    if (word) setVariable(bash, name, [word]);
    return bash.end(any || !counted ? undefined : statusFrom(word !== undefined));
  };
  return runLoop(bash, { next, body: node.body, finite: true });
}

export async function runArithmeticFor(bash: Bash, node: ArithmeticFor): Promise<Flow> {
  await calculate(bash, node.initialize);
  const next = async () => {
    const value = node.test ? await calculate(bash, node.test) : 1;
    return bash.end(statusFrom(value === undefined ? undefined : value !== 0));
  };
  const update = async () => {
    await calculate(bash, node.update);
    return bash.end('ok');
  };
  return runLoop(bash, { next, body: node.body, update });
}

export function runWhile(bash: Bash, node: While): Promise<Flow> {
  const next = async () => {
    const flow = await bash.testing(() => bash.runList(node.clause.commands));
    return node.kind === 'while' ? flow : { ok: flow.failed, failed: flow.ok };
  };
  return runLoop(bash, { next, body: node.body, finite: bash.streams.get(0)?.input !== undefined });
}

function runLoop(bash: Bash, loop: Loop): Promise<Flow> {
  return bash.walk.looping(() => runRounds(bash, loop));
}

async function runRounds(bash: Bash, loop: Loop): Promise<Flow> {
  const since = bash.jumps.length;
  const endings: Flow[] = [];
  let last = bash.end('ok');
  let state: ShellState | undefined = bash.state;
  let any = false;
  bash.loops++;
  for (let round = 0; state; round++) {
    const start: ShellState = state;
    const mayHaveLeft = bash.jumps.length > since;
    any ||= round >= MOST_ROUNDS || bash.walk.isLoopSpent || (mayHaveLeft && !loop.finite);
    const { ok, failed } = await bash.branch(start, any || mayHaveLeft, () => loop.next(any));
    any ||= Boolean(ok && failed);
    endings.push(any ? { ok: failed, failed } : { ok: last.ok && failed, failed: last.failed && failed });
    const body = await bash.branch(ok, any || mayHaveLeft, () => bash.runList(loop.body.commands));
    last = mergeFlows(
      body,
      bash.land(since, (jump) => jump.kind === 'continue' && jump.levels === 1),
    );
    state = after(loop.update ? await bash.branch(after(last), any || mayHaveLeft, loop.update) : last);
    any ||= state === start && !loop.finite;
    // Goes round again until a round starts from nothing new.
    if (any && state) state = merge(start, state);
    if (any && state === start) break;
  }
  bash.loops--;
  endings.push(bash.land(since, (jump) => jump.kind === 'break' && jump.levels === 1));
  for (const jump of bash.jumps.slice(since)) if (jump.levels) jump.levels--;
  return mergeFlows(...endings);
}
