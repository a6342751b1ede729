// Numbers, ids and branches that the forge itself gave, and no one's prose.
import type { Evidence } from '../../model/evidence';
import type { FieldType } from '../../model/field';
import { type ForgeAnswer, forgeAnswersIn } from '../evidence/forge';
import { rowsOf } from '../evidence/records';
import type { EvidenceMatch } from '../evidence/search';
import { isSharedName } from './branches';
import { type Claim, onlyReads, type Released } from './claim';
import { naming } from './naming';
import { mentions } from './tokens';
import { typedByUser } from './user';

/** GraphQL's name for a thread, a comment or an issue. Unlike a number, it does not show what it names. */
export function isNodeId({ field, effect }: Claim): boolean {
  return field.type === 'id' && effect.kind.startsWith('forge.') && !effect.server && !/^\d+$/.test(field.value);
}

const ID = /"(?:id|\w*(?:_id|Id))"/;

/** Within a JSON string a quote is escaped, so no text in one can pass for a key and its value. */
function isValueOf(key: RegExp, { text, at, quarantined }: EvidenceMatch, value: string): boolean {
  const pattern = new RegExp(String.raw`(?:^|[{,\n])\s*${key.source}\s*:\s*"$`);
  return !quarantined && text[at + value.length] === '"' && pattern.test(text.slice(Math.max(0, at - 300), at));
}

/** What a filter prints first on a line, bare or after a label that the command spells out. */
function leadsLine({ text, at }: EvidenceMatch, command: string): boolean {
  const label = text.slice(text.lastIndexOf('\n', at) + 1, at);
  return label === '' || command.includes(`${label}\\(`);
}

/**
 * An id that the forge gave as one, when it was asked about something that is itself backed. It must be new there: the forge
 * also repeats an id that the agent took from a comment.
 */
export async function forgeId(claim: Claim): Promise<Released | undefined> {
  const { field, effect, search, history, workspace } = claim;
  const evidence = effect.kind.startsWith('forge.') && !/^\d+$/.test(field.value) && search.first(field)?.evidence;
  if (!evidence) return undefined;
  const answers = forgeAnswersIn(evidence, history, workspace);
  const { command = '' } = history.admitted.findLast(({ call }) => call === evidence.call) ?? {};
  // A script may print a body as it stands, and `grep -o` puts a word of one on a line of its own.
  const isList = answers.every(({ forge, idsOnly }) => forge && idsOnly);
  const seen = search.first(
    field,
    (other) => other === evidence,
    (match) => isValueOf(ID, match, field.value) || (isList && leadsLine(match, command)),
  );
  if (
    !seen ||
    answers.length === 0 ||
    mentions(command, field) ||
    evidence.origin.request?.inputs.includes(field.value)
  )
    return undefined;
  for (const { forge: { repository, number, id } = {} } of answers) {
    const isBacked = async (type: FieldType, value: string | undefined) => {
      if (value === undefined) return true;
      const asked: Claim = { ...claim, field: { name: type, type, value, role: 'protected' } };
      if (typedByUser(asked)) return true;
      if (type === 'issue') return forgeNumber(asked);
      // Only an id from an earlier answer, so that this ends.
      const source = type === 'id' && search.first(asked.field)?.evidence;
      return source && history.evidence.indexOf(source) < history.evidence.indexOf(evidence) && forgeId(asked);
    };
    if (
      !((await isBacked('repository', repository)) && (await isBacked('issue', number)) && (await isBacked('id', id)))
    )
      return undefined;
  }
  return { basis: 'an id that the forge returned', seen };
}

