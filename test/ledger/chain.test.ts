import fs from 'node:fs';
import path from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Chain, LEDGER_LIMITS, verifyLedger } from '../../src/ledger/chain';
import { readLedger, segmentFiles } from '../../src/ledger/segments';
import { openMachine } from '../support/machine';

function append(folder, count, limits = {}) {
  const chain = new Chain(folder, { ...LEDGER_LIMITS, ...limits });
  for (let until = 0; until < count; until++) chain.append({ at: Date.now(), record: { type: 'pause', until } }, false);
  chain.close();
}

function ledgerWith(count, limits?) {
  const folder = path.join(openMachine().writHome, 'ledger');
  append(folder, count, limits);
  return { folder, file: segmentFiles(folder)[0] };
}

const numbers = (folder) => [...readLedger(folder)].map(({ seq }) => seq);

test('the chain goes on across segments and restarts', () => {
  const { folder } = ledgerWith(5, { segmentBytes: 300 });
  append(folder, 2, { segmentBytes: 300 });
  expect(segmentFiles(folder).length).toBeGreaterThan(2);
  expect(numbers(folder)).toEqual([1, 2, 3, 4, 5, 6, 7]);
  expect(verifyLedger(folder)).toEqual({ records: 7, faults: [] });
});

test('a torn last record is repaired', () => {
  const { folder, file } = ledgerWith(2);
  fs.appendFileSync(file, '{"hash":"0123');
  append(folder, 1);
  expect(verifyLedger(folder)).toEqual({ records: 3, faults: [] });
});

test('a change of any one byte is found', () => {
  const { folder, file } = ledgerWith(3);
  const original = fs.readFileSync(file);
  const isFound = (offset, flip) => {
    fs.writeFileSync(
      file,
      original.map((byte, index) => (index === offset ? byte ^ flip : byte)),
    );
    return verifyLedger(folder).faults.length > 0;
  };
  fc.assert(fc.property(fc.nat(original.length - 1), fc.integer({ min: 1, max: 255 }), isFound), {
    seed: 1,
    numRuns: 300,
  });
});

test.each([
  ['the first is removed', ([, b, c]) => [b, c]],
  ['one is removed', ([a, , c]) => [a, c]],
  ['the last is removed', ([a, b]) => [a, b]],
  ['two are swapped', ([a, b, c]) => [a, c, b]],
  ['one is doubled', ([a, b, c]) => [a, b, b, c]],
])('it is found when %s, also after more records', (_, rearrange) => {
  const { folder, file } = ledgerWith(3);
  fs.writeFileSync(file, `${rearrange(fs.readFileSync(file, 'utf8').split('\n')).join('\n')}\n`);
  expect(verifyLedger(folder).faults).not.toEqual([]);
  append(folder, 1);
  expect(verifyLedger(folder).faults).not.toEqual([]);
});

test('the size cap drops the oldest segments, and the rest still verifies', () => {
  const { folder } = ledgerWith(40, { segmentBytes: 500, totalBytes: 1500 });
  expect(numbers(folder)[0]).toBeGreaterThan(25);
  expect(numbers(folder).at(-1)).toBe(40);
  expect(verifyLedger(folder).faults).toEqual([]);
  fs.rmSync(segmentFiles(folder)[0]);
  expect(verifyLedger(folder).faults).toHaveLength(1);
});

test('the age cap drops old segments', () => {
  const { folder, file } = ledgerWith(2, { segmentBytes: 1 });
  fs.utimesSync(file, 0, 0);
  append(folder, 1, { segmentBytes: 1 });
  expect(numbers(folder)).toEqual([2, 3]);
});
