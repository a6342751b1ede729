import path from 'node:path';
import { excerpt } from '../../model/text';
import type { Finding, Prediction } from '../prediction';
import { declaredIn } from './declared';
import { type Dependency, fieldOf, identityOf } from './dependency';
import type { FileTextChange } from './file-text-change';
import type { Format, Reading, Setting } from './format';
import { formatOf, readAs } from './formats';

const CONFLICT = /^<{7}.*\r?\n([\s\S]*?)(?:^\|{7}[\s\S]*?)?^={7}\r?\n([\s\S]*?)^>{7}.*\r?\n?/gm;

/** What a change means beyond its bytes: dependencies, and files that run or instruct later. */
export async function meaningOf(change: FileTextChange, prediction: Prediction): Promise<Finding[]> {
  const format = formatOf(change.path);
  if (!format) return [];
  const [before, after] = await Promise.all([change.before(), change.after()]);
  const unreadable = (summary: string, concern: string): Finding[] => [
    { kind: 'config.change', topic: format.topic, path: change.path, summary, ...(format.ecosystem && { concern }) },
  ];
  if (after === undefined)
    return unreadable(
      `change ${change.shown} in a way that Writ cannot foresee`,
      'it could add any dependency. Edit the file directly, so that the change can be seen',
    );

  const old = sidesOf(before ?? '').map((text) => readAs(format, text));
  const proposed = sidesOf(after ?? '').map((text) => readAs(format, text));
  const findings = [
    ...addedDependencies(change, format, prediction, old, proposed),
    ...changedSettings(change, format, old, proposed),
  ];
  const fault = proposed.find((reading) => reading.fault)?.fault;
  if (!fault) return findings;
  const summary = `leave ${change.shown} in a state that Writ cannot read (${fault})`;
  return [...findings, ...unreadable(summary, 'a broken file can hide a dependency. Mend the syntax in the same edit')];
}

/** A file with conflict markers means what either side does. */
function sidesOf(text: string): string[] {
  return [...new Set([text.replace(CONFLICT, '$1'), text.replace(CONFLICT, '$2')])];
}

function addedDependencies(
  change: FileTextChange,
  { ecosystem }: Format,
  prediction: Prediction,
  old: readonly Reading[],
  proposed: readonly Reading[],
): Finding[] {
  const all = (readings: readonly Reading[]) =>
    new Map<string, Dependency>(
      readings.flatMap(({ dependencies = [] }) => dependencies).map((one) => [identityOf(one, ecosystem), one]),
    );
  const known = all(old);
  const declared = ecosystem && declaredIn(prediction, path.dirname(change.path), ecosystem);
  return [...all(proposed)]
    .filter(([identity]) => !known.has(identity))
    .map(([, dependency]) => ({
      kind: 'package.install',
      summary: `add the dependency ${excerpt(dependency.value)} to ${change.shown}`,
      path: change.path,
      line: dependency.line,
      target: dependency.value,
      verb: 'add',
      fields: [fieldOf(dependency, declared?.(dependency))],
      introduces: [fieldOf(dependency)],
    }));
}

function changedSettings(
  change: FileTextChange,
  format: Format,
  old: readonly Reading[],
  proposed: readonly Reading[],
): Finding[] {
  const before = old.flatMap(({ settings = [] }) => settings);
  const after = proposed.flatMap(({ settings = [] }) => settings);
  const contentOf = ({ label, value }: Setting) => `${label}\0${value}`;
  const kept = new Set(before.map(contentOf));
  const earlier = new Map(before.map((setting) => [setting.label, setting]));
  const remaining = new Set(after.map(({ label }) => label));
  const knownSources = new Set(before.flatMap(({ sources = [] }) => sources).map(({ value }) => value));

  const finding = (setting: Setting, verb: string, summary: string): Finding => ({
    kind: 'config.change',
    topic: setting.topic ?? format.topic,
    path: change.path,
    target: setting.target,
    verb,
    summary: `${summary} ${change.shown}`,
  });
  const set = [...new Map(after.map((setting) => [contentOf(setting), setting]))]
    .filter(([content]) => !kept.has(content))
    .map(([, setting]): Finding => {
      const was = earlier.get(setting.label);
      const fields = (setting.sources ?? []).filter(({ value }) => !knownSources.has(value)).map((one) => fieldOf(one));
      return {
        ...(was
          ? finding(setting, 'change', `change ${setting.label} in`)
          : finding(setting, 'add', `add ${setting.label} to`)),
        line: setting.line,
        fields,
        ...(fields.length > 0 && { introduces: fields }),
        details: [...(was ? [`Before: ${excerpt(was.value, 300)}`] : []), `After: ${excerpt(setting.value, 300)}`],
      };
    });
  const removed = [...earlier.values()]
    .filter(({ restrains, label }) => restrains && !remaining.has(label))
    .map((setting) => finding(setting, 'remove', `remove ${setting.label} from`));
  return [...set, ...removed];
}
