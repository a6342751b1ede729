import path from 'node:path';
import * as z from 'zod';
import type { Operation } from '../../model/action';
import { editorToolCall } from '../../model/action';
import { type PlanTool, toolName } from '../../model/plan';
import { excerpt } from '../../model/text';
import type { ToolDescription } from '../../model/trust';
import { type Call, isOwnTool, OWN_INPUTS, type OwnInput, type OwnTool } from '../../protocol/agent';
import { isBuiltIn } from '../catalog';

const DIALECT = process.platform === 'win32' ? 'powershell' : 'bash';

type ToolMeaning<Name extends OwnTool> = (input: OwnInput<Name>, absolute: (file: string) => string) => Operation;

const OWN: { [Name in OwnTool]: { description: string; meaning: ToolMeaning<Name> } } = {
  read_file: {
    description: 'Read a text file, or some of its lines',
    meaning: ({ path, startLine }, absolute) => ({ type: 'read', paths: [absolute(path)], firstLine: startLine }),
  },
  list_files: { description: "List the project's files", meaning: () => ({ type: 'search', paths: [] }) },
  search_files: {
    description: "Find lines in the project's files",
    meaning: () => ({ type: 'search', paths: ['.'] }),
  },
  edit_file: {
    description: 'Replace text in a file. oldText must stand in it exactly once, so read the file first',
    meaning: ({ path, oldText, newText }, absolute) => ({
      type: 'edit',
      edits: [{ type: 'replace', path: absolute(path), oldText, newText, all: false }],
    }),
  },
  create_file: {
    description: 'Create a file that does not exist yet',
    meaning: ({ path, content }, absolute) => ({
      type: 'edit',
      edits: [{ type: 'write', path: absolute(path), content }],
    }),
  },
  run_command: {
    description: `Run one ${DIALECT} command in the project folder, such as git, gh or curl. It gets no input, and must end by itself`,
    meaning: ({ command }) => ({ type: 'shell', dialect: DIALECT, command }),
  },
};

const OWN_TOOLS = Object.entries(OWN_INPUTS).map(([name, input]): ToolDescription => {
  const { $schema: _, ...parameters } = z.toJSONSchema(input);
  return { name, description: OWN[name as OwnTool].description, parameters };
});

/** With these, a command may read too: its effects decide. */
const OWN_READS = ['read_file', 'list_files', 'search_files', 'run_command'];
const OWN_WRITES = ['edit_file', 'create_file', 'run_command'];

/** The tools of one run: Writ's own, and those that the window lends. */
export class Toolbox {
  private readonly tools: ReadonlyMap<string, ToolDescription>;
  /** What a repair read may call. */
  readonly reads: readonly ToolDescription[];

  constructor(private readonly lent: readonly PlanTool[]) {
    this.tools = new Map([...lent, ...OWN_TOOLS].map((tool) => [tool.name, tool]));
    this.reads = this.named([...OWN_READS, ...lent.filter(({ acts }) => !acts).map(({ name }) => name)]);
  }

  /** A step names one tool, or a kind of effect that Writ's own tools and the lent ones of that kind bring about. */
  forStep(tool: string): ToolDescription[] {
    if (!isBuiltIn(tool)) return this.named([tool]);
    const writes = tool === 'file.write' || tool.startsWith('config.');
    const own = tool === 'file.read' ? OWN_READS : writes ? OWN_WRITES : ['run_command'];
    return [...this.lent.filter(({ kind }) => kind === tool), ...this.named(own)];
  }

  /** The call as its tool takes it, or what is wrong with it. */
  check({ tool, input }: Call): Call | string {
    const description = this.tools.get(tool);
    if (!description) return `There is no tool "${excerpt(tool, 60)}".`;
    const schema = isOwnTool(tool) ? OWN_INPUTS[tool] : schemaOf(description);
    if (schema.safeParse(input).success) return { tool, input };
    // Models write null for an input that they mean to leave out.
    const given = Object.fromEntries(Object.entries(input).filter(([, value]) => value !== null));
    const issue = schema.safeParse(given).error?.issues[0];
    if (!issue) return { tool, input: given };
    return `The input of ${tool} does not fit its schema: ${excerpt(`${issue.path.join('.')} ${issue.message}`, 200)}.`;
  }

  private named(names: readonly string[]): ToolDescription[] {
    return names.flatMap((name) => this.tools.get(name) ?? []);
  }
}

/** A schema that zod cannot read is left to the tool's server. The gate judges the input either way. */
function schemaOf({ parameters }: ToolDescription): z.ZodType {
  try {
    return z.fromJSONSchema(parameters as Parameters<typeof z.fromJSONSchema>[0]);
  } catch {
    return z.unknown();
  }
}

/** What a checked call means to the gate. */
export function operationOf({ tool, input }: Call, folder: string): Operation {
  if (isOwnTool(tool)) return (OWN[tool].meaning as ToolMeaning<OwnTool>)(input, (file) => path.resolve(folder, file));
  return editorToolCall(tool, input);
}

/** One line for people. */
export function summaryOf({ tool, input }: Call): string {
  if (tool === 'run_command' && typeof input.command === 'string') return excerpt(input.command, 200);
  const shown = isOwnTool(tool) && typeof input.path === 'string' ? { path: input.path } : input;
  const values = Object.entries(shown).map(([key, value]) => `${key}: ${excerpt(JSON.stringify(value), 60)}`);
  return excerpt(`${toolName(tool)} ${values.join(', ')}`, 200);
}
