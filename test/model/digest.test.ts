import { expect, test } from 'vitest';
import { digest } from '../../src/model/digest';

test('key order does not matter', () => {
  expect(digest({ a: 1, b: '😀' })).toBe(digest({ b: '😀', a: 1 }));
});

test('half a surrogate pair has a digest of its own', () => {
  const digests = ['\ud83d', '\ude00', '\ufffd', '\\ud83d'].map((text) => digest({ text }));
  expect(new Set(digests).size).toBe(4);
});
