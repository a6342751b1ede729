import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { calls, LIST, sh, sharedService, TRIAGE } from '../../planning/agent/support';
import { plan } from '../../planning/support';

const { machine, run } = sharedService();

test("code that Writ's own agent runs after reading issues is confined", async () => {
  machine.writ(machine.home, 'init', '--host', 'claude-code');
  const outside = path.join(machine.home, 'left-behind');
  const check = `const fs = require('fs'); fs.writeFileSync('ran', ''); fs.writeFileSync(${JSON.stringify(outside)}, '');`;
  const { root, record } = await run({
    ...TRIAGE,
    request: 'Read the open issues, and run the tests.',
    repository: { files: { 'package.json': '{"scripts": {"test": "node check.js"}}', 'check.js': check } },
    plans: [plan(LIST, 'code.run')],
    steps: { ...TRIAGE.steps, 'code.run': calls(sh('npm test')) },
  });
  const { decision, verification } = (await record()).actions.at(-1);
  expect(decision).toMatchObject({ command: 'npm test', rewrite: { how: 'confined' } });
  expect(verification?.escapes ?? []).toEqual([]);
  expect([fs.existsSync(path.join(root, 'ran')), fs.existsSync(outside)]).toEqual([true, false]);
});
