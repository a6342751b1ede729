import { names } from '../../catalog/globs';

export { PROGRAMS_IN_CACHES } from '../../catalog/caches';
export { HIDDEN_AT_HOME as CREDENTIALS, SETTINGS_WITH_TOKENS } from '../../catalog/secrets';
export { WRITABLE_AT_HOME as CACHES } from './places';

/** Where the machine's services listen. A read-only mount would not stop a connection. */
export const SOCKET_FOLDERS = names('/run /tmp/.X11-unix /tmp/.ICE-unix /mnt/wslg /nix/var/nix/daemon-socket');

/** What some systems keep in those folders that programs need. */
export const SYSTEM_FILES = names('/run/current-system /run/opengl-driver /run/media');

export const DEVICES = /^(dri|kfd|dxg|nvidia.*)$/;
