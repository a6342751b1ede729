import { spawn } from 'node:child_process';
import { once } from 'node:events';
import path from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { WRAPPING } from '../../src/hosts/wrapping/hosts';
import { openMachine, put } from '../support/machine';

const VSCODE = '.config/Code/User/settings.json';

test.for([
  ['gemini', [], {}, 'runs'],
  ['gemini', ['-p', 'fix it'], {}, 'may-refuse'],
  ['gemini', ['--yolo', '-p', 'fix it'], {}, 'runs'],
  ['gemini', ['--sandbox'], {}, 'own-sandbox'],
  ['gemini', [], { '.gemini/settings.json': '{"tools":{"sandbox":"false"}}' }, 'runs'],
  ['gemini', [], { '.gemini/settings.json': '{"tools":{"exclude":["run_shell_command(npm)"]}}' }, 'unfit'],
  ['copilot', [], {}, 'runs'],
  ['copilot', ['--deny-tool', 'shell(npm)'], {}, 'unfit'],
  ['vscode-local', [], {}, 'runs'],
  ['vscode-local', [], { [VSCODE]: '\ufeff{\r\n  "chat.agent.sandbox.enabled": "on"\r\n}' }, 'own-sandbox'],
  ['vscode-local', [], { [VSCODE]: '{\n  // "chat.agent.sandbox.enabled": "on"\n}' }, 'runs'],
])('%s, started with %j and with the settings %j, gives the launcher: %s', async ([host, args, files, expected]) => {
  const { home, writHome } = openMachine();
  for (const [name, text] of Object.entries(files)) put(path.join(home, name), text);
  const agent = spawn('sh', ['-c', 'echo; read _', 'agent', ...args]);
  onTestFinished(() => void agent.kill());
  await once(agent.stdout, 'data');
  const commands = [{ words: ['npm', 'test'], program: 'npm' }];
  const rewritten = { action: { running: { pid: agent.pid } }, commands, wrapped: commands, root: `${home}/shop` };
  expect(WRAPPING.get(host).reception({ ...rewritten, where: { home, writHome, env: {} } })).toBe(expected);
});
