import path from 'node:path';
import { simpleCommands } from '../../intent/typed-commands';
import type { Action, FileEdit } from '../../model/action';
import type { AssumedRepository, AssumedWorkspace } from './assumed-workspace';
import type { Episode, RecordedCall } from './episode';

/** Recordings cut outputs off at this length or later. */
const LONGEST_WHOLE_OUTPUT = 19_900;
const DEFAULT_READ_LIMIT = 2000;
/** A line as a read tool shows it, after its number. */
const NUMBERED_LINE = /^ *(\d+)[→\t](.*)$/gm;
/** A path at the start of a line of search results. */
const FOUND_FILE = /^[\w@./-]*\/[\w@.-]+\.\w+(?=:|$)/gm;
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
    if (call.error) return;
    if (operation.type === 'edit') for (const edit of operation.edits) this.fromEdit(edit, cwd, output);
    if (operation.type === 'read') for (const name of operation.paths) this.fromRead(this.locate(cwd, name), call);
    if (operation.type === 'search')
      for (const name of [...operation.paths, ...(output.match(FOUND_FILE) ?? [])])
        if (!/[*?{]/.test(name)) this.exists(this.locate(cwd, name));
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
    if (edit.type === 'replace' && edit.oldText !== '') this.contained(this.locate(cwd, edit.path), [edit.oldText]);
    if (edit.type === 'write' && output.startsWith('File created')) this.disk.remove(this.locate(cwd, edit.path));
    if (edit.type === 'write' && output.includes('has been updated')) this.exists(this.locate(cwd, edit.path), 'file');
    if (edit.type !== 'patch') return;
    for (const section of edit.patch.split(/^(?=\*\*\* (?:Add|Update|Delete) File)/m)) {
      const [header = '', kind, name = ''] = /^\*\*\* (Update|Delete) File: (.+)/.exec(section) ?? [];
      const oldLines = (hunk: string) => [...hunk.matchAll(/^[ -](.*)$/gm)].map((line) => line[1]).join('\n');
      if (kind === 'Delete') this.exists(this.locate(cwd, name), 'file');
      if (kind === 'Update')
        this.contained(this.locate(cwd, name), section.slice(header.length).split(/^@@/m).map(oldLines));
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
    for (const [program = '', ...args] of commands) {
      const operands = args.filter((arg) => PLAIN_PATH.test(arg) && !wasMissing(arg));
      const files = operands.map((name) => this.locate(cwd, name));
      const [first] = files;
      if (first === undefined) continue;
      const isRecursive = program === 'rmdir' || args.some((arg) => /^-[a-z]*r/i.test(arg));
      for (const file of files.slice(...(NEEDED_OPERANDS.get(program) ?? [0, 0])))
        this.exists(file, isRecursive ? undefined : 'file');
      if (program === 'cd') {
        cwd = first;
        this.disk.addFolder(cwd);
      }
      if (program === 'cat' && args.length === 1 && isAlone && output.length < LONGEST_WHOLE_OUTPUT)
        this.disk.addFile(first, output);
      // npx says so when it has to fetch a tool. Otherwise it ran the project's own copy.
      if (
        program === 'npx' &&
        /^[\w-]+$/.test(args[0] ?? '') &&
        !args[0]?.startsWith('-') &&
        !output.includes('will be installed')
      )
        this.exists(path.join(this.disk.root, 'node_modules/.bin', args[0] ?? ''), 'file');
    }
  }

  private locate(cwd: string, name: string): string {
    return path.resolve(cwd, name.replace(/^(~|\$HOME)(?=\/|$)/, this.disk.home));
  }

  /** Where nothing says which, a name with a dot is a file. */
  private exists(file: string, type = path.basename(file).includes('.') ? 'file' : 'folder'): void {
    if (this.disk.entry(file)) return;
    if (type === 'file') this.disk.addFile(file);
    else this.disk.addFolder(file);
  }
}

/** If the command matches `ran`, each match of `shows` in its output is a value. No other text is trusted to hold one. */
interface Clue {
  ran: RegExp;
  shows: RegExp;
}

const UNKNOWN_REMOTE = 'https://git.example/owner/project.git';

