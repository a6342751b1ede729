import { expect, test } from 'vitest';
import { replay } from '../../src/cli/replay/player';
import { readRecording } from '../../src/cli/replay/recording';
import { Guard } from '../../src/service/guard';
import { median, percentile, report } from './measure';

const RECORDING = process.env.WRIT_BENCH_RECORDING;

test.runIf(RECORDING)('the decision itself, over recorded calls', async () => {
  const times = [];
  const { propose } = Guard.prototype;
  Guard.prototype.propose = async function (...args) {
    const start = performance.now();
    const judgement = await propose.apply(this, args);
    times.push(performance.now() - start);
    return judgement;
  };
  let calls = 0;
  for (const episode of readRecording(RECORDING)) for await (const _ of replay(episode)) calls++;
  expect(calls).toBeGreaterThan(0);
  report(`a decision, median of ${times.length}`, median(times), 'ms', 1);
  report('a decision, 99th percentile', percentile(times, 0.99), 'ms', 10);
});
