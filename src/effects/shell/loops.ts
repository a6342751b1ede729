import type { ArithmeticFor, CompoundList, For, Select, While } from 'unbash';
import { originsOf, unresolved } from '../data';
import type { Bash } from './bash';
import { after, type Flow, merge, mergeFlows, type State, statusFrom } from './state';
import { setVariable, valuesOf } from './variables';
import { calculate, expandWords } from './words';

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
  let state: State | undefined = bash.state;
  let any = false;
  bash.loops++;
  for (let round = 0; state; round++) {
    const start: State = state;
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
