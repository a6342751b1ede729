import { fileURLToPath } from 'node:url';
import * as z from 'zod';
import type { FileEdit, Operation, PrintedLines } from '../model/action';
import { quotePowerShell } from '../model/quoting';
import { excerpt, listed } from '../model/text';

/** What a tool's meaning can depend on besides its input, such as the task or the skill that it names. */
export interface ToolContext {
  cwd: string;
  /** Empty where the file cannot be read. */
  readText(file: string): string;
  /** The agent was started from Git Bash. */
  inGitBash?: boolean;
  windowsShell?(): WindowsShell | undefined;
}

export type WindowsShell = 'bash' | 'powershell' | 'cmd';

export const NO_DISK: ToolContext = { cwd: '/', readText: () => '' };

export type Tool = (input: unknown, context: ToolContext) => Operation;
export type Tools = Readonly<Record<string, Tool>>;
type Shell = Extract<Operation, { type: 'shell' }>;
type Interpreter<Shape extends z.ZodRawShape> = (
  input: z.output<z.ZodObject<Shape>>,
  context: ToolContext,
) => Operation;

/** A field that is known, and has no bearing on what the call does. */
export const ignored = z.unknown().optional();
export const text = z.string();
export const filePath = z.string().min(1);

/** A tool that runs or changes something. A field that Writ does not know could change what it does. */
export function acting<Shape extends z.ZodRawShape>(shape: Shape, interpret: Interpreter<Shape>): Tool {
  return parsed(z.strictObject(shape), interpret);
}

/** A tool that only looks or talks, whatever other fields it is given. */
export function looking<Shape extends z.ZodRawShape>(shape: Shape, interpret: Interpreter<Shape>): Tool {
  return parsed(z.object(shape), interpret);
}

function parsed<Input>(schema: z.ZodType<Input>, interpret: (input: Input, context: ToolContext) => Operation): Tool {
  return (input, context) => {
    const { data, error } = schema.safeParse(input);
    return error ? unknown(`its input ${faultOf(error)}`) : interpret(data, context);
  };
}

/** Finishes a sentence about the value that a schema refused. */
export function faultOf({ issues: [issue] }: z.ZodError): string {
  if (issue?.code === 'unrecognized_keys')
    return `has ${listed(issue.keys.map((key) => `"${excerpt(key, 40)}"`))}, which Writ does not know`;
  return issue?.path.length ? `has no usable "${excerpt(issue.path.join('.'), 40)}"` : 'is not an object';
}

/** Table entries for tools that mean the same whatever their input. */
export function always(operation: Operation, ...names: string[]): Tools {
  return Object.fromEntries(names.map((name) => [name, () => operation]));
}

export function lookUp<T>(table: Readonly<Record<string, T>>, key: string): T | undefined {
  return Object.hasOwn(table, key) ? table[key] : undefined;
}

export const BOOKKEEPING: Operation = { type: 'bookkeeping' };
export const QUESTION: Operation = { type: 'question' };
/** Shows the names of files, and nothing of their content. */
export const LISTING: Operation = { type: 'search', paths: [] };

export const unknown = (why: string): Operation => ({ type: 'unknown', why });
export const edit = (...edits: FileEdit[]): Operation => ({ type: 'edit', edits });
export const delegate = (prompt: string): Operation => ({ type: 'delegate', prompt });
export const bash = (command: string): Shell => ({ type: 'shell', dialect: 'bash', command });
export const powershell = (command: string): Shell => ({ type: 'shell', dialect: 'powershell', command });

/** For a host that has one shell tool, and runs it in the system's shell. */
export function systemShell(command: string, { windowsShell }: ToolContext): Shell {
  const shell = process.platform === 'win32' ? windowsShell?.() : 'bash';
  if (shell === 'bash') return bash(command);
  return powershell(shell === 'cmd' ? `cmd /c ${quotePowerShell(command)}` : command);
}

export const pathOf = (uri: string) => (uri.startsWith('file:') ? fileURLToPath(uri) : uri);

export function read(file: string, firstLine?: number | null): Operation {
  return { type: 'read', paths: [file], ...(firstLine && firstLine > 1 && { firstLine }) };
}

/** A search of file contents. Where it is not known what is `printed`, a filter that all but names one file, such as `**\/.env*`, shows that file. */
export function search(places: string[], filter?: string | null, printed?: PrintedLines): Operation {
  if (printed) return { type: 'search', paths: places, lines: { ...printed, ...(filter && { glob: filter }) } };
  const name = filter?.replace(/^(\*\*\/)+|\*+$/g, '');
  if (!name || /[*?[{!]/.test(name)) return { type: 'search', paths: places };
  return {
    type: 'search',
    paths: [...places, ...places.map((place) => (name.startsWith('/') ? name : `${place}/${name}`))],
  };
}

/** Tools named `mcp__SERVER__TOOL`, and any other that the host's table lacks. */
export function foreignTool(name: string, input: unknown): Operation {
  const [, server, tool] = /^mcp__(.+?)__(.+)$/s.exec(name) ?? [];
  return server && tool ? { type: 'tool', server, name: tool, input } : { type: 'tool', name, input };
}

const TextBlock = z.object({ text: z.string() });
const Blocks = z.object({ content: z.array(z.unknown()) });

/** The text of a response in any of the usual forms: a string, content blocks, or plain data. */
export function textOf(response: unknown): string {
  if (typeof response === 'string') return response;
  const blocks = Array.isArray(response) ? response : Blocks.safeParse(response).data?.content;
  const texts = blocks?.flatMap((block) => TextBlock.safeParse(block).data?.text ?? []);
  return texts?.length ? texts.join('\n') : (JSON.stringify(response ?? undefined) ?? '');
}

/** Data that a host sends as JSON in a string. Nothing where it has another shape. */
export function jsonIn<T>(json: string, schema: z.ZodType<T>): T | undefined {
  try {
    return schema.parse(JSON.parse(json));
  } catch {
    return undefined;
  }
}

/** The tool that edits one cell of a notebook, which Claude Code and Qwen Code share. */
export function notebookEdit(agent: string) {
  return acting(
    { notebook_path: filePath, new_source: text.default(''), cell_id: ignored, cell_type: ignored, edit_mode: ignored },
    (input) =>
      edit({
        type: 'unpredictable',
        path: input.notebook_path,
        text: input.new_source,
        why: `${agent} rewrites the notebook around the cell`,
      }),
  );
}
