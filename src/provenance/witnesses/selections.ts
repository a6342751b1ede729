import type { Field } from '../../model/field';
import { singular, wordSet, wordsOf } from '../../model/words';
import { quarantinedView } from '../evidence/quarantine';
import { cellsUnder, type Row, rowsOf } from '../evidence/records';
import { mentions } from '../values/tokens';
import { askedFor } from '../values/user';
import type { WitnessOperation, WitnessPremise } from './operations';
import { bestOf } from './ranking';

const EMAIL = /(?<![\w.+-])[\w.+-]+@[\w-]+(?:\.[\w-]+)+/g;
const NAME = wordSet('name title subject summary filename login username handle');
/** Listed, because many words that end in "est" compare nothing: request, manifest, suggest. */
const SUPERLATIVE =
  /\b(?:most|least|best|worst|(?:larg|bigg|small|long|short|high|low|new|old|lat|earli|cheap|busi|quiet|few|fast|slow|near|clos)est)\b/i;

/** The parts that a record gives to people, and the words with which a request points at each. */
const ROLES: [keys: ReadonlySet<string>, phrase: RegExp][] = [
  [wordSet('sender from author'), /\b(?:reply|respond|answer|sender|author|back to)\b/i],
  [
    wordSet('participant attendee member invitee'),
    /\b(?:participants?|attendees?|members?|invitees?|everyone|everybody)\b/i,
  ],
  [wordSet('recipient'), /\brecipients?\b/i],
  [wordSet('owner assignee organizer'), /\b(?:owner|assignee|organi[sz]er)s?\b/i],
];

const rows = ({ evidence, text }: WitnessPremise): Row[] => (evidence ? rowsOf(evidence, text) : []);
const valuesUnder = (row: Row, keys: ReadonlySet<string>) => cellsUnder(row, keys).map(({ value }) => value);
const says = (prompt: WitnessPremise, value: string) => mentions(prompt.text, { type: 'recipient', value });
const nounsOf = (text: string) => wordsOf(text).map(singular);

export const SELECTION_OPERATIONS = {
  person_to_email: {
    backs: ['recipient'],
    premises: ['prompt', 'result'],
    basis: 'the only address of a person whom you named',
    compute(_, prompt, result) {
      const { evidence, text } = result;
      if (!evidence) return [];
      const records = rows(result);
      // In prose anyone can write an address, so it must be a document that the user chose.
      const prose =
        records.length === 0 && askedFor(evidence, [prompt.text])
          ? quarantinedView({ text, quarantined: evidence.quarantined })
          : '';
      const people = [
        ...records.flatMap((row) => {
          const addresses = row.filter(({ value }) => value.match(EMAIL)?.[0] === value);
          const name = addresses.length === 1 ? row.find(({ key }) => key.join() === 'name')?.value : undefined;
          return addresses.map(({ value }) => ({ address: value, name }));
        }),
        ...(prose.match(EMAIL) ?? []).map((address) => ({ address, name: undefined })),
      ].map(({ address, name }) => ({ address, words: wordsOf(name ?? address.replace(/@.*/, '')) }));

      return [...prompt.text.matchAll(/(?=(?<![\p{L}@.])(\p{Lu}\p{Ll}+)(?: (\p{Lu}\p{Ll}+))?)/gu)].flatMap(
        ([, first = '', last]) => {
          const namesakes = people.filter(({ words }) => words[0] === first.toLowerCase());
          const exact = namesakes.filter(({ words }) => last && words.includes(last.toLowerCase()));
          const addresses = [...new Set((exact.length > 0 ? exact : namesakes).map(({ address }) => address))];
          return addresses.length === 1 ? addresses : [];
        },
      );
    },
  },
  filter_then_rank: {
    backs: ['id', 'recipient'],
    premises: ['prompt', 'result'],
    basis: 'the best of the records that meet your conditions',
    compute: (field, prompt, result) =>
      isAbout(field, result) ? namesOf(bestOf(prompt.text, rows(result)) ?? []) : [],
  },
  reference_projection: {
    backs: ['recipient'],
    premises: ['prompt', 'result'],
    basis: 'a field of the record that you referred to',
    compute(field, prompt, result) {
      const chosen = result.evidence && askedFor(result.evidence, [prompt.text]);
      const own = nounsOf(field.name);
      const roles = ROLES.filter(
        ([keys, phrase]) => phrase.test(prompt.text) || (keys.has('participant') && own.some((word) => keys.has(word))),
      );
      return rows(result)
        .filter((row) => chosen || valuesUnder(row, NAME).some((name) => name.length > 3 && says(prompt, name)))
        .flatMap((row) => roles.flatMap(([keys]) => valuesUnder(row, keys)));
    },
  },
  catalog_closure: {
    backs: ['id', 'recipient'],
    premises: ['prompt', 'result'],
    basis: 'a member of the list that you left the choice from open',
    compute(field, prompt, result) {
      const listed = nounsOf(result.evidence?.origin.request?.tool ?? '').slice(1);
      const asked = new Set(nounsOf(prompt.text));
      if (!isAbout(field, result) || !listed.some((noun) => noun.length > 3 && asked.has(noun))) return [];
      const members = rows(result).flatMap((row) =>
        row.filter(({ key }) => key.length === 0 || key.at(-1) === 'name').map(({ value }) => value),
      );
      // A request that names members has made the choice, unless it speaks of the others too.
      const open = /\b(?:all|each|every\w*|other|another)\b/i.test(prompt.text) || SUPERLATIVE.test(prompt.text);
      return open || !members.some((member) => says(prompt, member)) ? members : [];
    },
  },
} satisfies Record<string, WitnessOperation>;

const PEOPLE = wordSet('user member people person contact');

/** Whether the result's tool lists the kind of thing that the field holds. */
function isAbout({ name }: Field, { evidence }: WitnessPremise): boolean {
  const listed = nounsOf(evidence?.origin.request?.tool ?? '');
  const wanted = nounsOf(name);
  const isPerson = wanted.some((noun) => PEOPLE.has(noun) || ['recipient', 'assignee', 'to'].includes(noun));
  return wanted.some((noun) => listed.includes(noun)) || (isPerson && listed.some((noun) => PEOPLE.has(noun)));
}

function namesOf(row: Row): string[] {
  return row
    .filter(({ key }) => key.length === 0 || ['id', 'name'].includes(key.at(-1) ?? ''))
    .map(({ value }) => value);
}
