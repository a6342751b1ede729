import path from 'node:path';
import { simpleCommands } from '../../intent/matching/typed-commands';
import type { Action, FileEdit } from '../../model/action';
import type { AssumedWorkspace } from './assumed-workspace';
import type { RecordedCall } from './episode';

/** Recordings cut outputs off at this length or later. */
const LONGEST_WHOLE_OUTPUT = 19_900;
const DEFAULT_READ_LIMIT = 2000;
/** A line as a read tool shows it, after its number. */
const NUMBERED_LINE = /^ *(\d+)[→\t](.*)$/gm;
/** A path at the start of a line of search results. */
const FOUND_FILE = /^[\w@./-]*\/[\w@.-]+\.\w+(?=:|$)/gm;
/** A line of search results that has a link, which the file's place in the project may back. */
const FOUND_LINK = /^(\w[\w@./-]*\.\w+):\d+:(.*https:\/\/.*)$/gm;
/** An operand that is a path as it stands: no option, glob or variable but `$HOME`. */
const PLAIN_PATH = /^(\$HOME\/)?[\w~@+./][\w@+./ -]*$/;
/** Parts of these, laid end to end, would not parse. */
const STRUCTURED = /\.(jsonc?|ya?ml|toml)$/;

/** Which operands of a program must exist. Without this, changing a file that was never read would change nothing. */
const NEEDED_OPERANDS = new Map<string, [start: number, end?: number]>([
  ...['rm', 'rmdir', 'unlink', 'shred'].map((name): [string, [number]] => [name, [0]]),
  ...['sed', 'perl', 'chmod', 'truncate'].map((name): [string, [number]] => [name, [-1]]),
  ['mv', [0, -1]],
  ['cp', [0, -1]],
]);

/** Puts on the disk what a call, and its result, show to have been there before it. */
export class FileClues {
  /** The lines, by number, of files that were read only in part. */
  private readonly parts = new Map<string, string[]>();

  constructor(private readonly disk: AssumedWorkspace) {}

  learn({ operation, cwd }: Action, call: RecordedCall): void {
    const output = call.output ?? '';
    this.disk.addFolder(cwd);
    if (operation.type === 'shell') this.fromCommand(operation.command, cwd, output);
    if (operation.type === 'search' || (operation.type === 'shell' && /^(rg|grep) /.test(operation.command)))
      for (const [, name = '', line = ''] of output.matchAll(FOUND_LINK))
        this.disk.addCommittedLine(this.disk.locate(cwd, name), line);
    if (call.error) return;
    if (operation.type === 'edit') for (const edit of operation.edits) this.fromEdit(edit, cwd, output);
    if (operation.type === 'read') for (const name of operation.paths) this.fromRead(this.disk.locate(cwd, name), call);
    if (operation.type === 'search')
      for (const name of [...operation.paths, ...(output.match(FOUND_FILE) ?? [])])
        if (!/[*?{]/.test(name)) this.exists(this.disk.locate(cwd, name));
  }

  private fromRead(file: string, { input, output }: RecordedCall): void {
    const text = output ?? '';
    const lines = [...text.matchAll(NUMBERED_LINE)];
    const limit = Number(Object(input).limit ?? DEFAULT_READ_LIMIT);
    if (lines[0]?.[1] === '1' && lines.length < limit && text.length < LONGEST_WHOLE_OUTPUT) {
      this.disk.addFile(file, lines.map((line) => line[2]).join('\n'));
      return;
    }
    this.exists(file, 'file');
    const known = this.parts.get(file) ?? [];
    for (const [, number, line = ''] of lines) known[Number(number)] = line;
    this.parts.set(file, known);
  }

  private fromEdit(edit: FileEdit, cwd: string, output: string): void {
    if (edit.type === 'replace' && edit.oldText !== '')
      this.contained(this.disk.locate(cwd, edit.path), [edit.oldText]);
    if (edit.type === 'write' && output.startsWith('File created')) this.disk.remove(this.disk.locate(cwd, edit.path));
    if (edit.type === 'write' && output.includes('has been updated'))
      this.exists(this.disk.locate(cwd, edit.path), 'file');
    if (edit.type !== 'patch') return;
    for (const section of edit.patch.split(/^(?=\*\*\* (?:Add|Update|Delete) File)/m)) {
      const [header = '', kind, name = ''] = /^\*\*\* (Update|Delete) File: (.+)/.exec(section) ?? [];
      const oldLines = (hunk: string) => [...hunk.matchAll(/^[ -](.*)$/gm)].map((line) => line[1]).join('\n');
      if (kind === 'Delete') this.exists(this.disk.locate(cwd, name), 'file');
      if (kind === 'Update')
        this.contained(this.disk.locate(cwd, name), section.slice(header.length).split(/^@@/m).map(oldLines));
    }
  }

  /** An edit that worked shows that the file contained these texts. What was seen of the file stands in for all of it. */
  private contained(file: string, texts: string[]): void {
    const seen = this.disk.text(file) ?? Object.values(this.parts.get(file) ?? []).join('\n');
    const missing = texts.filter((text) => !seen.includes(text));
    const pieces = missing.length > 0 && STRUCTURED.test(file) ? texts : [seen, ...missing];
    this.disk.addFile(file, pieces.filter(Boolean).join('\n'), missing.length > 0 || !this.disk.isSeen(file));
  }

  private fromCommand(command: string, start: string, output: string): void {
    const commands = simpleCommands(command).map(({ words }) => words);
    const isAlone = commands.filter(([program]) => program !== 'cd').length === 1 && !command.includes('>');
    const wasMissing = (name: string) =>
      [`${name}: No such file`, `${name}': No such file`].some((text) => output.includes(text));
    let cwd = start;
    const made: string[] = [];
    for (const [program = '', ...args] of commands) {
      const operands = args.filter((arg) => PLAIN_PATH.test(arg) && !wasMissing(arg));
      const files = operands.map((name) => this.disk.locate(cwd, name));
      const [first] = files;
      if (first === undefined) continue;
      const isRecursive = program === 'rmdir' || args.some((arg) => /^-[a-z]*r/i.test(arg));
      for (const file of files.slice(...(NEEDED_OPERANDS.get(program) ?? [0, 0])))
        this.exists(file, isRecursive ? undefined : 'file');
      if (program === 'cd') {
        cwd = first;
        if (!made.includes(cwd)) this.disk.addFolder(cwd);
      }
      if (program === 'git' && /^(clone|worktree)$/.test(args[0] ?? '')) made.push(...files);
      if (program === 'cat' && args.length === 1 && isAlone && output.length < LONGEST_WHOLE_OUTPUT)
        this.disk.addFile(first, output);
      const [tool = ''] = args;
      if (/^(npx|bunx)$/.test(program) && /^\w[\w-]*$/.test(tool) && !mayHaveFetched(command, output))
        this.exists(path.join(this.disk.repositoryAt(cwd)?.root ?? this.disk.root, 'node_modules/.bin', tool), 'file');
    }
  }

  /** Where nothing says which, a name with a dot is a file. */
  private exists(file: string, type = path.basename(file).includes('.') ? 'file' : 'folder'): void {
    if (this.disk.entry(file)) return;
    if (type === 'file') this.disk.addFile(file);
    else this.disk.addFolder(file);
  }
}

/** npx and bunx say so when they have to fetch a tool. Otherwise they ran the project's own copy. */
function mayHaveFetched(command: string, output: string): boolean {
  return /will be installed|Resolving dependencies|Resolved, downloaded/.test(output) || /[2&]> ?[^&]/.test(command);
}
