// In a sandbox, this stands in for a program whose step runs outside. It passes on that step's output and exit code.
import net from 'node:net';
import { createInterface } from 'node:readline';
import type { StepReply, StepRequest } from './messages';

const request: StepRequest = { words: process.argv.slice(2), cwd: process.cwd(), env: process.env };
const socket = net.connect(Number(process.env.WRIT_STEP_PORT), '127.0.0.1');
socket.write(`${JSON.stringify(request)}\n`);
process.exitCode = 1;
createInterface({ input: socket }).on('line', (line) => {
  const reply: StepReply = JSON.parse(line);
  if ('code' in reply) process.exitCode = reply.code;
  else (reply.descriptor === 1 ? process.stdout : process.stderr).write(Buffer.from(reply.bytes, 'base64'));
});
