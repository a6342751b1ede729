import { execFileSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { WRIT } from '../support/machine';
import { median, percentile, report } from './measure';

const RECORDING = process.env.WRIT_BENCH_RECORDING;

function timesOfReplay() {
  const rows = execFileSync(process.execPath, [WRIT, 'replay', '--json', '--time', RECORDING], { maxBuffer: Infinity });
  expect(String(rows)).not.toContain('"writ-error"');
  // A call that the host itself refused never reached Writ, and has no time.
  return String(rows)
    .trim()
    .split('\n')
    .flatMap((row) => JSON.parse(row).ms ?? []);
}

test.runIf(RECORDING)('the decision itself, over recorded calls', () => {
  // These are times and not ratios, so one run moves with whatever else the machine does.
  const runs = Array.from({ length: 3 }, timesOfReplay);
  for (const [name, share, target] of [
    ['median', 0.5, 1],
    ['99th percentile', 0.99, 10],
  ] as const) {
    const figures = runs.map((times) => percentile(times, share));
    const range = `${Math.min(...figures).toFixed(2)} to ${Math.max(...figures).toFixed(2)}`;
    report(`a decision, ${name} (three runs: ${range})`, median(figures), 'ms', target);
  }
});
