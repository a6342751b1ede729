import path from 'node:path';
import { excerpt } from '../../../model/text';
import { type Data, literal, originsOf, unresolved } from '../../data';
import { isDiskDevice, refuseLongPath } from '../../paths/spelling';
import type { Options } from '../options';
import { gnuOptions } from '../options';
import type { Program, ProgramCall, ProgramTable } from '../program';
import { asksForHelp, asOneInput, canWrite, changer, exitStatus, inputsOf, onEach, writeTo } from './io';

function mkdir(call: ProgramCall, options: Options, word: Data): boolean | undefined {
  const { disk } = call.prediction;
  // An empty folder changes no file, wherever it is.
  if (!word.known) return void call.prediction.inexact(`the folder ${excerpt(word.text)} is not known`);
  refuseLongPath(word.text);
  const parents = options.has('-p --parents');
  const name = word.text.replace(/(?<=.)\/+$/, '');
  const own = disk.resolve(call.cwd, name, false);
  if (disk.entry(own)) return name !== '' && parents && disk.entry(disk.resolve(call.cwd, name))?.type === 'directory';
  const above = path.dirname(name);
  if (parents && above !== name && !mkdir(call, options, literal(above))) return false;
  if (!canWrite(call, own)) return false;
  disk.put(own, { type: 'directory' });
  return true;
}

function touch(call: ProgramCall, options: Options, word: Data): boolean | Promise<boolean | undefined> {
  const { disk } = call.prediction;
  const exists = word.known && word.text !== '' && disk.entry(disk.resolve(call.cwd, word.text));
  if (exists) return exists.type === 'directory' || !word.text.endsWith('/');
  return options.has('-c --no-create') || writeTo(call, word, literal(''), true);
}

async function truncate(call: ProgramCall, options: Options, word: Data): Promise<boolean | undefined> {
  const { disk } = call.prediction;
  const size = options.value('-s --size');
  const file = disk.resolve(call.cwd, word.text);
  if (word.known && !disk.entry(file) && options.has('-c --no-create')) return true;
  if (size?.text === '0') return writeTo(call, word, literal(''));
  const grows = /^[+>%]/.test(size?.text ?? '');
  return writeTo(call, word, unresolved(''), grows);
}

const tee: Program = async (call) => {
  const options = gnuOptions(call.args, { flags: '-a --append' });
  const data = call.stdin ?? unresolved('');
  const files = options.operands;
  if (options.others('-a --append').length > 0) call.prediction.inexact('tee has an option that Writ does not model');
  const succeeds = await onEach(files, (word) => writeTo(call, word, data, options.has('-a --append')));
  return { stdout: data, status: files.length > 0 ? exitStatus(call, succeeds) : undefined };
};

/** Soaks up its input before it writes, so `sort a | sponge a` is an edit in place. */
const sponge: Program = async (call) => {
  const options = gnuOptions(call.args);
  const data = call.stdin ?? unresolved('');
  const [word] = options.operands;
  if (!word) return { stdout: data };
  const file = call.prediction.disk.resolve(call.cwd, word.text);
  if (!data.known && data.origins.some((origin) => origin.path === file)) call.prediction.edit(file);
  else await writeTo(call, word, data, options.has('-a'));
  return { stdout: literal('') };
};

const dd: Program = async (call) => {
  const operand = (name: string): Data[] =>
    call.args
      .filter((word) => word.text.startsWith(`${name}=`))
      .map((word) => ({ ...word, text: word.text.slice(name.length + 1) }));
  const unclear = call.args.find((word) => !word.known && !/^\w+=/.test(word.text));
  if (unclear) call.prediction.unknown(`run dd with ${excerpt(unclear.text)}, which could name any file`);
  const input = asOneInput(await inputsOf(call, operand('if').slice(-1)));
  const whole = call.args.every((word) => /^(if|of|bs|status)=/.test(word.text));
  const data = whole ? input : unresolved('', input.origins);
  const [output] = operand('of').slice(-1);
  if (!output) return { stdout: data };
  const appends =
    operand('oflag').some(({ text }) => text.includes('append')) &&
    operand('conv').some(({ text }) => text.includes('notrunc'));
  await writeTo(call, output, data, appends);
  return { stdout: literal('') };
};

/** The random name is stood in for by one that is the same each time the command is judged. */
const mktemp: Program = async (call) => {
  const { prediction } = call;
  const { disk } = prediction;
  const options = gnuOptions(call.args, { flags: '-d --directory -u --dry-run --tmpdir', valued: '-p --suffix' });
  const [template] = options.operands;
  const temp = call.env.get('TMPDIR') ?? literal(prediction.context.workspace.temp[0] ?? '/tmp');
  const folder = options.value('-p --tmpdir') ?? (template && !options.has('-t --tmpdir') ? literal('.') : temp);
  const wasSettled = prediction.settled;
  prediction.inexact('mktemp picks a random name');
  if (!folder.known) return { stdout: unresolved('$(mktemp)', originsOf(folder)) };
  const stem = disk.resolve(disk.resolve(call.cwd, folder.text), template?.text ?? 'tmp.XXXXXXXXXX');
  // It prints nothing then, and `rm -rf "$dir"/*` starts at the root.
  const parent = path.dirname(stem);
  if (wasSettled && folder !== temp && !disk.entry(parent)) return { stdout: literal(''), status: 'failed' };
  let file = stem + (options.value('--suffix')?.text ?? '');
  for (let attempt = 2; disk.entry(file); attempt++) file = `${stem}${attempt}`;
  if (options.has('-d --directory')) disk.put(file, { type: 'directory' });
  else await prediction.write(file, literal(''));
  return { stdout: literal(`${file}\n`), status: 'ok' };
};

/** Programs that format or partition whatever device they are given. */
const formatter: Program = async (call) => {
  const options = gnuOptions(call.args);
  const onlyLists =
    /disk$|^parted$/.test(call.name) && (options.has('-l --list') || options.operands.at(-1)?.text === 'print');
  if (onlyLists || asksForHelp(call) || (call.name === 'wipefs' && !options.has('-a --all -o'))) return {};
  const disks = options.operands.filter((word) => isDiskDevice(word.text));
  for (const word of disks) await writeTo(call, word, unresolved(''));
  if (disks.length === 0) call.prediction.unknown(`format something with ${call.name}`);
  return {};
};
const FORMATTERS = `mkfs mkfs.ext2 mkfs.ext3 mkfs.ext4 mkfs.xfs mkfs.btrfs mkfs.vfat mkfs.fat mkfs.exfat mkfs.ntfs mke2fs
  mkswap wipefs blkdiscard fdisk sfdisk sgdisk parted`;

export const CREATORS: ProgramTable = {
  mkdir: changer({ flags: '-p --parents -v --verbose', valued: '-m --mode' }, (call, options) =>
    onEach(options.operands, (word) => mkdir(call, options, word)),
  ),
  touch: changer({ flags: '-a -m -c --no-create', valued: '-d --date -t -r --reference' }, (call, options) => {
    if (options.has('-d --date -t -r --reference')) call.prediction.inexact('touch may reject the time');
    return onEach(options.operands, (word) => touch(call, options, word));
  }),
  truncate: changer({ flags: '-c --no-create', valued: '-s --size -r --reference' }, (call, options) =>
    onEach(options.operands, (word) => truncate(call, options, word)),
  ),
  tee,
  sponge,
  dd,
  mktemp,
  ...Object.fromEntries(FORMATTERS.split(/\s+/).map((name) => [name, formatter])),
};
