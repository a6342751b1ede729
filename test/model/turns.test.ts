import { setImmediate as nextTurn } from 'node:timers/promises';
import { expect, onTestFinished, test, vi } from 'vitest';
import { giveWay, letGoFirst } from '../../src/model/turns';

test('long work waits for a step that goes first, but no longer than its head start', async () => {
  vi.useFakeTimers({ toFake: ['setTimeout'] });
  let [rounds, isDone] = [0, false];
  onTestFinished(() => {
    isDone = true;
    vi.useRealTimers();
  });
  const work = async () => {
    for (; !isDone; rounds++) await giveWay();
  };
  void work();
  const getsOn = async () => {
    const before = rounds;
    for (let turn = 0; turn < 10; turn++) await nextTurn();
    return rounds > before;
  };

  for (const release of [(fail) => fail(new Error('failed')), () => vi.runAllTimers()]) {
    expect(await getsOn()).toBe(true);
    let fail;
    letGoFirst(new Promise((_, reject) => (fail = reject)));
    expect(await getsOn()).toBe(false);
    release(fail);
  }
  expect(await getsOn()).toBe(true);
});