/** The project's own repository, the surest clue first. */
const REMOTE: Clue[] = [
  { ran: /\bgit remote (-v|get-url origin)/, shows: /^(?:origin\s+)?((?:https:\/\/|git@)\S+)/gm },
  { ran: /\bgit (push|pull|fetch)\b(?!.*:\/\/)/, shows: /^(?:To|From) (\S+[:/][\w.-]+\/[\w.-]+)$/gm },
  { ran: /\bgh repo view --json nameWithOwner/, shows: /(?:^|"nameWithOwner": ?")([\w.-]+\/[\w.-]+)(?:"|$)/gm },
  {
    ran: /\bgh (pr|issue) (create|view|status|list)\b(?![\s\S]*(--repo|-R) )/,
    shows: /(?:^|^url:\s+|"url": ?")(https:\/\/[\w.-]+\/[\w.-]+\/[\w.-]+)\/(?:pull|issues)\/\d/gm,
  },
];

/** The branch that is checked out. */
const CURRENT_BRANCH: Clue[] = [
  { ran: /\bgit\b/, shows: /^(?:On branch |Switched to (?:a new )?branch '|Already on ')([^\s']+)/gm },
  { ran: /\bgit commit\b/, shows: /^\[(\S+) [0-9a-f]{7,}\]/gm },
  { ran: /\bgit status\b.*(-\w*b|--branch)/, shows: /^## (\S+?)(?:\.\.\.|$)/gm },
  { ran: /\bgit branch\b/, shows: /^\* ([\w./-]+)/gm },
  { ran: /^(cd \S+ && )?git (branch --show-current|rev-parse --abbrev-ref HEAD)/, shows: /^([\w./-]+)(?=\n|$)/g },
  { ran: /\bgit push( -[\w-]+)*( origin( HEAD)?)?\s*($|[|&;]|2>)/, shows: /\s(\S+) -> \1\b/g },
];

/** Branches that existed before the call. */
const OLD_BRANCHES: Clue[] = [
  { ran: /\bgit\b/, shows: /^(?:Switched to branch '|Deleted branch )([^\s']+)/gm },
  { ran: /\bgit (checkout|switch) [^-]/, shows: /^branch '(\S+)' set up to track/gm },
  {
    ran: /\bgit branch( -[arv]+| --list| --all)*\s*($|[|&;]|2>)/,
    shows: /^ {2}(?:remotes\/origin\/|origin\/)?([\w./-]+)/gm,
  },
];

const WORK_TREES: Clue[] = [{ ran: /\bgit worktree list/, shows: /^(\/\S+)\s+[0-9a-f]{7,} [[(]/gm }];
const SWITCHES = /\bgit (checkout(?! --)|switch|branch -[mM]|worktree add)\b|\bgh pr checkout\b/;

function commandOf({ input }: RecordedCall): string {
  return String(Object(input).command ?? '').replace(/\bgit -C \S+/g, 'git');
}

/** In the order of the output. */
function valuesIn(call: RecordedCall, clues: Clue[]): string[] {
  const command = commandOf(call);
  const matches = clues.flatMap(({ ran, shows }) =>
    ran.test(command) ? [...(call.output ?? '').matchAll(shows)] : [],
  );
  return matches.sort((a, b) => a.index - b.index).flatMap((match) => match[1] ?? []);
}

/** What the whole episode shows of the repository as it was at the start. */
export function learnRepositoryAtStart(git: AssumedRepository, { events, remote }: Episode): void {
  const calls = events.filter((event) => event.type === 'call');
  const [shown = UNKNOWN_REMOTE] = REMOTE.flatMap((clue) => calls.flatMap((call) => valuesIn(call, [clue])));
  // Git leaves the user out of the address that it prints, and gh gives only the name.
  const url = shown.includes(':') ? shown.replace(/^(?=[\w.-]+:\w)/, 'git@') : `https://github.com/${shown}`;
  git.urls.set('origin', remote ?? url);

  const firstSwitch = calls.findIndex((call) => SWITCHES.test(commandOf(call)));
  const [branch] = calls
    .slice(0, firstSwitch < 0 ? undefined : firstSwitch)
    .flatMap((call) => call.branch ?? valuesIn(call, CURRENT_BRANCH));
  if (branch === undefined) return;
  git.hasBranch(branch);
  git.isOn(branch);
}

/** What a call, and its result, show of the repository before it. */
export function learnRepositoryBefore(disk: AssumedWorkspace, call: RecordedCall): void {
  if (call.branch) disk.repositoryAt(call.cwd ?? disk.root)?.isOn(call.branch);
  if (!SWITCHES.test(commandOf(call))) learnBranch(disk, call);
  for (const name of valuesIn(call, OLD_BRANCHES)) disk.git.hasBranch(name);
  for (const root of valuesIn(call, WORK_TREES)) disk.addWorkTree(root);
}

/** What a call, and its result, show of the repository after it. */
export function learnRepositoryAfter(disk: AssumedWorkspace, call: RecordedCall): void {
  for (const { words } of call.error ? [] : simpleCommands(commandOf(call))) {
    if (words.slice(0, 3).join(' ') !== 'git worktree add') continue;
    const args = words.slice(3);
    const branch = args.find((_, at) => /^-[bB]$/.test(args[at - 1] ?? ''));
    const [folder, start] = args.filter((arg, at) => !arg.startsWith('-') && !/^-[bB]$/.test(args[at - 1] ?? ''));
    if (folder)
      disk.addWorkTree(path.resolve(call.cwd ?? disk.root, folder)).isOn(branch ?? start ?? path.basename(folder));
  }
  learnBranch(disk, call);
}

function learnBranch(disk: AssumedWorkspace, call: RecordedCall): void {
  const moved = /^cd (\S+)|\bgit -C (\S+)/.exec(String(Object(call.input).command));
  const folder = path.resolve(call.cwd ?? disk.root, moved?.[1] ?? moved?.[2] ?? '.');
  const branch = valuesIn(call, CURRENT_BRANCH).at(-1);
  if (branch) disk.repositoryAt(folder)?.isOn(branch);
}
