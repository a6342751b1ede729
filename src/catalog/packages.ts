// The most used packages of each registry. docs/values.md names the lists, and scripts/ has what makes them.
import type { PackageRegistry } from '../model/field';
import { names } from './globs';

/** GitHub Actions have no published ranking. These set up a toolchain, or come from the makers of the tool that they run. */
const ACTIONS = names(`
  pnpm/action-setup oven-sh/setup-bun denoland/setup-deno astral-sh/setup-uv astral-sh/ruff-action ruby/setup-ruby
  dtolnay/rust-toolchain swatinem/rust-cache taiki-e/install-action gradle/actions shivammathur/setup-php jdx/mise-action
  subosito/flutter-action erlef/setup-beam hashicorp/setup-terraform azure/setup-helm azure/login biomejs/setup-biome
  docker/setup-buildx-action docker/setup-qemu-action docker/login-action docker/metadata-action docker/build-push-action
  golangci/golangci-lint-action goreleaser/goreleaser-action codecov/codecov-action pre-commit/action changesets/action
  pypa/gh-action-pypi-publish pypa/cibuildwheel googleapis/release-please-action softprops/action-gh-release
  aws-actions/configure-aws-credentials google-github-actions/auth cloudflare/wrangler-action sigstore/cosign-installer
  dependabot/fetch-metadata dorny/paths-filter peter-evans/create-pull-request tauri-apps/tauri-action`);

const lists = new Map<PackageRegistry, ReadonlySet<string>>();

/** Most sessions add no package, so a list is loaded when it is first needed. */
async function listOf(registry: PackageRegistry): Promise<ReadonlySet<string>> {
  const list = lists.get(registry) ?? new Set(await namesIn(registry));
  lists.set(registry, list);
  return list;
}

async function namesIn(registry: PackageRegistry): Promise<readonly string[]> {
  if (registry === 'actions') return ACTIONS;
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
  if (registry === 'actions') return [name.toLowerCase().split('/').slice(0, 2).join('/')];
  if (registry !== 'go') return [name.toLowerCase().replace(/[-_.]+/g, '-')];
  const parts = name.split('/');
  return parts.includes('..') ? [] : parts.map((_, end) => parts.slice(0, end + 1).join('/'));
}
