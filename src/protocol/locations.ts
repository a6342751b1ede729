import os from 'node:os';
import path from 'node:path';
import { digest } from '../model/digest';
import { managedPolicyFile } from '../model/managed-policy';

/** macOS allows 104 bytes for a socket's path, and Linux 108. */
const LONGEST_SOCKET_PATH = 100;

/** Where one user's Writ keeps its state, and where its service listens. */
export function locations(env: NodeJS.ProcessEnv = process.env) {
  // As the agents find it. On Windows only some shells set HOME, and to a folder of their own choice.
  const home = (process.platform === 'win32' ? env.USERPROFILE : env.HOME) || os.homedir();
  const writHome = path.resolve(env.WRIT_HOME || path.join(home, '.writ'));
  const within = (...names: string[]) => path.join(writHome, ...names);
  const socket = socketPath(within('run', 'writ.sock'));
  return {
    home,
    writHome,
    policy: within('policy.json'),
    managedPolicy: managedPolicyFile(),
    /** The workspace policies that the user has accepted. */
    accepted: within('accepted.json'),
    /** What the user has answered "Always" to. */
    answers: within('answers.json'),
    ledger: within('ledger'),
    /** How far each collector has the ledger. */
    exports: within('exports'),
    blobs: within('blobs'),
    /** The hook client and a copy of Writ, at paths that no upgrade changes. */
    bin: within('bin'),
    run: within('run'),
    /** Proves that a caller is the editor. */
    secret: within('run', 'secret'),
    pid: within('run', 'pid'),
    serviceLog: within('run', 'service.log'),
    socket,
    /** Where hooks reach the service. Release 0.1 does not listen here, so a hook replaces its service as a missing one. */
    hookSocket: `${socket}.2`,
  };
}
export type Locations = ReturnType<typeof locations>;

function socketPath(preferred: string): string {
  const name = `writ-${digest(preferred).slice(0, 16)}`;
  if (process.platform === 'win32') return `\\\\.\\pipe\\${name}`;
  // Not os.tmpdir(): the agent and the editor may have different ones, and must find the same socket.
  return Buffer.byteLength(preferred) <= LONGEST_SOCKET_PATH ? preferred : `/tmp/${name}/writ.sock`;
}
