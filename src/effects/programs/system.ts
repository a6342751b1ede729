import type { Origin } from '../../model/origin';
import { excerpt } from '../../model/text';
import { literal } from '../data';
import { opaqueField } from '../finding';
import { type Invocation, printing } from './invocation';
import { request } from './network/request';
import { installsGlobally, plainName } from './packages/install';
import type { ProgramResult } from './program';
import { apply, given, type Handler, harmless, printsSecret, programs, type Table, withOptions } from './subcommands';

const installs = installsGlobally({ parse: plainName });

const PACKAGE_MANAGER: Table = {
  'install reinstall add tap': installs,
  'list ls search info show policy depends deps uses outdated doctor config leaves desc update check-update query shellenv':
    harmless,
  services: { '(none) list info': harmless, '*': 'system.change' },
  '*': 'system.change',
};

const VERSION_MANAGER: Table = {
  'ls list ls-remote list-remote current which where versions use local shell env init prefix root rehash reshim':
    harmless,
  'exec run': (use) => use.call.run(use.command.filter(({ text }, index) => index > 0 || !/^v?\d/.test(text))),
  '*': 'system.change',
};

const crontab: Handler = async (use) => {
  if (use.has('-r'))
    return use.report('system.change', {
      verb: 'delete',
      target: 'crontab',
      loss: { of: 'data', what: 'all scheduled jobs' },
    });
  const jobs = await use.read(use.operands[0] ?? literal('-'));
  return use.report('system.change', {
    summary: 'replace the scheduled jobs',
    target: 'crontab',
    verb: 'change',
    fields: [opaqueField('jobs', jobs)],
  });
};

/** A browser fetches a URL like any other client. */
const opens: Handler = async (use) => {
  for (const url of use.operands.filter(({ text }) => /^[a-z][\w+-]+:/i.test(text)))
    await request(use, { url, method: 'GET' });
  return { stdout: literal('') };
};

export const SYSTEM_PROGRAMS = programs({
  'apt apt-get aptitude dnf yum zypper apk brew port snap flatpak winget choco scoop': withOptions('-o -t', (use) =>
    apply(use.operands.length === 0 ? harmless : PACKAGE_MANAGER, use),
  ),
  'apt-cache dpkg-query journalctl tldr': harmless,
  man: given('-P --pager -H --html', (use) => use.unknown('with a pager of its own'), harmless),
  dpkg: given('-l -L -s -S --list --status --search --print-architecture --get-selections', harmless, 'system.change'),
  rpm: given('-q --query', harmless, 'system.change'),
  'pacman yay': given('-Q -s -i', given('-R', 'system.change', harmless), given('-S', installs, 'system.change')),
  'nvm fnm pyenv rbenv asdf volta sdk': VERSION_MANAGER,
  systemctl: withOptions('-t --type -p --property -n --lines', {
    'status show cat is-active is-enabled is-failed list-units list-unit-files list-timers list-sockets': harmless,
    '*': 'system.change',
  }),
  service: (use) =>
    use.operands[1] && use.operands[1].text !== 'status'
      ? use.report('system.change', { verb: use.operands[1].text })
      : {},
  launchctl: { 'list print print-disabled': harmless, '*': 'system.change' },
  defaults: { 'read read-type domains find': harmless, '*': 'system.change' },
  pm2: { 'startup kill save': 'system.change', 'env jlist prettylist': printsSecret, '*': 'code.run' },
  crontab: withOptions('-u', given('-l', harmless, crontab)),
  sysctl: (use) =>
    apply(
      use.has('-w -p --system') || use.operands.some(({ text }) => text.includes('=')) ? 'system.change' : harmless,
      use,
    ),
  'at systemd-run schtasks shutdown reboot halt poweroff useradd userdel usermod passwd chsh visudo iptables nft ufw pfctl setx update-alternatives add-apt-repository':
    'system.change',
  security: {
    'find-generic-password find-internet-password dump-keychain export': printsSecret,
    'find-identity find-certificate list-keychains': harmless,
    '*': 'system.change',
  },
  op: { 'read item document inject': printsSecret, 'whoami vault account': harmless },
  vault: {
    'read login': printsSecret,
    kv: { get: printsSecret, list: 'infra.read', '*': 'infra.change' },
    'status list': 'infra.read',
    '*': 'infra.change',
  },
  // With an operand, these set what they would otherwise list.
  mount: withOptions('-t', (use) => apply(use.operands.length > 0 || use.has('-a') ? 'system.change' : harmless, use)),
  ifconfig: (use) => apply(use.operands.length > 1 ? 'system.change' : harmless, use),
  'say afplay notify-send': harmless,
  'open xdg-open': withOptions('-a -b', opens),
});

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

function end(use: Invocation, reaches: readonly Origin[], name?: string): ProgramResult {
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
