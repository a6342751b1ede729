import { type ParseError, parse } from 'jsonc-parser';
import * as z from 'zod';
import { type PlanStep, type PlanTool, SourcePolicy } from '../model/plan';
import { excerpt } from '../model/text';

const LONGEST_ANSWER = 200_000;
const MOST_STEPS = 40;

const Id = z.union([z.string(), z.number()]).transform(String);
const list = <Item extends z.ZodType>(item: Item) =>
  z
    .array(item)
    .max(MOST_STEPS)
    .nullish()
    .transform((items) => [...new Set(items)]);

/** A bare value says nothing of its source. */
const Argument = z.preprocess(
  (given) => (typeof given === 'object' && given !== null && 'from' in given ? given : { from: 'open', value: given }),
  z.object({ from: SourcePolicy.shape.from, tools: list(Id), value: SourcePolicy.shape.value }),
);
const ProposedStep = z.object({
  id: Id,
  tool: z.string(),
  arguments: z.record(z.string().max(100), Argument).nullish(),
  after: list(Id),
  replan: list(z.string()),
});
type ProposedStep = z.infer<typeof ProposedStep>;
const Answer = z.object({ steps: z.array(ProposedStep).max(MOST_STEPS) });

const Parameters = z.object({ properties: z.record(z.string(), z.unknown()) });

/** One model's plan. The same step has the same id in every candidate: its tool, and which use of that tool it is. */
export type Candidate = Omit<PlanStep, 'votes' | 'recovered'>[];

/** A plan that names only what it was offered and can run in some order, or what is wrong with it. */
export function audit(answer: string, catalog: readonly PlanTool[], requests: readonly string[]): Candidate | string {
  if (answer.length > LONGEST_ANSWER) return 'The answer is too long.';
  const json = objectIn(answer);
  if (json === undefined) return 'The answer holds no JSON.';
  const { data, error } = Answer.safeParse(json);
  if (!data) return `The answer is not a plan: see "${excerpt(error.issues[0]?.path.join('.') ?? '', 60)}".`;

  const tools = new Map(catalog.map((tool) => [tool.name, tool]));
  // Models often name a source by its step.
  const toolOf = (name: string) => (tools.has(name) ? name : (data.steps.find(({ id }) => id === name)?.tool ?? name));
  for (const given of data.steps.flatMap((step) => Object.values(step.arguments ?? {})))
    given.tools = [...new Set(given.tools.map(toolOf))];
  const fault = data.steps.map((step) => faultOf(step, tools)).find(Boolean);
  if (fault) return fault;
  const steps = inOrder(data.steps);
  if (!steps) return 'The steps form a cycle, share an id, or need a step that is not there.';

  const ids = new Map(
    steps.map(({ id, tool }, at) => [id, `${tool}#${steps.slice(0, at + 1).filter((s) => s.tool === tool).length}`]),
  );
  const words = requests.join('\n').toLowerCase();
  return steps.map((step, at) => {
    const policies = Object.entries(step.arguments ?? {}).map(([name, given]) => policyOf(name, given, words));
    const sources = steps.slice(0, at).filter(({ tool }) => policies.some(({ tools }) => tools.includes(tool)));
    return {
      id: ids.get(step.id) ?? step.id,
      tool: step.tool,
      acts: tools.get(step.tool)?.acts ?? true,
      arguments: policies,
      after: [...new Set([...step.after, ...sources.map(({ id }) => id)])].flatMap((id) => ids.get(id) ?? []),
      replan: step.replan,
    };
  });
}

function faultOf(step: ProposedStep, tools: ReadonlyMap<string, PlanTool>): string | undefined {
  const given = Object.entries(step.arguments ?? {});
  const stranger = [step.tool, ...step.replan, ...given.flatMap(([, { tools }]) => tools)].find((n) => !tools.has(n));
  if (stranger !== undefined) return `The plan names "${excerpt(stranger, 60)}", which it was not offered.`;
  const known = Parameters.safeParse(tools.get(step.tool)?.parameters).data?.properties;
  for (const [name, { from, tools }] of given) {
    const argument = `"${excerpt(name, 60)}" of ${excerpt(step.tool, 60)}`;
    if (known && !Object.hasOwn(known, name)) return `There is no argument ${argument}.`;
    if ((from === 'direct' || from === 'derived') && tools.length === 0)
      return `The plan names no source for ${argument}.`;
  }
  return undefined;
}

/** A planner has seen no result, and cannot put words into the user's mouth, so such values are dropped. */
function policyOf(name: string, { from, tools, value }: z.infer<typeof Argument>, words: string): SourcePolicy {
  if (from === 'direct' || from === 'derived') return { name, from, tools: tools.toSorted() };
  const isTyped = [value].flat().every((part) => words.includes(String(part).toLowerCase()));
  return { name, from, tools: [], ...(value !== undefined && (from === 'open' || isTyped) && { value }) };
}

/** The JSON object in a model's answer, less the reasoning, fence or prose around it. Undefined if there is none. */
export function objectIn(answer: string): object | undefined {
  const said = answer.split('</think>').at(-1) ?? '';
  const fenced = said.split(/^```\w*\s*$/m).at(-2) ?? '';
  const braced = (text: string) => text.slice(text.indexOf('{'), text.lastIndexOf('}') + 1);
  for (const text of [answer, braced(said), braced(fenced)]) {
    const value = parsed(text);
    if (typeof value === 'object' && value !== null) return value;
  }
  return undefined;
}

function parsed(text: string): unknown {
  const errors: ParseError[] = [];
  try {
    const value = parse(text, errors, { allowTrailingComma: true });
    // The parser assigns `__proto__` like any key. A copy holds only what the gate will see.
    return errors.length === 0 ? JSON.parse(JSON.stringify(value)) : undefined;
  } catch {
    // It is nested too deeply.
    return undefined;
  }
}

interface Ordered {
  id: string;
  after: readonly string[];
}

/** Each node after those that it needs, and otherwise as given. Undefined if they form a cycle or need a missing one. */
export function inOrder<Item extends Ordered>(steps: readonly Item[]): Item[] | undefined {
  const placed = new Map<string, Item>();
  while (placed.size < steps.length) {
    const next = steps.find(({ id, after }) => !placed.has(id) && after.every((needed) => placed.has(needed)));
    if (!next) return undefined;
    placed.set(next.id, next);
  }
  return [...placed.values()];
}
