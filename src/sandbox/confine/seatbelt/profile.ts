import path from 'node:path';
import { forEachChild, parse, type SyntaxNode } from 'unbash';
import { PROGRAMS_IN_CACHES } from '../../../catalog/caches';
import { HIDDEN_AT_HOME } from '../../../catalog/secrets';
import { TOOL_SETTINGS } from '../../../catalog/toolchains';
import { isWithin } from '../../../model/paths';
import { readableFor, type Variables, writableFor } from '../home';
import type { Permit } from '../permit';
import { existing, holdsTokens } from '../places';
import { wrapCommandWithSandboxMacOS } from '../runtime';

const DEVICES = ['/dev/null', '/dev/zero', '/dev/stdout', '/dev/stderr', '/dev/fd', '/dev/tty', '/dev/dtracehelper'];
/** Where launchd listens for the SSH agent and the display, before they have started. */
const LAUNCHD_SOCKETS = String.raw`(path-regex #"^/private/tmp/com\.apple\.launchd\.")`;

/** What listens on this machine. */
export interface Listeners {
  ports: number[];
  sockets: string[];
}

/** Reads the output of `netstat -an`. */
export function listenersIn(table: string): Listeners {
  const ports = [...table.matchAll(/^tcp\S*\s+\d+\s+\d+\s+\S*\.(\d+)\s+\S+\s+LISTEN\b/gm)].map(([, port]) =>
    Number(port),
  );
  const sockets = table.match(/(?<=^ *[\da-f]+ +(?:stream|dgram) [^/\n]*)\/.*$/gm) ?? [];
  return { ports: [...new Set(ports)], sockets: [...new Set(existing(sockets.map((file) => file.trimEnd())))] };
}

/**
 * The Seatbelt profile for a permit. There is one loopback, which a command needs for its own servers, so what is
 * closed is each port and socket that has a listener now. `needed` is readable wherever it lies.
 */
export function profileFor(
  permit: Permit,
  listeners: Listeners,
  { env, programs, needed }: { env: Variables; programs: readonly string[]; needed: readonly string[] },
): string {
  const { roots, home } = permit;
  const atHome = (names: readonly string[]) => names.map((name) => path.join(home, name));
  // Seatbelt judges a file by its real path, and also protects one that is not there yet.
  const spelled = (files: readonly string[]) => [...new Set([...files, ...existing(files)])];
  // Beside the temp folder lies the cache of Apple's compilers.
  const temp = permit.temp
    .filter((folder) => !isWithin(folder, home))
    .flatMap((folder) =>
      /^\/private\/var\/folders\/.*\/T$/.test(folder) ? [folder, `${folder.slice(0, -1)}C`] : folder,
    );
  const settings = atHome(TOOL_SETTINGS);
  const secrets = [...atHome(HIDDEN_AT_HOME), ...settings.filter(holdsTokens)];
  const hidden = spelled([...permit.hidden, ...secrets.filter((file) => !permit.readable.includes(file))]);
  const writable = spelled([...roots, ...temp, ...writableFor(permit, env)]);
  const readable = [...writable, ...existing([...readableFor(permit, env, programs), ...settings])];
  const subpaths = (files: readonly string[]) => files.map((file) => `(subpath ${JSON.stringify(file)})`).join(' ');
  const wrapped = wrapCommandWithSandboxMacOS({
    command: 'writ',
    binShell: '/bin/sh',
    needsNetworkRestriction: true,
    allowLocalBinding: true,
    allowUnixSockets: [...roots, ...temp],
    allowMachLookup: ['com.apple.FSEvents'],
    allowPty: true,
    readConfig: { denyOnly: [home], allowWithinDeny: readable },
    writeConfig: {
      allowOnly: [...DEVICES, ...writable],
      denyWithinAllow: [...hidden, ...spelled([...permit.readOnly, ...atHome(PROGRAMS_IN_CACHES)])],
    },
  });
  // The last rule that matches decides.
  const closed = [
    ...listeners.ports.filter((port) => !permit.ports.includes(port)).map((port) => `ip "localhost:${port}"`),
    ...[...listeners.sockets, ...spelled(permit.hidden)].map((file) => `unix-socket (subpath ${JSON.stringify(file)})`),
    `unix-socket ${LAUNCHD_SOCKETS}`,
  ];
  return [
    profileIn(wrapped),
    // Or no link that leads through the home folder could be followed.
    `(allow file-read-metadata ${subpaths([home])})`,
    `(deny file-read* ${subpaths(hidden)})`,
    ...spelled(needed).map((file) => `(allow file-read* ${subpaths([file])})`),
    ...closed.map((remote) => `(deny network-outbound (remote ${remote}))`),
    // Or it could type into the agent's terminal.
    '(deny file-ioctl (ioctl-command TIOCSTI))',
  ].join('\n');
}

/** The library gives a whole command line, whose variables would move the temp folder and show in the output. */
function profileIn(commandLine: string): string {
  const words: string[] = [];
  const visit = (node: SyntaxNode) => (node.type === 'Word' ? void words.push(node.value) : forEachChild(node, visit));
  visit(parse(commandLine));
  const profile = words[words.indexOf('-p') + 1];
  if (!profile?.startsWith('(version 1)\n(deny default')) throw new Error('the sandbox runtime gave no profile');
  return profile;
}
