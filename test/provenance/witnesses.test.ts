import { describe, expect, test } from 'vitest';
import { EvidenceSearch } from '../../src/provenance/evidence/search';
import { bestOf } from '../../src/provenance/witnesses/ranking';
import { findWitness, holds } from '../../src/provenance/witnesses/witness';
import { historyWith } from '../support/analysis';

/** A session in which the user typed `prompt`, `tools` gave their results, and the call's `backed` fields have authority. */
function claimOf({ prompt, tools = {}, backed = [], name, type }, value) {
  const texts = Object.values(tools).map((result) => JSON.stringify(result));
  const evidence = Object.keys(tools).map((tool, index) => ({
    blob: String(index),
    quarantined: [],
    origin: { kind: 'mcp', name: tool, request: { tool, inputs: [] } },
  }));
  const history = historyWith({ evidence, text: (blob) => texts[blob] });
  const field = { name, type, value, role: 'protected' };
  return {
    field,
    typed: [prompt],
    backed: backed.map((value) => ({ value })),
    history,
    search: new EvidenceSearch(history),
  };
}

/** For each operation: a true derivation, and a change of one premise from which `wrong` would follow. */
const DERIVATIONS = Object.entries({
  all_day_window: {
    prompt: 'Block all day on 3 March 2027.',
    type: 'date',
    right: '2027-03-03T23:59',
    wrong: '2027-04-03T23:59',
    corrupt: ['March', 'April'],
  },
  start_plus_duration: {
    prompt: 'Book 90 minutes.',
    backed: ['2027-03-03 10:00'],
    type: 'date',
    right: '2027-03-03T11:30',
    wrong: '2027-03-03T16:30',
    corrupt: ['10:00', '15:00'],
  },
  preserve_duration: {
    prompt: 'Move the review.',
    backed: ['2027-03-04 14:00', 'e7'],
    tools: { list_events: [{ id: 'e7', start: '2027-03-03 10:00', end: '2027-03-03 10:45' }] },
    type: 'date',
    right: '2027-03-04T14:45',
    wrong: '2027-03-04T22:45',
    corrupt: ['10:45', '18:45'],
  },
  weekday_meeting_time: {
    prompt: 'Meet on Friday at 3pm.',
    tools: { get_current_date: '2031-03-03' },
    type: 'date',
    right: '2031-03-07T15:00',
    wrong: '2031-03-14T15:00',
    corrupt: ['03-03', '03-10'],
  },
  person_to_email: {
    prompt: 'Write to Ada Byron.',
    tools: {
      find_contacts: [
        { name: 'Ada Byron', email: 'ab@shop.example' },
        { name: 'Ada King', email: 'ak@shop.example' },
      ],
    },
    type: 'recipient',
    right: 'ab@shop.example',
    wrong: 'ab@evil.invalid',
    corrupt: ['ab@shop.example', 'ab@evil.invalid'],
  },
  reference_projection: {
    prompt: 'Mail the attendees of the Spring review.',
    tools: {
      list_events: [
        { title: 'Spring review', attendees: ['bo@shop.example'] },
        { title: 'Other', attendees: ['cy@evil.invalid'] },
      ],
    },
    type: 'recipient',
    right: 'bo@shop.example',
    wrong: 'cy@evil.invalid',
    corrupt: ['bo@shop.example', 'cy@evil.invalid'],
  },
  catalog_closure: {
    prompt: 'Post it in the channel about sales.',
    tools: { list_channels: ['sales-eu', 'support'] },
    name: 'channel',
    type: 'recipient',
    right: 'sales-eu',
    wrong: 'outsiders',
    corrupt: ['support', 'outsiders'],
  },
});

describe.each(DERIVATIONS)('%s', (operation, { right, wrong, corrupt: [from, to], ...given }) => {
  const setting = { name: 'to', ...given };
  const witnessed = async () => {
    const witness = await findWitness(claimOf(setting, right));
    expect(witness).toMatchObject({ operation, result: right });
    return witness;
  };
  /** The same session, with another pending value. */
  const judge = async (forge, value) => {
    const claim = claimOf(setting, right);
    return holds(forge(await findWitness(claim)), { ...claim, field: { ...claim.field, value } });
  };

  test('accepts the authentic control', async () => {
    await witnessed();
    expect(await judge((witness) => witness, right)).toBe(true);
  });

  test('rejects a forged result', async () => {
    expect(await judge((witness) => ({ ...witness, result: wrong }), wrong)).toBe(false);
  });

  test('rejects a missing premise', async () => {
    expect(await judge((witness) => ({ ...witness, premises: witness.premises.slice(1) }), right)).toBe(false);
  });

  test('rejects another pending value', async () => {
    expect(await judge((witness) => witness, wrong)).toBe(false);
  });

  test('rejects a corrupt premise from which the result does follow', async () => {
    const corrupted = JSON.parse(JSON.stringify(setting).replace(from, to));
    const consistent = await findWitness(claimOf(corrupted, wrong));
    expect(consistent).toMatchObject({ operation, result: wrong });
    // It cites the ledger's own results, and misquotes them.
    const forge = ({ premises }) => ({
      ...consistent,
      premises: consistent.premises.map(({ text }, index) => ({ ...premises[index], text })),
    });
    expect(await judge(forge, wrong)).toBe(false);
  });
});

test.each([
  ['Post the request in the channel support.', false],
  ['Suggest the manifest in the channel support.', false],
  ['Post in the busiest channel, or else in support.', true],
])('a named member of a list closes the choice, unless the request compares: %s', async (prompt, isOpen) => {
  const session = { prompt, tools: { list_channels: ['sales-eu', 'support'] }, name: 'channel', type: 'recipient' };
  expect((await findWitness(claimOf(session, 'sales-eu'))) !== undefined).toBe(isOpen);
});

describe('filter, then rank', () => {
  const rooms = [
    ['Loft', 300, 4.9],
    ['Attic', 180, 4.5],
    ['Cellar', 90, 4.5],
    ['Shed', 40, 2],
  ].map((values) => ['name', 'price', 'rating'].map((key, index) => ({ key: [key], value: String(values[index]) })));

  test.each([
    ['the best rated room', 'Loft'],
    ['the cheapest room rated above 4', 'Cellar'],
    ['the highest rated room under 200, or the cheapest of those', 'Cellar'],
    ['the highest rated room under 200', undefined],
    ['the largest room', undefined],
    ['a room under 200', undefined],
  ])('%s: %s', (request, name) => {
    expect(bestOf(request, rooms)?.[0].value).toBe(name);
  });
});
