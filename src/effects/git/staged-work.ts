import { parsePatch } from 'diff';
import { excerpt, listed } from '../../model/text';
import { decoded } from '../data';
import type { FileTextChange } from '../formats/format';
import { meaningOf } from '../formats/meaning';
import type { Checkout } from './state/checkout';
import { heldIds } from './state/revisions';
import type { GitStep } from './step';

/** So few staged lines, beside other new ones in the file, were reworded rather than taken out. */
const REWORDED_LINES = 3;

/** Commands that overwrite the index with other than the files' content. */
const UNSTAGING = new Set(['reset', 'restore', 'checkout', 'switch', 'rm', 'read-tree']);
const watched = new WeakSet<Checkout>();

/** A version that was staged and then edited away exists only in the index. */
export function watchStagedWork(step: GitStep): void {
  const { prediction, checkout } = step;
  const { repository, files } = checkout;
  if (!UNSTAGING.has(step.name) || watched.has(checkout)) return;
  watched.add(checkout);
  prediction.later(async () => {
    if (!checkout.hasStaged) return;
    const [index, status] = await Promise.all([repository.index(), repository.status()]);
    const lost: string[] = [];
    for (const { path: name, committed, unstaged, intended } of status) {
      const staged = index.get(name);
      if (!staged || staged.flag || !unstaged || intended || staged.id === committed?.id || staged.mode === '160000')
        continue;
      if (
        prediction.context.history.madeByAgent(files.pathOf(name), staged.id) ||
        (await heldIds(checkout)).has(staged.id)
      )
        continue;
      const [own, old, now] = [
        await repository.blob(staged.id),
        committed && (await repository.blob(committed.id)),
        prediction.disk.real.read(files.pathOf(name)),
      ];
      if (!own || isMostlyAbsent(own, old, now)) lost.push(excerpt(name, 80));
    }
    if (lost.length > 0)
      step.report(`unstage ${listed(lost)}`, {
        loss: { of: 'edits', what: `the staged version of ${listed(lost)}, which is only in the index` },
      });
  });
}

/** Whether most of the lines that `staged` adds to `committed` are not in the file. Editing on after staging loses nothing. */
function isMostlyAbsent(staged: Uint8Array, committed?: Uint8Array, file?: Uint8Array): boolean {
  const lines = (bytes?: Uint8Array) =>
    new Set(
      decoded(bytes)
        .split('\n')
        .map((line) => line.trim()),
    );
  const [old, now] = [lines(committed), lines(file)];
  const added = [...lines(staged)].filter((line) => line && !old.has(line));
  const hasOwnLines = [...now].some((line) => line && !old.has(line));
  const absent = added.filter((line) => !now.has(line)).length;
  return absent > added.length / 2 && (!hasOwnLines || absent > REWORDED_LINES);
}

/**
 * Files are judged by the disk that an action leaves. A workflow that is written, committed and then taken off the disk
 * again would escape that, so what goes into git is judged too, unless the disk still shows it.
 */
export function judgeStaged(step: GitStep, names: readonly string[]): void {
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
export async function judgeStagedPatch(step: GitStep, patch: string): Promise<void> {
  for (const { newFileName = '', hunks } of parsePatch(patch)) {
    const file = step.checkout.files.pathOf(newFileName.replace(/^b\//, ''));
    const text = (await step.prediction.disk.readText(file)) ?? '';
    const added = hunks.flatMap(({ lines }) => lines).filter((line) => line.startsWith('+'));
    if (added.some((line) => !text.includes(line.slice(1)))) await judge(step, file, async () => undefined);
  }
}

async function judge({ prediction }: GitStep, file: string, after: FileTextChange['after']): Promise<void> {
  const { real } = prediction.disk;
  const before = async () => (real.entry(file) ? textOf(real.read(file)) : null);
  for (const finding of await meaningOf({ path: file, shown: prediction.shown(file), before, after }, prediction))
    prediction.report({ path: file, zone: prediction.zone(file), ...finding });
}

function textOf(bytes: Uint8Array | undefined): string | undefined {
  return bytes && decoded(bytes);
}
