import fs from 'node:fs';
import path from 'node:path';
import { isWithin } from '../../model/paths';
import { excerpt } from '../../model/text';
import { attempt, statOf } from '../../workspace/disk';
import { realPath } from '../../workspace/places';
import type { DiskView } from './view';

/** Calls that reach past the view's files, or past strace. They all fail. */
const REFUSED = 'connect,bind,io_uring_setup,seccomp,keyctl,add_key,request_key';

/** One whole line for each call, with every string in hex and every descriptor with its path. */
export const STRACE_OPTIONS = [
  ...'--follow-forks --seccomp-bpf -q -y -xx --verbose=connect,bind,openat2 --status=successful,failed'.split(' '),
  `--trace=%file,fchdir,socket,kill,${REFUSED}`,
  `--inject=${REFUSED}:error=EACCES`,
];

const LINE = /^(\d+) +(\w+)\((.*)\) += (?:-1 (\w+)|\d+<([\\x\da-f]+)>)?/;
/** A path, after the folder that it starts from where the call names one. */
const PATH = /(?:(AT_FDCWD|\d+)<([\\x\da-f]*)>, )?"([\\x\da-f]*)"/g;

const OPENS = /^(open|creat|execve)/;
const MOVES = /^(rename|link)/;
const CHANGES =
  /^(creat|mkdir|mknod|rmdir|unlink|rename|link|symlink|truncate|[fl]?ch(mod|own)|f?utime|l?(set|remove)x)/;
/** Errors that the sandbox causes, and that the real disk may not. */
const OBSTACLES = new Set(['EROFS', 'EACCES', 'EPERM', 'EXDEV', 'EBUSY', 'ENOSPC', 'EOVERFLOW', 'EIO']);
/** Results that do not come of a path being hidden. */
const FOUND = new Set([undefined, 'EEXIST', 'EINVAL', 'ENOTDIR']);
/** The C library tries these to look up a user, and reads /etc/passwd when they fail. */
const USER_LOOKUP = /^(\/var)?\/run\/(nscd|systemd\/userdb)\b|^\/var\/lib\/sss\//;
/** What is the same in any sandbox, or is asked of the machine in passing. */
const NEUTRAL = [
  /^\/dev\/(null|zero|full|u?random|tty|std\w+|fd(\/.*)?|pts.*|ptmx)$/,
  /^\/proc\/(?!(self\/)?net\b)./,
  /^\/sys\/(fs\/(cgroup|selinux)|devices\/system\/(cpu|node)|kernel\/mm)\b/,
];

/** What a command did, as far as its system calls tell. */
export class Trace {
  /** Each path that it named, and whether it opened that. Links are resolved as well as kept. */
  readonly named = new Map<string, boolean>();
  /** Why the command might have gone otherwise for real. Each fits after "it". */
  readonly obstacles = new Set<string>();
  /** The folder that its shell ended in. */
  folder: string;
  private readonly folders = new Map<string, string>();
  private readonly resolved = new Map<string, string>();
  private latest: string;

