import path from 'node:path';
import type { AnalysisContext } from '../../effects/context';
import { conclude } from '../../effects/disk/outcome';
import { distinct, originsAt } from '../../effects/disk/reads';
import { Prediction } from '../../effects/prediction';
import type { Analysis, Effect } from '../../model/effect';
import type { Origin } from '../../model/origin';
import { excerpt, listed } from '../../model/text';
import type { PathChange } from '../../sandbox/rehearsal/changes';
import { isGitRecord, movedRefs } from '../../sandbox/rehearsal/refs';
import type { Rehearsal } from '../../sandbox/rehearsal/rehearse';

/** What a rehearsal did, judged as any other change of the disk. */
export interface Findings extends Analysis {
  /** What it did that a delta's files do not show. */
  unlisted: Effect[];
  changesGit: boolean;
}

const isOpaque = ({ kind }: Effect) => kind === 'unknown' || kind === 'code.run';
const isFileChange = ({ kind }: Effect) => kind === 'file.write' || kind === 'file.delete';

/** The first secret that it read. What it printed and wrote may hold that, so none of it can be used. */
export function secretRead({ read }: Rehearsal, context: AnalysisContext): Origin | undefined {
  const prediction = new Prediction(context);
  return read
    .filter((file) => context.workspace.entry(file)?.type === 'file')
    .flatMap((file) => originsAt(file, prediction.disk.entry(file), prediction))
    .find(({ secret }) => secret);
}

export async function findingsOf(rehearsal: Rehearsal, computed: Analysis, cwd: string, context: AnalysisContext) {
  const prediction = new Prediction(context);
  const { disk } = prediction;
  const repository = await context.workspace.repository(cwd);
  const { commands } = computed.effects.find(isOpaque) ?? computed.effects.findLast((effect) => effect.commands) ?? {};
  const cause = commands ? { commands } : {};
  disk.cause = cause;
  const labelled = rehearsal.read.flatMap((file) => context.history.label(file)?.origin ?? []);
  const origins = distinct([...labelled, ...computed.effects.filter(isOpaque).flatMap(({ carries }) => carries ?? [])]);
  prediction.shows(labelled);

  const read = new Set(rehearsal.read);
  const steps = rehearsal.steps.filter((step) => !(repository && isGitRecord(step.path, repository)));
  const changesGit = steps.length < rehearsal.steps.length;
  for (const { path: file, after } of steps) {
    if (!after) {
      if (disk.entry(path.dirname(file))?.type === 'directory') disk.remove(file);
    } else if (after.type === 'file') {
      // New bytes from a command that read the old ones are an edit. From any other, they replace the file.
      const keeps =
        read.has(file) && disk.entry(file)?.type === 'file' ? ({ from: 'disk', path: file } as const) : undefined;
      const content = { from: 'bytes', bytes: rehearsal.contents.get(after.blob) ?? new Uint8Array(), keeps } as const;
      disk.put(file, { type: 'file', executable: (after.permissions & 0o100) !== 0, content, origins });
    } else disk.put(file, after.type === 'symlink' ? after : { type: 'directory' });
  }
  const refs = repository && changesGit ? movedRefs(rehearsal, repository) : [];
  for (const ref of refs ?? []) prediction.moveRef(ref);
  if (!refs) prediction.inexact('the refs that its rehearsal moved cannot be named');
  for (const obstacle of rehearsal.obstacles.slice(0, 5)) prediction.inexact(`in a rehearsal it ${obstacle}`);

  const analysis = await conclude(prediction);
  const inDelta = new Set(analysis.delta.files.map((change) => change.path));
  const others = steps.filter((step) => {
    const zone = prediction.zone(step.path);
    return zone !== 'scratch' && (changesAccess(step) || (zone === 'elsewhere' && !inDelta.has(step.path)));
  });
  const shown = listed(others.map((step) => excerpt(prediction.shown(step.path), 80)));
  const moved = refs?.length ? listed(refs.map(({ name }) => excerpt(name))) : "git's own records";
  const unlisted: Effect[] = [];
  if (changesGit) unlisted.push({ kind: 'git.change', summary: `change ${moved}`, fields: [], ...cause });
  if (others.length > 0)
    unlisted.push({
      kind: 'file.write',
      summary: `change the folders or permissions of ${shown}`,
      fields: [],
      ...cause,
    });
  return { ...analysis, unlisted, changesGit } satisfies Findings;
}

