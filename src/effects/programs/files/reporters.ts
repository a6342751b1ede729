import path from 'node:path';
import { literal, originsOf, unresolved } from '../../data';
import { WHOLE_ENVIRONMENT } from '../../shell/environment';
import type { Options } from '../options';
import { gnuOptions } from '../options';
import type { Program, ProgramCall, ProgramTable } from '../program';
import { onDemand, someOf } from './filters';
import { writeTo } from './io';

/** Programs that say something about the machine or about files, and show no file's content. */
const REPORTERS = `stat du df lsblk findmnt lsof fuser lsattr getfacl namei locate eza exa dir vdir
  pstree top htop free uptime vmstat iostat nproc lscpu arch uname cygpath sw_vers lsb_release getconf
  whoami id groups who w users logname tty locale whereis whatis apropos
  cal usleep sync clear tput yes expr bc factor numfmt uuidgen netstat ss nm size readelf objdump otool
  ldd addr2line c++filt getopt hostid mountpoint last dmesg lsusb lspci vm_stat system_profiler nvidia-smi
  fc-list mdfind mdls stty where tasklist`;

const reporter: Program = (call) => {
  if (call.name === 'fuser' && call.args.some((word) => /^-\w*k/.test(word.text)))
    return call.run([literal('kill'), unresolved('$(fuser)')]);
  return { stdout: unresolved('', originsOf(...call.args, call.stdin)) };
};

/** BSD's `e`, the Mac's `-E` and the column `environ` show each process's variables. */
const ps: Program = (call) => {
  const words = call.args.map(({ text }) => text);
  const isValue = (index: number) => /^(-\w*[oOpuUCgGt]|[a-z]*[oOpUk]|--\w+)$/.test(words[index - 1] ?? '');
  const shows = words.some((word, index) =>
    isValue(index) || word.includes('=')
      ? /\benv(iron)?\b/.test(word)
      : /^([a-zA-Z]*e|-[a-zA-Z]*E)[a-zA-Z]*$/.test(word),
  );
  return { stdout: unresolved('', [...originsOf(...call.args), ...(shows ? [WHOLE_ENVIRONMENT] : [])]) };
};

/** Reports, unless it is given something to set. */
function reportsOrSets(what: string, valued: string, sets: (options: Options) => boolean): Program {
  return (call) => {
    if (sets(gnuOptions(call.args, { valued })))
      call.prediction.report({ kind: 'system.change', summary: `set the machine's ${what}`, target: call.name });
    return { stdout: unresolved('') };
  };
}

const LS_ORDERS = '-t -r -S -c -u -U -v -X';

const ls: Program = (call) => {
  const { disk } = call.prediction;
  const options = gnuOptions(call.args, { valued: '-I --ignore -w --width' });
  const words = options.operands.length > 0 ? options.operands : [literal('.')];
  const names = async () => {
    if (options.others(`-1 -d -A ${LS_ORDERS}`).length > 0 || words.some((word) => !word.known)) return undefined;
    const found = words
      .map(({ text }) => ({ text, file: disk.resolve(call.cwd, text) }))
      .filter(({ file }) => disk.entry(file));
    const folder = options.has('-d') ? undefined : found.find(({ file }) => disk.entry(file)?.type === 'directory');
    if (folder && words.length > 1) return undefined;
    const lines = folder
      ? disk.list(folder.file).filter((name) => options.has('-A') || !name.startsWith('.'))
      : found.map(({ text }) => text);
    return lines.map((line) => `${line}\n`).join('');
  };
  return { stdout: (options.has(LS_ORDERS) ? someOf : onDemand)(names, originsOf(...call.args)) };
};

const tree: Program = async (call) => {
  const output = gnuOptions(call.args, { valued: '-o -L -I -P' }).value('-o');
  if (output) await writeTo(call, output, unresolved(''));
  return { stdout: unresolved('') };
};

/** A program that prints one line, worked out from its operands. */
function computes(flags: string, compute: (operands: string[], call: ProgramCall) => string | undefined): Program {
  return (call) => {
    const options = gnuOptions(call.args, { flags });
    const origins = originsOf(...call.args);
    const understood = options.others(flags).length === 0 && call.args.every((word) => word.known && word.text !== '');
    const text = understood
      ? compute(
          options.operands.map((word) => word.text),
          call,
        )
      : undefined;
    return text === undefined
      ? { stdout: unresolved('', origins) }
      : { stdout: literal(`${text}\n`, origins), status: 'ok' };
  };
}

function realPathOf([name, ...more]: string[], { prediction: { disk }, cwd }: ProgramCall): string | undefined {
  const file = name === undefined || more.length > 0 ? undefined : disk.resolve(cwd, name);
  return file && disk.entry(file) ? file : undefined;
}

export const REPORTER_PROGRAMS: ProgramTable = {
  ...Object.fromEntries(REPORTERS.split(/\s+/).map((name) => [name, reporter])),
  date: reportsOrSets('clock', '-d --date -r -f -v', (options) => options.has('-s --set') && !options.has('-I')),
  hostname: reportsOrSets('name', '', (options) => options.operands.length > 0),
  ls,
  ps,
  tree,
  basename: computes('', ([name, suffix, ...more]) => {
    if (name === undefined || more.length > 0) return undefined;
    const base = path.posix.basename(name) || '/';
    return suffix && base !== suffix && base.endsWith(suffix) ? base.slice(0, -suffix.length) : base;
  }),
  dirname: computes('', (names) =>
    names.some((name) => name.includes('//')) ? undefined : names.map(path.posix.dirname).join('\n') || undefined,
  ),
  realpath: computes('-e -m', realPathOf),
  readlink: computes('-f -e -m', (names, call) =>
    call.args.length > names.length ? realPathOf(names, call) : undefined,
  ),
};
