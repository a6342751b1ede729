import path from 'node:path';
import picomatch from 'picomatch';
import { isToolOutput } from '../../../catalog/caches';
import { excerpt } from '../../../model/text';
import { type Data, unresolved } from '../../data';
import { protectedField } from '../../finding';
import { slashed } from '../../paths/spelling';
import type { Options } from '../options';
import type { ProgramCall, ProgramTable } from '../program';
import { changer, onEach, writeTo } from './io';

const RECURSIVE = '-r -R --recursive';

function rm(call: ProgramCall, options: Options, word: Data): boolean | undefined {
  const { prediction } = call;
  const { disk } = prediction;
  const force = options.has('-f --force');
  if (word.known && word.text === '') return force;
  const file = prediction.locate(call.cwd, word, 'delete');
  if (file === undefined) return undefined;
  const entry = disk.entry(file);
  if (!entry && options.has(RECURSIVE)) noteUnseenFolder(call, word, file);
  if (!entry || entry.type === 'special') return force;
  if (entry.type !== 'directory') {
    if (word.text.endsWith('/')) return undefined;
    disk.remove(file);
    return true;
  }
  // GNU rm refuses `.` and `..`, but `rm -rf ..` is never meant to do nothing.
  if (endsInDots(word) || throughLink(call, word)) prediction.inexact(`systems differ on rm ${excerpt(word.text)}`);
  if (!options.has(RECURSIVE) && !(options.has('-d --dir') && disk.list(file).length === 0)) return false;
  disk.remove(file);
  return true;
}

/** The agent's shell may see drives and mounts that Writ does not, as under WSL or Git Bash. */
function noteUnseenFolder({ prediction }: ProgramCall, word: Data, file: string): void {
  const onDrive = /^[a-z]:[\\/]/i.test(word.text) && prediction.context.workspace.platform !== 'win32';
  if ((prediction.zone(file) !== 'elsewhere' && !onDrive) || prediction.disk.real.entry(file)) return;
  prediction.report({
    kind: 'file.delete',
    summary: `delete the folder ${excerpt(word.text)}`,
    verb: 'delete',
    path: file,
    zone: 'elsewhere',
    fields: [protectedField('path', onDrive ? word.text : file)],
  });
}

export function endsInDots(word: Data): boolean {
  return ['', '.', '..'].includes(path.posix.basename(word.text)) && word.text !== '/';
}

/** `link/` names the folder that the link points to. */
export function throughLink({ prediction: { disk }, cwd }: ProgramCall, word: Data): boolean {
  return (
    word.text.endsWith('/') && disk.entry(disk.resolve(cwd, word.text.replace(/\/+$/, ''), false))?.type === 'symlink'
  );
}

function rmdir(call: ProgramCall, options: Options, word: Data): boolean | undefined {
  const { disk } = call.prediction;
  // Only an empty folder goes, so any path is harmless.
  if (!word.known) return undefined;
  if (throughLink(call, word) || endsInDots(word)) return false;
  const levels = options.has('-p --parents') ? word.text.split('/').filter(Boolean).length : 1;
  let folder = disk.resolve(call.cwd, word.text, false);
  for (let level = 0; level < levels; level++, folder = path.dirname(folder)) {
    if (disk.entry(folder)?.type !== 'directory') return false;
    if (disk.list(folder).length > 0) return options.has('--ignore-fail-on-non-empty');
    disk.remove(folder);
  }
  return true;
}

/** For programs that remove whatever they are given. */
const removeAll = changer({ flags: '-r -R -f -g -v --glob --force --verbose' }, (call, options) => {
  call.prediction.inexact(`${call.name} may expand patterns of its own`);
  return onEach(options.operands, (word) => {
    const pattern = /[*?{[]/.test(word.text) ? word : undefined;
    const files = pattern?.known ? matching(call, pattern.text) : [call.prediction.locate(call.cwd, word, 'delete')];
    for (const file of files) if (file && call.prediction.disk.entry(file)) call.prediction.disk.remove(file);
    return undefined;
  });
});

function matching({ prediction, cwd, name }: ProgramCall, pattern: string): string[] {
  const { base, glob } = picomatch.scan(pattern);
  const top = prediction.disk.resolve(cwd, base);
  const matches = picomatch(glob || '**');
  const found: string[] = [];
  const files = prediction.disk.filesBelow(top, (folder) => {
    const matched = folder !== top && matches(slashed(path.relative(top, folder)));
    if (matched) found.push(folder);
    const isDull = isToolOutput(path.basename(folder)) || path.basename(folder) === '.git';
    return matched || (folder !== top && (isDull || !/\*\*|\//.test(glob)));
  });
  if (!files)
    prediction.unknown(`delete with ${name} all that matches ${excerpt(pattern)}, in too many files to check`);
  return [...found, ...(files ?? []).filter((file) => matches(slashed(path.relative(top, file))))];
}

export const REMOVERS: ProgramTable = {
  rm: changer(
    { flags: `${RECURSIVE} -f --force -d --dir -v --verbose --preserve-root --no-preserve-root` },
    (call, options) =>
      options.operands.length === 0
        ? options.has('-f --force')
        : onEach(options.operands, (word) => rm(call, options, word)),
  ),
  unlink: changer({}, (call, options) =>
    options.operands.length === 1 ? onEach(options.operands, (word) => rm(call, options, word)) : false,
  ),
  rmdir: changer({ flags: '-p --parents -v --verbose --ignore-fail-on-non-empty' }, (call, options) =>
    onEach(options.operands, (word) => rmdir(call, options, word)),
  ),
  shred: changer(
    { flags: '-f -u -v -x -z --remove --force --zero', valued: '-n -s --iterations --size' },
    (call, options) =>
      onEach(options.operands, async (word) => {
        await writeTo(call, word, unresolved(''));
        return options.has('-u --remove') && word.known ? rm(call, options, word) : undefined;
      }),
  ),
  rimraf: removeAll,
  'del-cli': removeAll,
  srm: removeAll,
};
