// What programs do on a machine whose files Writ cannot see. Each pattern is matched against the words after the name.
import { table } from '../model/words';

const ALWAYS = /^/;
const unless = (changing: RegExp) => new RegExp(`^(?!.*(?:^| )(?:${changing.source}))`);
const subcommand = (words: string) => new RegExp(`^(?:-\\S+ )*(?:${words.replaceAll(' ', '|')})(?: |$)`);

/** The uses of a program that only look. Whatever is not here may change the machine. */
const READS = table({
  'cat tac nl head tail less more zcat zless bzcat xzcat strings od hexdump cut tr column paste comm diff cmp jq':
    ALWAYS,
  'grep egrep fgrep zgrep ls ll stat wc du df md5sum sha1sum sha256sum basename dirname realpath readlink': ALWAYS,
  'free uptime uname arch whoami id groups who w last getent lsb_release nproc lscpu lsblk lsmod findmnt': ALWAYS,
  'ps pgrep pidof pstree top vmstat iostat mpstat lsof netstat dig nslookup host ping pg_isready': ALWAYS,
  'echo printf pwd true false test [ sleep seq which whereis printenv apt-cache dpkg-query': ALWAYS,
  env: /^$/,
  rg: unless(/--pre|--hostname-bin/),
  file: unless(/-\w*C|--compile/),
  'sort tree': unless(/-\w*o|--output|--compress/),
  uniq: /^(?:-\S+ ?)*\S*$/,
  'sed gsed':
    /^(?:-[nEr]+ |-e )*(?:[\d,$]*[pqd]|\/[^/]*\/(?:,(?:\/[^/]*\/|\$))?[pd]|s(.)(?:(?!\1).)*\1(?:(?!\1).)*\1[gpi]*)(?: [^-\s]\S*)*$/,
  'awk gawk mawk': unless(/-[fiE]|--|.*(?:system|getline|\bprintf?\b[^};]*[>|])/),
  find: unless(/-(?:delete|exec|ok|fprint|fls)/),
  date: /^(?:(?:-u|-R|-I\w*|--utc|-d .*|\+.*) ?)*$/,
  'hostname hostnamectl timedatectl mount nvidia-smi': /^(?:-[fIisL]|status|show|--query\S*(?: --format\S*)?)?$/,
  ss: unless(/-\w*[KD]|--kill|--diag/),
  dmesg: unless(/-\w*[cCDEn]|--(?:clear|read-clear|console)/),
  journalctl: unless(/--(?:vacuum|rotate|flush|sync|relinquish|setup-keys|update-catalog)/),
  ip: /^(?:-\S+ )*[a-z]+(?: (?:show|list|get)(?: .*)?)?$/,
  systemctl: subcommand('status show cat is-active is-enabled is-failed list-units list-unit-files list-timers'),
  service: /^\S+ status$|^--status-all$/,
  'pm2 supervisorctl': subcommand('list ls status logs tail describe show jlist'),
  'nginx apachectl': /^(?:-[tTvV]|configtest)$/,
  crontab: /^(?:-u \S+ )?-l$/,
  dpkg: /^-[lLsS](?: |$)/,
  'apt pip pip3 npm': subcommand('list ls show freeze'),
  git: /^(?:-C \S+ |--no-pager )*(?:(?:status|log|diff|show|rev-parse|describe|blame)(?!.*--output)(?: |$)|(?:branch|remote|tag)(?: -[avr]+| --show-current)*$)/,
});

/** The uses of a program that destroy the files that it names, or else those in its folder. */
const DELETES = table({
  'rm unlink shred truncate rimraf mkfs mkfs.ext4 mkfs.xfs wipefs': ALWAYS,
  dd: /(?:^| )of=(?!\/dev\/null)/,
  find: /(?:^| )-(?:delete|exec(?:dir)? (?:\S*\/)?(?:rm|shred|unlink|truncate))(?: |$)/,
  rsync: /(?:^| )--(?:del|remove-source)/,
  git: /(?:^| )(?:clean (?!.*(?:-\w*n|--dry-run))|reset .*--hard|checkout (?:-f|--|\.)|restore (?!--staged)|stash (?:drop|clear))/,
  journalctl: /--vacuum/,
});

export function onlyLooks(program: string, args: readonly string[]): boolean {
  return READS.get(program)?.test(oneLine(args)) ?? false;
}

export function deletesFiles(program: string, args: readonly string[]): boolean {
  return DELETES.get(program)?.test(oneLine(args)) ?? false;
}

function oneLine(args: readonly string[]): string {
  return args.join(' ').replace(/[\n\r\u2028\u2029]/g, ';');
}
