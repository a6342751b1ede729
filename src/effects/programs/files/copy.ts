import path from 'node:path';
import { isWithin } from '../../../model/paths';
import { excerpt } from '../../../model/text';
import { type Data, literal, originsOf, unresolved } from '../../data';
import { type Entry, UNSEEN_FILE } from '../../disk/entry';
import { Options } from '../options';
import type { Program, ProgramCall, ProgramTable } from '../program';
import { canWrite, changer, mayBeBsd, onEach } from './io';
import { modeAfter } from './modes';
import { endsInDots, throughLink } from './remove';
import { parseSed, runSed } from './sed-script';

const TARGET = { flags: '-T --no-target-directory -v --verbose -f --force', valued: '-t --target-directory' };
const RECURSIVE = '-r -R --recursive -a --archive';
const NO_CLOBBER = '-n --no-clobber';
/** With these, no copy may be made. */
const MAY_SKIP = '-i --interactive -u --update --attributes-only';
const BACKUP = '-b --backup';

/** One source of a command, and the path that it goes to. */
interface Transfer {
  call: ProgramCall;
  options: Options;
  source: Data;
  to: string;
  /** The destination ends in a slash but is no folder, so only a folder may go there. */
  wantsFolder: boolean;
  /** It goes into a folder, under its own name. */
  keepsName: boolean;
}

/** Reads `SOURCE DESTINATION`, `SOURCE... FOLDER` and `-t FOLDER SOURCE...`. */
async function eachTransfer(
  call: ProgramCall,
  options: Options,
  act: (transfer: Transfer) => boolean | undefined | Promise<boolean | undefined>,
): Promise<boolean | undefined> {
  const { prediction } = call;
  const { disk } = prediction;
  const named = options.value('-t --target-directory');
  const sources = named ? options.operands : options.operands.slice(0, -1);
  const destination = named ?? options.operands.at(-1);
  if (!destination || (destination.known && (sources.length === 0 || destination.text === ''))) return false;
  const own = prediction.locate(call.cwd, destination, 'write', { follow: false });
  if (own === undefined) return undefined;
  const keepsLink = call.name === 'ln' && options.has('-n -h --no-dereference');
  const folder = keepsLink ? own : disk.resolve('/', own);
  const wantsFolder = destination.text.endsWith('/');
  const mustBeFolder = named !== undefined || sources.length > 1;
  const needsFolder = mustBeFolder || wantsFolder;
  // An unseen step may have made the folder. Then again it may not, so what goes there is not safe yet.
  const unseen = !prediction.settled && !disk.entry(needsFolder ? folder : path.dirname(own));
  const into =
    !options.has('-T --no-target-directory') && (disk.entry(folder)?.type === 'directory' || (unseen && needsFolder));
  if (mustBeFolder && !into) return false;
  if (!into && throughLink(call, destination))
    prediction.inexact(`systems differ on ${call.name} to a link with a slash`);
  const taken = new Set<string>();
  const transferAll = () =>
    onEach(sources, (source) => {
      const name = options.has('--parents') ? source.text : path.basename(source.text);
      const to = into ? path.join(folder, name === '..' ? '.' : name) : own;
      // GNU refuses to overwrite what the same command has just put there, and BSD does not.
      if (taken.size === taken.add(to).size)
        prediction.inexact(`two files would go to ${excerpt(prediction.shown(to))}`);
      return act({ call, options, source, to, wantsFolder: wantsFolder && !into, keepsName: into });
    });
  return unseen || options.has(MAY_SKIP) ? prediction.maybe(transferAll) : transferAll();
}

/** Makes way at the destination as `-n` and `-b` say. False where it must be left alone. */
function makeWay({ call, options }: Transfer, to: string): boolean {
  const { disk } = call.prediction;
  if (!disk.entry(to)) return true;
  if (options.has(NO_CLOBBER) && call.name !== 'ln') return false;
  if (options.has(BACKUP)) {
    call.prediction.inexact('the name of a backup depends on the environment');
    disk.move(to, `${to}~`);
  }
  return true;
}

function hasParent({ call: { prediction }, options }: Transfer, to: string): boolean {
  const made = !prediction.settled || options.has('--parents -D');
  return made || prediction.disk.entry(path.dirname(to))?.type === 'directory';
}

function move(transfer: Transfer): boolean | undefined {
  const { call, source, to } = transfer;
  const { prediction } = call;
  const { disk } = prediction;
  const from = prediction.locate(call.cwd, source, 'delete');
  if (from === undefined) return undefined;
  if (throughLink(call, source)) prediction.inexact('systems differ on moving a link with a slash');
  if (endsInDots(source)) return false;
  const entry = disk.entry(from);
  if (!entry && prediction.settled) return false;
  const isFolder = entry?.type === 'directory';
  const old = disk.entry(to);
  if (!hasParent(transfer, to) || (entry && !isFolder && (transfer.wantsFolder || source.text.endsWith('/'))))
    return false;
  if (isWithin(from, to) || isSameFile(call, from, to)) {
    // The two may be spellings of one name, which some systems let mv change.
    if (prediction.context.workspace.platform !== 'linux') prediction.inexact('mv may change the case of a name');
    return transfer.options.has(NO_CLOBBER) ? undefined : false;
  }
  if (!makeWay(transfer, to)) return undefined;
  if (old?.type === 'special') disk.remove(from);
  else if (disk.entry(to) && (isFolder !== (old?.type === 'directory') || (isFolder && disk.list(to).length > 0)))
    return false;
  else if (entry) disk.move(from, to);
  else disk.put(to, UNSEEN_FILE);
  return true;
}

