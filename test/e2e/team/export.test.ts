import { execFile } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { promisify } from 'node:util';
import { expect, test, vi } from 'vitest';
import { WRIT } from '../../support/machine';
import { startCollector } from './collector';
import { openDesk } from './desk';

const idsAt = (collector) => collector.records.map((record) => record['log.record.uid']);

test('export sends each decision once, with no prompt, secret or content, and goes on after a failure', async () => {
  const { machine, root, session, writ, rows } = openDesk();
  const collector = await startCollector();
  const send = () =>
    promisify(execFile)(process.execPath, [WRIT, 'export', '--otlp', collector.url], { env: machine.env });
  const agent = session();
  agent.prompt('Work on PRIVATE plans.');
  agent.call('Write', { file_path: path.join(root, 'a.txt'), content: 'PRIVATE content' }, '');
  agent.run(
    `cat > b.txt <<END\nPRIVATE content\nEND\ngit commit -m 'PRIVATE words'; frobnicate PRIVATE`,
    'PRIVATE output',
  );
  agent.run(`curl -d PRIVATE 'https://me:PRIVATE@api.example/PRIVATE?q=PRIVATE'`);

  collector.status = 401;
  await expect(send()).rejects.toMatchObject({ code: 2, stderr: expect.stringContaining('status 401') });
  collector.status = 200;
  expect((await send()).stdout).toContain('Sent 3 decisions');
  expect((await send()).stdout).toContain('Sent 0 decisions');
  expect(idsAt(collector)).toEqual(rows('log').map(({ id }) => id));
  expect(collector.bodies).not.toMatch(/private/i);
  expect(collector.records[2]).toMatchObject({
    'service.name': 'writ',
    eventName: 'writ.decision',
    'session.id': agent.id,
    'writ.workspace': root,
    'writ.verdict': rows('log')[2].verdict,
    'writ.effects': ['net.send'],
    'writ.programs': ['curl'],
    'writ.destinations': ['api.example'],
  });

  writ('service', 'stop');
  fs.rmSync(path.join(machine.writHome, 'ledger'), { recursive: true });
  session().run('ls');
  expect((await send()).stdout).toContain('Sent 1 decision ');
});

test("the user's policy turns a steady export on, which outlasts an outage and a restart, and a workspace's does not", async () => {
  const { machine, session, writ, rows, setPolicy, files } = openDesk();
  const [own, others] = [await startCollector(), await startCollector()];
  machine.env.OTEL_EXPORTER_OTLP_HEADERS = 'x-agent-token=placeholder';
  setPolicy(files.shared, { export: { otlp: others.url } });
  setPolicy(files.own, { export: { otlp: own.url, headers: { 'x-team': 'shop' } } });
  own.status = 500;
  const agent = session();
  agent.run('ls');
  await vi.waitUntil(() => own.tries > 0, 120_000);
  expect(agent.run('npm publish').verdict).toBe('ask');

  writ('service', 'stop');
  own.status = 200;
  agent.run('git status');
  await vi.waitFor(() => expect(new Set(idsAt(own))).toEqual(new Set(rows('log').map(({ id }) => id))), {
    timeout: 120_000,
    interval: 2000,
  });
  expect(own.headers).toMatchObject({ 'x-team': 'shop' });
  expect(own.headers).not.toHaveProperty('x-agent-token');
  expect(others.tries).toBe(0);
  expect(writ('policy').stdout).toContain('"export" has no effect');
});

test('neither the hook nor the service holds the SDK', () => {
  const holdsSdk = (name) => fs.readFileSync(path.join(DIST_FOLDER, name), 'utf8').includes('OTEL_EXPORTER_OTLP');
  expect(['hook.cjs', 'writ.cjs', 'export.cjs'].map(holdsSdk)).toEqual([false, false, true]);
});
