// Root owns the machine's device nodes and the files of /proc. An owner needs no capability to change them, so dropping
// capabilities does not protect them from a sandbox that root starts. Only a read-only mount does.
import fs from 'node:fs';
import path from 'node:path';
import { shellWord } from '../model/quoting';

/** Never a folder of the PATH, where a project can put a program of its own. */
export const SYSTEM_FOLDERS = ['/usr/bin', '/bin', '/usr/sbin', '/usr/local/bin', '/run/current-system/sw/bin'];

/** The nodes that bubblewrap's `--dev` takes from the machine. */
const STANDARD_DEVICES = ['null', 'zero', 'full', 'random', 'urandom', 'tty'].map((name) => `/dev/${name}`);

const isRoot = () => process.getuid?.() === 0;

/** Bubblewrap's arguments for /proc. The modes of its files, and the settings in /proc/sys, are the whole machine's. */
export function procArguments(): string[] {
  return ['--proc', '/proc', ...(isRoot() ? ['--remount-ro', '/proc'] : [])];
}

interface Shielding {
  /** The devices that the sandbox gets besides the standard ones. */
  devices: readonly string[];
  /** The descriptors that it inherits. One that is open on a device leads to the machine's own mount of it. */
  descriptors: readonly number[];
  /** The user namespaces that it needs. In one more, it could mount the machine's control groups writable. */
  namespaces: number;
  /** Bubblewrap's further options. */
  options: readonly string[];
}

/**
 * The words that start a sandbox, given those that would do for an ordinary user. For root they first make the devices'
 * mounts read-only, which still lets programs read and write them. Bubblewrap's own read-only mounts forbid devices.
 */
export function shielded(sandbox: readonly string[], shielding: Shielding): string[] {
  if (!isRoot()) return [...sandbox];
  const [bubblewrap = ''] = sandbox;
  const devices = [...new Set([...STANDARD_DEVICES, ...shielding.devices])].filter(fs.existsSync);
  // Each mount costs a process, so those nodes that share the mount of /dev are covered together.
  const mounted = fs.readFileSync('/proc/self/mountinfo', 'latin1').split(' ');
  const mountOf = (device: string) => (path.dirname(device) === '/dev' && !mounted.includes(device) ? '/dev' : device);
  const mounts = [...new Set(devices.map(mountOf))].sort();
  const script = `set -e; PATH=${SYSTEM_FOLDERS.join(':')}
echo ${shielding.namespaces} >/proc/sys/user/max_user_namespaces
for place in ${mounts.map(shellWord).join(' ')}; do mount -n -o remount,bind,ro,nosuid "$place"; done
for device in ${devices.map(shellWord).join(' ')}; do
  for n in ${shielding.descriptors.join(' ')}; do
    if [ /proc/self/fd/$n -ef "$device" ]; then eval "exec $n<>\\"\\$device\\""; fi
  done
done
exec "$@"`;
  return [
    // A container's root may lack these capabilities. They hold only in the new namespace.
    ...[bubblewrap, '--unshare-user', '--cap-add', 'CAP_SYS_ADMIN', '--cap-add', 'CAP_SYS_RESOURCE'],
    ...[...shielding.options, '--dev-bind', '/', '/'],
    ...mounts.flatMap((place) => ['--dev-bind', place, place]),
    ...['--', '/bin/sh', '-c', script, 'sh', ...sandbox],
  ];
}
