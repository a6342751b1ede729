import path from 'node:path';
import { textOfFile } from '../../hosts/wrapping/stance';
import { addressOf, isLoopback } from '../../model/address';

/** Where the tools that fetch as they build go when nothing says otherwise. */
const DEFAULTS = [
  'registry.npmjs.org',
  'registry.yarnpkg.com',
  'pypi.org',
  'files.pythonhosted.org',
  'index.crates.io',
  'static.crates.io',
  'proxy.golang.org',
  'sum.golang.org',
];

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
];
const SETTINGS_IN_PROJECT = ['.npmrc', '.yarnrc', '.yarnrc.yml', 'bunfig.toml', 'uv.toml', '.cargo/config.toml'];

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
): { hosts: string[]; ports: number[] } {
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
  const urls = (texts.join('\n').match(REGISTRY_SETTING) ?? [])
    .flatMap((line) => line.match(/https?:\/\/[^\s"',|]+/g) ?? [])
    .filter((url) => URL.canParse(url));
  const isLocal = (url: string) => {
    const address = addressOf(url);
    return address !== undefined && isLoopback(address);
  };
  return {
    hosts: [...DEFAULTS, ...urls.filter((url) => !isLocal(url)).map((url) => new URL(url).hostname)],
    ports: urls.filter(isLocal).map((url) => Number(new URL(url).port)),
  };
}