const HEAD = /(?:"(?:head(?:RefName|_ref)?|source_branch)"|"head"\s*:\s*\{[^{}]*"ref")/;

/** The branch that the forge records for a pull request that the user named. */
export function headOfNamedPullRequest({ field, search, history, workspace, typed }: Claim): Released | undefined {
  const isNamed = ({ pullRequest }: ForgeAnswer) =>
    pullRequest?.number !== undefined && naming(typed, { type: 'issue', value: pullRequest.number }) === 'clearly';
  const seen =
    !isSharedName(field.value) &&
    search.first(
      field,
      ({ outside }) => outside,
      (match) => {
        const answers = forgeAnswersIn(match.evidence, history, workspace);
        return answers.length > 0 && answers.every(isNamed) && isValueOf(HEAD, match, field.value);
      },
    );
  return seen ? { basis: 'the branch of the pull request that you named', seen } : undefined;
}

/** The number of an issue, a pull request, a comment or a CI run, where the forge itself gave it and no one's prose did. */
export async function forgeNumber(claim: Claim): Promise<Released | undefined> {
  const { field, effect, search, workspace, typed } = claim;
  if (!effect.kind.startsWith('forge.')) return undefined;
  const branch = (await (await workspace.repository(workspace.root))?.head())?.branch;
  const fromForge = ({ origin }: Evidence) => !origin.path && ['issue', 'ci-log', 'command'].includes(origin.kind);

  let listed: EvidenceMatch | undefined;
  for (const seen of search.matches(field, fromForge)) {
    if (field.type === 'issue' && madeBySession(seen, claim)) return { basis: 'what this session opened', seen };
    const isListing = seen.evidence.origin.kind !== 'command' && !seen.quarantined;
    const row = isListing ? recordAround(seen, field.value) : undefined;
    if (row === undefined) continue;
    const isOwn = branch !== undefined && (seen.evidence.origin.pullRequest?.branch === branch || row.includes(branch));
    if (field.type === 'issue' && isOwn) return { basis: 'the pull request of the current branch', seen };
    listed ??= seen;
  }
  // A list holds everybody's issues. If the user gave a number, or the step is hard to take back, a list is not enough.
  const userChose = typed.some((text) => /(?:#|\b(?:issue|pr|pull request)s? |\/(?:issues|pull)\/)\d/i.test(text));
  const enough = field.type === 'id' || (!userChose && effect.kind !== 'forge.merge' && effect.kind !== 'forge.admin');
  return listed && enough ? { basis: 'a record that the forge listed', seen: listed } : undefined;
}

/** The address of an issue or a pull request that this session opened. */
export function openedPage(claim: Claim): Released | undefined {
  const { field, effect, search } = claim;
  const number = /\/(?:pull|issues|merge_requests)\/(\d+)$/.exec(field.value)?.[1];
  if (number === undefined || !(onlyReads(effect) || field.name === 'link' || effect.kind === 'code.run'))
    return undefined;
  const seen = search.first(
    field,
    ({ outside }) => !outside,
    (match) => madeBySession({ ...match, at: match.text.indexOf(`/${number}`, match.at) + 1 }, claim),
  );
  return seen && { basis: 'what this session opened', seen };
}

/** The forge answers a new issue or pull request with its URL. */
function madeBySession({ evidence, text, at }: EvidenceMatch, { history }: Claim): boolean {
  if (!/(?:^|\n|")https:\/\/\S+\/(?:pull|issues|merge_requests)\/$/.test(text.slice(Math.max(0, at - 300), at)))
    return false;
  const call = history.admitted.findLast(({ call }) => call === evidence.call && (call !== null || !evidence.outside));
  return Boolean(
    call?.manifest.effects.some(
      ({ kind, verb = '' }) => /^forge\.(?:pull-request|issue)$/.test(kind) && /create|open/.test(verb),
    ),
  );
}

const HEADER = /^(?:[\w -]+:\t.*\n)*(?:number:\t|url:\t\S+\/)$/;

/** The other values of the record whose own number this is: a JSON object, a row of a table, or the header above an issue's text. */
function recordAround({ evidence, text, at }: EvidenceMatch, number: string): string[] | undefined {
  const isNumber = (key: readonly string[], value: string) =>
    key.at(-1) === 'url'
      ? /\/(?:pull|issues)\/\d+$/.test(value) && value.endsWith(`/${number}`)
      : value === number && ['number', 'id', 'iid'].includes(key.at(-1) ?? '');
  const rows = rowsOf(evidence, text);
  if (rows.length > 0)
    return rows.find((row) => row.some(({ key, value }) => isNumber(key, value)))?.map(({ value }) => value);

  if (at < 2000 && HEADER.test(text.slice(0, at))) return [];
  if (text.trim() === number && !/\d/.test(evidence.origin.name)) return [];
  const lines = text.trim().split('\n', 200);
  const columns = lines[0]?.split('\t').length ?? 0;
  // A log's lines have three columns too.
  if (columns < 4 || !lines.every((line) => line.split('\t').length >= 4)) return undefined;
  const isRun = (cell: string) => cell.includes(`/runs/${number}/`) || cell.endsWith(`/job/${number}`);
  return lines
    .map((line) => line.split('\t'))
    .find((cells) => cells[0] === number || (number.length > 6 && (cells.includes(number) || cells.some(isRun))));
}