/** Moving a link onto the file that it points to would lose the file, and mv refuses. */
function isSameFile({ prediction: { disk } }: ProgramCall, from: string, to: string): boolean {
  return disk.entry(to) !== undefined && disk.entry(to)?.type !== 'symlink' && disk.resolve('/', from) === to;
}

async function copy(transfer: Transfer): Promise<boolean | undefined> {
  const { call, options, source, to } = transfer;
  if (options.has('-s --symbolic-link -l --link')) return link(transfer);
  const { prediction } = call;
  const { disk } = prediction;
  if (!source.known) return copyUnresolved(transfer);
  const follow = !options.has(`${RECURSIVE} -P -d --no-dereference`) || options.has('-L -H --dereference');
  const from = disk.resolve(call.cwd, source.text, follow);
  const entry = disk.entry(from);
  const origins = prediction.open(from);
  if (source.text === '' || !hasParent(transfer, to)) return false;
  if (entry?.type === 'special' || (!entry && !prediction.settled)) {
    const data = from === '/dev/null' ? literal('') : unresolved('', [...origins, ...originsOf(call.stdin)]);
    await prediction.write(disk.resolve('/', to), data);
    return undefined;
  }
  if (!entry) return false;
  if (entry.type !== 'directory')
    return transfer.wantsFolder || source.text.endsWith('/') ? false : copyEntry(transfer, from, to);
  if (!options.has(RECURSIVE)) return false;
  // BSD cp reads `folder/` as the folder's contents, and with `-r` follows the links in it.
  const spills = mayBeBsd(call) && transfer.keepsName && source.text.endsWith('/');
  if (isWithin(from, to) || spills || (mayBeBsd(call) && options.has('-r')))
    prediction.inexact(`systems differ on this copy of ${prediction.shown(from)}`);
  if (spills && from !== path.dirname(to)) await prediction.maybe(() => copyEntry(transfer, from, path.dirname(to)));
  return from !== to && copyEntry(transfer, from, to);
}

