// The program behind the launcher on macOS. It prints the command by which the launcher's shell becomes the confined
// program, so that signals, descriptors and the exit code need no carrying. Then it serves as that program's proxy.

import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import type net from 'node:net';
import path from 'node:path';
import { quoteSh } from '../../../model/quoting';
import { messageOf } from '../../../model/text';
import { JAVA_VARIABLES, javaOptions, proxyVariables } from '../environment';
import { findProgram, makeFolders } from '../home';
import { CANNOT_RUN, failureOf, NO_LEASE, permitFor } from '../launch';
import { Permits } from '../permit';
import { copyIn, holdsTokens, withoutTokens } from '../places';
import { createProxy } from '../proxy';
import { listenersIn, profileFor } from './profile';

const LOOK_EVERY_MS = 100;

const [sandboxExec = '', netstat = '', shell = '', PATH = '', folder = '', launcher = '', key = '', ...command] =
  process.argv.slice(2);
const permits = new Permits(folder, launcher);

run().catch((error) => fail(failureOf({ permits, key }, messageOf(error))));

async function run(): Promise<void> {
  const permit = permitFor({ permits, key, words: command }) ?? fail(NO_LEASE);
  const programs = findProgram(command[0] ?? '', { PATH });
  // The library protects names below the working folder, such as a `.vscode` that a package ships. The permit says what to protect.
  process.chdir(permits.folder);
  makeFolders(permit);
  const listeners = listenersIn(
    execFileSync(netstat, ['-an'], { encoding: 'utf8', maxBuffer: 2 ** 26, stdio: 'pipe' }),
  );
  const proxy = createProxy({ permits, key, permit });
  await once(proxy.listen(0, '127.0.0.1'), 'listening');

  // Seatbelt cannot show one file in place of another, so npm is pointed at the copy.
  const npmrc = path.join(permit.home, '.npmrc');
  const copies = holdsTokens(npmrc) ? [copyIn(permits.folder, 'npmrc', withoutTokens(npmrc))] : [];
  const { port } = proxy.address() as net.AddressInfo;
  const variables = {
    ...(permit.proxied && proxyVariables(port)),
    ...(copies[0] && { NPM_CONFIG_USERCONFIG: copies[0] }),
  };
  const exports = Object.entries(variables).map(([name, value]) => `export ${name}=${quoteSh(value)}; `);
  // Seatbelt's rules for loopback do not match the JVM's dual-stack sockets.
  const java = quoteSh(` ${javaOptions(permit.proxied ? port : undefined)} -Djava.net.preferIPv4Stack=true`);
  exports.push(...JAVA_VARIABLES.map((name) => `export ${name}="$${name}"${java}; `));
  const profile = profileFor(permit, listeners, { env: { ...permit.managers, PATH }, programs, needed: copies });
  const words = [sandboxExec, '-p', profile, '/usr/bin/env', '--'];
  // In braces, so that half of it cannot run. The shell's first argument is the key.
  fs.writeFileSync(1, `{ shift; ${exports.join('')}exec ${words.map(quoteSh).join(' ')} "$@"; }`);

  for (const descriptor of [1, 2]) {
    fs.closeSync(descriptor);
    fs.openSync('/dev/null', 'w');
  }
  setInterval(() => isAlive(Number(shell)) || process.exit(), LOOK_EVERY_MS);
}

function fail(message: string): never {
  fs.writeSync(2, `${message}\n`);
  process.exit(CANNOT_RUN);
}

function isAlive(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch {
    return false;
  }
}
