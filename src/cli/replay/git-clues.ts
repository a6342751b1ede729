import path from 'node:path';
import { simpleCommands } from '../../intent/typed-commands';
import type { AssumedRepository } from './assumed-repository';
import type { AssumedWorkspace } from './assumed-workspace';
import type { Call, Episode } from './episode';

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

function commandOf({ input }: Call): string {
  return String(Object(input).command ?? '').replace(/\bgit -C \S+/g, 'git');
}

/** In the order of the output. */
function valuesIn(call: Call, clues: Clue[]): string[] {
  const command = commandOf(call);
  const matches = clues.flatMap(({ ran, shows }) =>
    ran.test(command) ? [...(call.output ?? '').matchAll(shows)] : [],
  );
  return matches.sort((a, b) => a.index - b.index).flatMap((match) => match[1] ?? []);
}

/** What the whole episode shows of the repository as it was at the start. */
export function surveyRepository(git: AssumedRepository, { events, remote }: Episode): void {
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
export function learnRepository(disk: AssumedWorkspace, call: Call): void {
  if (call.branch) disk.repositoryAt(call.cwd ?? disk.root)?.isOn(call.branch);
  if (!SWITCHES.test(commandOf(call))) learnBranch(disk, call);
  for (const name of valuesIn(call, OLD_BRANCHES)) disk.git.hasBranch(name);
  for (const root of valuesIn(call, WORK_TREES)) disk.addWorkTree(root);
}

/** What it shows of the repository after it. */
export function learnOutcome(disk: AssumedWorkspace, call: Call): void {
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

function learnBranch(disk: AssumedWorkspace, call: Call): void {
  const moved = /^cd (\S+)|\bgit -C (\S+)/.exec(String(Object(call.input).command));
  const folder = path.resolve(call.cwd ?? disk.root, moved?.[1] ?? moved?.[2] ?? '.');
  const branch = valuesIn(call, CURRENT_BRANCH).at(-1);
  if (branch) disk.repositoryAt(folder)?.isOn(branch);
}
