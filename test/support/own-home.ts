import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { afterAll } from 'vitest';

// Whatever a test forgets to pass on, it never reaches the real home folder or the real Writ.
const home = fs.mkdtempSync(path.join(os.tmpdir(), 'writ-home-'));
for (const name of Object.keys(process.env))
  if (/^(GIT_|XDG_|CLAUDE|COPILOT|CODEX|GEMINI|OPENCODE|PI_|QWEN|CLINE)/.test(name)) delete process.env[name];
Object.assign(process.env, {
  HOME: home,
  USERPROFILE: home,
  WRIT_HOME: path.join(home, '.writ'),
  WRIT_NO_REHEARSAL: '1',
});
afterAll(() => fs.rmSync(home, { recursive: true, force: true }));
