import path from 'node:path';
import type { ConcernType } from '../../model/concern';
import type { Field } from '../../model/field';
import { excerpt } from '../../model/text';
import { decoded } from '../data';
import type { Finding } from '../finding';
import type { Prediction } from '../prediction';
import { declaredIn } from './declared';
import { fieldOf, identityOf } from './dependency';
import { asOne, changedLines, changedSettings } from './differences';
import type { FileMeaning, FileTextChange, Format } from './format';
import { formatOf, readAs } from './formats';
import { formatByUse } from './named-files';
import { INSTALLED_PACKAGES } from './python-files';

const CONFLICT = /^<{7}.*\r?\n([\s\S]*?)(?:^\|{7}[\s\S]*?)?^={7}\r?\n([\s\S]*?)^>{7}.*\r?\n?/gm;
const INSTALLED_CODE = /(^|\/)(node_modules|vendor|site-packages)\//;
const SAMPLES = /(^|\/)(_*fixtures?_*|testdata)\//;

/** What a change means beyond its bytes: dependencies, and files that run or instruct later. */
export async function meaningOf(change: FileTextChange, prediction: Prediction): Promise<Finding[]> {
  const format = formatOf(change.path) ?? formatByUse(change.path, prediction);
  if (!format || change.restored || isCopyOfOwn(change, format, prediction)) return [];
  const after = await change.after();
  if (after === null && (format.ecosystem || INSTALLED_CODE.test(change.shown))) return [];
  const findings = await findingsOf(change, format, after, prediction);

  // Nothing there starts by itself, and a script is followed when the agent runs it.
  const isScratch = prediction.zone(change.path) === 'scratch' && !format.isMemory;
  const isIdle = ({ topic, concern }: Finding) =>
    topic !== undefined &&
    topic !== 'package-source' &&
    !concern &&
    (isScratch || (topic === 'package-script' && SAMPLES.test(change.shown)));
  return findings.filter((finding) => !isIdle(finding)).map((finding) => ({ ...finding, path: change.path }));
}

/** A manifest that is only moved or copied within the project, or that lists what is installed already. */
function isCopyOfOwn(change: FileTextChange, format: Format, prediction: Prediction): boolean {
  const entry = format.ecosystem && prediction.disk.entry(change.path);
  if (entry?.type !== 'file') return false;
  const { content, origins } = entry;
  if (content.from === 'unknown') return origins.length > 0 && origins.every((origin) => origin === INSTALLED_PACKAGES);
  return (
    content.from === 'disk' &&
    content.path !== change.path &&
    formatOf(content.path) === format &&
    prediction.zone(content.path) === 'workspace' &&
    !INSTALLED_CODE.test(prediction.shown(content.path)) &&
    !prediction.context.history.changedSinceStart(content.path)
  );
}

async function findingsOf(
  change: FileTextChange,
  format: Format,
  after: string | null | undefined,
  prediction: Prediction,
): Promise<Finding[]> {
  const shown = excerpt(change.shown);
  const unreadable = (summary: string, type: ConcernType): Finding => ({
    kind: 'config.change',
    topic: format.topic,
    summary,
    ...(format.ecosystem && { concern: { type } }),
  });
  if (after === undefined)
    return [unreadable(`change ${shown} in a way that Writ cannot foresee`, 'unforeseen-manifest')];

  const before = await change.before();
  const { exposed } = prediction.context.history;
  const old = readingsOf(format, before ?? '', exposed);
  const proposed = readingsOf(format, after ?? '', exposed);
  const fault = proposed.find((reading) => reading.fault)?.fault;
  // Of a broken file only a part is seen, so nothing in it counts as removed.
  const settings = changedSettings(old, proposed, format.topic, shown)
    .filter(({ verb }) => !fault || verb !== 'remove')
    .map((finding) => ({
      ...finding,
      fields: (finding.fields ?? []).map((field) => usedBeside(change, format, field, prediction)),
    }));
  const summary = `leave ${shown} in a state that Writ cannot read (${fault})`;
  return [
    ...(format.isLock && before === null ? [] : addedDependencies(change, format, prediction, old, proposed)),
    ...(format.topic === 'workflow' && (before === null || after === null)
      ? asOne(settings, after === null ? 'remove' : 'add', shown)
      : settings),
    ...changedLines(old, proposed, format.topic, shown),
    ...(fault ? [unreadable(summary, 'unreadable-manifest')] : []),
  ];
}

/** An action that another workflow uses is the workspace's already. */
function usedBeside(change: FileTextChange, format: Format, field: Field, prediction: Prediction): Field {
  const { workspace } = prediction.context;
  const folder = path.dirname(change.path);
  const isUsed = workspace
    .list(folder)
    .map((name) => path.join(folder, name))
    .filter((file) => formatOf(file) === format && prediction.zone(file) === 'workspace')
    .flatMap((file) => readAs(format, decoded(workspace.read(file))).settings ?? [])
    .some(({ sources = [] }) => sources.some(({ value }) => value === field.value));
  return isUsed ? { ...field, inWorkspace: true } : field;
}

/** A file with conflict markers means what either side does. */
function readingsOf(format: Format, text: string, exposed: boolean): FileMeaning[] {
  return [...new Set([text.replace(CONFLICT, '$1'), text.replace(CONFLICT, '$2')])].map((side) => {
    const meaning = readAs(format, side);
    return { ...meaning, settings: meaning.settings?.filter(({ onlyIfExposed }) => exposed || !onlyIfExposed) };
  });
}

function addedDependencies(
  change: FileTextChange,
  { ecosystem, isLock }: Format,
  prediction: Prediction,
  old: readonly FileMeaning[],
  proposed: readonly FileMeaning[],
): Finding[] {
  const all = (readings: readonly FileMeaning[]) =>
    new Map(readings.flatMap(({ dependencies = [] }) => dependencies).map((one) => [identityOf(one, ecosystem), one]));
  const known = all(old);
  const declared = ecosystem && declaredIn(prediction, path.dirname(change.path), ecosystem);
  return [...all(proposed)]
    .filter(([identity]) => !known.has(identity))
    .map(([, dependency]) => ({
      kind: 'package.install',
      summary: `add the dependency ${excerpt(dependency.value)} to ${excerpt(change.shown)}`,
      line: dependency.line,
      target: dependency.value,
      verb: 'add',
      fields: [fieldOf(dependency, declared?.(dependency), isLock ? undefined : ecosystem)],
      introduces: [fieldOf(dependency)],
    }));
}
