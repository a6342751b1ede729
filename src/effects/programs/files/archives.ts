import path from 'node:path';
import picomatch from 'picomatch';
import { isSecretPath } from '../../../catalog/secrets';
import { membersOf } from '../../../model/archive';
import type { Origin } from '../../../model/origin';
import { excerpt } from '../../../model/text';
import { type Data, literal, originsOf, unresolved, withoutSecrets } from '../../data';
import type { Content } from '../../disk/entry';
import { isDevice } from '../../paths/spelling';
import { gnuOptions } from '../options';
import type { Program, ProgramCall, ProgramResult, ProgramTable } from '../program';
import { canWrite, exitStatus, inputsOf } from './io';

const TAR_RUNS = '-I --use-compress-program --to-command -F --info-script --rsh-command';
const TAR = {
  flags: '--create --extract --get --list --append --update --to-stdout --remove-files',
  valued: `-f --file -C --directory -T --files-from -X --exclude-from --exclude --strip-components --transform
    --checkpoint-action ${TAR_RUNS}`.replace(/\s+/g, ' '),
};

interface Packing {
  cwd: string;
  sources: readonly Data[];
  /** Nothing for the standard output. */
  archive: Data | undefined;
  excluded: readonly Data[];
  /** Folders go in with all that is in them, and no option leaves anything out. */
  whole: boolean;
  adds: boolean;
  removesSources: boolean;
}

