import path from 'node:path';
import { textOfFile } from '../../hosts/files';
import { type Destination, destinationOf } from './destinations';

const SETTINGS_AT_HOME = [
  '.npmrc',
  '.yarnrc',
  '.yarnrc.yml',
  '.bunfig.toml',
  '.config/pip/pip.conf',
  '.pip/pip.conf',
  '.config/uv/uv.toml',
  '.cargo/config.toml',
  '.config/go/env',
  'Library/Application Support/pip/pip.conf',
  'Library/Application Support/go/env',
];
const SETTINGS_IN_PROJECT = ['.npmrc', '.yarnrc', '.yarnrc.yml', 'bunfig.toml', 'uv.toml', '.cargo/config.toml'];

export const LOCKFILES = ['package-lock.json', 'yarn.lock', 'uv.lock'];

/** Where a lockfile says that a package came from. */
const LOCKED_URL = /(?<=(?:"resolved": | {2}resolved |\{ url = |\{ registry = )")https?:\/\/[^/"]+/g;
/** A setting or a variable that names a registry, and its value. */
const REGISTRY_SETTING = /^[^#;=\n]*?(?:registry|index|goproxy|\burl)[\w-]*"?\s*[=: ].*$/gim;

/**
 * The registries in the package managers' settings. `isVouchedFor` says whether a project's file can be believed:
 * confined code could otherwise create one, and so choose the hosts of the next run.
 */
export function registriesOf(
  { home, root }: { home: string; root: string },
  env: NodeJS.ProcessEnv,
  isVouchedFor: (file: string, text: string) => boolean,
): Destination[] {
  const inProject = SETTINGS_IN_PROJECT.map((name) => path.join(root, name));
  const texts = [
    ...SETTINGS_AT_HOME.map((name) => textOfFile(path.join(home, name))),
    ...inProject
      .map((file) => [file, textOfFile(file)] as const)
      .flatMap(([file, text]) => (isVouchedFor(file, text) ? text : [])),
    textOfFile('/etc/pip.conf'),
    ...Object.entries(env).flatMap(([name, value]) =>
      /^(npm|yarn|corepack|pip|uv|cargo|go)/i.test(name) ? `${name}=${value}` : [],
    ),
  ];
  const lines = texts.join('\n').match(REGISTRY_SETTING) ?? [];
  return lines.flatMap((line) => line.match(/https?:\/\/[^\s"',|]+/g) ?? []).flatMap((url) => destinationOf(url) ?? []);
}

export function registriesIn(lockfile: string): Destination[] {
  return [...new Set(textOfFile(lockfile).match(LOCKED_URL))].flatMap((url) => destinationOf(url) ?? []);
}
