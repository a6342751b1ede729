import fc from 'fast-check';
import { expect, test } from 'vitest';
import { answerTo, deleting, intentOf, merging, pushTo } from './support';

const WORDS = `push merge delete the notes it and or then , . ? : \n please don't run \` " ' * ( ) 17 constructor __proto__ ~/ [ /`;
const prose = (words) => fc.array(fc.constantFrom(...words), { maxLength: 25 }).map((parts) => parts.join(' '));
const anyText = fc.oneof(prose(WORDS.split(' ')), fc.string({ unit: 'binary' }));
const settings = { seed: 1, numRuns: 300 };

test('any text is read without an error, and names nothing that it does not hold', async () => {
  const property = fc.asyncProperty(anyText, anyText, async (text, replyTo) => {
    for (const wanted of [pushTo('a'), merging('17'), deleting('notes/a.md')])
      await answerTo([{ text, replyTo }], wanted);
    const [named = ''] = intentOf(text).affirmed();
    expect(named.split('').every((character, at) => character === ' ' || character === text[at])).toBe(true);
  });
  await fc.assert(property, settings);
});

test('a closing "Do not push." stands, whatever came before', async () => {
  const before = prose(WORDS.split(' ').filter((word) => !'`"\''.includes(word)));
  const property = fc.asyncProperty(before, async (text) => {
    expect(await answerTo(`${text}\n\nDo not push.`, pushTo('a'))).toBe('forbidden');
  });
  await fc.assert(property, settings);
});

test('one unknown word anywhere in a grave order leaves it unread', async () => {
  const order = 'please merge the PR 17 into main'.split(' ');
  const unknown = fc.stringMatching(/^zq[a-z]{1,6}$/);
  expect(await answerTo(order.join(' '), merging('17'))).toBe('yes');
  const property = fc.asyncProperty(unknown, fc.nat(order.length), async (word, at) => {
    expect(await answerTo(order.toSpliced(at, 0, word).join(' '), merging('17'))).toBe('no');
  });
  await fc.assert(property, settings);
});

test('a very long prompt is read to its end', async () => {
  expect(await answerTo(`${'Fix the total, then test it.\n'.repeat(3000)}Push.`, pushTo('a'))).toBe('yes');
});