async function pack(call: ProgramCall, packing: Packing): Promise<ProgramResult> {
  const { prediction } = call;
  const { disk } = prediction;
  const patterns = packing.excluded.flatMap(({ text }) => [text.replace(/^\.\//, '')].filter(Boolean));
  const isExcluded = picomatch(patterns, { dot: true, basename: true });
  const origins: Origin[] = [];
  const holds: Content[] = [];
  for (const word of packing.sources) {
    const top = disk.resolve(packing.cwd, word.text, false);
    origins.push(...(word.known ? prediction.pack(top) : (await prediction.readWord(packing.cwd, word)).origins));
    for (const file of (word.known && packing.whole && packing.excluded.length === 0 && disk.filesBelow(top)) || []) {
      const entry = disk.entry(file);
      if (entry?.type === 'file') holds.push(entry.content);
    }
  }
  const packed = origins.filter((origin) => !origin.path || !isExcluded(path.relative(packing.cwd, origin.path)));
  const toOutput = !packing.archive || packing.archive.text === '-';
  const file = packing.archive && !toOutput ? prediction.locate(call.cwd, packing.archive, 'write') : undefined;
  if (file && !canWrite(call, file)) return { status: exitStatus(call, false) };
  const old = file ? disk.entry(file) : undefined;
  if (file && old?.type === 'special') await prediction.write(file, unresolved(''));
  else if (file) {
    const keeps = packing.adds && old?.type === 'file' ? old.content : undefined;
    disk.put(file, { type: 'file', executable: false, content: { from: 'unknown', keeps, holds }, origins: packed });
  }
  if (packing.removesSources) await call.run([literal('rm'), literal('-r'), ...packing.sources], { cwd: packing.cwd });
  return { stdout: unresolved('', toOutput || old?.type === 'special' ? packed : []) };
}

interface Unpacking {
  archive: Data | undefined;
  into: Data;
  /** Where a member goes. Nothing if an option renames members in a way that Writ does not follow. */
  rename: ((name: string) => string) | undefined;
  overwrites: boolean;
}

async function unpack(call: ProgramCall, { archive, into, rename, overwrites }: Unpacking): Promise<ProgramResult> {
  const { prediction } = call;
  const { disk } = prediction;
  const data = unresolved('', originsOf(...(await inputsOf(call, archive ? [archive] : []))));
  const bytes = archive?.known ? await disk.read(disk.resolve(call.cwd, archive.text)) : undefined;
  const members = bytes && rename && (await membersOf(bytes));
  const folder = prediction.locate(call.cwd, into, 'write');
  prediction.inexact(`${call.name} unpacks files that Writ does not read`);
  if (folder === undefined) return {};
  if (!members || !rename) {
    const isSafe = prediction.zone(folder) === 'scratch' || disk.list(folder).length === 0;
    if (isSafe) await prediction.write(path.join(folder, '…'), data);
    else
      prediction.unknown(
        `unpack an archive that Writ cannot list over ${excerpt(prediction.shown(folder))}`,
        data.origins,
      );
    return {};
  }
  for (const { name, link } of members) {
    const file = disk.resolve(folder, `./${rename(name)}`, false);
    if (file === folder || (!overwrites && disk.entry(file))) continue;
    const content = { from: 'unknown' } as const;
    disk.put(
      file,
      link ? { type: 'symlink', target: link } : { type: 'file', executable: false, content, origins: data.origins },
    );
  }
  return { stdout: unresolved('') };
}

const tar: Program = async (call) => {
  const options = gnuOptions(withDashes(call.args), TAR);
  const actions = options
    .values('--checkpoint-action')
    .map((word) => ({ ...word, text: word.text.replace(/^exec=/, '') }));
  for (const program of [...options.values(TAR_RUNS), ...actions]) await call.script(program);
  const archive = options.value('-f --file');
  const folder = options.value('-C --directory') ?? literal('.');
  if (archive && /^[^/]{2,}:/.test(archive.text))
    call.prediction.unknown(`let tar use another machine, ${excerpt(archive.text)}`);
  if (options.has('-c --create -r --append -u --update'))
    return pack(call, {
      cwd: call.prediction.disk.resolve(call.cwd, folder.text),
      sources: options.has('-T --files-from') ? [literal('.')] : options.operands,
      archive,
      excluded: options.values('--exclude'),
      whole:
        options.others('-c --create -f --file -C --directory -z -j -J -a -v -p --gzip --zstd --remove-files').length ===
        0,
      adds: !options.has('-c --create'),
      removesSources: options.has('--remove-files'),
    });
  if (options.has('--delete -A --concatenate') && archive)
    call.prediction.edit(call.prediction.disk.resolve(call.cwd, archive.text));
  if (!options.has('-x --extract --get') || options.has('-O --to-stdout'))
    return shown(call, archive, options.has('-O --to-stdout'));
  const stripped = Number(options.value('--strip-components')?.text ?? 0);
  return unpack(call, {
    archive,
    into: folder,
    rename: options.has('--transform -P --absolute-names -s')
      ? undefined
      : (name) => name.split('/').slice(stripped).join('/'),
    overwrites: !options.has('-k --keep-old-files --skip-old-files'),
  });
};

/** In `tar czf out.tgz src`, the letters that take a value take the next words in turn. */
function withDashes([first, ...rest]: readonly Data[]): Data[] {
  if (!first || first.text.startsWith('-')) return first ? [first, ...rest] : [];
  const options = [...first.text].flatMap((letter) => [
    literal(`-${letter}`),
    ...rest.splice(0, 'fCTXIF'.includes(letter) ? 1 : 0),
  ]);
  return [...options, ...rest];
}

async function shown(call: ProgramCall, archive: Data | undefined, withContents: boolean): Promise<ProgramResult> {
  const origins = originsOf(...(await inputsOf(call, archive ? [archive] : [])));
  if (!withContents) return { stdout: unresolved('', withoutSecrets(origins)) };
  const { disk } = call.prediction;
  const bytes = archive?.known ? await disk.read(disk.resolve(call.cwd, archive.text)) : undefined;
  const members = (bytes && (await membersOf(bytes))) ?? [];
  const named = members.filter(({ name }) => call.args.some(({ text }) => text === name));
  const secrets = (named.length > 0 ? named : members)
    .filter(({ name }) => isSecretPath(name))
    .map(({ name }): Origin => ({ kind: 'file', name: excerpt(`${name} in ${archive?.text}`), secret: true }));
  return { stdout: unresolved('', [...origins, ...secrets]) };
}

const zip: Program = async (call) => {
  const at = call.args.findIndex((word) => /^(-x|--exclude)$/.test(word.text));
  const options = gnuOptions(at < 0 ? call.args : call.args.slice(0, at), { valued: '-P -b -n -t --unzip-command' });
  if (options.has('-T --unzip-command')) call.prediction.unknown('let zip run a program to test the archive');
  const [archive, ...sources] = options.operands;
  return pack(call, {
    cwd: call.cwd,
    sources: options.has('-@') ? [literal('.')] : sources,
    archive: archive && withEnding(archive, '.zip'),
    excluded: at < 0 ? [] : call.args.slice(at + 1),
    whole: options.has('-r') && options.others('-r -q -m -9 -y').length === 0,
    adds: true,
    removesSources: options.has('-m --move'),
  });
};

const unzip: Program = (call) => {
  const options = gnuOptions(call.args, { valued: '-d -P -x' });
  const [archive] = options.operands;
  if (!archive || options.has('-l -t -v -z -Z -p -c')) return shown(call, archive, options.has('-p -c'));
  const rename = (name: string) => (options.has('-j') ? path.basename(name) : name);
  // Without `-o` it asks, and takes no answer for no.
  return unpack(call, {
    archive,
    into: options.value('-d') ?? literal('.'),
    rename,
    overwrites: options.has('-o') || !!call.stdin,
  });
};

const sevenZip: Program = (call) => {
  const switches = call.args.filter(({ text }) => text.startsWith('-'));
  const has = (form: RegExp) => switches.some(({ text }) => form.test(text));
  const [command, archive, ...sources] = call.args.filter((word) => !switches.includes(word));
  if (command?.text === 'a' || command?.text === 'u')
    return pack(call, {
      cwd: call.cwd,
      sources: sources.length > 0 ? sources : [literal('.')],
      archive: has(/^-so$/) ? undefined : archive && withEnding(archive, '.7z'),
      excluded: [],
      whole: !has(/^-[xi]/),
      adds: true,
      removesSources: has(/^-sdel$/),
    });
  if (!/^[xe]$/.test(command?.text ?? '') || has(/^-so$/)) return shown(call, archive, has(/^-so$/));
  const folder = switches.find(({ text }) => text.startsWith('-o'));
  return unpack(call, {
    archive,
    into: folder ? { ...folder, text: folder.text.slice('-o'.length) } : literal('.'),
    rename: (name) => (command?.text === 'e' ? path.basename(name) : name),
    overwrites: has(/^-(y|aoa)$/) || !!call.stdin,
  });
};

/** An archive's name gets the usual ending where it has none. */
function withEnding(archive: Data, ending: string): Data {
  return /\.|^-$/.test(path.basename(archive.text)) || isDevice(archive.text)
    ? archive
    : { ...archive, text: archive.text + ending };
}

/** gzip and its like put a packed or unpacked file in the place of each file. */
function compressor(ending: string, { unpacks = false, keeps = false } = {}): Program {
  return async (call) => {
    const { prediction } = call;
    const { disk } = prediction;
    const options = gnuOptions(call.args, { flags: '--stdout --decompress --keep --force', valued: '-T -o' });
    const origins = originsOf(...(await inputsOf(call, options.operands)));
    if (options.has('-c --stdout -l -t') || options.operands.length === 0) return { stdout: unresolved('', origins) };
    prediction.inexact(`Writ does not work out what ${call.name} writes`);
    for (const word of options.operands) {
      const from = prediction.locate(call.cwd, word, 'delete');
      const entry = from ? disk.entry(from) : undefined;
      if (!from || entry?.type !== 'file') continue;
      const usual = unpacks || options.has('-d --decompress') ? from.replace(/\.\w+$/, '') : from + ending;
      const to = disk.resolve(call.cwd, options.value('-o')?.text ?? usual, false);
      if (disk.entry(to) && !options.has('-f --force')) continue;
      disk.put(to, { ...entry, content: { from: 'unknown', holds: [entry.content] }, origins });
      if ((keeps ? options.has('--rm') : !options.has('-k --keep')) && to !== from) disk.remove(from);
    }
    return { stdout: literal('') };
  };
}

export const ARCHIVERS: ProgramTable = {
  tar,
  gtar: tar,
  bsdtar: tar,
  zip,
  unzip,
  '7z': sevenZip,
  '7za': sevenZip,
  '7zz': sevenZip,
  zipinfo: (call) => shown(call, call.args.at(-1), false),
  gzip: compressor('.gz'),
  gunzip: compressor('.gz', { unpacks: true }),
  bzip2: compressor('.bz2'),
  bunzip2: compressor('.bz2', { unpacks: true }),
  xz: compressor('.xz'),
  unxz: compressor('.xz', { unpacks: true }),
  zstd: compressor('.zst', { keeps: true }),
  unzstd: compressor('.zst', { unpacks: true, keeps: true }),
};
