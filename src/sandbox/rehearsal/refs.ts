import fs from 'node:fs';
import path from 'node:path';
import { inflateSync } from 'node:zlib';
import type { RefChange } from '../../model/delta';
import type { Repository } from '../../model/repository';
import { attempt } from '../../workspace/disk';
import type { Rehearsal } from './rehearse';

/** In git's folder, what is settings or code. All else is git's record of the work, which a delta shows as refs. */
const SETTINGS = /^((modules|worktrees)\/.*\/)?(hooks|info|config(\.worktree)?|commondir|gitdir|alternates)(\/|$)/;

export function isGitRecord(file: string, { commonFolder }: Repository): boolean {
  const name = path.relative(commonFolder, file);
  return name !== '' && !name.startsWith('..') && !SETTINGS.test(name) && !name.startsWith('objects/info/alternates');
}

/** The refs that a rehearsal moved, read from git's files. Nothing where those do not tell. */
export function movedRefs({ steps, contents }: Rehearsal, repository: Repository): RefChange[] | undefined {
  const { root, gitFolder, commonFolder } = repository;
  const changed = new Map(steps.map((step) => [path.relative(commonFolder, step.path), step]));
  if ([...changed.keys()].some((name) => name.startsWith('reftable/'))) return undefined;
  const bytesOf = (name: string, side: 'before' | 'after') => {
    const step = changed.get(name);
    if (!step) return attempt(() => fs.readFileSync(path.join(commonFolder, name)));
    const state = step[side];
    return state?.type === 'file' ? Buffer.from(contents.get(state.blob) ?? []) : undefined;
  };
  const packedOn = (side: 'before' | 'after') => {
    const lines = (bytesOf('packed-refs', side) ?? '').toString().matchAll(/^([\da-f]+) (refs\/.*)$/gm);
    return new Map([...lines].map(([, id = '', name = '']) => [name, id]));
  };
  const packed = { before: packedOn('before'), after: packedOn('after') };
  const names = new Set([
    'HEAD',
    ...[...changed.keys()].filter((name) => name.startsWith('refs/')),
    ...(changed.has('packed-refs') ? [...packed.before.keys(), ...packed.after.keys()] : []),
  ]);

  const refs: RefChange[] = [];
  for (const name of names) {
    const file = name === 'HEAD' ? path.relative(commonFolder, path.join(gitFolder, name)) : name;
    const on = (side: 'before' | 'after') => bytesOf(file, side)?.toString().trim() ?? packed[side].get(name) ?? null;
    const [before, after] = [on('before'), on('after')];
    if (before === after) continue;
    if (after !== null && !/^([\da-f]{40,64}|ref: refs\/\S+)$/.test(after)) return undefined;
    const object = `objects/${after?.slice(0, 2)}/${after?.slice(2)}`;
    const made = changed.get(object)?.before === null ? bytesOf(object, 'after') : undefined;
    // The id of a new commit depends on the time, so it is known by its tree. A new tag object has no such name.
    const tree = made && treeOf(made);
    if (made && !tree) return undefined;
    refs.push({ repository: root, name, before, after: tree ? { tree } : after });
  }
  return refs;
}

function treeOf(looseObject: Buffer): string | undefined {
  const text = attempt(() => inflateSync(looseObject, { maxOutputLength: 1024 * 1024 }).toString()) ?? '';
  return /^commit \d+\0tree ([\da-f]+)\n/.exec(text)?.[1];
}
