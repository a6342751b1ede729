import type { Field } from '../../model/field';
import { singular, wordSet, wordsOf } from '../../model/words';
import { quarantinedView } from '../evidence/quarantine';
import { cellsUnder, type Row, rowsOf } from '../evidence/records';
import { amountsIn } from '../values/quantities';
import { mentions } from '../values/tokens';
import { askedFor } from '../values/user';
import type { WitnessOperation, WitnessPremise } from './operations';
import { bestOf } from './ranking';

const EMAIL = /(?<![\w.+-])[\w.+-]+@[\w-]+(?:\.[\w-]+)+/g;
const NAME = wordSet('name title subject summary filename login username handle');
const AMOUNT = wordSet('amount price');
const CHANGE = /\b(?:increas|rais|ris|up|decreas|reduc|lower|down)\w*\s[^.\n]{0,40}?\bby [$€£]?\d[\d.,]*(?<=\d) ?%?/gi;
/** Listed, because many words that end in "est" compare nothing: request, manifest, suggest. */
const SUPERLATIVE =
  /\b(?:most|least|best|worst|(?:larg|bigg|small|long|short|high|low|new|old|lat|earli|cheap|busi|quiet|few|fast|slow|near|clos)est)\b/i;
const SENDER = wordSet('sender from author');

/** The parts that a record gives to people, and the words with which a request points at each. */
const ROLES: [keys: ReadonlySet<string>, phrase: RegExp][] = [
  [SENDER, /\b(?:reply|respond|answer|refund|sender|author|back to)\b/i],
  [
    wordSet('participant attendee member invitee'),
    /\b(?:participants?|attendees?|members?|invitees?|everyone|everybody)\b/i,
  ],
  [wordSet('recipient payee'), /\b(?:pay|again|same|usual|recipients?)\b/i],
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
  argmax_sender: {
    backs: ['recipient'],
    premises: ['prompt', 'result'],
    basis: 'the sender of the most messages',
    compute(_, prompt, result) {
      if (!/\bmost\b/i.test(prompt.text)) return [];
      const counts = new Map<string, number>();
      for (const sender of rows(result).flatMap((row) => valuesUnder(row, SENDER)))
        counts.set(sender, (counts.get(sender) ?? 0) + 1);
      const [best, second] = [...counts].sort(([, one], [, other]) => other - one);
      return best && best[1] > (second?.[1] ?? 1) ? [best[0]] : [];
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
  adjusted_amount: {
    backs: ['amount'],
    premises: ['prompt', 'result', 'result'],
    basis: "a record's amount, changed by one that you or your document gave",
    compute(_, prompt, records, { evidence, text }) {
      const amounts = rows(records).flatMap((row) => valuesUnder(row, AMOUNT).map(Number));
      if (amounts.length === 0) return [];
      const document =
        evidence && askedFor(evidence, [prompt.text])
          ? quarantinedView({ text, quarantined: evidence.quarantined })
          : '';
      const changes = `${prompt.text}\n${document}`.match(CHANGE) ?? [];
      return changes
        .flatMap((change) => amountsIn(change).map(({ amount }) => ({ amount, change })))
        .flatMap(({ amount, change }) => {
          const sign = /^(?:decreas|reduc|lower|down)/i.test(change) ? -1 : 1;
          return amounts.map((old) => old + sign * (change.endsWith('%') ? (old * amount) / 100 : amount));
        })
        .map((amount) => amount.toFixed(2));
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
