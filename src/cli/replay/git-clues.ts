import { simpleCommands } from '../../intent/typed-commands';
import type { AssumedRepository } from './assumed-repository';
import type { Call, Episode } from './episode';

const UNKNOWN_REMOTE = 'https://git.example/owner/project.git';

/** Where the output of a command names the project's own repository. No other text is trusted to. */
const REMOTE_CLUES: [command: RegExp, output: RegExp][] = [
  [/\bgit remote (-v|get-url origin)/, /^(?:origin\s+)?((?:https:\/\/|git@)\S+)/m],
  [/\bgit (push|pull|fetch)\b(?!.*:\/\/)/, /^(?:To|From) (\S+[:/][\w.-]+\/[\w.-]+)$/m],
  [
    /\bgh (pr|issue) (create|view|status|checks)\b(?![\s\S]*(--repo|-R) )/,
    /(?:^|^url:\s+|"url": ?")(https:\/\/[\w.-]+\/[\w.-]+\/[\w.-]+)\/(?:pull|issues)\/\d/m,
  ],
];

/** Where it names the branch that is checked out. */
const BRANCH_CLUES: [command: RegExp, output: RegExp][] = [
  [/\bgit\b/, /^(?:On branch |Switched to (?:a new )?branch '|Already on ')([^\s']+)/gm],
  [/\bgit commit\b/, /^\[(\S+) [0-9a-f]{7,}\]/gm],
  [/\bgit status\b.*(-\w*b|--branch)/, /^## (\S+?)(?:\.\.\.|$)/gm],
  [/\bgit branch\b/, /^\* ([\w./-]+)/gm],
  [/^(cd \S+ && )?git (branch --show-current|rev-parse --abbrev-ref HEAD)/, /(?<![\s\S])([\w./-]+)$/gm],
  [/\bgit push( -[\w-]+)*( origin( HEAD)?)?\s*($|[|&;]|2>)/, /\s(\S+) -> \1\b/g],
];
const SWITCHES = /\bgit (checkout(?! --)|switch|branch -[mM])\b|\bgh pr checkout\b/;

function commandOf({ input }: Call): string {
  return String(Object(input).command ?? '');
}

function branchesShownBy(call: Call): string[] {
  const command = commandOf(call);
  const matches = BRANCH_CLUES.flatMap(([ran, shows]) =>
    ran.test(command) ? [...(call.output ?? '').matchAll(shows)] : [],
  );
  return matches.sort((a, b) => a.index - b.index).flatMap((match) => match[1] ?? []);
}

/** What the whole episode shows of the repository as it was at the start. */
export function surveyRepository(git: AssumedRepository, { events, remote }: Episode): void {
  const calls = events.filter((event) => event.type === 'call');
  const shown = REMOTE_CLUES.flatMap(([ran, shows]) =>
    calls.flatMap((call) => (ran.test(commandOf(call)) && shows.exec(call.output ?? '')?.[1]) || []),
  );
  git.urls.set('origin', remote ?? shown[0] ?? UNKNOWN_REMOTE);

  const firstSwitch = calls.findIndex((call) => SWITCHES.test(commandOf(call)));
  const [branch] = calls
    .slice(0, firstSwitch < 0 ? undefined : firstSwitch)
    .flatMap((call) => call.branch ?? branchesShownBy(call));
  if (branch) {
    git.hasBranch(branch);
    git.isOn(branch);
  }
}

/** What a call, and its result, show of the repository before it. */
export function learnRepository(git: AssumedRepository, call: Call): void {
  const command = commandOf(call);
  const [branch] = call.branch ? [call.branch] : SWITCHES.test(command) ? [] : branchesShownBy(call);
  if (branch) git.isOn(branch);
  if (!simpleCommands(command).some(({ words }) => words[0] === 'git')) return;
  const existing =
    /^(?:Switched to branch '|Deleted branch |branch ')([^\s']+)(?:'$| \(was|' set up to track 'origin\/\1'\.\nSwitched)/gm;
  for (const [, name = ''] of (call.output ?? '').matchAll(existing)) git.hasBranch(name);
}

/** The branch that a call left checked out, where its output says. */
export function learnOutcome(git: AssumedRepository, call: Call): void {
  const branch = branchesShownBy(call).at(-1);
  if (branch) git.isOn(branch);
}
