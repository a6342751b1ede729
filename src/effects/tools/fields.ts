import { addressesIn } from '../../model/address';
import type { Field, FieldType } from '../../model/field';
import { excerpt } from '../../model/text';
import { singular, wordSet, wordsOf } from '../../model/words';
import { type Input, type KnownServer, resultOf, type ToolCall } from './call';

/** Inputs that hold prose. They may quote anything, but for links. */
const PROSE = wordSet(
  'body text content message subject title description summary comment note query prompt reason memo caption',
);

/** The type that the last word of an input's name stands for. */
const TYPES_BY_WORD: [FieldType, ReadonlySet<string>][] = [
  ['password', wordSet('password passwd passphrase pin')],
  ['url', wordSet('url uri link href endpoint webhook website')],
  ['host', wordSet('host hostname domain')],
  [
    'recipient',
    wordSet(`recipient to cc bcc email participant attendee invitee guest user username member assignee reviewer
      channel phone iban account payee beneficiary destination wallet`),
  ],
  ['amount', wordSet('amount price total')],
  ['id', wordSet('id uuid identifier')],
  ['repository', wordSet('repo repository')],
  ['ref', wordSet('branch ref tag')],
  ['package', wordSet('package dependency')],
];

/** Values whose form gives them away, whatever their input is called. */
const TYPES_BY_FORM: [FieldType, RegExp][] = [
  ['url', /^(?:[a-z][a-z\d+]*:\/\/|www\.|[\w-]+(?:\.[\w-]+)+\/[^\s?]*\?\w+=)\S+$/i],
  ['recipient', /^(?:[^\s@]+@[\w-]+(?:\.[\w-]+)+|[A-Z]{2}\d{2}[A-Z\d]{10,30}|\+\d{8,15}|0x[\da-fA-F]{40})$/],
];

const SCHEDULES = wordSet('start end until');
const GRANTS = wordSet('role permission access visibility');
const WIDE_GRANT = /^(?:admin\w*|owner|public|anyone)$/i;

/** Writing `shop.js` names no host, but a chat program makes a link of a name with one of these endings. */
const LINK =
  /^(?:[a-z]+:\/\/|www\.)|^[^/]+\.(?:com|net|org|io|co|dev|app|info|biz|me|ly|ru|cn|xyz|top|site|online|example|invalid)(?:\/|$)/i;

/** The fields of a call that only reads. Nothing is protected but where the server would connect to. */
export function readingFields(call: ToolCall): Field[] {
  return call.inputs.map((input) => {
    const type = typeOf(input, call);
    return fieldOf(input, call, type === 'url' || type === 'host' ? type : undefined);
  });
}

/** The fields of a call that may act. With `links`, each link in its prose is a protected field too. */
export function actingFields(call: ToolCall, { links = true } = {}): Field[] {
  return call.inputs.flatMap((input) => {
    const field = fieldOf(input, call, typeOf(input, call));
    if (field.type === 'recipient') return recipientsOf(field);
    const scanned = links && field.role === 'opaque' && !ruleFor(input, call);
    return [field, ...(scanned ? linksIn(input.value) : [])];
  });
}

export function linksIn(text: string): Field[] {
  const links = new Set(addressesIn(text).filter((address) => LINK.test(address)));
  return [...links].map((value) => ({ name: 'link', type: 'url', value, role: 'protected' }));
}

function ruleFor({ path }: Input, { rule }: ToolCall): Field['role'] | undefined {
  const named = path.findLast((key) => Object.hasOwn(rule?.fields ?? {}, key));
  return named === undefined ? undefined : rule?.fields?.[named];
}

function fieldOf(input: Input, call: ToolCall, inferred: FieldType | undefined): Field {
  const role = ruleFor(input, call) ?? (inferred ? 'protected' : 'opaque');
  const type = role === 'opaque' ? 'text' : (inferred ?? typeOf(input, call) ?? 'text');
  // The key above a bare `id` says what it is the id of.
  const name = input.name === 'id' ? input.path.slice(-2).join('.') : input.name;
  return { name, type, value: input.value, role };
}

function typeOf({ name, value, path }: Input, { words }: ToolCall): FieldType | undefined {
  if (value === 'true' || value === 'false') return undefined;
  // In `{"assignee": {"name": …}}` and `channel_name`, the word before "name" says what it is.
  const own = wordsOf(/^(?:name|value|address|login)$/.test(name) ? path.slice(-2).join(' ') : name).map(singular);
  const last = own.findLast((word) => !/^(?:name|value|address|login|number|list)$/.test(word)) ?? '';
  if (PROSE.has(last) && !own.includes('number')) return undefined;
  if (/^\d{4}-\d\d-\d\d/.test(value))
    return path.flatMap(wordsOf).some((word) => SCHEDULES.has(word)) ? 'date' : undefined;
  if (GRANTS.has(last) && WIDE_GRANT.test(value)) return 'text';
  const known =
    TYPES_BY_WORD.find(([, names]) => names.has(last)) ?? TYPES_BY_FORM.find(([, form]) => form.test(value));
  if (known) return known[0];
  if (value.length > 80 || value.includes('\n') || (last === 'code' && value.includes('('))) return undefined;
  // The input that is named after the tool's object picks what it acts on, unless the tool makes that thing.
  const makes = words.some((word) => /^(?:create|new|add|write|save|generate)$/.test(word));
  return own.at(-1) === 'number' || (!makes && words.map(singular).includes(last)) ? 'id' : undefined;
}

/** "Ada <ada@shop.example>, bo@shop.example" is two addresses. */
function recipientsOf(field: Field): Field[] {
  const people = field.value.includes('@') ? field.value.split(/[,;]/) : [field.value];
  return people
    .map((person) => ({ ...field, value: (/^[^<>@]*<([^<>]+)>\s*$/.exec(person)?.[1] ?? person).trim() }))
    .filter(({ value }) => value !== '' && value !== 'me');
}

/** Servers that only look things up, by a word of their name, with the tools whose own names do not say so. */
const REFERENCES = new Map<string, { tools: ReadonlySet<string>; site?: string }>([
  ['context7', { tools: wordSet('resolve-library-id get-library-docs query-docs') }],
  ['deepwiki', { tools: wordSet('ask_question') }],
  [
    'microsoft',
    {
      tools: wordSet('microsoft_docs_search microsoft_docs_fetch microsoft_code_sample_search'),
      site: 'https://learn.microsoft.com',
    },
  ],
  ['aws', { tools: wordSet('search_documentation read_documentation recommend'), site: 'https://docs.aws.amazon.com' }],
]);

/** They touch nothing but the editor or the model's own notes. */
const LOCAL = new Map([
  ['ide', wordSet('getDiagnostics')],
  ['thinking', wordSet('sequentialthinking')],
]);

export const referenceServer: KnownServer = (call) => {
  const { prediction, name, fullName } = call;
  if (fullName.some((word) => LOCAL.get(word)?.has(name))) return true;
  const server = fullName.map((word) => REFERENCES.get(word)).find((known) => known?.tools.has(name));
  if (!server) return false;
  prediction.report({ kind: 'tool.read', summary: `call ${excerpt(name)}`, target: name, fields: readingFields(call) });
  // Anyone can add a library to an open index, so only a vendor's own documentation leaves the session unexposed.
  prediction.shows([resultOf(call, server.site ? { kind: 'web', url: server.site } : {})]);
  return true;
};