/** Of a file's permissions, a delta shows only whether it can be run. */
function changesAccess({ before, after }: PathChange): boolean {
  if (!before || !after || before.type === 'symlink' || after.type !== before.type) return false;
  return ((before.permissions ^ after.permissions) & (before.type === 'file' ? ~0o111 : ~0)) !== 0;
}

/** Whether the gate has anything to weigh in them. */
export function isAlarming({ effects }: Findings): boolean {
  return effects.some(
    (effect) => !isFileChange(effect) || effect.loss || effect.concern || effect.zone === 'elsewhere',
  );
}

/**
 * Writ will make these very changes and the command will not run, so they take the place of what was guessed or unknown.
 * What a step that was unknown deletes, or changes where a delta does not show it, gets a concern.
 */
export function inPlaceOf(computed: Analysis, found: Findings): Analysis {
  const rehearsed = { ...merged(computed, found), delta: found.delta };
  // The git adapters know what a stash or a commit keeps, which the files alone do not show.
  if (isPlainGit(computed, found))
    return {
      ...rehearsed,
      effects: joined(
        computed.effects,
        found.effects.filter(({ kind }) => kind === 'guard.tamper'),
      ),
    };

  const known = (effect: Effect): Effect =>
    effect.kind === 'unknown' ? { ...effect, kind: 'code.run', unfamiliar: true, rehearsed: true } : effect;
  const doubted = (effect: Effect): Effect => ({ concern: { type: 'only-rehearsed' }, ...effect });
  const deletesQuietly = ({ kind, zone, loss }: Effect) => kind === 'file.delete' && zone !== 'scratch' && !loss;
  const changes = computed.effects.some(({ kind }) => kind === 'unknown')
    ? [
        ...found.effects.map((effect) => (deletesQuietly(effect) ? doubted(effect) : effect)),
        ...found.unlisted.map(doubted),
      ]
    : found.effects;
  const others = computed.effects.filter((effect) => !isFileChange(effect)).map(known);
  return { ...rehearsed, effects: inOrder(joined(changes, others)) };
}

/** The command itself will run, and may do otherwise. The rehearsal adds to what was computed, and takes nothing away. */
export function beside(computed: Analysis, found: Findings): Analysis {
  const { files, refs, gaps } = found.delta;
  const rehearsed = new Set(files.map((change) => change.path));
  const added = isPlainGit(computed, found) ? [] : found.effects;
  return {
    ...merged(computed, found),
    effects: joined(computed.effects, added),
    delta: {
      exact: false,
      gaps:
        gaps.length > 0
          ? [...gaps, ...computed.delta.gaps]
          : ['this is what a rehearsal did, and the real run may differ'],
      files: [...files, ...computed.delta.files.filter((change) => !rehearsed.has(change.path))],
      refs: refs.length > 0 ? refs : computed.delta.refs,
    },
  };
}

function isPlainGit({ effects }: Analysis, { changesGit }: Findings): boolean {
  return changesGit && !effects.some(isOpaque);
}

function merged(computed: Analysis, found: Findings) {
  return {
    contents: new Map([...computed.contents, ...found.contents]),
    premises: computed.premises,
    outputs: distinct([...computed.outputs, ...found.outputs]),
  };
}

/** The second list less what the first says already. */
function joined(first: readonly Effect[], second: readonly Effect[]): Effect[] {
  const gist = ({ kind, summary, loss }: Effect) => JSON.stringify([kind, summary, loss !== undefined]);
  const said = new Set(first.map(gist));
  return [...first, ...second.filter((effect) => !said.has(gist(effect)))];
}

/** What is run comes before what it changes. */
function inOrder(effects: readonly Effect[]): Effect[] {
  return effects.toSorted((one, other) => Number(isFileChange(one)) - Number(isFileChange(other)));
}
