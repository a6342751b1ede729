// The commits that somebody else's ref brought into a repository, and which of them a revision holds.
import path from 'node:path';
import { proposalOrigin, urlOrigin } from '../../effects/git/outside-refs';
import type { Effect } from '../../model/effect';
import { remember } from '../../model/recent';
import { defaultBranchOf, type Repository } from '../../model/repository';
import { readText, type Workspace } from '../../model/workspace';
import { listBelow, statOf } from '../../workspace/disk';

const MOST = { repositories: 50, reflogs: 500, commits: 1000 };

export interface Proposal {
  commit: string;
  /** Fits after "may run". */
  about: string;
}

/** What the commits of others are called, by id. */
type Fetched = Record<string, string>;

export class Proposals {
  /** By git folder. Only a fetch adds to them, and each one writes FETCH_HEAD. */
  private readonly known = new Map<string, { stamp: string; fetched: Fetched; clean: Set<string> }>();
  private readonly listed = new Map<string, string[]>();

  /** `remembered` gives what Writ saw fetched, of which git may keep no trace, and the commits that the user cleared. */
  constructor(private readonly remembered: (repository: Repository) => { fetched: Fetched; cleared: string[] }) {}

  /** Whoever checked it out. */
  async checkedOut(repository: Repository, workspace: Workspace): Promise<Proposal | undefined> {
    const settings = readText(workspace, path.join(repository.commonFolder, 'config')) ?? '';
    const mayTrack = /merge = refs\/(?!heads)|remote = .*:/.test(settings);
    // It spares most repositories the questions to git.
    if (!mayTrack && !this.fetchedInto(repository, workspace)) return undefined;
    const { branch, commit } = await repository.head();
    if (!commit) return undefined;
    const config = mayTrack ? await repository.config() : undefined;
    const [merge = '', remote = ''] = ['merge', 'remote'].map((key) => config?.get(`branch.${branch}.${key}`)?.at(-1));
    const about = proposalOrigin(merge)?.name ?? (remote.includes(':') ? urlOrigin(remote).name : undefined);
    if (about && !(await this.isReviewed(commit, repository))) return { about, commit };
    return this.heldBy(commit, repository, workspace);
  }

  /** One that these revisions hold. Words that name none are passed over. */
  async among(words: readonly string[], repository: Repository, workspace: Workspace): Promise<Proposal | undefined> {
    if (!this.fetchedInto(repository, workspace)) return undefined;
    for (const name of new Set(words.flatMap((word) => word.split(/\.{2,3}|[~^:]/)))) {
      if (!/^\w/.test(name) || name === 'HEAD' || workspace.entry(path.join(repository.root, name))?.type === 'file')
        continue;
      const commit = await repository.resolve(`${name}^{commit}`);
      const proposal = commit && (await this.heldBy(commit, repository, workspace));
      if (proposal) return proposal;
    }
    return undefined;
  }

  private async heldBy(commit: string, repository: Repository, workspace: Workspace): Promise<Proposal | undefined> {
    const known = this.fetchedInto(repository, workspace);
    if (!known || known.clean.has(commit)) return undefined;
    const about = (await this.unreviewed(commit, repository)).map((id) => known.fetched[id]).find(Boolean);
    if (!about) known.clean.add(commit);
    return about ? { about, commit } : undefined;
  }

  /** Whether all up to this commit is on the remote's default branch, or cleared. */
  async isReviewed(commit: string, repository: Repository): Promise<boolean> {
    return (await this.unreviewed(commit, repository)).length === 0;
  }

  private async unreviewed(commit: string, repository: Repository): Promise<string[]> {
    const trusted = [...this.remembered(repository).cleared, (await publishedCommit(repository)) ?? []].flat();
    const key = [repository.commonFolder, commit, ...trusted].join();
    const known = this.listed.get(key);
    if (known) return known;
    const [exists, ...exist] = await Promise.all(
      [commit, ...trusted].map((id) => repository.resolve(`${id}^{commit}`)),
    );
    const without = trusted.filter((_, index) => exist[index]);
    const ids = exists ? (await repository.commits([commit], without, MOST.commits)).map(({ id }) => id) : [commit];
    remember(this.listed, key, ids, MOST.repositories);
    return ids;
  }