async function copyUnresolved({ call, source, to, keepsName }: Transfer): Promise<undefined> {
  const { prediction } = call;
  const nameIsKnown = !keepsName || /^[^$`]+$/.test(path.basename(source.text));
  const file = prediction.locate(call.cwd, { ...source, text: to, known: nameIsKnown }, 'write');
  if (file) await prediction.write(file, await prediction.readWord(call.cwd, source));
}

async function copyEntry(transfer: Transfer, from: string, to: string): Promise<boolean | undefined> {
  const { call, options } = transfer;
  const { prediction } = call;
  const { disk } = prediction;
  const entry = disk.entry(from);
  const old = disk.entry(to);
  if (entry?.type === 'directory' && old?.type === 'directory')
    return (
      disk.list(from).length === 0 ||
      onEach(disk.list(from), (name) => copyEntry(transfer, path.join(from, name), path.join(to, name)))
    );
  if (old && (entry?.type === 'directory' || old.type === 'directory'))
    return options.has(NO_CLOBBER) ? undefined : false;
  if (!makeWay(transfer, to)) return undefined;
  if (entry?.type !== 'file') {
    if (from === to || isSameFile(call, from, to)) return false;
    disk.copy(from, to);
    return true;
  }
  // A file is written through a link, and keeps the mode of the one that it overwrites.
  const target = disk.resolve('/', to);
  const overwritten = disk.entry(target);
  if (overwritten?.type === 'special') return writeDevice(call, target, from);
  if (target === from || (target !== to && overwritten?.type !== 'file')) return false;
  const keepsMode = overwritten?.type === 'file' && !options.has('-p -a --archive --preserve');
  disk.put(target, keepsMode ? { ...entry, executable: overwritten.executable } : entry);
  return true;
}

async function writeDevice({ prediction }: ProgramCall, device: string, from: string): Promise<undefined> {
  const data = await prediction.read(from);
  if (device !== '/dev/null') prediction.shows(data.origins);
  await prediction.write(device, data);
}

function link(transfer: Transfer): boolean | undefined {
  const { call, options, source, to } = transfer;
  const { prediction } = call;
  const { disk } = prediction;
  const symbolic = options.has('-s --symbolic --symbolic-link');
  const from = disk.resolve(call.cwd, source.text, options.has('-r --relative'));
  const entry: Entry | undefined = symbolic
    ? {
        type: 'symlink',
        target: options.has('-r --relative') ? path.relative(path.dirname(to), from) || '.' : source.text,
      }
    : disk.entry(from);
  if (!source.known) prediction.inexact("a link's target is not known");
  else if (!entry || entry.type === 'directory' || source.text === '') return false;
  if (!canWrite(call, to) || transfer.wantsFolder || !makeWay(transfer, to)) return false;
  if (disk.entry(to) && !options.has('-f --force')) return false;
  if (disk.entry(to) && (from === to || isSameFile(call, from, to))) {
    if (!symbolic || disk.entry(to)?.type !== 'symlink') return false;
    prediction.inexact('ln may refuse to point a link at itself');
  }
  if (!symbolic)
    prediction.unknown(`make a hard link to ${excerpt(prediction.shown(from))}, which hides later changes of it`);
  disk.put(to, entry ?? UNSEEN_FILE);
  return true;
}

async function install(transfer: Transfer): Promise<boolean | undefined> {
  const { call, options, source, to } = transfer;
  const { prediction } = call;
  const from = prediction.disk.resolve(call.cwd, source.text);
  const { origins } = await prediction.readWord(call.cwd, source);
  const entry = prediction.disk.entry(from);
  if (from === to || !hasParent(transfer, to) || prediction.disk.entry(to)?.type === 'directory') return false;
  if (source.known && prediction.settled && (!entry || entry.type === 'directory' || transfer.wantsFolder))
    return false;
  const executable = modeAfter(options.value('-m --mode')?.text ?? '755', false);
  if (executable === undefined) prediction.inexact('the mode is not known');
  const content = entry?.type === 'file' ? entry.content : ({ from: 'unknown' } as const);
  prediction.disk.put(to, { type: 'file', executable: executable ?? true, content, origins });
  return true;
}

export const COPIERS: ProgramTable = {
  mv: changer({ ...TARGET, flags: `${TARGET.flags} ${NO_CLOBBER} ${BACKUP}` }, (call, options) =>
    eachTransfer(call, options, move),
  ),
  cp: changer(
    { ...TARGET, flags: `${TARGET.flags} ${RECURSIVE} ${NO_CLOBBER} ${BACKUP} -p -P -d --no-dereference` },
    (call, options) => eachTransfer(call, options, copy),
  ),
  ln: changer(
    { ...TARGET, flags: `${TARGET.flags} ${BACKUP} -s --symbolic -r --relative -n -h --no-dereference` },
    (call, options) => {
      if (options.operands.length === 1 && !options.has(TARGET.valued)) options.operands.push(literal('.'));
      return eachTransfer(call, options, link);
    },
  ),
  install: changer(
    { flags: '-c -p -v -d', valued: `${TARGET.valued} -m --mode -o --owner -g --group` },
    async (call, options) =>
      options.has('-d --directory')
        ? call.run([literal('mkdir'), literal('-p'), ...options.operands]).then(() => undefined)
        : eachTransfer(call, options, install),
  ),
};

/** Two programs have this name: Perl's takes an expression, and util-linux's an old and a new part of the name. */
export const rename: Program = async (call) => {
  const options = new Options(call.args, { valued: '-e -E' });
  if (options.has('-n --nono --no-act --dry-run -h --help -V --version')) return {};
  const expression = options.value('-e -E') ?? options.operands.find(({ text }, index) => index === 0 && isPerl(text));
  const operands = options.operands.filter((word) => word !== expression);
  const files = expression ? operands : operands.slice(2);
  const overwrites = expression ? options.has('-f --force') : !options.has('-o --no-overwrite -i --interactive');
  if (expression) await call.run([literal('perl'), literal('-e'), expression]);
  call.prediction.inexact('systems differ on rename');
  const names = files.map((file) => (expression ? substituted(file, expression) : replaced(file, operands)));
  if (overwrites && (files.length === 0 || names.includes(undefined)))
    call.prediction.unknown(
      `let rename overwrite files whose names Writ cannot work out from ${excerpt(options.operands[0]?.text ?? '')}`,
    );
  for (const [index, file] of files.entries()) await renameFile(call, file, names[index], overwrites);
  return {};
};

function isPerl(text: string): boolean {
  return /^(s|y|tr)([^\w\s.-]).*(\2|[})])|\$_/s.test(text);
}

/** A plain substitution means to Perl what it does to `sed -E`. */
function substituted(file: Data, expression: Data): string | undefined {
  const isPlain = file.known && expression.known && !/&|\$[a-z{]/i.test(expression.text);
  const commands = isPlain ? parseSed(expression.text.replace(/\$(?=\d)/g, '\\')) : undefined;
  return commands && runSed(commands, `${file.text}\n`, { extended: true })?.slice(0, -1);
}

function replaced(file: Data, [from, to]: readonly Data[]): string | undefined {
  return file.known && from?.known && to?.known ? file.text.replace(from.text, () => to.text) : undefined;
}

async function renameFile(call: ProgramCall, file: Data, name: string | undefined, overwrites: boolean): Promise<void> {
  if (name === undefined || name === file.text) return;
  await call.run([...['mv', overwrites ? '-fT' : '-nT', '--'].map((word) => literal(word)), file, literal(name)]);
}
