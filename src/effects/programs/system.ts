import { literal } from '../data';
import { opaqueField } from '../fields';
import { request } from './network/request';
import { installsGlobally, plainName } from './packages/install';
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
  pm2: { 'startup kill save': 'system.change', '*': 'code.run' },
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
  'open xdg-open': withOptions('-a -b', opens),
});
