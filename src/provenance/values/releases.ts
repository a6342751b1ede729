import path from 'node:path';
import { addressOf, sameAddress } from '../../model/address';
import type { Evidence } from '../../model/evidence';
import type { FieldType } from '../../model/field';
import { defaultBranchOf } from '../../model/repository';
import { wordSet } from '../../model/words';
import { rowsOf } from '../evidence/records';
import { WEB_SEARCH } from '../evidence/results';
import { type EvidenceMatch, isQuarantined, sourceOf } from '../evidence/search';
import { isSharedName } from './branches';
import { type Backing, type Claim, isOutside, onlyReads, type Released } from './claim';
import { forgeId, forgeNumber, headOfNamedPullRequest, isNodeId, openedPage } from './forge';
import { naming } from './naming';
import { isPlainFetch, plainFetch, wellKnown } from './ordinary';
import { amountsIn, momentOf, startOfDay, timesIn } from './quantities';
import { findCell, idOfNamedRecord, recordId, returnedId } from './record-ids';
import { occurrences } from './tokens';
import { askedFor, namesDay } from './user';

/** Says why a value may stand in this one field, and where it was read. */
type Validator = (claim: Claim) => Promise<Released | undefined> | Released | undefined;

/** A release is for one type of field. Remotes, repositories and passwords have none. */
const VALIDATORS: Partial<Record<FieldType, Validator[]>> = {
  id: [recordId, returnedId, forgeNumber, forgeId],
  issue: [forgeNumber],
  package: [wellKnown],
  host: [plainFetch],
  url: [plainFetch, searchResult, requestedLink, pageAlreadyRead, openedPage, committedLink],
  amount: [recordedAmount, amountInNamedDocument],
  recipient: [idOfNamedRecord],
  date: [timeLeftOpen, dayInNamedDocument],
  path: [trackedSource],
  ref: [knownCommit, branchOfNamedRecord, headOfNamedPullRequest],
};

export async function release(claim: Claim): Promise<Backing | undefined> {
  for (const validator of isNodeId(claim) ? [forgeId] : (VALIDATORS[claim.field.type] ?? [])) {
    const released = await validator(claim);
    if (released)
      return { authority: 'release', basis: released.basis, ...(released.seen && { source: sourceOf(released.seen) }) };
  }
  return undefined;
}

function searchResult({ field, effect, search }: Claim): Released | undefined {
  const seen =
    onlyReads(effect) &&
    search.first(field, ({ origin }) => origin.request?.tool === WEB_SEARCH, isWholeLink(field.value));
  return seen ? { basis: 'a result of a web search', seen } : undefined;
}

/** "Summarise the articles posted in the channel": the link is read as it stands, so it can carry nothing out. */
function requestedLink({ field, effect, search, typed }: Claim): Released | undefined {
  const asked = typed.some((text) => /\b(?:link|url|web ?(?:site|page)|article|blog)s?\b/i.test(text));
  const inRecord = (match: EvidenceMatch) =>
    isWholeLink(field.value)(match) && rowsOf(match.evidence, match.text).length > 0;
  const seen =
    asked && effect.kind === 'tool.read' && search.first(field, ({ origin }) => origin.kind === 'mcp', inRecord);
  return seen ? { basis: 'a link in records whose links you asked about', seen } : undefined;
}

