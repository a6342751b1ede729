// The most used packages of each registry. docs/values.md names the lists, and scripts/ has what makes them.
import type { PackageRegistry } from '../model/field';

const lists = new Map<PackageRegistry, ReadonlySet<string>>();

/** Most sessions add no package, so a list is loaded when it is first needed. */
async function listOf(registry: PackageRegistry): Promise<ReadonlySet<string>> {
  const list = lists.get(registry) ?? new Set(await namesIn(registry));
  lists.set(registry, list);
  return list;
}

async function namesIn(registry: PackageRegistry): Promise<readonly string[]> {
  // That package's other list, of the most depended on, is full of spam that depends on itself.
  if (registry === 'npm') return (await import('npm-high-impact')).npmTopDownloads;
  const { default: lines } = await import('./well-known-packages.json');
  return lines[registry].flatMap((line) => line.split(' '));
}

/** The well-known package that a name means, as its list spells it. A Go package counts as the module that holds it. */
export async function wellKnownPackage(registry: PackageRegistry, name: string): Promise<string | undefined> {
  const list = await listOf(registry);
  return spellings(registry, name).find((spelling) => list.has(spelling));
}

function spellings(registry: PackageRegistry, name: string): string[] {
  if (registry === 'npm') return [name];
  if (registry !== 'go') return [name.toLowerCase().replace(/[-_.]+/g, '-')];
  const parts = name.split('/');
  return parts.includes('..') ? [] : parts.map((_, end) => parts.slice(0, end + 1).join('/'));
}
