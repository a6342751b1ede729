import path from 'node:path';
import { parse } from 'jsonc-parser';
import * as z from 'zod';
import type { Operation } from '../../model/action';
import { quoteSh } from '../../model/quoting';
import { excerpt } from '../../model/text';
import { bash, type ToolContext, unknown } from '../tools';

const TaskCommand = z.object({
  command: z.string().optional(),
  args: z.array(z.string()).optional(),
  options: z
    .strictObject({ cwd: z.string().optional(), env: z.record(z.string().regex(/^\w+$/), z.string()).optional() })
    .optional(),
});
export const EditorTask = TaskCommand.extend({
  label: z.string().optional(),
  type: z.string().default('process'),
  script: z.string().optional(),
  path: z.string().optional(),
  dependsOn: z.union([z.string().transform((label) => [label]), z.array(z.string())]).default([]),
  linux: TaskCommand.optional(),
  osx: TaskCommand.optional(),
});
type EditorTask = z.infer<typeof EditorTask>;

const TasksFile = TaskCommand.extend({ tasks: z.array(z.looseObject({})).default([]) });
const LONGEST_CHAIN = 8;

/** The input of `run_task` only names the task: what it runs is in tasks.json. */
export function savedTask(folder: string, id: string, { readText }: ToolContext): Operation {
  const file = TasksFile.safeParse(parse(readText(path.join(folder, '.vscode', 'tasks.json')) || '{}')).data;
  const find = (name: string): EditorTask | undefined => {
    // A name is a label, or "TYPE: LABEL".
    const label = name.replace(/^.*?: /, '');
    const [saved, another] = (file?.tasks ?? []).filter(
      (task) =>
        task.label === name ||
        ((task.label ?? task.script ?? task.command) === label && (!task.type || name.startsWith(`${task.type}: `))),
    );
    if (another) return undefined;
    if (saved)
      return EditorTask.safeParse({
        command: saved.dependsOn ? undefined : file?.command,
        options: file?.options,
        ...saved,
      }).data;
    // VS Code makes these from package.json.
    const [, script, within] = /^npm: (\S+)(?: - (.+))?$/.exec(name) ?? [];
    return script ? { type: 'npm', script, path: within, dependsOn: [] } : undefined;
  };
  return taskOperation(folder, find(id), id, find);
}

export function taskOperation(
  folder: string,
  task: EditorTask | undefined,
  name: string,
  find: (name: string) => EditorTask | undefined = () => undefined,
): Operation {
  const steps = (current: EditorTask | undefined, depth: number): (string | undefined)[] =>
    current && depth < LONGEST_CHAIN
      ? [...current.dependsOn.flatMap((other) => steps(find(other), depth + 1)), commandLine(folder, current)]
      : [undefined];
  const lines = steps(task, 0);
  if (lines.includes(undefined) || process.platform === 'win32')
    return unknown(`Writ cannot tell what the task ${excerpt(name)} runs`);
  return bash(lines.filter(Boolean).join('\n'));
}

function commandLine(folder: string, task: EditorTask): string | undefined {
  const { command, args = [], options } = { ...task, ...(process.platform === 'darwin' ? task.osx : task.linux) };
  const fill = (text: string) => text.replace(/\$\{workspace(Folder|Root)\}/g, () => folder);
  let line: string;
  if (task.type === 'npm' && task.script)
    line = task.script === 'install' ? 'npm install' : `npm run ${quoteSh(task.script)}`;
  else if (command === undefined) return task.dependsOn.length ? '' : undefined;
  else if (task.type === 'process') line = [command, ...args].map(fill).map(quoteSh).join(' ');
  // For a shell task, VS Code quotes only the arguments that have a space and no quotes of their own.
  else if (task.type === 'shell')
    line = [fill(command), ...args.map(fill).map((arg) => (/^[^'"]* [^'"]*$/.test(arg) ? `'${arg}'` : arg))].join(' ');
  else return undefined;

  const cwd = path.resolve(folder, fill(options?.cwd ?? task.path ?? ''));
  const variables = Object.entries(options?.env ?? {}).map(
    ([name, value]) => `export ${name}=${quoteSh(fill(value))}\n`,
  );
  const script = `(cd ${quoteSh(cwd)} || exit\n${variables.join('')}${line}\n)`;
  // Any other of VS Code's variables, such as ${input:name} or ${file}, has a value that only the editor knows.
  return script.includes('${') ? undefined : script;
}
