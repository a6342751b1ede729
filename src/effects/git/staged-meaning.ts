import { parsePatch } from 'diff';
import { decoded } from '../data';
import type { FileTextChange } from '../formats/file-text-change';
import { meaningOf } from '../formats/meaning';
import type { Step } from './step';

/**
 * Files are judged by the disk that an action leaves. A workflow that is written, committed and then taken off the disk
 * again would escape that, so what goes into git is judged too, unless the disk still shows it.
 */
export function judgeStaged(step: Step, names: readonly string[]): void {
  const { prediction, checkout } = step;
  const { disk } = prediction;
  for (const file of names.map((name) => checkout.files.pathOf(name))) {
    const [change, entry] = [disk.allRan.stepAt(file), disk.allRan.entry(file)];
    if (!change || change.checkout || entry?.type !== 'file') continue;
    prediction.later(async () => {
      if (disk.allRan.stepAt(file) !== change) await judge(step, file, () => disk.load(entry.content).then(textOf));
    });
  }
}

/** A patch to the index alone is judged like an edit, unless the file already holds the lines that it adds. */
export async function judgeStagedPatch(step: Step, patch: string): Promise<void> {
  for (const { newFileName = '', hunks } of parsePatch(patch)) {
    const file = step.checkout.files.pathOf(newFileName.replace(/^b\//, ''));
    const text = (await step.prediction.disk.readText(file)) ?? '';
    const added = hunks.flatMap(({ lines }) => lines).filter((line) => line.startsWith('+'));
    if (added.some((line) => !text.includes(line.slice(1)))) await judge(step, file, async () => undefined);
  }
}

async function judge({ prediction }: Step, file: string, after: FileTextChange['after']): Promise<void> {
  const { real } = prediction.disk;
  const before = async () => (real.entry(file) ? textOf(real.read(file)) : null);
  for (const finding of await meaningOf({ path: file, shown: prediction.shown(file), before, after }, prediction))
    prediction.report({ path: file, zone: prediction.zone(file), ...finding });
}

function textOf(bytes: Uint8Array | undefined): string | undefined {
  return bytes && decoded(bytes);
}
