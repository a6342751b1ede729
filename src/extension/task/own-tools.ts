import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import fs from 'node:fs/promises';
import path from 'node:path';
import { programPaths, windowsPowerShell } from '../../model/programs';
import { escapeRegExp } from '../../model/text';
import { OWN_INPUTS, type OwnInput, type OwnTool } from '../../protocol/agent';
import type { ToolReply } from '../../protocol/planning';

const LONGEST_COMMAND_MINUTES = 10;
const LARGEST_FILE_MIB = 20;
const MOST_OUTPUT = 4_000_000;

export interface OwnToolContext {
  folder: string;
  hasUnsavedChanges(file: string): boolean;
  signal: AbortSignal;
}

type OwnToolReply = ToolReply['reply'];
const ok = (output: string): OwnToolReply => ({ outcome: 'ok', output });

/** Each does exactly what the gate took it to mean: see `planning/agent/tools.ts`. */
const TOOLS: { [Name in OwnTool]: (input: OwnInput<Name>, context: OwnToolContext) => Promise<OwnToolReply> } = {
  async read_file({ path: file, startLine = 1, endLine }, { folder }) {
    const text = await open(path.resolve(folder, file));
    const lines = withLf(text.replace(/^\ufeff/, ''))
      .split('\n')
      .slice(startLine - 1, endLine);
    return ok(lines.join('\n'));
  },
  list_files: ({ glob }, context) => grep(['-l', '-e', ''], glob, context),
  search_files: ({ pattern, glob }, context) => grep(['-nIE', '-e', pattern], glob, context),
  async edit_file(input, context) {
    const file = writable(input.path, context);
    const text = await open(file);
    // The model sees no carriage returns. The lines that it leaves alone keep theirs.
    const parts = text.split(new RegExp(escapeRegExp(withLf(input.oldText)).replaceAll('\n', '\\r?\\n')));
    if (parts.length !== 2) throw new Error(`oldText stands ${parts.length - 1} times in the file, and must once.`);
    const ending = text.includes('\r\n') && !/(?<!\r)\n/.test(text) ? '\r\n' : '\n';
    await fs.writeFile(file, parts.join(withLf(input.newText).replaceAll('\n', ending)));
    return ok('');
  },
  async create_file(input, context) {
    const file = writable(input.path, context);
    await fs.mkdir(path.dirname(file), { recursive: true });
    await fs.writeFile(file, input.content, { flag: 'wx' });
    return ok('');
  },
  async run_command({ command }, context) {
    const { code, output } = await (process.platform === 'win32'
      ? run(windowsPowerShell(), ['-NoProfile', '-NonInteractive', '-Command', command], context)
      : run(installed('bash'), ['-c', command], context));
    return code === 0 ? ok(output) : { outcome: 'failed', output: `${output}\n[exit code ${code}]` };
  },
};

export function invokeOwn(tool: OwnTool, input: unknown, context: OwnToolContext): Promise<OwnToolReply> {
  return (TOOLS[tool] as (input: unknown, context: OwnToolContext) => Promise<OwnToolReply>)(
    OWN_INPUTS[tool].parse(input),
    context,
  );
}

const withLf = (text: string) => text.replaceAll('\r\n', '\n');

/** A file's text, with its BOM if it has one. */
async function open(file: string): Promise<string> {
  const stats = await fs.stat(file);
  if (!stats.isFile() || stats.size > LARGEST_FILE_MIB * 2 ** 20)
    throw new Error(`It is not a file of at most ${LARGEST_FILE_MIB} MiB.`);
  return new TextDecoder('utf-8', { fatal: true, ignoreBOM: true }).decode(await fs.readFile(file));
}

function writable(given: string, { folder, hasUnsavedChanges }: OwnToolContext): string {
  const file = path.resolve(folder, given);
  if (hasUnsavedChanges(file)) throw new Error('The file has unsaved changes in the editor. The user must save it.');
  return file;
}

/** It leaves out what git ignores, and works without a repository too. */
async function grep(flags: string[], glob: string | undefined, context: OwnToolContext): Promise<OwnToolReply> {
  // To git, `*` crosses folders, and `**/` needs at least one.
  const paths = glob ? [glob, glob.replaceAll('**/', '')] : [];
  const args = ['-c', 'core.quotePath=false', 'grep', '--no-index', '--exclude-standard', '--no-color', ...flags];
  const { code, output } = await run(installed('git'), [...args, '--', ...paths], context);
  return code === 0 || code === 1 ? ok(output || 'Nothing matches.') : { outcome: 'failed', output };
}

function installed(name: string): string {
  const program = programPaths(name).find(existsSync);
  if (!program) throw new Error(`${name} is not on the PATH`);
  return program;
}

async function run(program: string, args: string[], { folder, signal }: OwnToolContext) {
  signal.throwIfAborted();
  const hasGroups = process.platform !== 'win32';
  // The extension host sets this for itself, and it would turn any Electron program into Node.
  const { ELECTRON_RUN_AS_NODE: _, ...env } = process.env;
  const child = spawn(program, args, { cwd: folder, env, stdio: ['ignore', 'pipe', 'pipe'], detached: hasGroups });
  let output = '';
  for (const stream of [child.stdout, child.stderr])
    stream.setEncoding('utf8').on('data', (chunk: string) => {
      output += chunk;
      if (output.length > MOST_OUTPUT) output = output.slice(0, MOST_OUTPUT / 4) + output.slice(-MOST_OUTPUT / 4);
    });

  const late = AbortSignal.timeout(LONGEST_COMMAND_MINUTES * 60_000);
  try {
    const [code, killedBy] = await once(child, 'close', { signal: AbortSignal.any([signal, late]) });
    return { code: (code ?? killedBy) as number | string, output };
  } catch (error) {
    if (child.pid) process.kill(hasGroups ? -child.pid : child.pid, 'SIGKILL');
    if (!late.aborted) throw error;
    return { code: 'SIGKILL', output: `${output}\n[ended by Writ after ${LONGEST_COMMAND_MINUTES} minutes]` };
  }
}
