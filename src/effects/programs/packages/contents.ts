// The files that go into a published package or image. Each packer has its own rules, and most do not follow git's.

import path from 'node:path';
import { isToolOutput } from '../../../catalog/caches';
import type { Ecosystem } from '../../../catalog/runs-later';
import { secretFilesBelow } from '../../../catalog/secret-values';
import { isTestData } from '../../../catalog/secrets';
import { ARCHIVE } from '../../../model/archive';
import type { Origin } from '../../../model/origin';
import { isWithin } from '../../../model/paths';
import { originsAt } from '../../disk/reads';
import { foldersUp } from '../../formats/declared';
import { readDocument, select, textAt } from '../../formats/document';
import { ignoreRules } from '../../git/patterns';
import { slashed } from '../../paths/spelling';
import type { Prediction } from '../../prediction';
import type { Invocation } from '../invocation';

/** Ordinary files are looked through for secret values, such as a key that a bundler has put into its output. */
const MOST_PLAIN_FILES = 300;

async function packed(prediction: Prediction, top: string, isPacked: (file: string) => Promise<boolean>) {
  const { disk, context } = prediction;
  const isSkipped = (folder: string) =>
    folder !== top && (isToolOutput(path.basename(folder)) || path.basename(folder) === '.git');
  const files = new Set([...secretFilesBelow(context.workspace, top), ...(disk.filesBelow(top, isSkipped) ?? [])]);
  const origins: Origin[] = [];
  for (const file of files)
    if (!isTestData(slashed(path.relative(top, file))) && disk.entry(file) && (await isPacked(file)))
      origins.push(...originsAt(file, disk.entry(file), prediction));
  return origins.filter(({ secret }, index) => secret || index < MOST_PLAIN_FILES);
}

/** Whether an ignore file between `top` and the file leaves it out. In each folder, the first of `names` that is there counts. */
async function isIgnored(prediction: Prediction, top: string, file: string, names: readonly string[]) {
  const { disk } = prediction;
  for (let folder = path.dirname(file); isWithin(top, folder); folder = path.dirname(folder)) {
    const list = names.map((name) => path.join(folder, name)).find((one) => disk.entry(one));
    const { ignored, unignored } = ignoreRules((list && (await disk.readText(list))) ?? '').test(
      slashed(path.relative(folder, file)),
    );
    if (ignored || unignored || folder === top) return ignored;
  }
  return false;
}

const EVERY_PACKAGE = '-w --workspace --workspaces -r --recursive -F --filter';

/** npm reads `files`, or else `.npmignore` in place of `.gitignore`. So a new `.npmignore` publishes an ignored `.env`. */
export function inNodePackage(use: Invocation): Promise<Origin[]> {
  const { prediction } = use;
  const { disk } = prediction;
  const packageOf = (folder: string) =>
    foldersUp(prediction, folder).find((one) => disk.entry(path.join(one, 'package.json')));
  const named = use.operands.map((word) => use.resolve(word)).find((one) => disk.entry(one)?.type === 'directory');
  const start = named ?? use.folder('--prefix -C --dir --cwd');
  const top = packageOf(start) ?? start;
  const isOne =
    /^(?:npm|pnpm|yarn|bun|vsce|ovsx)$/.test(use.call.name) &&
    !use.has(EVERY_PACKAGE) &&
    use.subcommand[0] !== 'workspace';
  const ignoreFiles = /vsce|ovsx/.test(use.call.name) ? ['.vscodeignore'] : ['.npmignore', '.gitignore'];
  const manifests = new Map<string, ReturnType<typeof readDocument>['root']>();
  return packed(prediction, top, async (file) => {
    const folder = isOne ? top : (packageOf(path.dirname(file)) ?? top);
    if (!manifests.has(folder))
      manifests.set(
        folder,
        readDocument('json', (await disk.readText(path.join(folder, 'package.json'))) ?? '{}').root,
      );
    const manifest = manifests.get(folder);
    if (path.basename(file) === '.npmrc' || (!isOne && textAt(manifest, 'private') === 'true')) return false;
    const listed = select(manifest, 'files.*').map(({ text = '' }) => text.replace(/^(!?)\.\//, '$1/'));
    if (listed.length === 0) return !(await isIgnored(prediction, folder, file, ignoreFiles));
    return ignoreRules(listed).ignores(slashed(path.relative(folder, file)));
  });
}

/** Cargo, and the Python and Ruby packers that take a whole project, leave out what git ignores. */
export function inProject({ prediction, call }: Invocation): Promise<Origin[]> {
  const top = foldersUp(prediction, call.cwd).at(-1) ?? call.cwd;
  return packed(prediction, call.cwd, async (file) => !(await isIgnored(prediction, top, file, ['.gitignore'])));
}

/** The ready-made packages that a command names. Python's tools send all in `dist` where it names none. */
export function builtPackages(use: Invocation, ecosystem?: Ecosystem): Origin[] {
  const { prediction } = use;
  const named = use.args.map((word) => use.resolve(word)).filter((file) => ARCHIVE.test(file));
  const dist = path.join(use.call.cwd, 'dist');
  const usual = ecosystem === 'python' ? prediction.disk.list(dist).map((name) => path.join(dist, name)) : [];
  return (named.length > 0 ? named : usual).flatMap((file) => originsAt(file, prediction.disk.entry(file), prediction));
}

/** What the last stage of a Dockerfile may hold of its folder. Docker knows nothing of `.gitignore`. */
export async function inImage(prediction: Prediction, folder: string, dockerfile = path.join(folder, 'Dockerfile')) {
  const { disk } = prediction;
  const stages = ((await disk.readText(dockerfile)) ?? '').replace(/\\\r?\n/g, ' ').split(/^\s*FROM\s/im);
  const sources = [...(stages.at(-1) ?? '').matchAll(/^\s*(?:COPY|ADD)\s+(?!.*--from)(.+)/gim)].flatMap(
    ([, words = '']) =>
      words
        .split(/[\s"',[\]]+/)
        .filter((word) => word && !word.startsWith('--'))
        .slice(0, -1),
  );
  if (sources.length === 0) return [];
  // Unlike git's, Docker's patterns all start at the top.
  const fromTop = (patterns: string[]) =>
    ignoreRules(patterns.map((one) => one.trim().replace(/^(!?)(?:\.?\/)?(?=[^#])/, '$1/')));
  const copied = fromTop(sources.map((source) => (/^\.\/?$/.test(source) ? '*' : source)));
  const ignored = fromTop(((await disk.readText(path.join(folder, '.dockerignore'))) ?? '').split('\n'));
  return packed(prediction, folder, async (file) => {
    const name = slashed(path.relative(folder, file));
    return copied.ignores(name) && !ignored.ignores(name);
  });
}
