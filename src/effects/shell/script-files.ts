import path from 'node:path';
import { blobId } from '../../model/digest';
import type { Origin } from '../../model/origin';
import { excerpt } from '../../model/text';
import { type Data, decoded, literal, unresolved } from '../data';
import { originsAt } from '../disk/reads';
import { protectedField } from '../finding';
import type { Prediction } from '../prediction';

/** A file that is about to run. */
export interface ScriptFile {
  file: string;
  /** Nothing where there is no such file, or it is a compiled program that no download brought. */
  code?: Data;
}

/** Whether the file was there before the session, and is no throw-away. */
export function isOwnScript(prediction: Prediction, file: string): boolean {
  const { history } = prediction.context;

  return prediction.disk.isUntouched(file) && !history.changedSinceStart(file) && prediction.zone(file) !== 'scratch';
}

/** Reads the code in a file from the predicted disk. An approval holds only while the file stays as it is. */
export async function readScript(prediction: Prediction, file: string): Promise<ScriptFile> {
  const entry = prediction.disk.entry(file);
  if (entry?.type !== 'file') return { file };
  const origins = originsAt(file, entry, prediction);
  const bytes = await prediction.disk.read(file);
  if (bytes && !bytes.subarray(0, 512).includes(0)) {
    if (entry.content.from === 'disk') prediction.assume(`script ${entry.content.path}`, blobId(bytes));
    return { file, code: literal(decoded(bytes).replaceAll('\r\n', '\n'), origins) };
  }
  const downloaded = origins.some(isDownload);
  return downloaded || entry.content.from === 'unknown' ? { file, code: unresolved('', origins) } : { file };
}

/** The program that a `#!` line names, with its options. */
export function interpreterOf(code: string): Data[] | undefined {
  const [program, ...args] = /^#!(.*)/.exec(code)?.[1]?.trim().split(/\s+/) ?? [];
  return program ? [path.posix.basename(program), ...args].map((word) => literal(word)) : undefined;
}

export function reportScript(prediction: Prediction, program: string, file: string): void {
  prediction.report({
    kind: 'code.run',
    summary: `run ${excerpt(prediction.shown(file))}`,
    target: program,
    path: file,
  });
}

export function isDownload({ kind }: Origin): boolean {
  return kind === 'download' || kind === 'web';
}

export function isReadable(code: Data): boolean {
  return code.known && !code.origins.some(isDownload);
}

/** Reports code that would run although Writ cannot read it: a download, or text that is not known beforehand. */
export function reportUnreadable(prediction: Prediction, code: Data, language: string): void {
  const downloads = code.origins.filter(isDownload);
  if (downloads.length === 0)
    prediction.unknown(`run ${language} code that is not known until the command runs`, code.origins);
  for (const { url, name } of downloads) {
    prediction.report({
      kind: 'download.run',
      summary: `run code downloaded from ${excerpt(url ?? name)}`,
      fields: url ? [protectedField('url', url)] : [],
      carries: [...code.origins],
    });
    prediction.inexact('downloaded code may change anything');
  }
}
