import path from 'node:path';
import { blobId } from '../../../model/digest';
import { foldersOf, isAtOrBelow, parentOf, withoutSlash } from '../../../model/git-names';
import type { Origin } from '../../../model/origin';
import { type IndexEntry, isOn, type Repository, type Tree, type TreeEntry } from '../../../model/repository';
import { listed } from '../../../model/text';
import { filterInTurns, giveWay, mapInTurns } from '../../../model/turns';
import { decoded } from '../../data';
import type { Content } from '../../disk/entry';
import type { Prediction } from '../../prediction';
import { ignoreRules } from '../patterns';
import type { Store } from './store';
import { EMPTY_TREE, overlaid, same } from './trees';

/** Past this many files in one step, contents are not read and folders are not walked. */
const MOST_FILES = 3000;
const CARRIAGE_RETURN = 13;

export interface Others {
  untracked: string[];
  ignored: string[];
}

/** A work tree's files as git would see them after the steps so far: the real status, under the predicted disk. */
export class WorkTree {
  private readonly standIns = new Map<Content | string, string>();
  private unstaged?: Set<string>;

  constructor(
    private readonly prediction: Prediction,
    private readonly repository: Repository,
    private readonly store: Store,
    /** The repository does not exist yet, so git has no status of the files that are there. */
    private readonly isNew: boolean,
  ) {}

  pathOf(name: string): string {
    return pathIn(this.repository, name);
  }

  nameOf(file: string): string {
    return nameIn(this.repository, file);
  }

  typeOf(name: string) {
    return this.prediction.disk.entry(this.pathOf(name))?.type;
  }

  /** What `git add` would stage for each of these paths. One that is not a file is left out. */
  async versions(names: readonly string[], index: Tree): Promise<Map<string, TreeEntry>> {
    const versions = new Map<string, TreeEntry>();
    if (names.length === 0) return versions;
    const { disk } = this.prediction;
    const unchanged = await this.unchanged();
    const touched = this.touched();
    const trustsModes = isOn((await this.store.config()).get('core.filemode')?.at(-1) ?? 'true');
    const hashed = new Map<string, Uint8Array>();

    for (const name of names) {
      await giveWay();
      const known = isAtOrBelow(touched, name) ? undefined : unchanged(name);
      const file = this.pathOf(name);
      const entry = known || this.isBehindLink(name) ? undefined : disk.entry(file);
      if (known) versions.set(name, { id: known.id, mode: known.mode });
      else if (entry?.type === 'symlink') {
        const bytes = Buffer.from(entry.target);
        this.store.contents.set(blobId(bytes), { from: 'bytes', bytes });
        versions.set(name, { id: blobId(bytes), mode: '120000' });
      } else if (entry?.type === 'file') {
        const { content } = entry;
        let id = content.from === 'git' ? content.blob : undefined;
        if (content.from === 'disk' && content.path === file) id = unchanged(name)?.id;
        const bytes = id || hashed.size >= MOST_FILES ? undefined : await disk.load(content);
        if (bytes) hashed.set(name, bytes);
        id ??= bytes ? blobId(bytes) : this.standIn(content);
        if (content.from !== 'git') this.store.contents.set(id, content);
        const executable = trustsModes ? entry.executable : index.get(name)?.mode === '100755';
        versions.set(name, { id, mode: executable ? '100755' : '100644' });
      } else if (entry?.type === 'directory' && (index.get(name)?.mode === '160000' || this.isRepository(name))) {
        this.prediction.inexact(`${name} is a repository of its own`);
        versions.set(name, { id: this.standIn(name), mode: '160000' });
      }
    }
    for (const [name, conversion] of await this.repository.conversions([...hashed.keys()]))
      if (conversion === 'always' || hashed.get(name)?.includes(CARRIAGE_RETURN))
        this.prediction.inexact('git converts line endings or runs a filter');
    return versions;
  }

  /** The paths of the index whose file is edited or missing. */
  async edited(index: ReadonlyMap<string, IndexEntry>): Promise<string[]> {
    const [unchanged, touched] = [await this.unchanged(), this.touched()];
    const suspects = await filterInTurns(
      [...index.keys()],
      (name) => isAtOrBelow(touched, name) || !same(unchanged(name), index.get(name)),
    );
    const versions = await this.versions(suspects, index);
    return suspects.filter(
      (name) => !same(versions.get(name), index.get(name)) || index.get(name)?.flag === 'conflicted',
    );
  }

