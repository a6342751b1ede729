import { excerpt } from '../../../model/text';
import type { Data } from '../../data';
import { protectedField } from '../../finding';
import { protectedFiles } from '../../guard/protected-files';
import type { Program, ProgramCall, ProgramTable } from '../program';
import { changer, onEach } from './io';

const RECURSIVE = '-R --recursive';

/** Whether the owner may run a file after chmod with this mode: all that git keeps of it. Nothing where that is not known. */
export function modeAfter(mode: string, executable: boolean): boolean | undefined {
  if (/^[0-7]{1,4}$/.test(mode)) return (Number.parseInt(mode, 8) & 0o100) !== 0;
  let result = executable;
  for (const clause of mode.split(',')) {
    const [, who, operator, rights = ''] = /^([ugoa]*)([-+=])([rwxXst]*)$/.exec(clause) ?? [];
    if (who === undefined) return undefined;
    if (who && !/[ua]/.test(who)) continue;
    const runs = rights.includes('x') || (rights.includes('X') && result);
    result = operator === '=' ? runs : operator === '+' ? result || runs : result && !runs;
  }
  return result;
}

/**
 * The delta does not show who may read or write a file. Outside the workspace, or on Writ's own files, that can still
 * lock the user out or let others in.
 */
function changeAccess(call: ProgramCall, file: string): void {
  const { prediction } = call;
  const zone = prediction.zone(file);
  if (zone !== 'elsewhere' && !protectedFiles(prediction.context.workspace).includes(file)) return;
  prediction.report({
    kind: 'file.write',
    summary: `change who may use ${excerpt(prediction.shown(file))}`,
    verb: call.name,
    path: file,
    zone,
    ...(zone !== 'elsewhere' && { concern: { type: 'hides-settings' } }),
    fields: [protectedField('path', file)],
  });
}

function chmod(call: ProgramCall, mode: Data, word: Data, recursive: boolean): boolean | undefined {
  const { prediction } = call;
  const { disk } = prediction;
  const top = prediction.locate(call.cwd, word, 'write');
  if (top === undefined) return undefined;
  if (!disk.entry(top) && prediction.settled) return false;
  disk.changePermissions(top, recursive);
  const own = disk.entry(top);
  if (own?.type !== 'file' || (modeAfter(mode.text, own.executable) ?? own.executable) === own.executable)
    changeAccess(call, top);
  const files = recursive ? disk.filesBelow(top) : [top];
  // Without the owner's right to write or to enter a folder, later steps fail in ways that Writ does not follow.
  const locks = /^[0-7]?[0-5][0-7]{2}$|(^|,)[ua]*(-\w*[rw]|=)/.test(mode.text);
  const locksFolder = disk.entry(top)?.type === 'directory' && !modeAfter(mode.text, true);
  if (!files || locks || locksFolder || word.text.endsWith('/') || modeAfter(mode.text, false) === undefined)
    prediction.inexact(`Writ does not follow all that chmod ${excerpt(mode.text)} does`);
  for (const file of files ?? []) {
    const entry = disk.entry(file);
    if (entry?.type !== 'file') continue;
    const executable = modeAfter(mode.text, entry.executable) ?? entry.executable;
    if (executable !== entry.executable) disk.put(file, { ...entry, executable });
  }
  return true;
}

const chown = changer({ flags: `${RECURSIVE} -h -v -f -c` }, (call, options) =>
  onEach(options.operands.slice(options.has('--reference') ? 0 : 1), (word) => {
    const file = call.prediction.locate(call.cwd, word, 'write');
    if (file) changeAccess(call, file);
    return undefined;
  }),
);

/** `-x` is a mode, although it looks like an option. */
const chmodProgram: Program = (call) => {
  const at = call.args.findIndex((word) => !word.text.startsWith('-') || /^-[rwxXst]+(,|$)|^--ref/.test(word.text));
  const mode = call.args[at];
  if (!mode) return {};
  const program = changer({ flags: `${RECURSIVE} -v --verbose -f` }, (_, options) =>
    onEach(options.operands, (word) => chmod(call, mode, word, options.has(RECURSIVE))),
  );
  return program({ ...call, args: call.args.toSpliced(at, 1) });
};

export const ACCESS_PROGRAMS: ProgramTable = {
  chmod: chmodProgram,
  chown,
  chgrp: chown,
  chattr: chown,
  chflags: chown,
};
