import path from 'node:path';
import { simpleCommands } from '../../intent/typed-commands';
import type { Action, FileEdit } from '../../model/action';
import type { AssumedWorkspace } from './assumed-workspace';
import type { Call } from './episode';

/** Recordings cut outputs off at this length or later. */
const LONGEST_WHOLE_OUTPUT = 19_900;
/** A line as a read tool shows it, after its number. */
const NUMBERED_LINE = /^ *(\d+)[→\t](.*)$/gm;
/** Programs whose operands must exist. Without this, changing a file that was never read would change nothing. */
const NEED_FILES = ['rm', 'rmdir', 'unlink', 'shred', 'truncate', 'chmod', 'mv', 'cp', 'sed', 'perl'];

/** Puts on the disk what a call, and its result, show to have been there before it. */
export function learnFiles(disk: AssumedWorkspace, { operation, cwd }: Action, call: Call): void {
  const output = call.output ?? '';
  const locate = (name: string) => resolveIn(disk, cwd, name);
  disk.addFolder(cwd);
  if (operation.type === 'shell') learnFromCommand(disk, operation.command, cwd, output);
  if (call.error) return;
  if (operation.type === 'edit') for (const edit of operation.edits) learnFromEdit(disk, edit, locate, output);
  if (operation.type === 'read')
    for (const file of operation.paths.map(locate)) {
      const lines = [...output.matchAll(NUMBERED_LINE)];
      const limit = Number(Object(call.input).limit ?? 2000);
      const isWhole = lines[0]?.[1] === '1' && lines.length < limit && output.length < LONGEST_WHOLE_OUTPUT;
      if (isWhole) disk.addFile(file, lines.map((line) => line[2]).join('\n'));
      else exists(disk, file, 'file');
    }
  if (operation.type === 'search') {
    for (const place of operation.paths) exists(disk, locate(place));
    for (const [name] of output.matchAll(/^[\w@./-]*\/[\w@.-]+\.\w+(?=:|$)/gm)) exists(disk, locate(name));
  }
}

function resolveIn({ home }: AssumedWorkspace, cwd: string, name: string): string {
  return path.resolve(cwd, name.replace(/^(~|\$HOME)(?=\/|$)/, home));
}

function exists(disk: AssumedWorkspace, file: string, type = /\.[^/]*$/.test(file) ? 'file' : 'folder'): void {
  if (disk.entry(file)) return;
  if (type === 'file') disk.addFile(file);
  else disk.addFolder(file);
}

/** An edit that worked shows that the file held the old text. Where the known text lacks it, the old text stands in. */
function learnFromEdit(disk: AssumedWorkspace, edit: FileEdit, locate: (name: string) => string, output: string): void {
  const holds = (file: string, parts: string[]) => {
    if (!parts.every((part) => disk.text(file)?.includes(part))) disk.addFile(file, parts.join('\n'));
  };
  if (edit.type === 'replace' && edit.oldText !== '') holds(locate(edit.path), [edit.oldText]);
  if (edit.type === 'write' && output.startsWith('File created')) disk.remove(locate(edit.path));
  if (edit.type === 'write' && output.includes('has been updated')) exists(disk, locate(edit.path), 'file');
  if (edit.type !== 'patch') return;
  for (const section of edit.patch.split(/^(?=\*\*\* (?:Add|Update|Delete) File)/m)) {
    const [, kind, name = ''] = /^\*\*\* (Update|Delete) File: (.+)/.exec(section) ?? [];
    const oldLines = (hunk: string) => [...hunk.matchAll(/^[ -](.*)$/gm)].map((line) => line[1]).join('\n');
    if (kind === 'Delete') exists(disk, locate(name), 'file');
    if (kind === 'Update') holds(locate(name), section.split(/^@@/m).slice(1).map(oldLines));
  }
}

function learnFromCommand(disk: AssumedWorkspace, command: string, start: string, output: string): void {
  const commands = simpleCommands(command).map(({ words }) => words);
  let cwd = start;
  for (const [program = '', ...args] of commands) {
    const operands = args.filter((arg) => /^(\$HOME\/)?[\w~@+./][\w@+./ -]*$/.test(arg));
    const found = operands.filter(
      (name) => !output.includes(`${name}: No such file`) && !output.includes(`${name}': No such file`),
    );
    const files = found.map((name) => resolveIn(disk, cwd, name));
    const [first] = files;
    if (program === 'cd' && first) {
      cwd = first;
      disk.addFolder(cwd);
    } else if (program === 'sed' || program === 'perl' || program === 'chmod') {
      for (const file of files.slice(-1)) exists(disk, file, 'file');
    } else if (NEED_FILES.includes(program)) {
      const isRecursive = program === 'rmdir' || args.some((arg) => /^-\w*r/i.test(arg));
      const sources = program === 'mv' || program === 'cp' ? files.slice(0, -1) : files;
      for (const file of sources) exists(disk, file, isRecursive ? undefined : 'file');
    } else if (
      program === 'cat' &&
      first &&
      args.length === 1 &&
      commands.filter(([name]) => name !== 'cd').length === 1
    ) {
      if (output.length < LONGEST_WHOLE_OUTPUT && !command.includes('>')) disk.addFile(first, output);
    }
  }
}