  /** What is on the disk and not in the index. A nested repository, and an ignored folder, is one name that ends in a slash. */
  async others(index: Tree): Promise<Others> {
    const touched = this.touched();
    const isOther = (name: string) => !index.has(withoutSlash(name));
    const others: Others = { untracked: [], ignored: [] };
    const ignoredFolders = new Set<string>();
    await mapInTurns(await this.repository.status(), ({ path: name, state }) => {
      if (state === 'changed' || isAtOrBelow(touched, withoutSlash(name))) return;
      if (isOther(name)) others[state].push(name);
      if (state === 'ignored') ignoredFolders.add(withoutSlash(name));
    });
    const unstaged = await filterInTurns([...(await this.repository.index()).keys()], (name) => !index.has(name));
    const roots = [...touched].filter(
      (name) => !foldersOf(name).some((folder) => folder !== name && touched.has(folder)),
    );
    const fresh = [...new Set((await mapInTurns([...roots, ...unstaged], (name) => this.filesAt(name))).flat())].filter(
      (name) => isOther(name) && !isAtOrBelow(ignoredFolders, name),
    );
    const freshIgnored = await this.repository.ignored(fresh);
    const untracked = others.untracked.concat(fresh.filter((name) => !freshIgnored.has(name)));
    const ignored = others.ignored.concat([...freshIgnored]);

    const { added, removed } = await this.changedIgnoreRules([...touched, ...fresh]);
    if (added.length === 0) return { untracked, ignored };
    const isNowIgnored = (name: string) => added.some((matches) => matches(name));
    const isNowSeen = (name: string) => removed.some((matches) => matches(name)) && !isNowIgnored(name);
    return {
      untracked: [...untracked.filter((name) => !isNowIgnored(name)), ...ignored.filter(isNowSeen)],
      ignored: [...ignored.filter((name) => !isNowSeen(name)), ...untracked.filter(isNowIgnored)],
    };
  }

  /** The file at this path, or the files and nested repositories below it. */
  async filesAt(name: string): Promise<string[]> {
    const files: string[] = [];
    const pending = [withoutSlash(name)];
    for (const current of pending) {
      await giveWay();
      const type = path.basename(current) === '.git' ? undefined : this.typeOf(current);
      if (type === 'file' || type === 'symlink') files.push(current);
      else if (type !== 'directory') continue;
      else if (current && this.isRepository(current)) files.push(`${current}/`);
      else if (pending.length > MOST_FILES) this.prediction.inexact(`${name || 'the folder'} is too large to list`);
      else
        for (const child of this.prediction.disk.list(this.pathOf(current)))
          pending.push(path.posix.join(current, child));
    }
    return files;
  }

  /** Paths as `others` lists them, with each folder's files in its place. */
  async filesOf(names: readonly string[]): Promise<string[]> {
    return (await mapInTurns(names, (name) => (name.endsWith('/') ? this.filesAt(name) : [name]))).flat();
  }

  /** Makes these paths as `source` has them, whatever is in the way. */
  async write(source: Tree, names: readonly string[], origins: readonly Origin[] = []): Promise<void> {
    const { disk } = this.prediction;
    const written = overlaid(EMPTY_TREE, source, names);
    const converted = [...(await this.repository.conversions([...written.keys()]))].filter(
      ([, how]) => how === 'always',
    );
    if (converted.length > 0) this.prediction.inexact(`git converts ${listed(converted.map(([name]) => name))}`);
    if (names.some((name) => path.basename(name) === '.gitattributes')) this.prediction.inexact('attributes change');

    await this.prediction.checkingOut(async () => {
      await this.remove(await filterInTurns(names, (name) => !source.has(name) && this.typeOf(name) !== 'directory'));
      for (const [name, { id, mode }] of written) {
        await giveWay();
        const file = this.pathOf(name);
        const content = this.store.contentOf(id);
        if (mode === '160000') disk.put(file, { type: 'directory' });
        else if (mode !== '120000') disk.put(file, { type: 'file', executable: mode === '100755', content, origins });
        else disk.put(file, { type: 'symlink', target: decoded(await disk.load(content)) });
      }
    });
  }

