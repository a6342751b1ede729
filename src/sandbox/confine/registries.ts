import { spawn } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { text } from 'node:stream/consumers';
import { expanded, names } from '../../catalog/globs';
import { REGISTRY_SETTINGS } from '../../catalog/toolchains';
import { addressOf, isLoopback } from '../../model/address';
import { quoteSh } from '../../model/quoting';
import { table } from '../../model/words';
import { mayWrite } from './home';
import type { Permit, Permits } from './permit';
import { replaceWhole, textOf } from './places';

/** The files of a project that name its registries, and those from which an install or a wrapper script downloads. */
export const SETTINGS_IN_PROJECT =
  names(`.npmrc .yarnrc .yarnrc.yml bunfig.toml uv.toml .cargo/config.toml NuGet.Config nuget.config
  .mvn/wrapper/maven-wrapper.properties gradle/wrapper/gradle-wrapper.properties`);
export const LOCKFILES = names('package-lock.json yarn.lock pnpm-lock.yaml uv.lock poetry.lock Gemfile.lock');

/** Where a lockfile says that a package came from. */
const LOCKED_URL =
  /(?<=(?:"resolved":| {2}resolved|\burl =|\{ registry =|\btarball:|\bremote:) "?)https?:\/\/[^/"\s]+/g;
/** A setting or a variable that names a registry, and its value. */
const REGISTRY_SETTING = /^[^#;=\n]*?(?:registry|index|goproxy|url|<add key)[\w-]*"?\s*[=: >].*$/gim;

/** The registries in the package managers' settings and variables. `inProject` is the text of the project's settings. */
export function registriesOf(home: string, env: NodeJS.ProcessEnv, inProject: readonly string[]): Server[] {
  const texts = [
    ...REGISTRY_SETTINGS.map((name) => textOf(path.join(home, name))),
    // A properties file escapes its colons.
    ...inProject.map((text) => text.replaceAll('\\:', ':')),
    textOf('/etc/pip.conf'),
    ...Object.entries(env).flatMap(([name, value]) =>
      /^(npm|yarn|corepack|pip|uv|cargo|go)/i.test(name) ? `${name}=${value}` : [],
    ),
  ];
  const lines = texts.join('\n').match(REGISTRY_SETTING) ?? [];
  return lines.flatMap((line) => line.match(/https?:\/\/[^\s"',|<]+/g) ?? []).flatMap((url) => serverOf(url) ?? []);
}

export function registriesIn(lockfile: string): Server[] {
  return [...new Set(lockfile.match(LOCKED_URL))].flatMap((url) => serverOf(url) ?? []);
}

/** What a permit opens for a URL: a port of this machine's loopback, or a host. */
export type Server = number | string;

export function serverOf(url: string): Server | undefined {
  const address = /^https?:/.test(url) && URL.canParse(url) ? addressOf(url) : undefined;
  if (!address) return undefined;
  return isLoopback(address) ? Number(address.port) || (address.plain ? 80 : 443) : new URL(url).hostname;
}

const KEPT_MS = 12 * 60 * 60_000;
const PATIENCE_S = 30;
const ALL_ANSWERED = 'done';
const GRADLE_CLASSES = '*/ArtifactRepositoryContainer.class */BaseRepositoryFactory.class';

const URL_HOSTS = /(?<=https?:\/\/(?:[^/\s]*@)?)[\w-]+(?:\.[\w-]+)+(?=[:/,|>\s]|$)/g;
const LAST_NAME = /(?<= )[\w-]+(?:\.[\w-]+)+$/g;

/** Prints the URLs that follow `lead` in some members of the libraries beside a program. */
function inJar(program: string, library: string, members: string, lead: string): string {
  const jars = expanded(library).map((name) => `"$top"/lib/${name}*.jar "$top"/lib/*/${name}*.jar`);
  const each = `unzip -p "$jar" ${names(members).map(quoteSh).join(' ')}`;
  return `top=$(readlink -f "$(command -v ${program})"); top=\${top%/bin/*}; for jar in ${jars.join(' ')}; do ${each}; done | grep -ao '${lead}https://[a-z0-9.-]*/'`;
}

/** What a package manager is asked, and where the hosts stand in a line of its answer. */
interface ManagerQuestion {
  ask: string;
  hosts: RegExp;
  subdomains?: true;
}

const QUESTIONS: ManagerQuestion[] = [
  { ask: 'npm config get registry', hosts: URL_HOSTS },
  { ask: 'yarn config get registry', hosts: URL_HOSTS },
  {
    // No setting names the host that the index's files lie on.
    ask: `python3 -I -c 'from pip._internal.models.index import PyPI as i; print(i.simple_url, "https://" + i.file_storage_domain)'`,
    hosts: URL_HOSTS,
  },
  { ask: "uv pip install --help | grep -A1 -e '--default-index <'", hosts: URL_HOSTS },
  // It names the registry's site, where packages are published. The index and the files lie below that name.
  { ask: "cargo search --help | grep '^Search packages'", hosts: LAST_NAME, subdomains: true },
  { ask: 'go env GOPROXY', hosts: URL_HOSTS },
  { ask: "go env GOSUMDB | sed 's|^|https://|; s|+| |'", hosts: URL_HOSTS },
];

/** These are slower, so each is asked only for its own tools. Maven and Gradle have no command that tells, but their libraries do. */
const TOOL_QUESTIONS = table({
  'gem bundle': 'gem sources',
  dotnet: 'HOME=/dev/shm TMPDIR=/dev/shm DOTNET_NOLOGO=1 dotnet nuget list source --format short',
  'mvn mvnw sbt': inJar('mvn', 'maven-model-builder', '*/pom-4.0.0.xml', '<url>'),
  'gradle gradlew': inJar('gradle', 'gradle-{core-api,dependency-management}', GRADLE_CLASSES, ''),
});

/**
 * The hosts that the package managers fetch from when no setting says otherwise. They are asked in a sandbox with
 * no workspace and no network, and no program that confined code can have written gives the answer.
 */
export async function defaultRegistries(permit: Permit, permits: Permits): Promise<string[]> {
  if (!permit.managers) return [];
  const ofTools = permit.tools.flatMap((tool) => {
    const ask = TOOL_QUESTIONS.get(tool);
    return ask ? answersTo([{ ask, hosts: URL_HOSTS }], `registries_${tool}`, permit, permits) : [];
  });
  return (await Promise.all([answersTo(QUESTIONS, 'registries', permit, permits), ...ofTools])).flat();
}

/** A host that is not among them counts as blocked, and the agent is told how to ask for it. */
async function answersTo(questions: readonly ManagerQuestion[], name: string, permit: Permit, permits: Permits) {
  const file = path.join(permits.folder, name);
  const age = Date.now() - (fs.statSync(file, { throwIfNoEntry: false })?.mtimeMs ?? 0);
  if (age < KEPT_MS) return fs.readFileSync(file, 'utf8').split('\n').filter(Boolean);

  const key = `${name}${process.pid}`;
  // Corepack keeps the managers themselves in the cache.
  const hidden = [...permit.hidden, ...permit.roots, ...permit.writable, path.join(permit.home, '.cache')];
  const closed = {
    tools: [],
    roots: [],
    writable: [],
    readable: [],
    reformattable: [],
    steps: [],
    hosts: [],
    ports: [],
  };
  permits.issue(key, 'writ', { ...permit, ...closed, placeholders: {}, hidden, managers: undefined, programs: ['sh'] });
  const asked = questions.map(({ ask }, index) => `(${ask}) 2>/dev/null | sed 's/^/${index} /' &\n`).join('');
  // It ends its own process group, since the command that wanted to know may be gone before a manager that hangs.
  const script = `(sleep ${PATIENCE_S}; kill -9 0) &\n(${asked}wait); echo ${ALL_ANSWERED}; kill -9 0`;
  const asking = spawn(permits.launcher, [key, '/bin/sh', '-c', script], {
    cwd: '/',
    env: { ...permit.managers, HOME: permit.home, PATH: trustedPath(permit) },
    stdio: ['ignore', 'pipe', 'ignore'],
    detached: true,
  }).on('error', () => {});
  const lines = (await text(asking.stdout)).split('\n');
  permits.revoke(key, 'writ');
  const hosts = [...new Set(lines.flatMap((line) => hostsIn(line, questions[Number.parseInt(line, 10)])))];
  if (lines.includes(ALL_ANSWERED)) replaceWhole(file, hosts.join('\n'));
  return hosts;
}

function hostsIn(line: string, question: ManagerQuestion | undefined): string[] {
  return question ? (line.match(question.hosts) ?? []).map((host) => (question.subdomains ? `*.${host}` : host)) : [];
}

/** Without the folders that confined code can write to, in this project or in another. */
function trustedPath(permit: Permit): string {
  const ofProject = (folder: string) => folder.includes('node_modules') || fs.existsSync(`${folder}/../pyvenv.cfg`);
  const folders = (permit.managers?.PATH ?? '').split(':').filter((folder) => path.isAbsolute(folder));
  return [...folders.filter((folder) => !ofProject(folder) && !mayWrite(permit, folder)), '/usr/bin', '/bin'].join(':');
}
