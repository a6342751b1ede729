import { expect, test } from 'vitest';
import { blobId, digest } from '../../src/model/digest';
import { excerpt, listed, visible } from '../../src/model/text';
import { openMachine } from '../support/machine';

test('a digest ignores the order of keys', () => {
  expect(digest({ a: 1, b: [2] })).toBe(digest({ b: [2], a: 1 }));
  expect(digest({ a: 1 })).not.toBe(digest({ a: 2 }));
});

test('a blob id is the one that git gives', () => {
  const { sh, home } = openMachine();
  expect(blobId(Buffer.from('größe\r\n'))).toBe(sh(home, "printf 'größe\\r\\n' | git hash-object --stdin").trim());
});

test('hidden and terminal characters are spelled out, and accents stay', () => {
  expect(visible('a\u200bb\u001b[2J\u202e é\n')).toBe('a\\u{200b}b\\u{1b}[2J\\u{202e} é\n');
});

test('an excerpt is one short line', () => {
  expect(excerpt('one\r\n  two')).toBe('one two');
  expect(excerpt('x'.repeat(50), 5)).toBe('xxxx…');
});

test('a long list is cut', () => {
  expect(listed(['a'])).toBe('a');
  expect(listed(['a', 'b', 'c', 'd', 'e'])).toBe('a, b, c and 2 more');
});