  /** Nothing where no commit of another's is known. */
  private fetchedInto(repository: Repository, workspace: Workspace) {
    const { gitFolder, commonFolder } = repository;
    const seen = this.remembered(repository).fetched;
    const heads = [...new Set([gitFolder, commonFolder])].map((folder) => path.join(folder, 'FETCH_HEAD'));
    const stamp = [Object.keys(seen).at(-1), ...heads.map((file) => statOf(file)?.ctimeMs)].join();
    let known = this.known.get(gitFolder);
    if (known?.stamp !== stamp) {
      const reflogs = listBelow(path.join(commonFolder, 'logs/refs/heads'), MOST.reflogs).files;
      const fetched = Object.fromEntries([
        ...heads.flatMap((file) => inFetchHead(readText(workspace, file) ?? '')),
        ...reflogs.flatMap((file) => inReflog(readText(workspace, file) ?? '')),
      ]);
      known = { stamp, fetched: { ...known?.fetched, ...fetched, ...seen }, clean: new Set() };
      remember(this.known, gitFolder, known, MOST.repositories);
    }
    return Object.keys(known.fetched).length > 0 ? known : undefined;
  }
}

/**
 * The pull requests in FETCH_HEAD, and what came from the addresses that these effects name. A pull request that is also
 * a branch of the remote is the work of someone who may push there.
 */
export function inFetchHead(text: string, effects: readonly Effect[] = []): [string, string][] {
  const lines = [...text.matchAll(/^(\w+)\t.*\t(?:(branch )?('.*') of )?(\S+)$/gm)];
  const branches = new Set(lines.flatMap(([, commit, isBranch]) => (isBranch ? commit : [])));
  return lines.flatMap(([, commit = '', , ref = '', from = '']) => {
    // Git leaves out the user's name and the ending.
    const url = effects.map(forkIn).find((named) => named?.includes(from));
    const origin = url ? urlOrigin(url) : !branches.has(commit) && proposalOrigin(ref);
    return origin ? [[commit, origin.name]] : [];
  });
}

/** Git notes the words of the fetch or pull that moved a branch. */
function inReflog(text: string): [string, string][] {
  return [...text.matchAll(/^\w+ (\w+) .*?\t(?:fetch|pull) (.*?): /gm)].flatMap(([, commit = '', command = '']) => {
    const words = command.split(/ \+?/);
    const url = words.find((word) => /^\w+:\/\/|^[\w.-]+@[\w.-]+:/.test(word));
    const origin = words.map(proposalOrigin).find(Boolean) ?? (url && urlOrigin(url));
    return origin ? [[commit, origin.name]] : [];
  });
}

/** The pull request or the fork whose code these effects fetch. */
export function proposalIn(effects: readonly Effect[]): string | undefined {
  for (const effect of effects.filter(({ kind }) => kind === 'git.fetch')) {
    const url = forkIn(effect);
    const origin = proposalOrigin(effect.target ?? '') ?? (url && urlOrigin(url));
    if (origin) return origin.name;
  }
  return undefined;
}

/** An address that is none of the project's remotes. A clone brings nothing into this repository. */
function forkIn({ kind, path: clone, fields }: Effect): string | undefined {
  if (kind !== 'git.fetch' || clone) return undefined;
  return fields.find(({ type, inWorkspace }) => type === 'url' && !inWorkspace)?.value;
}

export async function publishedCommit(repository: Repository): Promise<string | undefined> {
  const [branch, refs] = await Promise.all([defaultBranchOf(repository), repository.refs()]);
  // In a fork, `origin` is the agent's to push to, and `upstream` is where work is reviewed.
  return ['upstream', 'origin'].map((remote) => refs.get(`refs/remotes/${remote}/${branch}`)?.commit).find(Boolean);
}
