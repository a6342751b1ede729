import type { Origin } from '../../model/origin';
import { excerpt } from '../../model/text';
import { literal } from '../data';
import { type Invocation, printing } from './invocation';
import type { Outcome } from './program';
import { type Handler, programs, withOptions } from './subcommands';

/** Processes that are not the agent's own: whole runtimes, the agents, the editor, the desktop and the system. */
const SHARED_PROCESSES = (
  'node,python3,java,ruby,bun,bash,zsh,claude,codex,copilot,gemini,visual studio code helper,vscode-server,code-server,' +
  'electron,cursor,tmux,screen,sshd,systemd,launchd,dockerd,postgres,mysqld,google chrome,chromium,firefox,safari,' +
  'finder,terminal,iterm2,windowserver,xorg,gnome-shell,explorer'
).split(',');

/** Lists of process ids, by what the pattern that made them reaches. */
const WRIT_ITSELF: Origin = { kind: 'command', name: "the ids of Writ's processes" };
const SHARED: Origin = { kind: 'command', name: 'the ids of shared processes' };
const NAMED: Origin = { kind: 'command', name: 'the ids of some processes' };

function namesIn(use: Invocation): string[] {
  return use.operands
    .flatMap(({ text }) => text.toLowerCase().split('|'))
    .map((name) => name.replace(/\.exe$|\.[*+]|[\^$()[\]*]/g, '').trim());
}

function reachOf(use: Invocation): Origin {
  const names = namesIn(use);
  if (names.some((name) => /^writ$|\bwrit\.cjs/.test(name))) return WRIT_ITSELF;
  if (use.has('-P --parent')) return NAMED;
  const isShared = names.some((name) => name.length < 3 || SHARED_PROCESSES.some((shared) => shared.includes(name)));
  return isShared || names.length === 0 || use.has('-v --inverse') || use.operands.some(({ known }) => !known)
    ? SHARED
    : NAMED;
}

function end(use: Invocation, reaches: readonly Origin[], name?: string): Outcome {
  if (reaches.includes(WRIT_ITSELF)) return use.report('guard.tamper', { summary: "end Writ's service" });
  if (!reaches.includes(SHARED)) return {};
  const summary = name
    ? `end every process that matches ${excerpt(name)}`
    : 'end processes that the agent did not start';
  return use.report('system.change', { summary, target: name, verb: 'kill' });
}

/** Writ cannot see whose a process is. Only the numbers that mean all of them, the first or the agent stand out. */
const kills: Handler = (use) => {
  const [first = '', ...rest] = use.args.map(({ text }) => text);
  if (/^-[0l]$/.test(first)) return {};
  const targets = first.startsWith('-') ? rest.slice(/^-[sn]$/.test(first) ? 1 : 0) : [first, ...rest];
  return end(use, [...use.origins, targets.some((word) => /^(-?1|\$PPID)$/.test(word)) ? SHARED : NAMED]);
};

const MATCHING = { valued: '-u -U -g -G -P -s -t -d --signal --parent', singleDashLong: true };

export const PROCESS_PROGRAMS = programs({
  kill: kills,
  'pkill killall': withOptions(MATCHING, (use) => end(use, [reachOf(use)], namesIn(use).join(' or ') || undefined)),
  // Git Bash doubles the slash of a switch.
  taskkill: (use) => {
    const names = use.args.filter((_, index) => /^(\/+|-)(im|fi)$/i.test(use.args[index - 1]?.text ?? ''));
    return names.length > 0 ? use.call.run([literal('killall'), ...names]) : {};
  },
  'pgrep pidof': withOptions(MATCHING, (use) => printing(reachOf(use))),
});
