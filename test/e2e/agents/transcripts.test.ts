import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { TranscriptReader } from '../../../src/hosts/transcript';
import { openMachine } from '../../support/machine';
import { startAgent } from './support/agent';

const PROMPT = 'Look around. Do not touch cart.js.';

test.runIf(process.platform === 'linux').each([
  ['claude-code', '.claude/projects'],
  ['codex', '.codex/sessions'],
  ['gemini', '.gemini'],
])("%s's transcript gives its prompt and nothing else, and shows no gap", async (host, folder) => {
  const machine = openMachine();
  const root = machine.repository();
  const agent = await startAgent(machine, root, host, { prompt: PROMPT });
  await agent.call(agent.shell('ls')).finally(() => agent.finish());

  const top = path.join(machine.home, folder);
  const files = fs.readdirSync(top, { recursive: true }).filter((name) => name.endsWith('.jsonl'));
  const prompts = await Promise.all(files.map((name) => new TranscriptReader(path.join(top, name)).prompts()));
  expect(prompts.flat().map(({ text }) => text)).toEqual([PROMPT]);
  expect(fs.readFileSync(path.join(machine.writHome, 'ledger/000000000001.jsonl'), 'utf8')).not.toContain(
    '"type":"gap"',
  );
});
