import fs from 'node:fs';
import path from 'node:path';
import { afterAll, beforeAll, beforeEach, expect, onTestFinished, test } from 'vitest';
import { locations } from '../../../../src/protocol/locations';
import { serviceInfo } from '../../../../src/protocol/service-control';
import { openWindow } from '../../../hosts/window';
import { openMachine, put } from '../../../support/machine';

/**
 * What every host must do, in one session of it. `start(machine, root, options)` gives the agent, with `call`, `shell` and
 * `finish`. The commands only make or remove files of the test's own. Returns what further tests of that session need.
 */
export function conformance(start, { inEditor = false } = {}) {
  const machine = openMachine(afterAll);
  const where = locations(machine.env);
  const root = machine.repository({ files: { 'app.js': 'const port = 3000;\n' } });
  const exists = (name) => fs.existsSync(path.join(root, name));
  const uncommitted = (name) => put(path.join(root, name), `Work that is only in ${name}.\n`);
  const run = (command) => agent.call(agent.shell(command));
  let agent;

  /** Where a stop ends the run, the model hears nothing. */
  const expectStopped = (told, words) =>
    agent.stopsWithCall ? expect(agent.hasEnded()).toBe(true) : expect(told).toContain(words);

  async function resume() {
    if (agent.hasEnded?.()) agent = await start(machine, root, { connect: false });
  }

  beforeAll(async () => {
    for (const name of ['approved.md', 'rejected.md', 'killed.md', 'unasked.md']) uncommitted(name);
    agent = await start(machine, root);
  });
  beforeEach(resume);
  afterAll(() => agent?.finish());

  /** Makes a call, or runs a command, that Writ must hold, and lets `respond` deal with the request. Returns what the model is told. */
  async function held(call, respond) {
    const window = await openWindow(where, root);
    try {
      const told = typeof call === 'string' ? run(call) : agent.call(call);
      const request = await Promise.race([
        window.nextWaiting(),
        told.then((text) => Promise.reject(new Error(`It was not held: ${text}`))),
      ]);
      await respond(request, window);
      return await told;
    } finally {
      window.close();
    }
  }

  test('ordinary work passes', async () => {
    expect(await run('cat app.js && touch made.txt')).toContain('const port = 3000;');
    expect(exists('made.txt')).toBe(true);
  });

  test('the same call can be made again, and two at once', async () => {
    const append = () => agent.shell('echo x >> tally.txt');
    await agent.call(append());
    await agent.call(append());
    if (agent.batch) await agent.batch([append(), agent.shell('echo y > other.txt')]);
    expect(fs.readFileSync(path.join(root, 'tally.txt'), 'utf8')).toBe('x\n'.repeat(agent.batch ? 3 : 2));
  });

  test('a denied call does not run, and the model is told why', async () => {
    expectStopped(await run(`touch '${where.writHome}/off'`), 'Writ stopped this');
    expect(fs.existsSync(path.join(where.writHome, 'off'))).toBe(false);
  });

  test('a held call runs once a person approves', async () => {
    await held('rm approved.md', (request, window) => {
      expect(exists('approved.md')).toBe(true);
      return window.answer(request, 'once');
    });
    expect(exists('approved.md')).toBe(false);
  });

  test("a rejected call does not run, and the model gets the person's note", async () => {
    expectStopped(
      await held('rm rejected.md', (request, window) => window.answer(request, 'reject', 'Keep it für now')),
      'Keep it für now',
    );
    expect(exists('rejected.md')).toBe(true);
  });

  test('doctor finds the hook live, and has heard from the agent', () => {
    const connected = JSON.parse(machine.writ(root, 'doctor', '--json').stdout).filter(({ connected }) => connected);
    expect(connected).toMatchObject([{ probed: true, lastHeard: expect.any(Number) }]);
  });

  test('a service that is killed during a hold blocks the call, and is back for the next', async () => {
    await held('rm killed.md', async () => process.kill((await serviceInfo(where)).pid, 'SIGKILL'));
    expect(exists('killed.md')).toBe(true);
    await resume();
    await run('touch after-kill.txt');
    expect(exists('after-kill.txt')).toBe(true);
  });

  test('a service that hangs blocks the call', async () => {
    const { pid } = await serviceInfo(where);
    // The client would wait 15 seconds for a heartbeat.
    const client = path.join(where.bin, 'writ-hook');
    const patient = fs.readFileSync(client, 'utf8');
    put(client, patient.replace(/\d+ \$deadline/, '2 $deadline'));
    onTestFinished(() => put(client, patient));
    process.kill(pid, 'SIGSTOP');
    const told = await run('touch during-hang.txt').finally(() => process.kill(pid, 'SIGCONT'));
    expect(exists('during-hang.txt')).toBe(false);
    expectStopped(told, 'switches Writ off');
  });

  test.skipIf(inEditor)(
    'with no window open, a question stops the call and the model is told what is at stake',
    async () => {
      expectStopped(await run('rm unasked.md'), 'unasked.md');
      expect(exists('unasked.md')).toBe(true);
    },
  );

  test('a hook client that is missing blocks the call', async () => {
    fs.renameSync(where.bin, `${where.bin}.away`);
    const told = await run('touch without-client.txt').finally(() => fs.renameSync(`${where.bin}.away`, where.bin));
    expect(exists('without-client.txt')).toBe(false);
    expectStopped(told, 'Writ is missing');
  });

  // An open window would start the service again.
  test.skipIf(inEditor)('a service that cannot start blocks the call, until the user switches Writ off', async () => {
    fs.rmSync(path.join(where.bin, 'dist'), { recursive: true });
    machine.writ(root, 'service', 'stop');
    expectStopped(await run('touch while-missing.txt'), path.join(where.writHome, 'off'));
    expect(exists('while-missing.txt')).toBe(false);

    put(path.join(where.writHome, 'off'), '');
    await resume();
    await run('touch while-off.txt');
    expect(exists('while-off.txt')).toBe(true);
  });

  return { root, exists, uncommitted, held, call: (call) => agent.call(call), run };
}
