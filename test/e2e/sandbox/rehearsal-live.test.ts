import fs from 'node:fs';
import path from 'node:path';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { blobId } from '../../../src/model/digest';
import { locations } from '../../../src/protocol/locations';
import { openWindow } from '../../hosts/window';
import { put } from '../../support/machine';
import { openService, openSession } from '../../support/session';
import { treeOf } from '../../support/tree';
import { startAgent } from '../agents/support/agent';
import { NOTES, openStage, USERS } from './rehearsal-scene';

/** No parser can tell which file these name. */
const hidden = (name) => `"$(echo ${[...name].reverse().join('')} | perl -ne 'chomp; print scalar reverse')"`;
const RANDOM_NOTES = `od -An -N8 -tx8 /dev/urandom | tee new.txt; rm ${hidden('notes.md')}`;

/** The service in this process, with a window that answers. */
function openDesk(options?) {
  const stage = openStage(USERS[0], options);
  vi.stubEnv('WRIT_NO_REHEARSAL', '');
  onTestFinished(() => void vi.unstubAllEnvs());
  stage.writ('init', '--host', 'claude-code');
  stage.writ('service', 'stop');
  const service = openService(stage.machine, { recheckMs: 20 });
  service.pipeline.surroundings.rehearses = 'when-it-matters';
  const agent = openSession(stage.machine, stage.root, { service });
  const events = [];
  const waiting = () => events.findLast(({ type }) => type === 'waiting')?.questions[0]?.decision;
  return {
    ...stage,
    service,
    agent,
    openWindow: () => service.windows.all.add({ folders: [stage.root], send: (event) => events.push(event) }),
    nextWaiting: () => vi.waitUntil(waiting, { timeout: 30_000, interval: 5 }),
    /** Runs what the host was told to run, and reports the result. */
    async run({ reply, call }) {
      const ran = stage.sh(reply.command);
      return { ...ran, feedback: await agent.finish({ command: reply.command, output: ran.stdout }, call) };
    },
  };
}