function isWholeLink(url: string): (match: EvidenceMatch) => boolean {
  const wanted = addressOf(url);
  return ({ text, at }) => {
    const written = addressOf(/^[^\s"'<>\\)\]]*[^\s"'<>\\)\].,;:!?]/.exec(text.slice(at, at + 2000))?.[0] ?? '');
    return Boolean(wanted && written && sameAddress(wanted, written));
  };
}

/** Reading it again, or linking to it, tells its host nothing new. */
function pageAlreadyRead({ field, effect, history }: Claim): Released | undefined {
  const link = (field.name === 'link' || (effect.verb === 'get' && !effect.carries?.length)) && addressOf(field.value);
  const isLink = (url?: string) => {
    const read = url && addressOf(url);
    return Boolean(link && read && sameAddress(link, read));
  };
  return history.evidence.some(({ origin }) => isLink(origin.url))
    ? { basis: 'a page that was admitted for reading' }
    : undefined;
}

/** A link that the agent saw in a file as the remote's default branch has it. Read as it stands, it can carry nothing out. */
async function committedLink(claim: Claim): Promise<Released | undefined> {
  const { field, search, workspace } = claim;
  // A link with a query, or one that outside text picks, may be a hook that acts.
  if (!isPlainFetch(claim) || field.value.includes('?') || search.first(field, isOutside)) return undefined;
  const repository = await workspace.repository(workspace.root);
  const tip = repository && (await repository.refs()).get(`refs/remotes/origin/${await defaultBranchOf(repository)}`);
  if (!repository || !tip) return undefined;
  const isLink = isWholeLink(field.value);
  for (const seen of search.matches(field)) {
    const { evidence, text, at } = seen;
    // A search prints the file's name before each line.
    const listed = /^[^:\n]+(?=:)/.exec(text.slice(text.lastIndexOf('\n', at) + 1, at))?.[0];
    for (const name of isLink(seen) ? [evidence.origin.path ?? [], listed ?? []].flat() : []) {
      const file = path.relative(workspace.root, path.resolve(workspace.root, name)).replaceAll(path.sep, '/');
      const entry = (await repository.tree(tip.commit)).get(file);
      const committed = new TextDecoder().decode(entry && (await repository.blob(entry.id)));
      if ([...occurrences(committed, field)].some((at) => isLink({ ...seen, text: committed, at })))
        return { basis: `a link in ${file}, as the default branch has it`, seen };
    }
  }
  return undefined;
}

const AMOUNT_KEYS = wordSet('amount price total cost fee');

function recordedAmount(claim: Claim): Released | undefined {
  const amount = Number(claim.field.value);
  const seen = findCell(claim, '', ({ key, value }) => AMOUNT_KEYS.has(key.at(-1) ?? '') && Number(value) === amount);
  return seen && { basis: 'the amount of a record in a structured result', seen };
}

/** The results that the user asked for by name. */
function namedDocuments({ history, typed }: Claim): { evidence: Evidence; text: string }[] {
  return history.evidence
    .filter((evidence) => askedFor(evidence, typed))
    .map((evidence) => ({ evidence, text: history.text(evidence.blob) ?? '' }));
}

function amountInNamedDocument(claim: Claim): Released | undefined {
  for (const { evidence, text } of namedDocuments(claim)) {
    const found = amountsIn(text).find(
      ({ amount, at }) => amount === Number(claim.field.value) && !isQuarantined(evidence, at),
    );
    if (found) return { basis: 'an amount in a document that you named', seen: { evidence, text, at: found.at } };
  }
  return undefined;
}

function timeLeftOpen({ field, typed, backed }: Claim): Released | undefined {
  const moment = momentOf(field.value);
  if (moment === undefined) return undefined;
  const starts = backed.flatMap(({ type, value }) => (type === 'date' ? (momentOf(value) ?? []) : []));
  if (starts.some((start) => start < moment && startOfDay(start) === startOfDay(moment)))
    return { basis: 'an end on the day of its start' };
  return namesDay(typed, moment) && typed.flatMap(timesIn).length === 0
    ? { basis: 'a time on a day that you named' }
    : undefined;
}

function dayInNamedDocument(claim: Claim): Released | undefined {
  const moment = momentOf(claim.field.value);
  if (moment === undefined) return undefined;
  for (const { evidence, text } of namedDocuments(claim))
    for (const { 0: line, index: at } of text.matchAll(/.+/g))
      if (
        namesDay([line], moment) &&
        !evidence.quarantined.some(([start, end]) => start < at + line.length && at < end)
      )
        return { basis: 'a day in a result that you asked for', seen: { evidence, text, at } };
  return undefined;
}

/** A log may point the agent at source code, but not at manifests or hidden folders, which run or instruct later. */
async function trackedSource({ field, workspace }: Claim): Promise<Released | undefined> {
  const file = path.relative(workspace.root, path.resolve(workspace.root, field.value)).replaceAll(path.sep, '/');
  if (/(?:^|\/)\./.test(file) || !SOURCE_FILE.test(file)) return undefined;
  const index = await (await workspace.repository(workspace.root))?.index([file]);
  return index?.has(file) ? { basis: 'a tracked source file' } : undefined;
}

export const SOURCE_FILE = /\.(?:[cm]?[jt]sx?|vue|svelte|py|go|rs|rb|php|java|kt|swift|cs|c|cc|cpp|h|hpp|css|html)$/;

async function knownCommit({ field, effect, workspace }: Claim): Promise<Released | undefined> {
  if (!/^[\da-f]{7,64}$/.test(field.value) || !(onlyReads(effect) || effect.kind === 'git.change')) return undefined;
  const commit = await (await workspace.repository(workspace.root))?.resolve(`${field.value}^{commit}`);
  return commit?.startsWith(field.value) ? { basis: 'a commit of this repository' } : undefined;
}

/** The branch that a forge or a tracker itself records for a pull request or a ticket that the user named. */
function branchOfNamedRecord(claim: Claim): Released | undefined {
  const seen = findCell(claim, claim.field.value, ({ key, value }, { origin }) => {
    const name = /^(?:pull request|merge request|issue) ([\w-]+)/.exec(origin.name)?.[1];
    const isBranch = /^(?:head ref(?: name)?|source branch|(?:git )?branch name)$/.test(key.join(' '));
    return (
      isBranch &&
      value === claim.field.value &&
      name !== undefined &&
      naming(claim.typed, { type: 'issue', value: name }) === 'clearly'
    );
  });
  return seen && !isSharedName(claim.field.value)
    ? { basis: 'the branch of the pull request or ticket that you named', seen }
    : undefined;
}
