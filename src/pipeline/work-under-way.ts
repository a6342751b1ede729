import type { SessionHistory } from '../ledger/session';
import type { Capability } from '../model/capability';
import type { Decision } from '../model/decision';
import type { AttributedEffect } from '../model/manifest';
import { escapeRegExp } from '../model/text';
import type { Workspace } from '../model/workspace';

/** What `gh` and `glab` print for a branch that has none. A pipe can hide their exit status. */
const NONE_FOUND = /\bno (open )?(pull|merge) requests? (found|available)/i;

/** What a session has seen of the pull request of one branch. */
interface PullRequest {
  numbers: Set<string>;
  openedHere: boolean;
}

/**
 * Once a session has read the pull request of the published branch that is checked out, pushing that branch and replying
 * there need no request. Nor does editing a pull request that it opened, or removing a file that it made. That rests on no
 * words of the user's, so it holds in any language.
 */
export async function withWorkUnderWay(
  effects: AttributedEffect[],
  cwd: string,
  workspace: Workspace,
  history: SessionHistory,
): Promise<AttributedEffect[]> {
  const granted: AttributedEffect[] = [];
  for (const effect of effects) {
    const isOpen = effect.stakes === 'routine' && !effect.capability && !effect.forbiddenByUser;
    const work = isOpen
      ? (ownFileOf(effect, history) ?? (await branchCarriedOn(effect, cwd, workspace, history)))
      : undefined;
    granted.push(work === undefined ? effect : { ...effect, capability: capabilityFor(work) });
  }
  return granted;
}

function ownFileOf({ kind, path, paths }: AttributedEffect, history: SessionHistory): string | undefined {
  if (kind !== 'file.delete' || path === undefined || paths) return undefined;
  return history.writtenAt(path) !== undefined && history.madeByAgent(path) ? path : undefined;
}

async function branchCarriedOn(effect: AttributedEffect, cwd: string, workspace: Workspace, history: SessionHistory) {
  const { kind, updatesBranch, fields } = effect;
  if (history.pullRequestCalls.length === 0) return undefined;
  if (updatesBranch !== undefined) return pullRequestOf(updatesBranch, history) && updatesBranch;
  if (kind !== 'forge.comment' && (kind !== 'forge.pull-request' || !/^(edit|ready)$/.test(effect.verb ?? '')))
    return undefined;

  const repository = await workspace.repository(cwd);
  const number = fields.find(({ type }) => type === 'issue')?.value;
  const branch = branchOpenedAs(number, history) ?? (await repository?.head())?.branch;
  if (!repository || branch === undefined) return undefined;
  const pullRequest = pullRequestOf(branch, history);
  if (!pullRequest || (kind === 'forge.pull-request' && !pullRequest.openedHere)) return undefined;
  const [refs, remotes] = [await repository.refs(), await repository.remotes()];
  const isPublished =
    pullRequest.openedHere || [...remotes.keys()].some((name) => refs.has(`refs/remotes/${name}/${branch}`));
  const isThere = fields.every(({ type, value, role, inWorkspace, authority }) => {
    if (type === 'issue') return pullRequest.numbers.has(value);
    if (type === 'ref') return value === branch;
    // GitHub's GraphQL names a review thread by its id alone.
    if (type === 'id') return value.startsWith('PRR') || number !== undefined;
    return role === 'opaque' || type !== 'repository' || inWorkspace || authority === 'workspace';
  });
  return isPublished && isThere ? branch : undefined;
}

/** The branch of the pull request with this number, if the session opened it. It may be checked out elsewhere. */
function branchOpenedAs(number: string | undefined, history: SessionHistory): string | undefined {
  if (number === undefined) return undefined;
  const branches = history.pullRequestCalls
    .filter(opensPullRequest)
    .flatMap(({ outputs }) => outputs.flatMap(({ pullRequest }) => pullRequest?.branch ?? []));
  return branches.find((branch) => pullRequestOf(branch, history)?.numbers.has(number));
}

function opensPullRequest({ manifest }: Pick<Decision, 'manifest'>): boolean {
  return manifest.effects.some(({ kind, verb }) => kind === 'forge.pull-request' && verb === 'create');
}

function pullRequestOf(branch: string, history: SessionHistory): PullRequest | undefined {
  // "head: fix/cart", `"headRefName":"fix/cart"`, `"head":{"label":"acme:fix/cart"`, "Switched to branch 'fix/cart'".
  const namesHead = new RegExp(
    `(?:head\\w*|source.?branch|to (?:a new )?branch|into \\S+ from)\\W+(?:(?:label|ref)\\W+)?(?:[\\w-]+:)?${escapeRegExp(branch)}(?![\\w/.-])`,
    'i',
  );
  let found: PullRequest | undefined;
  for (const { call, outputs, manifest } of history.pullRequestCalls) {
    const printed = history.evidence.filter((evidence) => call !== null && evidence.call === call);
    const text = printed.map(({ blob }) => history.text(blob) ?? '').join('\n');
    const read = outputs.flatMap(({ pullRequest }) => pullRequest ?? []);
    // Of several that one call printed, the text does not say which has this branch.
    const isOnly = new Set(read.map(({ number }) => number)).size === 1;
    const printedNumber = /(?:\/(?:pull|merge_requests)\/|\bnumber"?:\s*|^#?(?=\d+(?:\t|\s*$)))(\d+)/.exec(text)?.[1];
    const own = read.filter(({ branch: named, searched }) =>
      named === undefined ? isOnly && namesHead.test(text) : named === branch && (printedNumber || !searched),
    );
    if (own.length === 0 || NONE_FOUND.test(text)) continue;
    found ??= { numbers: new Set(), openedHere: false };
    found.openedHere ||= opensPullRequest({ manifest });
    for (const { number = printedNumber } of own) if (number) found.numbers.add(number);
  }
  return found;
}

function capabilityFor(work: string): Capability {
  return { id: `work-under-way:${work}`, from: 'work-under-way', budget: null, sequence: 0, coversLoss: false };
}