describe.runIf(process.platform === 'linux')('rehearsal on the live path', () => {
  test('what was approved is what happens, although the command is not deterministic, and undo takes it back', async () => {
    const { agent, service, openWindow, nextWaiting, run, read, exists, root, sh } = openDesk();
    openWindow();
    const held = agent.propose(RANDOM_NOTES);
    const asked = await nextWaiting();
    expect(asked.delta.exact).toBe(true);
    expect(asked.reasons.map(({ code }) => code)).toEqual(expect.arrayContaining(['loss']));
    const { rewrites } = service.pipeline.session({ principal: asked.manifest.principal, cwd: root });
    expect(sh(rewrites.commandOf(asked)).stderr).toContain('no admitted rehearsal');
    expect(await service.questions.answer({ id: asked.id, choice: 'once' })).toBe('approved');
    expect(exists('new.txt')).toBe(false);

    const admitted = await held;
    const { stdout, feedback } = await run(admitted);
    const promised = asked.delta.files.find((change) => change.path === path.join(root, 'new.txt'));
    expect(blobId(Buffer.from(read('new.txt')))).toBe(promised.after.blob);
    expect([stdout, exists('notes.md'), feedback]).toEqual([read('new.txt'), false, { type: 'pass' }]);
    expect(sh(admitted.reply.command)).toMatchObject({ status: 75, stdout: '' });
    await service.snapshots.undo([admitted.delta]);
    expect([read('notes.md'), exists('new.txt')]).toEqual([NOTES, false]);
  });

  test('a question is void once a file that the rehearsal read has changed', async () => {
    const { agent, openWindow, nextWaiting, root } = openDesk();
    openWindow();
    const held = agent.propose(`cp ${hidden('src/a.js')} copy.js; rm ${hidden('notes.md')}`);
    await nextWaiting();
    put(path.join(root, 'src/a.js'), 'let a = 2;\n');
    expect((await held).codes[0]).toBe('approval-void');
  });

  test('an unknown command that only edits asks nobody, and keeps its output, exit code and folder', async () => {
    const { agent, run, read, sh } = openDesk();
    const edit = `perl -e 'open(F, ">>", "a.js"); print F "// more\n"; warn "careful\n"; print "done\n"`;
    const failing = await agent.propose(`cd src && ${edit}; exit 3'`);
    expect(failing).toMatchObject({ verdict: 'allow', delta: { exact: true }, reply: { type: 'pass' } });
    expect(await run(failing)).toMatchObject({ status: 3, stdout: 'done\n', stderr: 'careful\n' });
    const { reply } = await agent.propose(`cd src && ${edit}'`);
    expect(sh(`${reply.command}; basename "$PWD"`).stdout).toBe('done\nsrc\n');
    expect(read('src/a.js')).toBe('let a = 1;\n// more\n// more\n');
  });

  test.each([
    [`perl -e 'unlink "src/a.js"'`, /delete src\/a\.js/],
    [`perl -e 'system "git branch -q other"'`, /change refs\/heads\/other/],
    [`perl -e 'system "chmod 666 src/a.js"'`, /permissions of src\/a\.js/],
  ])('%s stays a question, which says what it does', async (command, message) => {
    const { reply } = await openDesk().agent.propose(command);
    expect(reply).toMatchObject({ type: 'ask', reason: expect.stringMatching(message), command: expect.any(String) });
  });

  test('an applied commit is sound', async () => {
    const { agent, run, sh } = openDesk();
    const { feedback } = await run(await agent.propose(`perl -e 'system "git add . && git commit -qm notes"'`));
    expect(feedback).toEqual({ type: 'pass' });
    expect(sh('git fsck && git status --short && git log -1 --format=%s').stdout).toBe('notes\n');
  });

  test('where the host cannot rewrite, the question stays and shows the diff', async () => {
    const { service, root } = openDesk();
    const operation = { type: 'shell', dialect: 'bash', command: `perl -e 'open(F, ">", "new.txt")'` };
    const action = { principal: { host: 'cursor', session: 's' }, cwd: root, tool: 'Shell', input: {}, operation };
    const { decision } = await service.pipeline.propose(action);
    expect(decision).toMatchObject({
      reasons: [{ code: 'not-understood' }],
      delta: { exact: false, files: [{ path: path.join(root, 'new.txt') }] },
      rewrite: undefined,
    });
  });

  test('a ticket that nobody approved is of no use to the agent', async () => {
    const { agent, sh, exists } = openDesk();
    const { reply } = await agent.propose(RANDOM_NOTES);
    expect((await agent.propose(reply.command)).codes).toContain('guard-tamper');
    await agent.propose('node src/a.js');
    expect([sh(reply.command).status, exists('notes.md')]).toEqual([75, true]);
  });

  test('where applying does not work, the command is asked about as it stands', async () => {
    const { agent } = openDesk();
    const command = `perl -e 'open(F, ">", "new.txt")'`;
    const first = await agent.propose(command);
    await agent.finish({ command: first.reply.command, failed: true }, first.call);
    const second = await agent.propose(command);
    expect([second.codes, second.rewrite?.how]).toEqual([['not-understood'], undefined]);
  });

  test("a project's codemod is stopped only where it would destroy unsaved work, and tests are not rehearsed", async () => {
    const writes = (name) => `require('fs').writeFileSync('${name}', 'generated');\n`;
    const { agent } = openDesk({
      files: {
        'tidy.js': writes('notes.md'),
        'generate.js': writes('src/made.js'),
        'package.json': '{"scripts": {"test": "node tidy.js"}}',
      },
    });
    expect(await agent.propose('node tidy.js')).toMatchObject({ codes: ['loss'], rewrite: { how: 'applied' } });
    for (const command of ['node generate.js', 'npm test']) {
      const { verdict, delta, rewrite } = await agent.propose(command);
      expect([verdict, delta.files, rewrite]).toEqual(['allow', [], undefined]);
    }
  });

  test.each(USERS)('the installed hook rehearses and applies, as %s', (user) => {
    const { machine, root, writ, sh, exists, read } = openStage(user);
    writ('init', '--host', 'claude-code');
    const { hooks } = JSON.parse(fs.readFileSync(path.join(machine.home, '.claude/settings.json'), 'utf8'));
    const call = { tool_name: 'Bash', tool_input: { command: RANDOM_NOTES }, tool_use_id: 'call' };
    const payload = JSON.stringify({ session_id: 's', cwd: root, hook_event_name: 'PreToolUse', ...call });
    const before = treeOf(root);
    const reply = JSON.parse(sh(hooks.PreToolUse[0].hooks[0].command, payload).stdout).hookSpecificOutput;
    expect([reply.permissionDecision, treeOf(root)]).toEqual(['ask', before]);
    expect(sh(reply.updatedInput.command).stdout).toBe(read('new.txt'));
    expect(exists('notes.md')).toBe(false);
    writ('service', 'stop');
  });

  test('Claude Code applies the diff that the user approved, and its model reads the output', async () => {
    const { machine, root, read, exists } = openStage(USERS[0]);
    const agent = await startAgent(machine, root, 'claude-code');
    onTestFinished(agent.finish);
    const window = await openWindow(locations(machine.env), root);
    onTestFinished(window.close);
    const told = agent.call(agent.shell(RANDOM_NOTES));
    const waiting = await window.nextWaiting();
    await window.answer(waiting, 'once');
    expect(await told).toContain(read('new.txt').trim());
    const promised = waiting.decision.delta.files.find((change) => change.path.endsWith('new.txt'));
    expect([blobId(Buffer.from(read('new.txt'))), exists('notes.md')]).toEqual([promised.after.blob, false]);
  });

  test.each(['claude-code', 'codex', 'copilot', 'gemini'])(
    '%s runs no unknown command that Writ let pass',
    async (host) => {
      const { machine, root, read } = openStage(USERS[0]);
      const agent = await startAgent(machine, root, host);
      onTestFinished(agent.finish);
      // Only in a rehearsal does the shell have the process id 2.
      const told = await agent.call(
        agent.shell(`perl -e 'open(F, ">", "new.txt"); print F getppid; print "made ", 6 * 7'`),
      );
      expect([read('new.txt'), told]).toEqual(['2', expect.stringContaining('made 42')]);
    },
  );

  test("Claude Code's own deny rule still stops a command that Writ would apply", async () => {
    const { machine, root, exists } = openStage(USERS[0], {
      files: { '.claude/settings.json': '{"permissions": {"deny": ["Bash(perl:*)"]}}' },
    });
    const agent = await startAgent(machine, root, 'claude-code');
    onTestFinished(agent.finish);
    expect(await agent.call(agent.shell(`perl -e 'open(F, ">", "new.txt")'`))).toMatch(/denied/);
    expect(exists('new.txt')).toBe(false);
  });

  test("applying works in a host's sandbox that lets it write only to the workspace", async () => {
    const { agent, sh, root, exists } = openDesk();
    const { reply, call } = await agent.propose(`perl -e 'open(F, ">", "new.txt")'`);
    const sandboxed = `bwrap --unshare-all --ro-bind / / --proc /proc --dev /dev --bind ${root} ${root} bash`;
    expect([sh(sandboxed, reply.command).status, exists('new.txt')]).toEqual([0, true]);
    await agent.finish(reply.command, call);
    await agent.call('rm new.txt');
    expect(sh(reply.command).stderr).toContain('no admitted rehearsal');
  });

  test('doctor says that it works', () => {
    expect(openStage(USERS[0]).writ('doctor').stdout).toContain('Rehearsal: works');
  });
});
