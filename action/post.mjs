// Runs when the job ends, however it ends: reports the decisions, and takes the hooks out again.
import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';

const { STATE_writHome: writHome, INPUT_OTLP, GITHUB_STEP_SUMMARY } = process.env;
const program = path.resolve(import.meta.dirname, '../dist/writ.cjs');

function writ(args, output = 'inherit') {
  const options = { env: { ...process.env, WRIT_HOME: writHome }, stdio: ['ignore', output, 'inherit'] };
  if (spawnSync(process.execPath, [program, ...args], options).status !== 0) process.exitCode = 1;
}

if (writHome) {
  writ(['service', 'stop']);
  writ(['log', '--markdown'], fs.openSync(GITHUB_STEP_SUMMARY, 'a'));
  if (INPUT_OTLP) writ(['export', '--otlp', INPUT_OTLP]);
  writ(['uninstall']);
}
