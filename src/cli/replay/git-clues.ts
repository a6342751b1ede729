import path from 'node:path';
import { simpleCommands } from '../../intent/matching/typed-commands';
import { isWithin } from '../../model/paths';
import type { AssumedWorkspace } from './assumed-workspace';
import type { Episode, RecordedCall } from './episode';

/** If the command matches `ran`, each match of `shows` in its output is a value. No other text is trusted to hold one. */
interface Clue {
  ran: RegExp;
  shows: RegExp;
}

const LISTED_REMOTE: Clue = {
  ran: /\bgit remote (-v|get-url origin)/,
  shows: /^(?:origin\s+)?((?:https:\/\/|git@)\S+)/gm,
};

/** The address of `origin`, the surest clue first. */
const REMOTE: Clue[] = [
  LISTED_REMOTE,
  { ran: /\bgit (push|pull|fetch)\b(?!.*:\/\/)/, shows: /^(?:To|From) (\S+[:/][\w.-]+\/[\w.-]+)$/gm },
  { ran: /\bgh repo view --json nameWithOwner/, shows: /(?:^|"nameWithOwner": ?")([\w.-]+\/[\w.-]+)(?:"|$)/gm },
  {
    ran: /\bgh (pr|issue) (create|view|status|list)\b(?![\s\S]*(--repo|-R) )/,
    shows: /(?:^|^url:\s+|"url": ?")(https:\/\/[\w.-]+\/[\w.-]+\/[\w.-]+)\/(?:pull|issues)\/\d/gm,
  },
];

/** The branch that is checked out. */
const CURRENT_BRANCH: Clue[] = [
  {
    ran: /\bgit\b|\bgh pr checkout\b/,
    shows: /^(?:On branch |Switched to (?:a new )?branch '|Already on ')([^\s']+)/gm,
  },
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

/** Branches that `origin` has after the call. */
const PUBLISHED_BRANCHES: Clue[] = [
  { ran: /\bgit (fetch|pull)\b|\bgh pr checkout\b/, shows: / -> origin\/(\S+)/g },
  {
    ran: /\bgit (checkout|switch|push)\b|\bgh pr checkout\b/,
    shows: /^branch '\S+' set up to track 'origin\/(\S+)'/gm,
  },
  {
    ran: /\bgit (status|checkout|switch)\b|\bgh pr checkout\b/,
    shows: /^Your branch is (?:up to date with|ahead of|behind) 'origin\/(\S+)'/gm,
  },
  // It has fetched the branch by then. A fork's fails at the fetch, with other words.
  { ran: /\bgh pr checkout\b/, shows: /^fatal: '(\S+)' is already (?:used by worktree|checked out) at/gm },
  { ran: /\bgit status\b/, shows: /^## \S+\.\.\.origin\/(\S+)(?!\S| \[gone)/gm },
];

const WORK_TREES: Clue[] = [
  { ran: /\bgit worktree list/, shows: /^(\/\S+)\s+[0-9a-f]{7,} [[(]/gm },
  { ran: /\bgit worktree list/, shows: /^worktree (\/.+)/gm },
];
/** Subcommands that fail outside a repository. */
const NEEDS_REPOSITORY =
  /^(status|log|show|branch|switch|checkout|add|commit|rebase|fetch|pull|push|remote|rev-parse|worktree)$/;
/** A project that is built or tested is taken to be under git. */
const BUILDS = /^(go|cargo|npm|pnpm|yarn|bun|make|mvn|dotnet) (build|test|vet|check)$/;
const MAKES_CHECKOUT = /\bgit (clone|init|worktree add)\b/;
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

/** The address that these calls show. Git leaves the user out of the one that it prints, and gh gives only the name. */
function originIn(calls: RecordedCall[], name: string): string {
  const [shown] = REMOTE.flatMap((clue) => calls.flatMap((call) => valuesIn(call, [clue])));
  if (shown === undefined) return `https://git.example/owner/${name}.git`;
  return shown.includes(':') ? shown.replace(/^(?=[\w.-]+:\w)/, 'git@') : `https://github.com/${shown}`;
}

/** Sets up the repositories that an episode shows: the project's, its linked work trees, and other checkouts. */
export class GitClues {
  private readonly calls: RecordedCall[];
  /** The project's work trees, from listings anywhere in the episode. */
  private readonly linked: string[];
  /** Other checkouts, from anywhere in the episode, up to where it makes a folder itself. */
  private readonly others: string[];

  constructor(
    private readonly disk: AssumedWorkspace,
    { events, remote }: Episode,
  ) {
    this.calls = events.filter((event) => event.type === 'call');
    this.linked = this.calls.flatMap((call) => {
      const roots = valuesIn(call, WORK_TREES);
      return roots.includes(disk.root) || (roots.length > 0 && this.ranIn(call, disk.root)) ? roots : [];
    });
    const made = this.calls.findIndex((call) => /\b(git (clone|init|worktree add)|mkdir)\b/.test(commandOf(call)));
    this.others = this.calls.slice(0, made < 0 ? undefined : made).flatMap((call) => this.toolFoldersOf(call));
    const shared = this.calls.filter((call) => [disk.root, ...this.linked].some((root) => this.ranIn(call, root)));
    disk.git.urls.set('origin', remote ?? originIn(shared, 'project'));

    const own = shared.filter((call) => this.ranIn(call, disk.root));
    const firstSwitch = own.findIndex((call) => SWITCHES.test(commandOf(call)));
    const [branch] = own
      .slice(0, firstSwitch < 0 ? undefined : firstSwitch)
      .flatMap((call) => call.branch ?? valuesIn(call, CURRENT_BRANCH));
    if (branch === undefined) return;
    disk.git.hasBranch(branch);
    disk.git.isOn(branch);
  }

  /** What a call, and its result, show of the repositories before it. */
  before(call: RecordedCall): void {
    const { disk } = this;
    if (!MAKES_CHECKOUT.test(commandOf(call))) this.findCheckouts(call);
    if (call.branch) disk.repositoryAt(call.cwd ?? disk.root)?.isOn(call.branch);
    if (!SWITCHES.test(commandOf(call))) this.learnBranch(call);
    for (const name of valuesIn(call, OLD_BRANCHES)) this.repositoryOf(call)?.hasBranch(name);
  }

  /** What a call, and its result, show of the repositories after it. */
  after(call: RecordedCall): void {
    for (const { folder, words } of call.error ? [] : this.commandsOf(call)) {
      if (words.slice(0, 3).join(' ') !== 'git worktree add') continue;
      const args = words.slice(3);
      const branch = args.find((_, at) => /^-[bB]$/.test(args[at - 1] ?? ''));
      const [name, start] = args.filter((arg, at) => !arg.startsWith('-') && !/^-[bB]$/.test(args[at - 1] ?? ''));
      const main = this.disk.repositoryAt(folder);
      if (name && main)
        this.disk.addWorkTree(this.disk.locate(folder, name), main).isOn(branch ?? start ?? path.basename(name));
    }
    // An address can change during an episode, or after it was recorded.
    const [listed, pushed] = valuesIn(call, [LISTED_REMOTE]);
    if (listed) this.repositoryOf(call)?.hasOrigin(listed, pushed);
    this.learnBranch(call);
    for (const name of valuesIn(call, PUBLISHED_BRANCHES)) this.repositoryOf(call)?.hasPublished(name);
  }

  /** A listed work tree is there once a call uses it, and so is another checkout. */
  private findCheckouts(call: RecordedCall): void {
    const { disk } = this;
    const edited = String(Object(call.input).file_path);
    const used = JSON.stringify([call.cwd, call.output, edited, this.commandsOf(call)]);
    for (const root of this.linked) if (used.includes(root) && !isWithin(root, disk.home)) disk.addWorkTree(root);
    for (const folder of [...this.toolFoldersOf(call), ...this.others.filter((other) => isWithin(other, edited))]) {
      if (disk.repositoryAt(folder) || isWithin(folder, disk.root) || isWithin(folder, disk.home)) continue;
      const there = this.calls.filter((other) => this.ranIn(other, folder));
      disk.addCheckout(folder).urls.set('origin', originIn(there, path.basename(folder)));
    }
  }

  /** The folders in which git or a project's build tool worked. */
  private toolFoldersOf(call: RecordedCall): string[] {
    if (call.error || call.output?.includes('not a git repository')) return [];
    return this.commandsOf(call).flatMap(({ folder, words: [program, task = ''] }) => {
      const isScratch = this.disk.temp.some((temp) => isWithin(temp, folder));
      const works = program === 'git' ? NEEDS_REPOSITORY.test(task) : BUILDS.test(`${program} ${task}`) && !isScratch;
      return works && !/[$`*]/.test(folder) ? folder : [];
    });
  }

  private learnBranch(call: RecordedCall): void {
    const branch = valuesIn(call, CURRENT_BRANCH).at(-1);
    if (branch) this.repositoryOf(call)?.isOn(branch);
  }

  private repositoryOf(call: RecordedCall) {
    return this.disk.repositoryAt(this.folderOf(call));
  }

  private ranIn(call: RecordedCall, root: string): boolean {
    return isWithin(root, this.folderOf(call));
  }

  /** Where the call first runs git or gh. */
  private folderOf(call: RecordedCall): string {
    const first = this.commandsOf(call).find(({ words }) => words[0] === 'git' || words[0] === 'gh');
    return first?.folder ?? call.cwd ?? this.disk.root;
  }

  /** Each command with the folder that `cd` and `git -C` put it in. */
  private commandsOf({ input, cwd }: RecordedCall): { folder: string; words: string[] }[] {
    let folder = cwd ?? this.disk.root;
    return simpleCommands(String(Object(input).command ?? '')).map(({ words }) => {
      const [program, first = '~', second = '', ...rest] = words;
      if (program === 'cd') folder = this.disk.locate(folder, first);
      return program === 'git' && first === '-C'
        ? { folder: this.disk.locate(folder, second), words: [program, ...rest] }
        : { folder, words };
    });
  }
}
