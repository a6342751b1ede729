import fs from 'node:fs';
import path from 'node:path';
import type { RefChange } from '../../model/delta';
import { remember } from '../../model/recent';
import type { Repository } from '../../model/repository';
import { messageOf } from '../../model/text';
import { attempt } from '../disk';
import { openRepository } from '../git';
import { runGit } from '../git/run';
import { filesAt, statOf } from './files';

/** Each stash counts as a ref of its own, so that one dropped from the middle of the list can come back. */
const STASH = 'stash ';

export type RefStates = ReadonlyMap<string, string>;

/** With more loose refs than this, asking git is quicker than reading them. */
const MOST_LOOSE = 200;
const MOST_REMEMBERED = 64;
const lastSeen = new Map<string, { stamp: string; states: RefStates }>();

/** HEAD, every ref and every stash of a repository. Nothing if it is none. */
export async function refStates(root: string, home?: string): Promise<RefStates | undefined> {
  const repository = await openRepository(root, home);
  if (!repository) return undefined;
  const stamp = stampOf(repository);
  const seen = lastSeen.get(root);
  if (seen && seen.stamp === stamp) return seen.states;
  const [{ branch, commit }, refs, stashes] = await Promise.all([
    repository.head(),
    repository.refs(),
    repository.stashes(),
  ]);
  const states = new Map([['HEAD', branch ? `ref: refs/heads/${branch}` : (commit ?? '')]]);
  for (const [name, { id, target }] of refs) if (!target) states.set(name, id);
  for (const { id } of stashes.toReversed()) states.set(STASH + id.slice(0, 12), id);
  if (stamp && stamp === stampOf(repository)) remember(lastSeen, root, { stamp, states }, MOST_REMEMBERED);
  return states;
}

/** It changes whenever a ref does, and so saves a git process before and after most commands. */
function stampOf({ gitFolder, commonFolder }: Repository): string | undefined {
  const loose = filesAt(path.join(commonFolder, 'refs'), MOST_LOOSE);
  if (!loose || statOf(path.join(commonFolder, 'reftable'))) return undefined;
  const small = [...loose, path.join(gitFolder, 'HEAD'), path.join(commonFolder, 'logs/refs/stash')];
  const packed = statOf(path.join(commonFolder, 'packed-refs'));
  const texts = small.map((file) => [file, statOf(file)?.isFile() && attempt(() => fs.readFileSync(file, 'utf8'))]);
  return JSON.stringify([texts, packed?.ino, packed?.size, packed?.ctimeMs]);
}

export function refChanges(repository: string, before: RefStates, after: RefStates): RefChange[] {
  return [...new Set([...before.keys(), ...after.keys()])]
    .map((name) => ({ repository, name, before: before.get(name) ?? null, after: after.get(name) ?? null }))
    .filter((change) => change.before !== change.after);
}

export function isStash(name: string): boolean {
  return name.startsWith(STASH);
}

/** Takes back changes of one repository's refs, given newest first, where each ref still is where they left it. */
export async function undoRefs(
  root: string,
  changes: readonly RefChange[],
): Promise<{ refs: RefChange[]; skipped: string[] }> {
  const now = await refStates(root);
  if (!now) return { refs: [], skipped: [`${root} is no longer a repository`] };
  const wanted = new Map(now);
  const left = new Map<string, string>();
  for (const { name, before, after } of changes) {
    const current = wanted.get(name) ?? null;
    if (name === 'refs/stash' || left.has(name) || current === before) continue;
    if (name.startsWith('refs/remotes/')) left.set(name, 'follows a remote, which undo does not change');
    else if (current !== after) left.set(name, 'has moved since');
    else if (before === null) wanted.delete(name);
    else wanted.set(name, before);
  }
  const keep = (name: string, why: string) => {
    const state = now.get(name);
    if (state !== undefined && wanted.get(name) !== state) {
      wanted.set(name, state);
      left.set(name, why);
    }
  };
  if (left.has(branchOf(now))) keep('HEAD', 'is on a branch with later work');
  if (!wanted.has(branchOf(wanted))) keep(branchOf(wanted), 'is checked out');
  if (!commitOf(wanted)) keep('HEAD', 'was on a branch that is gone');

  const refs: RefChange[] = [];
  for (const change of refChanges(root, now, wanted))
    await setRef(change).then(
      () => refs.push(change),
      (error) => left.set(change.name, `could not be moved (${messageOf(error)})`),
    );
  const [from, to] = [commitOf(now), commitOf((await refStates(root)) ?? now)];
  // The index follows HEAD. Git refuses if that would overwrite something staged since.
  if (from && to && from !== to)
    await runGit({ root }, ['read-tree', '-m', '-i', from, to]).catch(() => left.set('The index', 'has changed since'));
  return { refs, skipped: [...left].map(([name, why]) => `${name} ${why}`) };
}

function branchOf(states: RefStates): string {
  return states.get('HEAD')?.match(/^ref: (.*)/)?.[1] ?? 'HEAD';
}

function commitOf(states: RefStates): string | undefined {
  return states.get(branchOf(states));
}

async function setRef({ repository: root, name, before, after }: RefChange): Promise<unknown> {
  const git = async (...args: string[]) => (await runGit({ root }, args)).toString().trim();
  if (typeof after === 'string' && after.startsWith('ref: '))
    return git('symbolic-ref', '-m', 'writ undo', 'HEAD', after.slice(5));
  if (name === 'HEAD') return git('update-ref', '--no-deref', '-m', 'writ undo', 'HEAD', String(after));
  if (!isStash(name))
    return after === null
      ? git('update-ref', '-d', name, before ?? '')
      : git('update-ref', '-m', 'writ undo', name, String(after), before ?? '');
  if (typeof after === 'string')
    return git('stash', 'store', '-m', await git('show', '-s', '--format=%s', after), after);
  const stashes = (await git('rev-list', '--walk-reflogs', 'refs/stash', '--')).split('\n');
  return git('stash', 'drop', `stash@{${stashes.indexOf(before ?? '')}}`);
}
