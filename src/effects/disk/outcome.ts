import path, { dirname, join } from 'node:path';
import type { Analysis, Effect } from '../../model/effect';
import { isWithin } from '../../model/paths';
import { excerpt } from '../../model/text';
import { giveWay, mapInTurns } from '../../model/turns';
import type { Places } from '../../model/workspace';
import { decoded } from '../data';
import type { FileTextChange } from '../formats/format';
import { meaningOf } from '../formats/meaning';
import type { GitStanding } from '../git/recoverable';
import { tamperingByChange } from '../guard/protected-files';
import { slashed } from '../paths/spelling';
import type { DiskReport, Prediction } from '../prediction';
import { changesOf, type StatedChange } from './changes';
import type { Entry } from './entry';
import { fileEffects } from './file-effects';
import { type LostFile, lossesOf } from './loss';
import type { Overlay } from './overlay';

/** Each conditional change adds a state, with all the changes before it. A few states are judged whatever their size. */
const FEW_OUTCOMES = 8;
const MOST_CHANGES = 10_000;

/** Ends a prediction: what was reported, and what its changes to the disk amount to. */
export async function conclude(prediction: Prediction): Promise<Analysis> {
  await prediction.settle();
  return { ...prediction.analysis(await judgeDisk(prediction)), writes: prediction.disk.writes() };
}

/** Judges every state that the action may leave. The delta is that of the state in which every step ran. */
async function judgeDisk(prediction: Prediction): Promise<DiskReport> {
  if (prediction.disk.hasNoSteps) {
    await noteGaps([], prediction);
    return { files: [], contents: new Map(), effects: [] };
  }
  const { workspace } = prediction.context;
  const byPath = new Map<string, StatedChange>();
  const versions = new Map<string, StatedChange>();
  const noteVersions = (changes: readonly StatedChange[]) =>
    mapInTurns(changes, (change) => versions.set(JSON.stringify([change.path, change.states.after]), change));
  const whole = (folder: string) => wipes.size > 0 || isVital(folder, workspace);
  const lost = new Map<string, LostFile[]>();
  const standings = new Map<string, GitStanding>();
  const wipes = new Map<string | undefined, Effect>();
  const judged = { outcomes: 0, changes: 0 };
  for (const outcome of prediction.disk.outcomes()) {
    if (++judged.outcomes > FEW_OUTCOMES && judged.changes > MOST_CHANGES) {
      prediction.unknown(
        `run a command whose branches make more than ${MOST_CHANGES} changes in all; split it into simpler ones`,
      );
      break;
    }
    for (const wipe of await wipesOf(outcome, workspace)) wipes.set(wipe.path, wipe);
    const changes = await changesOf(outcome, whole);
    judged.changes += Math.max(changes.length, outcome.size);
    for (const change of changes) if (!byPath.has(change.path)) byPath.set(change.path, change);
    await noteVersions(changes);
    const unjudged = changes.filter((change) => !lost.has(change.path));
    const found = await lossesOf(unjudged, changes, outcome, standings, prediction).catch((error) =>
      prediction.failed(error),
    );
    for (const [file, losses] of found ?? []) lost.set(file, losses);
  }
  for (const state of prediction.disk.passingStates()) await noteVersions(await changesOf(state, whole));
  const changes = [...byPath.values()];
  const effects = [...wipes.values(), ...(await fileEffects(changes, lost, prediction))];
  await mapInTurns(versions.values(), async (change) => effects.push(...(await meaningsOf(change, prediction))));
  await noteGaps(changes, prediction);
  return {
    files: changes.map(({ path, states }) => ({ path, ...states })),
    contents: await contentsOf(changes, prediction),
    effects,
  };
}

async function meaningsOf(change: StatedChange, prediction: Prediction): Promise<Effect[]> {
  const textOf = async (entry: Entry | undefined) => {
    if (!entry) return null;
    const bytes = entry.type === 'file' ? await prediction.disk.load(entry.content) : undefined;
    return bytes && decoded(bytes);
  };
  const textChange: FileTextChange = {
    restored: change.checkout || goesWithItsCheckout(change, prediction),
    path: change.path,
    shown: prediction.shown(change.path),
    before: () => textOf(change.before),
    after: () => textOf(change.after),
  };
  const findings = [
    ...(await tamperingByChange(textChange, prediction.context.workspace)),
    ...(await meaningOf(textChange, prediction)),
  ];
  const place = findings.length > 0 && { path: change.path, zone: prediction.zone(change.path) };
  return findings.map((finding) => ({ ...change.cause, ...place, ...finding, fields: finding.fields ?? [] }));
}

