import { analyze } from '../effects/analyze';
import { BUILT_IN_TOOLS, isBuiltIn } from '../intent/plans/catalog';
import type { Action, Operation } from '../model/action';
import type { EffectKind } from '../model/effect-kind';
import type { PlanTool } from '../model/plan';
import type { ToolDescription } from '../model/trust';
import type { Session } from './session';

const MOST_TOOLS = 200;
const TOOL_NAME = /^[\w.-]{1,80}$/;

export function plannable(tools: readonly ToolDescription[]): ToolDescription[] {
  return tools.slice(0, MOST_TOOLS).filter(({ name }) => TOOL_NAME.test(name) && !isBuiltIn(name));
}

/** The kind of effect that a tool has by its name alone. */
export async function kindOf(tool: string, operation: Operation, session: Session): Promise<EffectKind | undefined> {
  const { history } = session;
  const principal = { host: 'writ', session: history.session } as const;
  const action: Action = { principal, cwd: history.workspace, tool, input: {}, operation };
  return (await analyze(action, { ...session.scope(), history })).effects[0]?.kind;
}

/** The kinds of effect, and the known tools that stand for none of them. Nothing in it depends on what the agent did. */
export async function catalogFor(session: Session, editorTools: readonly ToolDescription[] = []): Promise<PlanTool[]> {
  const scope = session.scope();
  const inPolicy = [...scope.policy.tools.keys()].map((name): ToolDescription => ({ name }));
  const known = new Map([...inPolicy, ...(scope.catalog ?? []), ...editorTools].map((tool) => [tool.name, tool]));
  const catalog = [...BUILT_IN_TOOLS];
  for (const { name, description, parameters } of plannable([...known.values()])) {
    const kind = await kindOf(name, { type: 'tool', name, input: {} }, session);
    if (kind === 'tool.call' || kind === 'tool.read')
      catalog.push({ name, description, parameters, acts: kind === 'tool.call' });
  }
  return catalog;
}
