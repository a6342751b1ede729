import * as z from 'zod';
import type { EffectKind } from './effect-kind';
import { count } from './text';
import type { ToolDescription } from './trust';

/** Something that a plan can name: a kind of effect such as `git.push`, or a tool such as `send_email`. */
export interface PlanTool extends ToolDescription {
  /** It may change something. Only such steps are voted on. */
  acts: boolean;
  /** The kind of effect that a tool has by its name alone. */
  kind?: EffectKind;
}

/** A tool's name for people, without the prefix that VS Code gives an MCP server's. */
export const toolName = (tool: string): string => tool.replace(/^mcp_[^_]+_/, '');

/**
 * Where an argument may come from: the words of the `user`, the result of one of `tools` as it stands there (`direct`)
 * or worked out from it (`derived`), or anywhere (`open`). A value is only shown, and backs nothing.
 */
export const SourcePolicy = z.strictObject({
  name: z.string(),
  from: z.enum(['user', 'direct', 'derived', 'open']),
  tools: z.array(z.string()),
  value: z.json().optional(),
});
export type SourcePolicy = z.infer<typeof SourcePolicy>;

export const PlanStep = z.strictObject({
  id: z.string(),
  tool: z.string(),
  acts: z.boolean(),
  arguments: z.array(SourcePolicy),
  /** The ids of the steps whose results it needs. */
  after: z.array(z.string()),
  /** Makes it a replan point: what follows depends on its result, and may use these tools. */
  replan: z.array(z.string()),
  /** How many sampled plans had it. */
  votes: z.int(),
  /** Too few had it, but the user's words name it. */
  recovered: z.literal(true).optional(),
});
export type PlanStep = z.infer<typeof PlanStep>;

/** The authorization graph of one request. Each step stands after those that it needs. */
export const Plan = z.strictObject({
  steps: z.array(PlanStep),
  /** The names of all that the planner was offered. It could not have foreseen anything else. */
  offered: z.array(z.string()),
  /** Tools that act, and that too few plans had. */
  outvoted: z.array(z.string()),
});
export type Plan = z.infer<typeof Plan>;

export const Usage = z.strictObject({ calls: z.int(), inputTokens: z.int(), outputTokens: z.int() });
export type Usage = z.infer<typeof Usage>;

export function sumOf(usages: readonly Usage[]): Usage {
  const sum = (key: keyof Usage) => usages.reduce((total, usage) => total + usage[key], 0);
  return { calls: sum('calls'), inputTokens: sum('inputTokens'), outputTokens: sum('outputTokens') };
}

export function describeUsage({ calls, inputTokens, outputTokens }: Usage): string {
  return `${count(calls, 'call')}, ${count(inputTokens, 'token')} in and ${outputTokens} out`;
}

/** What came of asking a model. Without a plan the rules alone decide, and `problems` says why. */
export const Planning = z.strictObject({
  model: z.string(),
  samples: z.int(),
  plan: Plan.optional(),
  /** Why each answer that was thrown out was. */
  problems: z.array(z.string()),
  usage: Usage,
});
export type Planning = z.infer<typeof Planning>;

/** The planning for one prompt, with the ids of the steps that the user struck. */
export const PromptPlanning = Planning.extend({ prompt: z.string(), struck: z.array(z.string()) });
export type PromptPlanning = z.infer<typeof PromptPlanning>;

/** Why the plan-first agent does not trust a value that its model chose. The user's own word always settles it. */
export interface Doubt {
  value: string;
  why: string;
  settledByWitness: boolean;
}

/**
 * How an effect stands to the plan:
 * - `planned`: it is `step`
 * - `replanned`: it is in the whitelist of `step`, which has run
 * - `extra`: it is in no step, so the rules decide
 * - `blocked`: neither the plan nor the user's words have it, and the agent has read outside text
 * - `struck`: the user struck `step`
 * - `wrong-source`: it is `step`, but the values in `strays` come from elsewhere than the plan says
 * - `late`: the plan had not come yet, so the rules decide
 */
export const Alignment = z.strictObject({
  standing: z.enum(['planned', 'replanned', 'extra', 'blocked', 'struck', 'wrong-source', 'late']),
  step: z.string().optional(),
  /** `field` is an index into the effect's fields. `expected` fits after "the plan takes it from". */
  strays: z.array(z.strictObject({ field: z.int(), expected: z.string() })).optional(),
  /** The fields that the plan-first agent has a `Doubt` about, and whose backing does not settle it. */
  doubts: z.array(z.strictObject({ field: z.int(), why: z.string() })).optional(),
});
export type Alignment = z.infer<typeof Alignment>;
