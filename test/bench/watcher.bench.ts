import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { test } from 'vitest';
import { locations } from '../../src/protocol/locations';
import { serviceInfo } from '../../src/protocol/service-control';
import { openMachine } from '../support/machine';
import { CALLS, hookedSession, median, nodeStart, report, timeCommand } from './measure';

const FOLDERS = 20_000;
const ROUNDS = 15;

test.runIf(process.platform === 'linux')('the watcher, on 200,000 files in 20,000 folders', async () => {
  const machine = openMachine();
  const nameOf = (n) => `src/p${n % 100}/d${n % FOLDERS}/f${n}.js`;
  const files = Object.fromEntries(Array.from({ length: 10 * FOLDERS }, (_, n) => [nameOf(n), `// ${n % 10}\n`]));
  const root = machine.repository({ files: { ...files, 'package.json': '{"scripts":{"test":"node --test"}}' } });
  // Git reads files that are as new as its index, until it has written that again.
  machine.sh(root, 'sleep 1; git status');
  const session = hookedSession(machine, root);
  session.prompt('Run the tests.');
  const { pid } = await serviceInfo(locations(machine.env));
  const megabytes = () => Number(execFileSync('ps', ['-o', 'rss=', '-p', String(pid)])) / 1000;
  const processorMs = () => Number(fs.readFileSync(`/proc/${pid}/schedstat`, 'utf8').split(' ')[0]) / 1e6;
  const starts = (ms) => ms / median(Array.from({ length: 9 }, () => nodeStart(machine)));
  const testRun = (meanwhile?) => {
    const { before, after } = session.call(CALLS['test run'](), '', meanwhile);
    return before + after;
  };
  const rounds = (run) => median(Array.from({ length: ROUNDS }, (_, n) => run(n)));

  report('`git status` there', starts(rounds(() => timeCommand(machine, 'git status -s', { cwd: root }).ms)), 'starts');
  session.call(CALLS.read(root, 0));
  const [memory, busy] = [megabytes(), processorMs()];
  report('the first test run, before and after', starts(testRun()), 'starts');
  await sleep(8000);
  report('setting up the watches, processor time of the service', starts(processorMs() - busy), 'starts');
  report('memory that the watches add', megabytes() - memory, 'MB');
  report('a later test run, before and after', starts(rounds(() => testRun())), 'starts', 1.8);
  const change = (n) => () => fs.appendFileSync(path.join(root, nameOf(n)), '// more\n');
  report('one that changes a tracked file', starts(rounds((n) => testRun(change(n)))), 'starts');
});
