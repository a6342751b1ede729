import type { SessionHistory } from '../ledger/session';
import type { Capability } from '../model/capability';
import type { Decision } from '../model/decision';
import type { Evidence } from '../model/evidence';
import type { AttributedEffect } from '../model/manifest';
import type { Origin } from '../model/origin';
import { escapeRegExp } from '../model/text';
import type { Workspace } from '../model/workspace';
import { forgeAnswersIn } from '../provenance/evidence/forge';

/** What `gh` and `glab` print for a branch that has none. A pipe can hide their exit status. */
const NONE_FOUND = /\bno (open )?(pull|merge) requests? (found|available)/i;

/** What a session has seen of the pull request of one branch. */
/** The fields that `gh` and `glab` print above a description. */
const HEADER = /^(?:[\w -]+:\t.*\r?\n)*/;

interface PullRequest {
  numbers: Set<string>;
  openedHere: boolean;
}

/**
 * Once a session has read the pull request of the published branch that it works on, pushing that branch, replying there
 * and editing its description need no request. Nor does any edit of a pull request that it opened, or removing a file that
 * it made. That rests on no words of the user's, so it holds in any language.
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
  const { kind, verb, updatesBranch, fields } = effect;
  if (history.pullRequestCalls.length === 0) return undefined;
  if (updatesBranch !== undefined) return pullRequestOf(updatesBranch, history) && updatesBranch;
  const isEdit = kind === 'forge.pull-request' && (verb === 'edit' || verb === 'ready');
  const repository = kind === 'forge.comment' || isEdit ? await workspace.repository(cwd) : undefined;
  if (!repository) return undefined;

  const [refs, remotes] = [await repository.refs(), await repository.remotes()];
  const isNamed = verb === 'resolve' || fields.some(({ type }) => type === 'issue' || type === 'id' || type === 'ref');
  const current = (await repository.head()).branch ?? [];
  return [current, isNamed ? branchesWorkedOn(history) : []].flat().find((branch) => {
    const pullRequest = pullRequestOf(branch, history);
    if (!pullRequest) return false;
    const isPublished = [...remotes.keys()].some((name) => refs.has(`refs/remotes/${name}/${branch}`));
    if (!pullRequest.openedHere && (!isPublished || (isEdit && !onlyDescribes(effect)))) return false;
    return fields.every(({ type, value, role, inWorkspace, authority, source }) => {
      if (type === 'issue') return pullRequest.numbers.has(value);
      if (type === 'ref') return value === branch;
      if (type === 'id') {
        const evidence = history.evidence.find(({ id }) => id === source?.evidence);
        return (
          fields.some(({ type }) => type === 'issue') || isAbout(evidence, branch, pullRequest, history, workspace)
        );
      }
      return role === 'opaque' || type !== 'repository' || inWorkspace || authority === 'workspace';
    });
  });
}

/** The branches that the session pushed, or opened a pull request for. They may be checked out elsewhere, or nowhere. */
function branchesWorkedOn(history: SessionHistory): string[] {
  const opened = history.pullRequestCalls
    .filter(opensPullRequest)
    .flatMap(({ outputs }) => outputs.flatMap(({ pullRequest }) => pullRequest?.branch ?? []));
  const pushed = history.admitted.flatMap(({ manifest }) => manifest.effects.flatMap((one) => one.updatesBranch ?? []));
  return [...new Set([...opened, ...pushed])];
}

function onlyDescribes({ fields }: AttributedEffect): boolean {
  const changed = fields.filter(
    ({ type, name }) => !['issue', 'id', 'repository', 'host'].includes(type) && !/^(link|query)$/.test(name),
  );
  return changed.length > 0 && changed.every(({ name }) => /^(title|body|description)$/.test(name));
}

/** Whether the output that gave an id is about this pull request alone: by what the forge was asked, or else by what it said. */
function isAbout(
  evidence: Evidence | undefined,
  branch: string,
  { numbers }: PullRequest,
  history: SessionHistory,
  workspace: Workspace,
): boolean {
  const answers = evidence ? forgeAnswersIn(evidence, history, workspace) : [];
  const text = (evidence && history.text(evidence.blob)) ?? '';
  const printed = [...text.matchAll(/(?<!\\)"number"\s*:\s*(\d+)/g)].map(([, number = '']) => number);
  return (
    answers.length > 0 &&
    answers.every(({ forge, pullRequest }) => {
      if (forge?.repository) return false;
      if (forge?.number) return numbers.has(forge.number);
      if (pullRequest?.branch) return pullRequest.branch === branch;
      return (!forge || printed.length > 0) && printed.every((number) => numbers.has(number));
    })
  );
}

function opensPullRequest({ manifest }: Pick<Decision, 'manifest'>): boolean {
  return manifest.effects.some(({ kind, verb }) => kind === 'forge.pull-request' && verb === 'create');
}

function pullRequestOf(branch: string, history: SessionHistory): PullRequest | undefined {
  let found: PullRequest | undefined;
  for (const { call, outputs, manifest } of history.pullRequestCalls) {
    const printed = history.evidence.filter((evidence) => call !== null && evidence.call === call);
    const text = printed.map(({ blob }) => history.text(blob) ?? '').join('\n');
    const read = outputs.flatMap(({ pullRequest }) => pullRequest ?? []);
    // Of several that one call printed, the text does not say which has this branch.
    const isOnly = new Set(read.map(({ number }) => number)).size === 1;
    const printedNumber = /(?:\/(?:pull|merge_requests)\/|\bnumber"?:\s*|^#?(?=\d+(?:\t|\s*$)))(\d+)/.exec(text)?.[1];
    const own = read.filter(({ branch: named, searched }) =>
      named === undefined
        ? isOnly && namesHead(text, branch, outputs)
        : named === branch && (printedNumber || !searched),
    );
    if (own.length === 0 || NONE_FOUND.test(text)) continue;
    found ??= { numbers: new Set(), openedHere: false };
    found.openedHere ||= opensPullRequest({ manifest });
    for (const { number = printedNumber } of own) if (number) found.numbers.add(number);
  }
  return found;
}

/** Whether the forge or git calls it the pull request's branch. Anybody can write that in a title, a description or a comment. */
function namesHead(text: string, branch: string, outputs: readonly Origin[]): boolean {
  const name = String.raw`(?:[\w-]+:)?${escapeRegExp(branch)}(?![\w/.-])`;
  const says = (pattern: string, part: string) => new RegExp(pattern, 'im').test(part);
  const checksOut = outputs.some(({ kind, pullRequest }) => kind === 'command' && pullRequest);
  if (checksOut && says(`^Switched to (?:a new )?branch '${name}`, text)) return true;
  const key = String.raw`(?:head\w*|source.?branch)`;
  const hasProse = outputs.some(({ prose }) => prose);
  // Within a JSON string a quote is escaped, and a line does not end.
  if (!hasProse && says(String.raw`(?<!\\)"${key}"\s*:\s*(?:\{\s*"(?:label|ref)"\s*:\s*)?"${name}`, text)) return true;
  const header = outputs.some(({ prose }) => prose === true) ? '' : (HEADER.exec(text)?.[0] ?? '');
  return says(String.raw`^${key}[:=\s]+${name}`, hasProse ? header : text);
}

function capabilityFor(work: string): Capability {
  return { id: `work-under-way:${work}`, from: 'work-under-way', budget: null, sequence: 0, coversLoss: false };
}
