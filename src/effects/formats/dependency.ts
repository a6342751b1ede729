import type { Ecosystem } from '../../catalog/runs-later';
import { type Field, PackageRegistry } from '../../model/field';
import { protectedField } from '../finding';

/** Code that a project takes from outside: a registry's package, or whatever is at a URL or in a repository. */
export interface Dependency {
  type: 'package' | 'url' | 'repository';
  value: string;
  /** The version or range of a package. */
  version?: string;
  /** Where it says itself which registry supplies it. Null for one that Writ has no list of, such as `jsr:`. */
  registry?: PackageRegistry | null;
  line?: number;
}

/** `from` is the ecosystem whose usual registry would supply it. */
export function fieldOf(dependency: Dependency, inWorkspace = false, from?: Ecosystem): Field {
  const { type, value, version, registry: own = from, line } = dependency;
  const registry = type === 'package' ? PackageRegistry.safeParse(own).data : undefined;
  return {
    ...protectedField(type, value, inWorkspace),
    ...(registry && { registry, ...(version && { version }) }),
    ...(line !== undefined && { line }),
  };
}

/** The same for two spellings of one dependency. Python and Cargo read `-`, `_` and letter case loosely. */
export function identityOf({ type, value }: Dependency, ecosystem?: Ecosystem): string {
  const loose = type === 'package' && (ecosystem === 'python' || ecosystem === 'cargo');
  return `${type} ${loose ? value.toLowerCase().replace(/[-_.]+/g, '-') : value}`;
}

/** A URL as a dependency. The revision is part of it, since it chooses the code. */
export function fromUrl(url: string, line?: number): Dependency {
  return { type: 'url', value: url.replace(/^(git|hg|svn|bzr|sparse|registry)\+/i, ''), line };
}

export function isUrl(text: string): boolean {
  return /^(?!file:)([a-z][a-z\d+]*:\/\/|[\w.-]+@[\w.-]+\.[a-z]+:)/i.test(text);
}

/** What `"name": "spec"` in a package.json installs. Nothing where the code is local. */
export function npmDependency(name: string, spec: string, line?: number): Dependency[] {
  const range = spec.trim();
  if (/^npm:/i.test(range)) return npmArgument(range.slice(4), line);
  if (/^jsr:/i.test(range)) return npmArgument(range.slice(4), line).map((one) => ({ ...one, registry: null }));
  if (/^patch:/i.test(range)) return npmArgument(range.slice(6).replace(/#.*/, '').replaceAll('%3A', ':'), line);
  if (/^((git\+)?file:|link:|portal:|workspace:|\$|[./]|~\/|[a-z]:[\\/])/i.test(range)) return [];
  if (isUrl(range)) return [fromUrl(range, line)];
  if (range.includes('/') || /^gist:/i.test(range))
    return [{ type: 'repository', value: range.replace(/^github:/i, ''), line }];
  return [{ type: 'package', value: name, version: range, line }];
}

/** What `npm install WORD` installs. */
export function npmArgument(word: string, line?: number): Dependency[] {
  if (isUrl(word)) return [fromUrl(word, line)];
  const [, name, spec = ''] = /^((?:@[^/@]+\/)?[^/@:.~][^/@:]*)(?:@(.*))?$/s.exec(word) ?? [];
  if (name === undefined) return npmDependency(word, word, line);
  return /\.(tgz|tar|tar\.gz)$/.test(name) ? [] : npmDependency(name, spec, line);
}

/** What a requirement such as `httpx[http2]>=0.27` or `name @ URL` installs. Nothing where the code is local. */
export function pythonRequirement(requirement: string, line?: number): Dependency[] {
  const text = requirement.trim();
  const location = /^[\w.-]+\s*(?:\[[^\]]*\])?\s*@\s*(\S*[:/]\S*)/.exec(text)?.[1] ?? text.split(/[\s;]/)[0] ?? '';
  if (isUrl(text) || isUrl(location)) return [fromUrl(location, line)];
  if (/^(\.|file:)|[/\\]|\.(whl|zip|tar\.gz)$/.test(location)) return [];
  const name = /^[^\s[(<>=!~;@,]+(?=\s*($|[[(<>=!~;@,]|\s[-#\d]))/.exec(text)?.[0];
  const version = /^[^;#]*?[<>=!~@]+\s*([^;#]*)/.exec(text)?.[1];
  return name ? [{ type: 'package', value: name, version, line }] : [];
}