  /** Removes these paths. A folder that this leaves empty goes as a whole, in one step, unless it is `kept`. */
  async remove(names: readonly string[], kept: (folder: string) => boolean = () => false): Promise<void> {
    const { disk } = this.prediction;
    const byFolder = new Map<string, string[]>();
    const add = (name: string) => byFolder.get(parentOf(name))?.push(name) ?? byFolder.set(parentOf(name), [name]);
    await mapInTurns(names, add);
    const deepestFirst = [...new Set([...byFolder.keys()].flatMap((folder) => foldersOf(`${folder}/`)))]
      .sort()
      .reverse();
    for (const folder of deepestFirst) {
      await giveWay();
      const gone = new Set(byFolder.get(folder));
      if (this.isBehindLink(`${folder}/`)) byFolder.delete(folder);
      else if (folder && !kept(folder) && gone.size > 0) {
        const inside = disk.list(this.pathOf(folder));
        if (inside.length === 0 || !inside.every((name) => gone.has(`${folder}/${name}`))) continue;
        byFolder.delete(folder);
        add(folder);
      }
    }
    await mapInTurns([...byFolder.values()].flat(), (name) => this.typeOf(name) && disk.remove(this.pathOf(name)));
  }

  /** The ids that stand for a file as it is on the real disk, other than that of its bytes. */
  async idsOfRealFile(name: string): Promise<string[]> {
    return [(await this.unchanged())(name)?.id, this.standIns.get(this.pathOf(name))].flatMap((id) => id ?? []);
  }

  isRepository(name: string): boolean {
    return this.typeOf(`${name}/.git`) !== undefined;
  }

  /** Git does not follow a link that has taken the place of a folder. */
  private isBehindLink(name: string): boolean {
    return foldersOf(name).some((folder) => this.typeOf(folder) === 'symlink');
  }

  /** The real index's entry of a file that the real status found unedited. */
  private async unchanged(): Promise<(name: string) => IndexEntry | undefined> {
    const [status, index] = await Promise.all([this.repository.status(), this.repository.index()]);
    this.unstaged ??= new Set(
      status.filter((entry) => entry.state === 'changed' && entry.unstaged).map((entry) => entry.path),
    );
    return (name) => (this.unstaged?.has(name) ? undefined : index.get(name));
  }

  private touched(): Set<string> {
    const names = this.prediction.disk.touched().map((file) => this.nameOf(file));
    const isAbove = (name: string) => /^\.\.(\/\.\.)*$/.test(name);
    if (this.isNew || names.some(isAbove)) return new Set(['']);
    if (names.some((name) => path.basename(name) === '.gitattributes')) this.prediction.inexact('attributes change');
    return new Set(names.filter((name) => !/^(\.\.|\.git)(\/|$)/.test(name)));
  }

  /** Stands for the id of content that cannot be read. The same content keeps the same one. */
  private standIn(content: Content | string): string {
    const key = typeof content === 'object' && content.from === 'disk' ? content.path : content;
    const id = this.standIns.get(key) ?? `unknown-${this.store.contents.size}-${this.standIns.size}`;
    this.standIns.set(key, id);
    this.prediction.inexact('the content of a file is not known');
    return id;
  }

  /** Git only knows the rules on the real disk, and an earlier step may have changed them. */
  private async changedIgnoreRules(names: readonly string[]) {
    const changes = { added: [] as ((name: string) => boolean)[], removed: [] as ((name: string) => boolean)[] };
    for (const file of new Set(names.filter((name) => path.basename(name) === '.gitignore'))) {
      const real = this.isNew ? undefined : this.prediction.context.workspace.read(this.pathOf(file));
      const [before, after] = [decoded(real), (await this.prediction.disk.readText(this.pathOf(file))) ?? ''];
      if (before === after) continue;
      this.prediction.inexact('an earlier step changes what git ignores');
      const folder = file.slice(0, -'.gitignore'.length);
      const [old, now] = [ignoreRules(before), ignoreRules(after)];
      // A negation may also take back a rule of an outer file.
      const rank = (rules: typeof old, name: string) => {
        const { ignored, unignored } = rules.test(name.slice(folder.length));
        return Number(ignored) - Number(unignored);
      };
      const isInside = (name: string) => name.startsWith(folder) && name !== folder;
      changes.added.push((name) => isInside(name) && rank(now, name) === 1 && rank(old, name) < 1);
      changes.removed.push((name) => isInside(name) && rank(now, name) < rank(old, name));
    }
    return changes;
  }
}

/** A path as git names it. */
export function nameIn(repository: Repository, file: string): string {
  return path.relative(repository.root, file).replaceAll(path.sep, '/');
}

export function pathIn(repository: Repository, name: string): string {
  return path.join(repository.root, name);
}
