import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { HOSTS } from '../../../src/hosts/hosts';
import { connect } from '../../../src/hosts/setup/connect';
import { probe } from '../../../src/hosts/setup/probe';
import { locations } from '../../../src/protocol/locations';
import { cursorPayload, GATES, withPipe } from '../../hosts/cursor';
import { openMachine, put } from '../../support/machine';
import { condaPackage } from '../editor/support/install';

// The entries are those for Windows. Linux runs no `.cmd`, so the file of that name is the sh client.
describe.runIf(process.platform === 'linux')('the Windows entries, in PowerShell 7 on Linux', () => {
  const machine = openMachine(afterAll);
  const home = path.join(machine.home, "Zoë O’Neil's $x (1)");
  const root = machine.repository({ files: { 'app.js': 'let a;\n' }, dirty: { 'nötes.md': 'Only here.\n' } });
  const tools = path.join(machine.temp, 'tools');
  const env = {
    ...machine.env,
    PATH: `${tools}:${machine.env.PATH}`,
    POWERSHELL_TELEMETRY_OPTOUT: '1',
    POWERSHELL_UPDATECHECK: 'Off',
    DOTNET_SYSTEM_GLOBALIZATION_INVARIANT: '1',
  };
  const where = { ...locations({ HOME: home }), env, platform: 'win32' };
  const client = path.join(where.bin, 'writ-hook.cmd');
  const HOOKED = ['claude-code', 'copilot', 'codex', 'gemini', 'cursor', 'qwen', 'cline'];

  beforeAll(() => {
    const conda = condaPackage('powershell=7');
    put(path.join(tools, 'pwsh.exe'), `#!/bin/sh\nexec '${conda}/bin/pwsh' "$@"\n`);
    fs.chmodSync(path.join(tools, 'pwsh.exe'), 0o755);
    connect('pi', { ...where, platform: 'linux' });
    for (const host of HOOKED) HOSTS[host].hooks(where).add();
    fs.copyFileSync(path.join(where.bin, 'writ-hook'), client);
    return () => void spawnSync(path.join(where.bin, 'writ'), ['service', 'stop']);
  });

  const powerShell = (args, input = '') =>
    spawnSync('pwsh.exe', ['-NoProfile', '-NonInteractive', ...args], { cwd: root, env, input, encoding: 'utf8' });

  function asCursor(host, command) {
    const file = path.join(machine.temp, 'payload.json');
    put(file, cursorPayload(root, command));
    return powerShell(['-Command', withPipe(GATES[host](home), file)]);
  }

  function replaceClient(script?) {
    fs.renameSync(client, `${client}.away`);
    onTestFinished(() => fs.renameSync(`${client}.away`, client));
    if (script) fs.writeFileSync(client, script, { mode: 0o755 });
  }

  describe.each(Object.keys(GATES))('Cursor with the entry of %s', (host) => {
    test('passes ordinary work and stops a loss', () => {
      expect(asCursor(host, 'cat app.js')).toMatchObject({ status: 0, stdout: '{}\n', stderr: '' });
      expect(JSON.parse(asCursor(host, 'rm nötes.md').stdout)).toMatchObject({
        permission: 'deny',
        agent_message: expect.stringContaining('nötes.md'),
      });
    });

    test("keeps a failing client's exit code", () => {
      replaceClient('#!/bin/sh\ncat >/dev/null; echo broken >&2; exit 2\n');
      expect(asCursor(host, 'ls')).toMatchObject({ status: 2, stdout: '' });
    });

    test('blocks the call when the client is missing', () => {
      replaceClient();
      expect(asCursor(host, 'ls')).toMatchObject({ status: 2, stderr: expect.stringContaining('Writ is missing') });
    });
  });

  test.each(HOOKED)(
    "%s: the doctor's probe gets its answer, and without the client the call is blocked",
    async (host) => {
      const { gate } = HOSTS[host].hooks(where).inspect();
      const [caller] = HOSTS[host].callers(where);
      expect(await probe(caller, gate, where)).toBeUndefined();
      replaceClient();
      const { status, stdout, stderr } = powerShell([host === 'cline' ? '-File' : '-Command', gate], '{}');
      if (caller.adapter.ignoresFailure)
        expect(JSON.parse(stdout)).toEqual(caller.adapter.denial(expect.stringContaining('Writ is missing')));
      else expect({ status, stderr }).toEqual({ status: 2, stderr: expect.stringContaining('Writ is missing') });
    },
  );
});
