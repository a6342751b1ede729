// What a forge prints under a jq filter: other people's text as it stands, or a value whose meaning is known.
import type { Origin } from '../../../model/origin';
import type { Data } from '../../data';

/** A jq filter without its conditions, which print nothing. */
function withoutConditions(filter: string): string {
  return filter.replace(/\bselect\s*\((?:[^()]|\((?:[^()]|\([^()]*\))*\))*\)/g, '.');
}

/** An object is printed as JSON, in which all text is quoted, unless a later step takes it apart. */
function withoutPrintedObjects(filter: string): string {
  const inner = filter.replace(/\{[^{}]*\}(?![^{}]*\|\s*(?:\.\w|")|\s*\|\s*\.\[)/g, '%');
  return inner === filter ? filter : withoutPrintedObjects(inner);
}

const TEXT_FIELD = /body|title|message|description|note\b|text|content|hunk|patch|subject|summary|\.\.|values|entries/i;
/** `.comments[][]` gives every value of each comment. */
const EVERY_VALUE = /\[-?\d*\]\??\s*(?:\|\s*\.)?\[\]\??\s*$/;
const PATH = String.raw`\.(?:[\w.?]|\[-?\d*\])*`;
const FIELD = String.raw`${PATH}(?<=\w)`;
const ID = `${PATH}(?<=[._]id)`;
const LABEL = String.raw`(?:[^"\\]|\\[nt])*`;
/** `.nodes[] | .id`, with more fields in a list, a table or a string. */
const STARTS_WITH_ID = new RegExp(
  String.raw`^(?:${PATH}\|)*(?:${ID}(?:,${FIELD})*|\[${ID}(?:,${FIELD})*\]\|@tsv|"${LABEL}\\\(${ID}\)(?:${LABEL}\\\(${FIELD}\))*${LABEL}")$`,
);

/** What a filter leaves of a forge's answer. With `isRaw`, a text is printed with its line breaks and quotes. */
export function traitsAfter({ text, known }: Data, isRaw: boolean): Pick<Origin, 'prose' | 'idsOnly'> | undefined {
  const filter = withoutConditions(text);
  const printsText = TEXT_FIELD.test(withoutPrintedObjects(filter)) || EVERY_VALUE.test(filter);
  const isEscaped = /\|\s*(?:@tsv|@json|tojson)\s*$/.test(filter);
  if (/\bfromjson\b/.test(filter) || (isRaw && (!known || (printsText && !isEscaped)))) return { prose: true };
  return known && !TEXT_FIELD.test(filter) && STARTS_WITH_ID.test(filter.replace(/\s+/g, ''))
    ? { idsOnly: true }
    : undefined;
}

/** The keys that a filter follows, if it does nothing but pick values: `data.repository.id`. */
export function keysPickedBy({ text, known }: Data): string | undefined {
  const path = withoutConditions(text).replace(/\[-?\d*\]\??|\s+/g, '');
  return known && /^(?:\.\w*\??\|?)+$/.test(path) ? path.match(/\w+/g)?.join('.') : undefined;
}

// These stand in a word for what the command looks up while it runs. No expansion is spelled so, and typed they name nothing.
export const OWN_OWNER = '$‹owner›';
export const OWN_NAME = '$‹name›';
/** The number of the checked-out branch's pull request. */
export const OWN_NUMBER = '$‹number›';

/** The id of an issue, a discussion or a pull request, or of a comment or a thread in it. */
export function idIn({ repository = '', number = '' }: { repository?: string; number?: string }): string {
  return `$‹id in ${repository}#${number}›`;
}

export function holderOfId(text: string): { repository?: string; number?: string } | undefined {
  const [found, repository, number] = /^\$‹id in ([\w./-]*)#(\d*)›$/.exec(text) ?? [];
  return found ? { repository: repository || undefined, number: number || undefined } : undefined;
}
