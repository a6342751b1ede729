import fc from 'fast-check';
import picomatch from 'picomatch';
import { expect, test } from 'vitest';
import { compileGlob } from '../../src/policy/glob';
import { parsePolicy } from '../../src/policy/parse';
import { propertyRuns } from '../support/property';

const joined = (part, separator, maxLength) =>
  fc.array(part, { minLength: 1, maxLength }).map((parts) => parts.join(separator));

test('a glob means what it means to picomatch', () => {
  const piece = fc.constantFrom(
    'a',
    'b',
    '.c',
    '*b',
    'a*b',
    'a?',
    '[ab]',
    '[^a]',
    '{a,bb}',
    '{1..3}',
    '@(a|b)',
    '+(a|b)',
  );
  const glob = joined(fc.oneof(joined(piece, '', 2), fc.constantFrom('**', '*', '{a/b,b}')), '/', 3);
  const path = joined(joined(fc.constantFrom('a', 'b', '.c', '2'), '', 3), '/', 4);
  fc.assert(
    fc.property(
      glob.filter((text) => !text.endsWith('**')),
      fc.array(path, { minLength: 20 }),
      (text, paths) => {
        const expected = picomatch([text, `${text}/**`], { dot: true });
        expect(paths.filter(compileGlob(text))).toEqual(paths.filter((file) => expected(file)));
      },
    ),
    propertyRuns(500),
  );
});

test.each([
  ['src/!(*.test).ts', 'src/cart.ts', true],
  ['src/!(*.test).ts', 'src/cart.test.ts', false],
  ['a?(b)c', 'ac', true],
  ['a*(b)c', 'abbc', true],
  ['{src/**,lib}/*.js', 'src/a/b/c.js', true],
  ['[!a]b', 'cb', true],
  ['a{b', 'a{b', true],
  ['a?', 'a', false],
])('%s against %s', (glob, path, matches) => expect(compileGlob(glob)(path)).toBe(matches));

// A matcher that backtracks would not end within the life of the machine.
test.each([
  [`${'*a'.repeat(19)}*b`, 'a'.repeat(4000)],
  [`${'**/a/'.repeat(20)}b`, 'a/'.repeat(2000)],
  ['+(a|aa)+(a|aa)b', 'a'.repeat(4000)],
])('%s comes to an end', (glob, path) => expect(compileGlob(glob)(path)).toBe(false));

test('a policy of many keys is refused with a few problems', () => {
  const keys = Array.from({ length: 80_000 }, (_, n) => `"k${n % 40_000}":1`);
  expect(parsePolicy(`{${keys}}`).problems).toHaveLength(20);
});