  constructor(
    text: string,
    private readonly view: DiskView,
    cwd: string,
  ) {
    this.folder = cwd;
    this.latest = cwd;
    // The programs that start are bubblewrap, the sandbox's first process, and the command's shell.
    const [, , shell] = text.matchAll(/^(\d+) +execve\(.*= 0$/gm);
    if (!shell) this.obstacles.add('could not be started');
    for (const line of text.slice(shell?.index ?? text.length).split('\n')) this.read(line);
    this.folder = this.folders.get(shell?.[1] ?? '') ?? cwd;
  }

  private read(line: string): void {
    if (line.endsWith('killed by SIGKILL +++')) this.obstacles.add('left a process running');
    const [, pid = '', call = '', args = '', error, opened] = LINE.exec(line) ?? [];
    // npm, among others, lists the network's interfaces in passing.
    if (args.includes('AF_NETLINK')) return;
    if (call === 'socket') {
      if (!args.startsWith('AF_UNIX')) this.obstacles.add('tried the network');
    } else if (call === 'connect' || call === 'bind') {
      const [socket] = args.includes('AF_UNIX') ? this.pathsIn(args, pid) : [];
      if (!socket) this.obstacles.add('tried the network');
      else if (!USER_LOOKUP.test(socket)) this.obstacles.add(`tried the socket ${excerpt(socket)}`);
    } else if (call === 'kill') this.obstacles.add('sent a signal');
    else if (call.includes('key')) this.obstacles.add("tried the kernel's keys");
    else if (call === 'fchdir') this.folders.set(pid, decoded(/<(.*)>/.exec(args)?.[1] ?? ''));
    else if (call !== 'getcwd') this.readFileCall(pid, call, args, error, opened && decoded(opened));
  }

  private readFileCall(pid: string, call: string, args: string, error?: string, opened?: string): void {
    const paths = this.pathsIn(args, pid);
    // The other strings of a call are a link's target, or the name and value of an attribute.
    const files = MOVES.test(call) ? paths : call.startsWith('symlink') ? paths.slice(1) : paths.slice(0, 1);
    const changes = CHANGES.test(call) || /O_(WRONLY|RDWR|CREAT)/.test(args);
    for (const [index, file] of files.entries()) {
      if (call === 'chdir' && !error) this.folders.set(pid, file);
      const real = opened?.startsWith('/') ? opened : this.resolve(file);
      if (error && /^\/proc\/\d+/.test(real)) this.obstacles.add('looked for other processes');
      if (NEUTRAL.some((place) => place.test(real)) && !(changes && error && real !== '/dev/tty')) continue;
      const reads =
        !error && (MOVES.test(call) ? index === 0 : OPENS.test(call) && !/O_(WRONLY|TRUNC|PATH)/.test(args));
      for (const each of [file, real]) this.named.set(each, reads || this.named.get(each) === true);

      const missed = !this.view.shows(real) && !USER_LOOKUP.test(real) && (reads || !FOUND.has(error));
      if (real === '/proc' && reads) this.obstacles.add('looked for other processes');
      else if (missed && (changes || fs.existsSync(real))) this.obstacles.add(`was kept from ${excerpt(real)}`);
      else if (error && OBSTACLES.has(error) && (changes || OPENS.test(call)))
        this.obstacles.add(`was refused ${excerpt(real)} (${error})`);
      else if (opened && statOf(real)?.isFIFO()) this.obstacles.add(`tried the pipe ${excerpt(real)}`);
      else if (call === 'execve' && raisesPrivileges(real)) this.obstacles.add(`needs the rights of ${excerpt(real)}`);
    }
  }

  private pathsIn(args: string, pid: string): string[] {
    return [...args.matchAll(PATH)].flatMap(([, descriptor, folder, name]) => {
      if (descriptor === 'AT_FDCWD' && folder) {
        this.latest = decoded(folder);
        this.folders.set(pid, this.latest);
      }
      // A new thread or process starts in the folder of the one that was just at work.
      const from = folder ? decoded(folder) : (this.folders.get(pid) ?? this.latest);
      return name ? [path.resolve('/', from, decoded(name))] : [];
    });
  }

  /** Under /proc and /dev, links would lead to this process's own files. */
  private resolve(file: string): string {
    if (isWithin('/proc', file) || isWithin('/dev', file)) return file;
    const real = this.resolved.get(file) ?? attempt(() => realPath(file)) ?? file;
    this.resolved.set(file, real);
    return real;
  }
}

function decoded(hex: string): string {
  return Buffer.from(hex.replaceAll('\\x', ''), 'hex').toString();
}

function raisesPrivileges(program: string): boolean {
  return ((attempt(() => fs.statSync(program).mode) ?? 0) & 0o6000) !== 0;
}
