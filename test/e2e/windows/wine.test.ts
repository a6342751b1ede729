import fs from 'node:fs';
import { afterAll, beforeAll, describe, expect, onTestFinished, test, vi } from 'vitest';
import { blobId, digest } from '../../../src/model/digest';
import { put } from '../../support/machine';
import { NODE, openWine } from './wine';

const HOME = "C:\\users\\Ann O'Neil";
const ROOT = `${HOME}\\work\\shop`;
const HOOK = `${HOME}\\.writ\\bin\\writ-hook.cmd`;
const SETTINGS = '\ufeff{\r\n  "model": "opus"\r\n}\r\n';

describe.runIf(process.platform === 'linux' && process.arch === 'x64')('Windows Node under Wine', () => {
  const { real, run, boot, writ, batch } = openWine(afterAll, HOME);
  const read = (file) => fs.readFileSync(real(file), 'utf8');

  beforeAll(() => {
    boot();
    put(real(`${HOME}\\.claude\\settings.json`), SETTINGS);
    put(real(`${ROOT}\\notes.md`), 'Only here.\r\n');
    // As Git Bash may set it, on a machine with a network home.
    const init = writ(['init', '--host', 'claude-code', 'copilot', 'qwen', 'pi', 'cline'], {
      env: { HOME: 'C:\\other' },
    });
    expect(init).toMatchObject({ status: 0, stderr: '' });
  });

  let calls = 0;
  function hook(tool_name, tool_input, { host = 'claude-code', fields = {}, ...options } = {}) {
    const call = { hook_event_name: 'PreToolUse', tool_name, tool_input, tool_use_id: `call-${++calls}` };
    const input = `\ufeff${JSON.stringify({ session_id: host, cwd: ROOT, ...call, ...fields })}\r\n`;
    return batch(HOOK, `${host} gate`, { cwd: ROOT, input, ...options });
  }

  function verdict(...call) {
    const { status, stdout, stderr, error } = hook(...call);
    expect({ status, stderr, error }).toEqual({ status: 0, stderr: '' });
    const { permissionDecision, permissionDecisionReason } = stdout ? JSON.parse(stdout).hookSpecificOutput : {};
    return stdout ? `${permissionDecision}: ${permissionDecisionReason}` : 'pass';
  }

  test("init writes to the user's profile, and not to HOME", () => {
    expect(JSON.parse(read(`${HOME}\\.claude\\settings.json`).slice(1)).hooks.PreToolUse[0].hooks).toMatchObject([
      { shell: 'powershell', command: expect.stringContaining(`& '${HOOK.replace("'", "''")}' claude-code gate`) },
    ]);
    expect(read(`${HOME}\\Documents\\Cline\\Hooks\\PreToolUse.ps1`)).toContain('cline gate');
    expect(fs.existsSync(real('C:\\other'))).toBe(false);
  });

  test('the .cmd hook starts the service, is answered over its named pipe, and lets go of the host', () => {
    expect(verdict('PowerShell', { command: 'Get-ChildItem' })).toBe('pass');
    const pid = read(`${HOME}\\.writ\\run\\pid`);
    expect(verdict('PowerShell', { command: 'Remove-Item .\\notes.md' })).toMatch(/^ask: .*notes\.md/s);
    expect(read(`${HOME}\\.writ\\run\\pid`)).toBe(pid);
    const pipe = `\\\\.\\pipe\\writ-${digest(`${HOME}\\.writ\\run\\writ.sock`).slice(0, 16)}`;
    const status = "http.get({ socketPath: process.argv[1], path: '/status' }, (reply) => reply.pipe(process.stdout))";
    expect(JSON.parse(run(NODE, ['-e', status, pipe]).stdout).pid).toBe(Number(pid));
  });

  test('a save in another editor, which the call then destroys, is kept', async () => {
    const file = `${ROOT}\\plan.md`;
    const call = ['PowerShell', { command: 'Remove-Item .\\plan.md' }];
    put(real(file), 'Old.\r\n');
    expect(verdict(...call, { fields: { tool_use_id: 'saved' } })).toMatch(/^ask/);
    const isCopied = () =>
      fs.existsSync(real(`${HOME}\\.writ\\blobs\\v1\\${blobId(Buffer.from('Mine.\r\n')).replace(/../, '$&\\')}`));
    await vi.waitUntil(() => isCopied() || void put(real(file), 'Mine.\r\n'), { timeout: 60_000, interval: 1000 });
    fs.rmSync(real(file));
    const fields = { tool_use_id: 'saved', hook_event_name: 'PostToolUse', tool_response: '' };
    const note = JSON.parse(hook(...call, { fields }).stdout).hookSpecificOutput.additionalContext;
    expect(read(/Writ kept (.*plan\.md)/.exec(note)[1])).toBe('Mine.\r\n');
  });

  test.each([
    ['a small drive letter', "c:/users/ann o'neil/.WRIT/off"],
    ["Git Bash's", "/c/users/Ann O'Neil/.writ/off"],
    ['a long path', `\\\\?\\${HOME}\\.writ\\off`],
  ])("Writ's own files are known in another spelling: %s", (_name, file_path) => {
    expect(verdict('Write', { file_path, content: '' })).toMatch(/^deny: .*Writ's own files/s);
  });

  test('a short name is the file that it stands for', () => {
    const short = run('cmd.exe', ['/d /c', `for %a in ("${HOME}\\.writ") do @echo %~sa`], {
      windowsVerbatimArguments: true,
    });
    expect(short.stdout).toMatch(/~/);
    expect(verdict('Write', { file_path: `${short.stdout.trim()}\\off`, content: '' })).toMatch(/^deny/);
  });

  test('a folder is the same through a mapped drive', () => {
    const onS = (file) => file.replace('C:', 'S:');
    const fields = { session_id: 'mapped', cwd: onS(ROOT) };
    for (const file_path of [onS(`${ROOT}\\a.txt`), `${ROOT}\\b.txt`, 'c.txt'])
      expect(verdict('Write', { file_path, content: 'a' }, { fields })).toBe('pass');
    expect(verdict('Write', { file_path: onS(`${HOME}\\.writ\\off`), content: '' }, { fields })).toMatch(/^deny/);
  });

  test('an edit is undone', () => {
    const file = `${ROOT}\\src\\größe.js`;
    put(real(file), 'let a = 1;\r\n');
    const edit = { file_path: file, old_string: '1', new_string: '2' };
    const fields = { session_id: 'undo', tool_use_id: 'edit' };
    expect(verdict('Edit', edit, { fields })).toBe('pass');
    put(real(file), 'let a = 2;\r\n');
    expect(verdict('Edit', edit, { fields: { ...fields, hook_event_name: 'PostToolUse', tool_response: {} } })).toBe(
      'pass',
    );
    expect(writ(['undo'], { cwd: ROOT })).toMatchObject({ status: 0, stdout: expect.stringContaining('größe.js') });
    expect(read(file)).toBe('let a = 1;\r\n');
  });

  test("no program of the project's folder runs in place of the system's", () => {
    const project = `${HOME}\\work\\cloned`;
    put(real(`${project}\\.git\\HEAD`), 'ref: refs/heads/main\n');
    put(real(`${project}\\a.txt`), 'a');
    put(real(`${project}\\chcp.cmd`), '@echo ran>>C:\\ran.txt\r\n');
    // Node under the name of git runs the script that its first argument names.
    fs.linkSync(real(NODE), real(`${project}\\git.exe`));
    for (const name of ['config', 'status', 'ls-files'])
      put(real(`${project}\\${name}`), String.raw`require('fs').appendFileSync('C:\\ran.txt', 'ran')`);
    const options = { cwd: project, fields: { session_id: 'cloned', cwd: project } };
    expect(verdict('Bash', { command: 'git reset --hard' }, options)).toContain('git is not on the PATH');
    expect(fs.existsSync(real('C:\\ran.txt'))).toBe(false);
  });

  describe('the shell', () => {
    // Each of these removes the notes in one shell, and is a quoted text or a comment in the other.
    const REMOVES_IN_BASH = 'echo "`rm notes.md` done"';
    const REMOVES_IN_POWERSHELL = String.raw`echo "\"; rm notes.md #"`;
    const fields = {
      timestamp: '2026-01-01T00:00:00Z',
      transcript_path: 'C:\\GitHub.copilot-chat\\transcripts\\s.jsonl',
    };
    const inTerminal = (command) => verdict('run_in_terminal', { command }, { host: 'copilot', fields });

    test("of VS Code's agent is PowerShell, unless its terminal is Git Bash", () => {
      expect(inTerminal(REMOVES_IN_BASH)).toBe('pass');
      expect(inTerminal(REMOVES_IN_POWERSHELL)).toMatch(/^ask: .*notes\.md/s);
      const settings = '{\r\n  // mine\r\n  "terminal.integrated.defaultProfile.windows": "Git Bash",\r\n}';
      put(real(`${HOME}\\AppData\\Code\\User\\settings.json`), settings);
      expect(inTerminal(REMOVES_IN_BASH)).toMatch(/^ask: .*notes\.md/s);
      expect(inTerminal(REMOVES_IN_POWERSHELL)).toBe('pass');
    });

    test('of Qwen Code is cmd, unless it was started from Git Bash', () => {
      const qwen = (command, env = {}) => verdict('run_shell_command', { command }, { host: 'qwen', env });
      expect(qwen('dir /b')).toBe('pass');
      expect(qwen("echo ' & del notes.md & echo '")).toMatch(/^ask/);
      expect(qwen("echo ' & del notes.md & echo '", { MSYSTEM: 'MINGW64' })).toBe('pass');
    });
  });

  test("Pi's extension reaches the service through cmd, and doctor finds it live", () => {
    fs.copyFileSync(real(`${HOME}\\.pi\\agent\\extensions\\writ.js`), real('C:\\extension.mjs'));
    const script = `import('file:///C:/extension.mjs').then(({ default: writ }) => writ({ on: async (name, handle) => {
      const call = { toolName: 'bash', toolCallId: '1', input: { command: 'rm notes.md' } };
      const context = { cwd: process.cwd(), sessionManager: { getSessionId: () => 'pi' } };
      if (name === 'tool_call') console.log(JSON.stringify(await handle(call, context)));
    } }))`;
    expect(JSON.parse(run(NODE, ['-e', script], { cwd: ROOT }).stdout)).toEqual({
      block: true,
      reason: expect.stringContaining('notes.md'),
    });
    const agents = JSON.parse(writ(['doctor', '--json']).stdout);
    expect(agents.find(({ host }) => host === 'pi')).toMatchObject({ probed: true, problems: [] });
  });

  test('a client that fails blocks the call, until Writ is switched off', () => {
    const client = real(`${HOME}\\.writ\\bin\\dist\\hook.cjs`);
    fs.renameSync(client, `${client}.away`);
    onTestFinished(() => fs.renameSync(`${client}.away`, client));
    expect(hook('Bash', { command: 'ls' })).toMatchObject({
      status: 2,
      stderr: expect.stringContaining('switches Writ off'),
    });
    expect(JSON.parse(hook('Bash', { command: 'ls' }, { host: 'cline' }).stdout)).toMatchObject({ cancel: true });
    expect(batch(HOOK, 'claude-code notice', { input: '{}' })).toMatchObject({ status: 0, stdout: '' });
    put(real(`${HOME}\\.writ\\off`), '');
    expect(hook('Bash', { command: 'ls' })).toMatchObject({ status: 0, stdout: '' });
  });

  test('uninstall gives the settings back, and the installed command stops the service', () => {
    expect(writ(['uninstall']).status).toBe(0);
    expect(read(`${HOME}\\.claude\\settings.json`)).toBe(SETTINGS);
    expect(fs.readdirSync(real(`${HOME}\\Documents\\Cline\\Hooks`))).toEqual([]);
    expect(batch(`${HOME}\\.writ\\bin\\writ.cmd`, 'service stop').stdout).toContain('The service has stopped.');
  });
});
