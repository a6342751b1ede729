// Connects Writ before the agent's step. The runner starts this file as it is checked out, with no packages installed.
import { execFileSync, execSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';

const { INPUT_AGENT = '', INPUT_REQUEST = '', INPUT_POLICY, GITHUB_EVENT_PATH, RUNNER_TEMP } = process.env;
const checkout = path.resolve(import.meta.dirname, '..');
const program = path.join(checkout, 'dist', 'writ.cjs');

function fail(message) {
  console.log(`::error::${message}`);
  process.exit(1);
}

/** The titles and bodies of the issue, comment, review or pull request that started the job. */
function eventTexts() {
  const parts = Object.values(GITHUB_EVENT_PATH ? JSON.parse(fs.readFileSync(GITHUB_EVENT_PATH, 'utf8')) : {});
  return parts.flatMap((part) => [part?.title, part?.body]).filter((text) => typeof text === 'string');
}

const agents = INPUT_AGENT.split(/[\s,]+/).filter(Boolean);
if (agents.length === 0) fail('Name the agent in the input "agent", such as claude-code.');
// A short text may stand in the request by chance.
if (eventTexts().some((text) => text.trim().length >= 20 && INPUT_REQUEST.includes(text.trim())))
  fail('The input "request" holds text of the event, which would count as your word. Put that in the prompt only.');

if (!fs.existsSync(program)) execSync('npm ci --include=dev --no-audit --no-fund', { cwd: checkout, stdio: 'inherit' });

// A folder of this job's own, so that a runner that is used again keeps nothing.
const writHome = fs.mkdtempSync(path.join(RUNNER_TEMP, 'writ-'));
fs.appendFileSync(process.env.GITHUB_STATE, `writHome=${writHome}\n`);
if (INPUT_POLICY) {
  if (!fs.existsSync(INPUT_POLICY))
    fail('The file in the input "policy" is not there. Check the repository out first.');
  fs.copyFileSync(INPUT_POLICY, path.join(writHome, 'policy.json'));
}

function writ(...args) {
  try {
    execFileSync(process.execPath, [program, ...args], {
      env: { ...process.env, WRIT_HOME: writHome },
      stdio: 'inherit',
    });
  } catch {
    fail(`writ ${args[0]} failed, so the agent would not be guarded. The log says why.`);
  }
}
writ('policy', 'unattended', '--', INPUT_REQUEST);
writ('init', '--host', ...agents);
writ('doctor');

fs.appendFileSync(process.env.GITHUB_ENV, `WRIT_HOME=${writHome}\n`);
fs.appendFileSync(process.env.GITHUB_PATH, `${path.join(writHome, 'bin')}\n`);