/** The workflows and settings of a clone or worktree that is removed as a whole govern nothing that is left. */
function goesWithItsCheckout({ path: file, after }: StatedChange, { disk, context }: Prediction): boolean {
  if (after) return false;
  for (let top = dirname(file); !disk.entry(top) && top !== dirname(top); top = dirname(top))
    if (disk.real.entry(join(top, '.git'))) return !isWithin(top, context.workspace.root);
  return false;
}

async function noteGaps(changes: readonly StatedChange[], prediction: Prediction): Promise<void> {
  if (prediction.disk.uncertain && changes.length > 0) prediction.inexact('a step may or may not run');
  const { oddPath } = prediction.disk;
  if (oddPath) prediction.inexact(`the system may refuse the path ${excerpt(oddPath)}`);
  for (const { path } of changes) {
    if (!prediction.settled) break;
    const doubt = prediction.disk.real.doubtAbout(path);
    if (doubt) prediction.inexact(`${prediction.shown(path)} ${doubt}`);
    await giveWay();
  }
  const unknown = changes.filter(({ states }) => states.before?.blob === null || states.after?.blob === null);
  for (const { path, states } of unknown.slice(0, 5)) {
    const folder = states.before?.mode === '040000' || states.after?.mode === '040000';
    const shown = prediction.shown(path);
    prediction.inexact(folder ? `the files in ${shown} are not listed` : `the bytes of ${shown} are not known`);
  }
}

async function contentsOf(changes: readonly StatedChange[], prediction: Prediction): Promise<Map<string, Uint8Array>> {
  const contents = new Map<string, Uint8Array>();
  const fromGit = changes.filter(({ after }) => after?.type === 'file' && after.content.from === 'git');
  // Git's blobs are only for showing a diff, and each may cost a process.
  const skipped = new Set(fromGit.slice(20));
  for (const change of changes) {
    const { after, states } = change;
    if (!after || !states.after?.blob || skipped.has(change)) continue;
    const bytes = after.type === 'file' ? await prediction.disk.load(after.content) : undefined;
    if (bytes) contents.set(states.after.blob, bytes);
    else if (after.type === 'symlink') contents.set(states.after.blob, Buffer.from(after.target));
  }
  return contents;
}

const SYSTEM_FOLDER = /^([A-Z]:)?\/(bin|boot|etc|home|lib|lib64|sbin|usr|var|System|Library|Users|Windows)?$/;

/** A home folder, one that holds it, or one without which the system does not run. */
function isVital(folder: string, { home }: Places): boolean {
  return isWithin(folder, home) || SYSTEM_FOLDER.test(slashed(folder));
}

/** The `system.wipe` effects of an outcome: a vital folder is removed, or emptied as `rm -rf ~/*` does. */
async function wipesOf(outcome: Overlay, places: Places): Promise<Effect[]> {
  const wipes = new Map<string, Effect>();
  for (const { path: file, entry, cause } of outcome.allSteps()) {
    await giveWay();
    if (entry?.type === 'directory' && !outcome.real.entry(file)) continue;
    const folder = [file, path.dirname(file)].find((each) => isVital(each, places) && isEmptied(each, outcome));
    if (folder === undefined) continue;
    const summary = `wipe ${folder === places.home ? 'the home folder' : folder}`;
    wipes.set(folder, { kind: 'system.wipe', summary, path: folder, zone: 'elsewhere', fields: [], ...cause });
  }
  return [...wipes.values()];
}

function isEmptied(folder: string, outcome: Overlay): boolean {
  if (outcome.source(folder) !== folder) return true;
  const visible = outcome.real.list(folder).filter((name) => !name.startsWith('.'));
  return visible.length > 1 && visible.every((name) => !outcome.entry(path.join(folder, name)));
}
