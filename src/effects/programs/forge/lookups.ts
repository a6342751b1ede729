// What a forge prints under a jq filter: other people's text as it stands, or a value whose meaning is known.
import type { Data } from '../../data';

/** A jq filter without its conditions, which print nothing. */
function withoutConditions(filter: string): string {
  return withoutNested(filter.replace(/\bselect\s*\((?:[^()]|\((?:[^()]|\([^()]*\))*\))*\)/g, '.'), /\{[^{}]*\}/g);
}

function withoutNested(text: string, innermost: RegExp): string {
  const shorter = text.replace(innermost, '%');
  return shorter === text ? text : withoutNested(shorter, innermost);
}

const TEXT_FIELD = /body|title|message|description|note\b|text|content|hunk|patch|subject|summary|\.\.|values|entries/i;

/** Whether a filter may print a body or a title with its line breaks and quotes, so that it could pass for a record. */
export function printsProse({ text, known }: Data): boolean {
  return !known || (TEXT_FIELD.test(withoutConditions(text)) && !/\|\s*(?:@tsv|@json|tojson)\s*$/.test(text));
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
