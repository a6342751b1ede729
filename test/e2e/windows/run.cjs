// usage: run.cjs JOB RESULT
// Runs under Wine, where it gives a program Windows pipes, and waits until they close, as a host does.
const { spawnSync } = require('node:child_process');
const fs = require('node:fs');

const { program, args, env, ...options } = JSON.parse(fs.readFileSync(process.argv[2], 'utf8'));
const { status, stdout, stderr, error } = spawnSync(program, args, {
  ...options,
  env: { ...process.env, ...env },
  encoding: 'utf8',
  timeout: 120_000,
});
fs.writeFileSync(process.argv[3], JSON.stringify({ status, stdout, stderr, error: error?.message }));
