// usage: bridge.mjs SOCKET PORT PROGRAM [ARGUMENT]...
// Runs inside the agent's network namespace, where this port is the only way to the model outside it.
import { spawn } from 'node:child_process';
import net from 'node:net';
import { pipeline } from 'node:stream';

const [socket, port, program, ...args] = process.argv.slice(2);

// The agent gets the signal too, and this ends when the agent does.
process.on('SIGINT', () => {});

net
  .createServer((agent) => pipeline(agent, net.connect(socket), agent, () => {}))
  .listen(Number(port), '127.0.0.1', () =>
    spawn(program, args, { stdio: 'inherit' }).on('exit', (code) => process.exit(code ?? 1)),
  );
