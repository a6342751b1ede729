import { analyze } from '../effects/analyze';
import { BUILT_IN_TOOLS, isBuiltIn } from '../intent/plans/catalog';
import type { Action } from '../model/action';
import type { PlanTool } from '../model/plan';
import type { ToolDescription } from '../model/trust';
import type { Session } from './session';

const MOST_TOOLS = 200;
const TOOL_NAME = /^[\w.-]{1,80}$/;

/** The kinds of effect, and the known tools that stand for none of them. Nothing in it depends on what the agent did. */
export async function catalogFor(session: Session, editorTools: readonly ToolDescription[] = []): Promise<PlanTool[]> {
  const { history } = session;
  const scope = session.scope();
  const inPolicy = [...scope.policy.tools.keys()].map((name): ToolDescription => ({ name }));
  const known = new Map([...inPolicy, ...(scope.catalog ?? []), ...editorTools].map((tool) => [tool.name, tool]));
  const catalog = [...BUILT_IN_TOOLS];
  for (const { name, description, parameters } of [...known.values()].slice(0, MOST_TOOLS)) {
    if (!TOOL_NAME.test(name) || isBuiltIn(name)) continue;
    const action: Action = {
      principal: { host: 'writ', session: history.session },
      cwd: history.workspace,
      tool: name,
      input: {},
      operation: { type: 'tool', name, input: {} },
    };
    const kind = (await analyze(action, { ...scope, history })).effects[0]?.kind;
    if (kind === 'tool.call' || kind === 'tool.read')
      catalog.push({ name, description, parameters, acts: kind === 'tool.call' });
  }
  return catalog;
}
