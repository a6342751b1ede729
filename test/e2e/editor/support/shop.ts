import fs from 'node:fs';
import path from 'node:path';
import { afterAll, afterEach, beforeAll } from 'vitest';
import { ScriptedAgent } from '../../../../src/cli/demo/agent';
import { FILES, LOG, LOG_COMMAND, REQUEST } from '../../../../src/cli/demo/scene';
import { locations } from '../../../../src/protocol/locations';
import { openMachine } from '../../../support/machine';
import { launchEditor } from './editor';

/** The first launch on a machine also installs the editor. */
const HOOK_LIMIT_MS = 1_200_000;

/**
 * The demo's repository in one editor that all tests of a file share. After each test the work tree is put back.
 * `prepare` runs before the editor starts, and may return something else for it to open.
 */
export function sharedShop({
  prepare = (shop) => void shop.machine.writ(shop.root, 'init', '--host', 'claude-code'),
  ...options
} = {}) {
  const machine = openMachine(afterAll);
  const root = machine.repository({ files: FILES });
  let hooks = new AbortController();

  /** A stand-in for Claude Code that goes through the real hook, for tests of the editor rather than of an agent. */
  async function agentAsked(prompt, folder = root) {
    const agent = new ScriptedAgent({ home: machine.home, root: folder, env: machine.env }, hooks.signal);
    await agent.hear(prompt);
    return agent;
  }

  const shop = {
    machine,
    root,
    editor: undefined,
    agentAsked,
    read: (file) => fs.readFileSync(path.join(root, file), 'utf8'),
    async agentThatReadTheLog() {
      const agent = await agentAsked(REQUEST);
      await agent.run(LOG_COMMAND, LOG);
      return agent;
    },
    /** Ends the service, and puts a file where it needs its folder. Returns what takes that away again. */
    breakService() {
      const { run, pid } = locations(machine.env);
      const service = Number.parseInt(fs.readFileSync(pid, 'utf8'), 10);
      fs.rmSync(run, { recursive: true });
      fs.writeFileSync(run, '');
      process.kill(service, 'SIGKILL');
      return () => fs.rmSync(run);
    },
    /** Ends the hooks that wait, as a person does who cancels the agent's turn. */
    cancelAgents() {
      hooks.abort();
      hooks = new AbortController();
    },
  };

  beforeAll(async () => {
    shop.editor = await launchEditor(machine, prepare(shop) ?? root, options);
    await shop.editor.statusBar.waitFor();
    await shop.editor.statusBar.locator('.codicon-loading').waitFor({ state: 'detached' });
  }, HOOK_LIMIT_MS);
  afterEach(async ({ task }) => {
    const { editor } = shop;
    if (task.result?.state === 'fail' && process.env.WRIT_E2E_SCREENSHOTS)
      await editor.page.screenshot({ path: path.join(process.env.WRIT_E2E_SCREENSHOTS, `${task.id}.png`) });
    shop.cancelAgents();
    await editor.command('Notifications: Clear All Notifications');
    await editor.command('View: Close All Editor Groups');
    machine.sh(root, 'git checkout -q . && git clean -fdq');
  }, HOOK_LIMIT_MS);
  afterAll(() => shop.editor?.close(), HOOK_LIMIT_MS);
  return shop;
}
