import type { Ecosystem } from '../../../catalog/runs-later';
import type { ConfigTopic } from '../../../model/effect';
import { excerpt } from '../../../model/text';
import type { Data } from '../../data';
import { protectedField } from '../../finding';
import { declaredIn } from '../../formats/declared';
import { type Dependency, fieldOf, fromUrl, isUrl } from '../../formats/dependency';
import { type Invocation, printing } from '../invocation';
import type { ProgramResult } from '../program';
import { type Handler, unlessDryRun } from '../subcommands';
import { builtPackages, inNodePackage, inProject } from './contents';
import { hasPrivateRegistry, reachesFurther } from './install-needs';

/** How one family of package managers names what it fetches. */
export interface Registry {
  ecosystem?: Ecosystem;
  parse(word: string): Dependency[];
  /** The options that point it at another source, and the variables that do. */
  sourceOptions?: string;
  sourceVariables?: RegExp;
  /** The options that choose among sources that are set up elsewhere. */
  namedSourceOptions?: string;
}

/** For managers whose operands are plain names, with a version after `@`, `=` or `:`. */
export function plainName(word: string): Dependency[] {
  if (isUrl(word)) return [fromUrl(word)];
  const [value = '', version] = word.split(/(?<=.)[@=:<>]+(.*)/s);
  return /^[./~]/.test(word) ? [] : [{ type: 'package', value, version }];
}

export function dependenciesOf(registry: Registry, words: readonly Data[]): Dependency[] {
  return words.flatMap(({ text, known }) => (known ? registry.parse(text) : [{ type: 'package', value: text }]));
}

function sourcesOf(use: Invocation, { sourceOptions = '', sourceVariables }: Registry): Dependency[] {
  const variables = [...use.call.env].flatMap(([name, value]) => (sourceVariables?.test(name) ? [value] : []));
  return [...use.values(sourceOptions), ...variables].flatMap(({ text, known }) =>
    text.split(/[\s,|]+/).flatMap((word) => (isUrl(word) || !known ? fromUrl(word) : [])),
  );
}

/** Reports an install of these dependencies or, with none, of what the project declares. */
export function install(
  use: Invocation,
  registry: Registry,
  dependencies: readonly Dependency[],
  { declares = false } = {},
): ProgramResult {
  const declared = registry.ecosystem && declaredIn(use.prediction, use.call.cwd, registry.ecosystem);
  const field = (dependency: Dependency, from?: Ecosystem) =>
    fieldOf(
      { ...dependency, version: dependency.version ?? use.value('--version --vers')?.text, line: undefined },
      declared?.(dependency),
      from,
    );
  const given = sourcesOf(use, registry);
  const sources = given.map((source) => field(source));
  const isRedirected = sources.length > 0 || use.has(`${registry.sourceOptions} ${registry.namedSourceOptions}`);
  use.prediction.needs(reachesFurther(use, registry.ecosystem, [...dependencies, ...given]) ? 'machine' : 'manifests');
  use.prediction.inexact(`${use.call.name} installs packages`);
  if (dependencies.length === 0)
    return use.report('package.install', {
      summary: 'install the declared dependencies',
      target: use.call.name,
      verb: 'install',
      fields: sources,
    });
  for (const dependency of dependencies)
    use.report('package.install', {
      summary: `install ${excerpt(dependency.value)}`,
      target: dependency.value,
      verb: 'install',
      fields: [field(dependency, isRedirected ? undefined : registry.ecosystem), ...sources],
      ...(declares && { introduces: [fieldOf(dependency)] }),
    });
  return {};
}

/** Installs its operands into the project. */
export function adds(registry: Registry): Handler {
  return (use) => install(use, registry, dependenciesOf(registry, use.operands), { declares: true });
}

/** Installs what the project declares, whatever its operands are. */
export function syncs(registry: Registry): Handler {
  return (use) => install(use, registry, []);
}

/** Installs its operands for the whole machine or user. */
export function installsGlobally(registry: Registry, also: (use: Invocation) => Dependency[] = () => []): Handler {
  return (use) => {
    const dependencies = [...dependenciesOf(registry, use.operands), ...also(use)];
    if (dependencies.length > 0) install(use, registry, dependencies);
    return use.report('system.change', {
      summary: `install outside the project, with ${use.title}`,
      target: dependencies[0]?.value ?? use.call.name,
      verb: 'install',
    });
  };
}

/** Asks the registry about a package. */
export function queries(registry: Registry): Handler {
  return (use) => {
    const sources = sourcesOf(use, registry);
    if (sources.length === 0 && use.verb !== 'whoami' && !hasPrivateRegistry(use, registry.ecosystem))
      use.prediction.needs('registry');
    use.report('net.read', { fields: sources.map((source) => fieldOf(source)) });
    return printing({ kind: 'dependency', name: `the output of ${use.title}` });
  };
}

export function publishes(registry: Registry, verb = 'publish'): Handler {
  return unlessDryRun(async (use) => {
    const packed = verb !== 'publish' ? [] : await (registry.ecosystem === 'npm' ? inNodePackage(use) : inProject(use));
    if (verb === 'publish') packed.push(...builtPackages(use, registry.ecosystem));
    use.prediction.inexact(`${use.call.name} builds what it publishes`);
    return use.report('package.publish', {
      summary: `change what is published, with ${use.title}`,
      ...(verb === 'publish' && { summary: `publish the package, with ${use.title}` }),
      verb,
      fields: sourcesOf(use, registry).map((source) => fieldOf(source)),
      carries: [...use.origins, ...packed],
    });
  });
}

/** Changes a package manager's settings through its own command. */
export function configures(topic: ConfigTopic = 'package-source'): Handler {
  return (use) => {
    const urls = use.args.map(({ text }) => text.replace(/^[^=:]*=/, '')).filter(isUrl);
    use.prediction.inexact(`${use.call.name} rewrites its settings`);
    return use.report('config.change', {
      topic,
      summary: `change the settings of ${use.call.name}, with ${use.title}`,
      fields: urls.map((url) => protectedField('url', url)),
    });
  };
}
