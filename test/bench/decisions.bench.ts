import { execFileSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { WRIT } from '../support/machine';
import { median, percentile, report } from './measure';

const RECORDING = process.env.WRIT_BENCH_RECORDING;

test.runIf(RECORDING)('the decision itself, over recorded calls', () => {
  const rows = execFileSync(process.execPath, [WRIT, 'replay', '--json', '--time', RECORDING], { maxBuffer: Infinity });
  const times = String(rows)
    .trim()
    .split('\n')
    .map((row) => JSON.parse(row).ms);
  expect(times).not.toContain(undefined);
  report(`a decision, median of ${times.length}`, median(times), 'ms', 1);
  report('a decision, 99th percentile', percentile(times, 0.99), 'ms', 10);
});
