import fs from 'node:fs';
import path from 'node:path';
import { PROGRAMS_IN_CACHES } from '../../catalog/caches';
import { names } from '../../catalog/globs';
import { HIDDEN_AT_HOME, SETTINGS_WITH_TOKENS } from '../../catalog/secrets';
import { isWithin } from '../paths';
import { procArguments } from '../root';
import type { Permit } from './permit';
import { copyIn, existing, makeCaches, WRITABLE_AT_HOME, withoutTokens } from './places';

/** Where the machine's services listen. A read-only mount would not stop a connection. */
const SOCKET_FOLDERS = names('/run /tmp/.X11-unix /tmp/.ICE-unix /mnt/wslg /nix/var/nix/daemon-socket');

/** What some systems keep in those folders that programs need. */
const SYSTEM_FILES = names('/run/current-system /run/opengl-driver /run/media');

const DEVICES = /^(dri|kfd|dxg|nvidia.*)$/;

type Access = 'write' | 'read' | 'none';

/**
 * Bubblewrap's arguments for the sandbox's view of the disk: all of it read-only, and then the exceptions. Only what
 * exists is mounted over, since a mount point would be a stray file. `needed` is readable wherever it lies.
 */
export function mountArguments(permit: Permit, needed: readonly string[], scratch: string): string[] {
  const { roots, home, temp } = permit;
  const atHome = (names: readonly string[]) => existing(names.map((name) => path.join(home, name)));
  const view = new Map<string, Access>();
  const accessTo = (file: string): Access => view.get(file) ?? (file === '/' ? 'read' : accessTo(path.dirname(file)));
  const grant = (access: Access, files: readonly string[], where = (_now: Access) => true) => {
    for (const file of files) if (where(accessTo(file))) view.set(file, access);
  };
  const writable = (now: Access) => now === 'write';
  const visible = (now: Access) => now !== 'none';

  makeCaches(home);
  grant('write', existing(temp));
  grant('read', existing([home]), writable);
  grant('write', [...existing([...roots, ...permit.caches]), ...atHome(WRITABLE_AT_HOME)]);
  grant('none', [...existing([...permit.hidden, ...SOCKET_FOLDERS]), ...atHome(HIDDEN_AT_HOME)], visible);
  grant('read', [...existing(needed), ...SYSTEM_FILES.filter(fs.existsSync)], (now) => now !== 'read');
  // Only where it is writable, or a link in the workspace could bring a hidden file back.
  grant('read', [...existing(permit.readOnly), ...atHome(PROGRAMS_IN_CACHES)], writable);
  grant('none', sockets(temp).filter(isWithinReach), visible);

  const mounts = [...view].sort(([a], [b]) => a.length - b.length);
  const hiddenFolders = mounts.filter(([file, access]) => access === 'none' && isFolder(file)).map(([file]) => file);
  // A mount point cannot be renamed, so these keep a protected file from being moved aside with its folder.
  const pinned = mounts
    .filter(([, access]) => access !== 'write')
    .flatMap(([file]) => ancestorsOf(file))
    .filter((folder) => !view.has(folder) && accessTo(folder) === 'write');
  return [
    ...['--ro-bind', '/', '/', '--dev', '/dev', ...procArguments()],
    ...graphicsDevices().flatMap((device) => ['--dev-bind-try', device, device]),
    ...[...new Set(pinned)].flatMap((folder) => ['--ro-bind', folder, folder]),
    ...mounts.flatMap(([file, access]) => {
      if (access !== 'none') return [access === 'write' ? '--bind' : '--ro-bind', file, file];
      if (hiddenFolders.includes(file)) return ['--tmpfs', file];
      return ['--ro-bind', copyIn(scratch, 'empty', ''), file];
    }),
    ...atHome(SETTINGS_WITH_TOKENS)
      .filter((file) => visible(accessTo(file)) && !roots.some((root) => isWithin(root, file)))
      .flatMap((file, index) => ['--ro-bind', copyIn(scratch, `settings-${index}`, withoutTokens(file)), file]),
    ...hiddenFolders.flatMap((folder) => ['--remount-ro', folder]),
  ];
}

export function graphicsDevices(): string[] {
  return fs.readdirSync('/dev').flatMap((name) => (DEVICES.test(name) ? `/dev/${name}` : []));
}

/** The sockets that are there now: those of this network namespace, and those that were mounted into a temp folder. */
function sockets(temp: readonly string[]): string[] {
  const bound = fs.readFileSync('/proc/net/unix', 'utf8').match(/(?<= )\/.*$/gm) ?? [];
  const inTemp = existing(temp).flatMap((folder) =>
    fs.readdirSync(folder).flatMap((name) => (name.endsWith('.sock') ? path.join(folder, name) : [])),
  );
  return existing([...new Set([...bound, ...inTemp])]).filter((file) =>
    fs.statSync(file, { throwIfNoEntry: false })?.isSocket(),
  );
}

/** Root sees into other users' private folders, but not from a sandbox, where a mount there would fail. */
function isWithinReach(file: string): boolean {
  const mayEnter = ({ uid, gid, mode }: fs.Stats) => uid === 0 || (mode & (gid === 0 ? 0o010 : 0o001)) !== 0;
  const folders = process.getuid?.() === 0 ? ancestorsOf(file) : [];
  return folders.flatMap((folder) => fs.statSync(folder, { throwIfNoEntry: false }) ?? []).every(mayEnter);
}

function ancestorsOf(file: string): string[] {
  const parent = path.dirname(file);
  return parent === '/' ? [] : [...ancestorsOf(parent), parent];
}

function isFolder(file: string): boolean {
  return fs.statSync(file, { throwIfNoEntry: false })?.isDirectory() ?? false;
}
