// The variables that let a command's tools work in a sandbox.
import path from 'node:path';
import type { Variables } from './home';
import type { OpenNetwork } from './messages';
import type { Permit } from './permit';
import { textOf } from './places';

/** The JVM reads its proxy from options alone. JAVA_TOOL_OPTIONS would reach every one, and add a line to its output. */
export const JAVA_VARIABLES = ['MAVEN_OPTS', 'GRADLE_OPTS', 'SBT_OPTS'];

/** What tells programs of the sandbox's proxy. */
export function proxyVariables(port: number): Record<string, string> {
  const variables = [
    ...['http_proxy', 'https_proxy', 'all_proxy'].map((name) => [name, `http://127.0.0.1:${port}`] as const),
    ['no_proxy', 'localhost,127.0.0.1,::1,0.0.0.0,.localhost'] as const,
  ];
  return Object.fromEntries(variables.flatMap(([name, value]) => [name, name.toUpperCase()].map((as) => [as, value])));
}

/** What to add to each of `JAVA_VARIABLES`. */
export function javaOptions(proxyPort: number | undefined): string {
  const proxy = ['http', 'https'].flatMap((scheme) => [
    `${scheme}.proxyHost=127.0.0.1`,
    `${scheme}.proxyPort=${proxyPort}`,
  ]);
  return [
    // A daemon would run the next build with this one's rights, or this build with none of them withheld.
    'org.gradle.daemon=false',
    `org.gradle.daemon.registry.base=/tmp/writ-gradle-${process.getuid?.()}`,
    ...(proxyPort ? [...proxy, 'aether.connector.http.useSystemProperties=true'] : []),
  ]
    .map((option) => `-D${option}`)
    .join(' ');
}

/** What leads a command on Linux to the proxy, and to the steps that run outside. */
export function networkVariables(
  { proxied }: Permit,
  env: Variables,
  { proxyPort, stepPort }: OpenNetwork,
): Record<string, string> {
  const java = javaOptions(proxied ? proxyPort : undefined);
  return {
    ...(proxied && proxyVariables(proxyPort)),
    ...Object.fromEntries(JAVA_VARIABLES.map((name) => [name, `${env[name] ?? ''} ${java}`])),
    WRIT_STEP_PORT: String(stepPort),
  };
}

/** Defaults for the permit's tools, which the command's own variables replace. */
export function toolVariables({ tools, home, roots: [root = ''] }: Permit, env: Variables): Record<string, string> {
  return {
    // No hard link crosses a mount, and uv would warn of that.
    UV_LINK_MODE: 'copy',
    ...(tools.includes('pnpm') && pnpmStore(root, home, env)),
    ...(tools.includes('dotnet') && {
      // It writes its first-run notes beside its programs, and leaves build servers behind.
      DOTNET_CLI_HOME: path.join(home, '.cache/dotnet-confined'),
      NUGET_PACKAGES: path.join(home, '.nuget/packages'),
      DOTNET_NOLOGO: '1',
      DOTNET_CLI_TELEMETRY_OPTOUT: '1',
      DOTNET_CLI_WORKLOAD_UPDATE_NOTIFY_DISABLE: '1',
      MSBUILDDISABLENODEREUSE: '1',
      UseSharedCompilation: 'false',
    }),
  };
}

/** Where it cannot link to its store, pnpm starts one in the project, which it then refuses outside the sandbox. */
function pnpmStore(root: string, home: string, env: Variables): Record<string, string> {
  const settings = [`${root}/.npmrc`, `${root}/pnpm-workspace.yaml`, `${home}/.npmrc`, `${home}/.config/pnpm/rc`];
  if (settings.some((file) => /^store-?dir\b/im.test(textOf(file)))) return {};
  const inUse = /^\s*"?storeDir"?: "?(.*)\/v\d+/m.exec(textOf(`${root}/node_modules/.modules.yaml`))?.[1];
  const own = env.PNPM_HOME ?? path.join(env.XDG_DATA_HOME ?? `${home}/.local/share`, 'pnpm');
  const store = inUse ?? path.join(own, 'store');
  return { npm_config_store_dir: store, pnpm_config_store_dir: store };
}
