import path from 'node:path';
import { applyPatch, parsePatch, reversePatch, type StructuredPatch } from 'diff';
import { literal, unresolved } from '../../data';
import { gnuOptions } from '../options';
import type { Program } from '../program';
import { inputsOf, writeTo } from './io';

const SYNTAX = {
  flags: '--reverse --dry-run',
  valued: '-p --strip -i --input -d --directory -o --output -r --reject-file -F --fuzz -B -z -V',
};

export const patch: Program = async (call) => {
  const { prediction } = call;
  const { disk } = prediction;
  const options = gnuOptions(call.args, SYNTAX);
  if (options.has('--dry-run --check -C --help --version')) return {};
  const inFolder = { ...call, cwd: disk.resolve(call.cwd, options.value('-d --directory')?.text ?? '.') };
  const [named, source = options.value('-i --input')] = options.operands;
  const [input = unresolved('')] = await inputsOf(inFolder, source ? [source] : []);
  const reversed = options.has('-R --reverse');
  const diffs = input.known ? diffsIn(input.text).map((diff) => (reversed ? reversePatch(diff) : diff)) : [];
  prediction.inexact('patch may move hunks, and leave backups and rejects');
  for (const word of options.values('-o --output -r --reject-file'))
    if (word.text !== '-') await writeTo(inFolder, word, unresolved('', input.origins));
  if (options.has('-o --output')) return {};

  if (diffs.length === 0) {
    const file = named && !reversed ? prediction.locate(inFolder.cwd, named, 'write') : undefined;
    if (file) prediction.edit(file, undefined, input.origins);
    else prediction.unknown('apply a patch that Writ cannot read', input.origins);
  }
  const strip = options.value('-p --strip')?.text;
  const stripped = (name: string) => (strip ? name.split(/\/+/).slice(Number(strip)).join('/') : path.basename(name));
  for (const diff of diffs) {
    const names = [diff.oldFileName, diff.newFileName].flatMap((name) =>
      name && name !== '/dev/null' ? stripped(name) : [],
    );
    const name = names.find((each) => disk.entry(disk.resolve(inFolder.cwd, each))) ?? names.at(-1) ?? '';
    const file = prediction.locate(inFolder.cwd, named ?? literal(name), 'write');
    if (file === undefined) continue;
    const old = await prediction.read(file);
    const text = old.known || !disk.entry(file) ? applyPatch(old.text, diff) : false;
    if (diff.newFileName === '/dev/null') disk.remove(file);
    // Taking a patch out again is how uncommitted work gets reverted.
    else if (reversed && text !== false) await prediction.write(file, literal(text, input.origins));
    else prediction.edit(file, text === false ? undefined : Buffer.from(text), input.origins);
  }
  return { stdout: unresolved('') };
};

/** Hunks with wrong line counts, as models write them, still name their files. */
function diffsIn(text: string): StructuredPatch[] {
  try {
    return parsePatch(text).filter((diff) => diff.hunks.length > 0);
  } catch {
    const headers = [...text.matchAll(/^--- (\S+).*\n\+\+\+ (\S+)/gm)];
    const unappliable = { oldStart: 1, oldLines: 1, newStart: 1, newLines: 0, lines: ['-\0'] };
    return headers.map(([, oldFileName, newFileName]) => ({
      oldFileName,
      newFileName,
      oldHeader: '',
      newHeader: '',
      hunks: [unappliable],
    }));
  }
}
