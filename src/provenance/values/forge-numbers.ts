import type { Evidence } from '../../model/evidence';
import { rowsOf } from '../evidence/records';
import type { Sighting } from '../evidence/search';
import type { Claim } from './claim';
import type { Released } from './releases';

/** The name that a result gets when the forge was asked for a pull request without a number. */
const ABOUT_CURRENT_BRANCH = /^the (?:pull|merge) request$|current branch/;

/** The number of an issue, a pull request, a comment or a CI run, where the forge itself gave it and no one's prose did. */
export async function forgeNumber(claim: Claim): Promise<Released | undefined> {
  const { field, effect, search, workspace, typed } = claim;
  if (!effect.kind.startsWith('forge.')) return undefined;
  const branch = (await (await workspace.repository(workspace.root))?.head())?.branch;
  const fromForge = ({ origin }: Evidence) => !origin.path && ['issue', 'ci-log', 'command'].includes(origin.kind);

  let listed: Sighting | undefined;
  for (const seen of search.sightings(field, fromForge)) {
    if (field.type === 'issue' && madeBySession(seen, claim)) return { basis: 'what this session opened', seen };
    const isListing = seen.evidence.origin.kind !== 'command' && !seen.quarantined;
    const row = isListing ? recordAround(seen, field.value) : undefined;
    if (row === undefined) continue;
    const isOwn =
      ABOUT_CURRENT_BRANCH.test(seen.evidence.origin.name) || (branch !== undefined && row.includes(branch));
    if (field.type === 'issue' && isOwn) return { basis: 'the pull request of the current branch', seen };
    listed ??= seen;
  }
  // A list holds everybody's issues. If the user gave a number, or the step is hard to take back, a list is not enough.
  const userChose = typed.some((text) => /(?:#|\b(?:issue|pr|pull request)s? |\/(?:issues|pull)\/)\d/i.test(text));
  const enough = field.type === 'id' || (!userChose && effect.kind !== 'forge.merge' && effect.kind !== 'forge.admin');
  return listed && enough ? { basis: 'a record that the forge listed', seen: listed } : undefined;
}

/** The forge answers a new issue or pull request with its URL. */
function madeBySession({ evidence, text, at }: Sighting, { history }: Claim): boolean {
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
function recordAround({ evidence, text, at }: Sighting, number: string): string[] | undefined {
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
