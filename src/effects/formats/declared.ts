import path from 'node:path';
import type { Ecosystem } from '../../catalog/runs-later';
import { isWithin } from '../../model/paths';
import { decoded } from '../data';
import type { Prediction } from '../prediction';
import { type Dependency, identityOf } from './dependency';
import { formatOf, readAs } from './formats';

/** Folders that hold no manifest of the project's own. */
const FOREIGN_FOLDERS = /^(\.|(node_modules|vendor|venv|site-packages|target|dist|build|out|fixtures|testdata)$)/;
const MOST_FOLDERS = 400;
const DEEPEST = 3;

/** The manifests of the workspace, nearest to `folder` first. */
export function* manifestsFrom(prediction: Prediction, folder: string, ecosystem: Ecosystem): Generator<string> {
  const { workspace } = prediction.context;
  const queue = [
    ...foldersUp(prediction, folder).map((at) => ({ at, depth: DEEPEST })),
    { at: workspace.root, depth: 0 },
  ];
  const seen = new Set<string>();
  for (const [index, { at, depth }] of queue.entries()) {
    if (index > MOST_FOLDERS) return;
    for (const name of workspace.list(at)) {
      const file = path.join(at, name);
      const type = workspace.entry(file)?.type;
      if (type === 'directory' && depth < DEEPEST && !FOREIGN_FOLDERS.test(name))
        queue.push({ at: file, depth: depth + 1 });
      const format = type === 'file' && !seen.has(at) ? formatOf(file) : undefined;
      if (format?.ecosystem === ecosystem && !format.isLock) yield file;
    }
    seen.add(at);
  }
}

/** A folder and those above it, as far as the top of the workspace. Outside the workspace, the folder alone. */
export function foldersUp(prediction: Prediction, folder: string): string[] {
  const { root } = prediction.context.workspace;
  return folder !== root && isWithin(root, folder)
    ? [folder, ...foldersUp(prediction, path.dirname(folder))]
    : [folder];
}

/** Tells whether a manifest of the workspace names a dependency before this action. It reads no more than it must. */
export function declaredIn(prediction: Prediction, folder: string, ecosystem: Ecosystem) {
  const { workspace } = prediction.context;
  const inside = isWithin(workspace.root, folder);
  const manifests = manifestsFrom(prediction, inside ? folder : workspace.root, ecosystem);
  const known = new Set<string>();
  return (dependency: Dependency): boolean => {
    const identity = identityOf(dependency, ecosystem);
    while (!known.has(identity)) {
      const { value: file, done } = manifests.next();
      if (done) return false;
      const format = formatOf(file);
      const reading = format && readAs(format, decoded(workspace.read(file)));
      // A member of a monorepo is linked, not fetched.
      if (reading?.provides && path.dirname(file) !== workspace.root && predatesSession(prediction, file))
        known.add(identityOf({ type: 'package', value: reading.provides }, ecosystem));
      const sources = reading?.settings?.flatMap((setting) => setting.sources ?? []) ?? [];
      for (const one of [...(reading?.dependencies ?? []), ...sources]) known.add(identityOf(one, ecosystem));
    }
    return true;
  };
}

/** Whether the file is the project's own, as it was before any agent changed it. */
export function predatesSession(prediction: Prediction, file: string): boolean {
  const { history } = prediction.context;
  // A label says that an earlier session wrote it after reading outside text.
  const isOwn = !history.changedSinceStart(file) && !history.label(file);
  return prediction.disk.isUntouched(file) && prediction.zone(file) === 'workspace' && isOwn;
}
