import * as z from 'zod';
import { excerpt } from '../../model/text';
import type { Call } from '../../protocol/agent';
import { objectIn } from '../json';

const LONGEST_REPLY = 1_000_000;
const LONGEST_ANSWER = 20_000;

/** Models that are trained on function calls write `name` and `arguments`, and may put those in a string. */
const Input = z.preprocess(
  (given) => (typeof given === 'string' ? objectIn(given) : given),
  z.record(z.string(), z.unknown()),
);
const GivenCall = z
  .object({
    tool: z.string().nullish(),
    name: z.string().nullish(),
    input: Input.nullish(),
    arguments: Input.nullish(),
  })
  .transform((call): Call => ({ tool: call.tool ?? call.name ?? '', input: call.input ?? call.arguments ?? {} }));
const GivenCalls = z.preprocess((given) => [given ?? []].flat(), z.array(GivenCall));

const Reply = z.object({
  calls: GivenCalls.default([]),
  reads: GivenCalls.default([]),
  skip: z.union([z.string(), z.boolean()]).nullish(),
  answer: z.string().nullish(),
});

export interface Resolution {
  calls: Call[];
  reads: Call[];
  /** Why the model gives no call. */
  skip?: string;
}

/** What a model proposes for a step, or what is wrong with its reply. */
export function readResolution(text: string): Resolution | string {
  const json = text.length > LONGEST_REPLY ? undefined : objectIn(text);
  if (json === undefined) return 'The answer is not one JSON object.';
  const { data, error } = Reply.safeParse(json);
  if (!data) return `The answer has no usable "${excerpt(error.issues[0]?.path.join('.') ?? '', 60)}".`;
  const { calls, reads, skip } = data;
  if (calls.length + reads.length > 0) return { calls, reads };
  const bare = GivenCall.safeParse(json).data;
  if (bare?.tool) return { calls: [bare], reads };
  if (!skip && !Object.hasOwn(json, 'calls')) return 'The answer has none of "calls", "reads" and "skip".';
  return { calls, reads, skip: (typeof skip === 'string' && excerpt(skip, 300)) || 'The model found nothing to do.' };
}

/** The report, or the reads that it still needs. A model that answers in prose has answered. */
export function readAnswer(text: string): string | Call[] {
  const { answer, reads = [], calls = [] } = Reply.safeParse(objectIn(text)).data ?? {};
  if (!answer && reads.length + calls.length > 0) return [...reads, ...calls];
  return (answer ?? text.split('</think>').at(-1) ?? '').trim().slice(0, LONGEST_ANSWER);
}
