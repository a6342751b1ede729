import type { AndOr, Case, CompoundList, Elif, Pipeline, PipelineNode } from 'unbash';
import type { Data } from '../data';
import type { Outcome } from '../programs/program';
import type { Bash } from './bash';
import { matchesWord } from './conditions';
import { isSkippedByChance, reportOutwardSteps } from './skipped';
import { after, type Flow, merge, mergeFlows, type State } from './state';
import { Capture, type Stream } from './streams';
import { expandText } from './words';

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
  const statuses: Outcome['status'][] = [];
  let input: Data | undefined;
  for (const [index, command] of commands.entries()) {
    const pipe = new Capture(bash.walk);
    const streams = new Map<number, Stream>();
    if (input) streams.set(0, { input });
    if (operators[index]) streams.set(1, pipe);
    if (operators[index] === '|&') streams.set(2, pipe);
    statuses.push(await bash.subshell((child) => child.run(command), streams));
    input = pipe.data;
  }
  const last = statuses.at(-1);
  // With pipefail, a stage may also fail because the next one stopped reading.
  return bash.end(bash.state.options.has('pipefail') && last !== 'failed' ? undefined : last);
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
  let unmatched: State | undefined = bash.state;
  let fallingThrough: State | undefined;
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
