import { execFile } from 'node:child_process';
import { once } from 'node:events';
import net from 'node:net';
import { promisify } from 'node:util';
import { expect, onTestFinished, test } from 'vitest';
import { refuse } from '../../src/sandbox/confine/loopback';

async function blockedPort() {
  const server = net.createServer({ pauseOnConnect: true, allowHalfOpen: true }, refuse);
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close());
  return server.address().port;
}

test('a fetch from a blocked port always fails with an error', async () => {
  const code = `fetch('http://127.0.0.1:${await blockedPort()}').catch(({ cause }) => console.log(cause.code))`;
  for (let run = 0; run < 20; run++)
    expect((await promisify(execFile)(process.execPath, ['-e', code], { env: {} })).stdout).toBe('ECONNRESET\n');
});

test('a client that waits for a greeting gets an error too', async () => {
  const [error] = await once(net.connect(await blockedPort(), '127.0.0.1').resume(), 'error');
  expect(error.code).toBe('ECONNRESET');
});
