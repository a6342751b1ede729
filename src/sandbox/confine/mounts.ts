import fs from 'node:fs';
import path from 'node:path';
import { PROGRAMS_IN_CACHES } from '../../catalog/caches';
import { names } from '../../catalog/globs';
import { HIDDEN_AT_HOME } from '../../catalog/secrets';
import { TOOL_SETTINGS } from '../../catalog/toolchains';
import { isWithin } from '../../model/paths';
import { procArguments } from '../root';
import { readableFor, secretsIn, type Variables, writableFor } from './home';
import type { Permit } from './permit';
import { copyIn, existing, withoutTokens } from './places';

/** Where the machine's services listen. A read-only mount would not stop a connection. */
const SOCKET_FOLDERS = names('/run /tmp/.X11-unix /tmp/.ICE-unix /mnt/wslg /nix/var/nix/daemon-socket');

/** What some systems keep in those folders that programs need. */
const SYSTEM_FILES = names('/run/current-system /run/opengl-driver /run/media');

const DEVICES = /^(dri|kfd|dxg|nvidia.*)$/;

type Access = 'write' | 'read' | 'none';

interface RunFiles {
  env: Variables;
  /** The files of the programs that start first. */
  programs: readonly string[];
  /** Writ's own files, which are readable wherever they lie. */
  needed: readonly string[];
  /** What is shown in place of these paths. */
  copies: ReadonlyMap<string, string>;
  /** A folder for more such files. */
  scratch: string;
}

/**
 * Bubblewrap's arguments for the sandbox's view of the disk: all of it read-only and the home folder empty, and then the
 * exceptions. Only what exists is mounted over, since a mount point would be a stray file.
 */
export function mountArguments(permit: Permit, { env, programs, needed, copies, scratch }: RunFiles): string[] {
  const { roots, home, temp } = permit;
  const atHome = (names: readonly string[]) => names.map((name) => path.join(home, name));
  const view = new Map<string, Access>();
  const accessTo = (file: string): Access => view.get(file) ?? (file === '/' ? 'read' : accessTo(path.dirname(file)));
  const grant = (access: Access, files: readonly string[], where = (_now: Access) => true) => {
    for (const file of existing(files)) if (where(accessTo(file))) view.set(file, access);
  };
  const writable = (now: Access) => now === 'write';
  const visible = (now: Access) => now !== 'none';

  const toWrite = writableFor(permit, env).filter(fs.existsSync);
  const toRead = readableFor(permit, env, programs, toWrite).filter(fs.existsSync);
  grant('write', temp);
  grant('none', [home]);
  grant('write', [...roots, ...toWrite]);
  grant('read', toRead, (now) => now === 'none');
  const secrets = [...atHome(HIDDEN_AT_HOME), ...secretsIn(permit.readable.filter((top) => !writable(accessTo(top))))];
  const opened = (file: string) => permit.readable.includes(file);
  grant('none', [...secrets.filter((file) => !opened(file)), ...SOCKET_FOLDERS], visible);
  // The command's variables and words must not bring a part of Writ's state back.
  for (const top of existing(permit.hidden)) for (const file of view.keys()) if (isWithin(top, file)) view.delete(file);
  grant('none', permit.hidden, visible);
  grant('read', needed, (now) => now !== 'read');
  for (const file of SYSTEM_FILES.filter(fs.existsSync)) view.set(file, 'read');
  // Only where it is writable, or a link in the workspace could bring a hidden file back.
  const locked = [...permit.readOnly, ...atHome(PROGRAMS_IN_CACHES)];
  grant(
    'read',
    locked.filter((file) => !permit.writable.includes(file)),
    writable,
  );
  grant('read', [...copies.keys()], visible);
  grant('none', sockets(temp).filter(isWithinReach), visible);

  // A mount that changes nothing would still keep its file from being replaced.
  for (const [file, access] of view)
    if (access === 'write' && writable(accessTo(path.dirname(file)))) view.delete(file);

  // A link in the home folder is hidden with it, so it is made again.
  const isHiddenLink = (file: string) => !visible(accessTo(file)) && existing([file]).some((real) => real !== file);
  const links = [...new Set([...toRead, ...toWrite].filter(isHiddenLink))];
  const linksOnly = links.filter((file) => !links.some((other) => other !== file && isWithin(other, file)));
  const settings = atHome(TOOL_SETTINGS)
    .filter((file) => fs.existsSync(file) && !opened(file) && !roots.some((root) => isWithin(root, file)))
    .map((file) =>
      visible(accessTo(file)) || links.some((link) => isWithin(link, file)) ? fs.realpathSync(file) : file,
    );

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
      const copy = access === 'read' && copies.get(file);
      if (copy) return ['--bind', copy, file];
      if (access !== 'none') return [access === 'write' ? '--bind' : '--ro-bind', file, file];
      if (hiddenFolders.includes(file)) return ['--tmpfs', file];
      return ['--ro-bind', copyIn(scratch, 'empty', ''), file];
    }),
    ...linksOnly.flatMap((file) => ['--symlink', fs.realpathSync(file), file]),
    ...settings.flatMap((file, index) => [
      '--ro-bind',
      copyIn(scratch, `settings-${index}`, withoutTokens(file)),
      file,
    ]),
    ...(visible(accessTo(process.cwd())) ? [] : ['--dir', process.cwd()]),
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
