import { type Dependency, npmDependency } from './dependency';
import { type DocumentNode, keyOf, leavesOf, select, textAt } from './document';
import { code, scriptsAt, settingOf, settingsAt, sourceSetting, sourcesAt, structured } from './format';

const DEPENDENCIES = 'dependencies|devDependencies|optionalDependencies|peerDependencies.*';
const CATALOGS = 'catalog.* catalogs.*.* workspaces.catalog.* workspaces.catalogs.*.*';
const BUILD_PERMISSIONS = 'onlyBuiltDependencies|allowBuilds|dangerouslyAllowAllBuilds|patchedDependencies|pnpmfile';
const NPM_SOURCES = /(^|[:}])registry$|proxy$|^(strict-ssl|ca|cafile|userconfig|globalconfig|replace-registry-host)$/;
const NPM_RUNNERS =
  /^(script-shell|shell|node-options|git|init-module|onload-script|yarn-path|(global-)?pnpmfile|dangerously-.*)$/;

function dependenciesAt(root: DocumentNode, patterns: string): Dependency[] {
  return select(root, patterns).flatMap((node) => npmDependency(keyOf(node), node.text ?? '', node.line));
}

/** Pinning a version brings in nothing new. Swapping in another package or a URL does. */
function replacementsAt(root: DocumentNode, patterns: string): Dependency[] {
  return select(root, patterns)
    .flatMap(leavesOf)
    .flatMap((node) => npmDependency('', node.text ?? '', node.line))
    .filter(({ value }) => value !== '');
}

export const NPM_READERS = {
  packageJson: structured('json', (root) => ({
    provides: textAt(root, 'name'),
    dependencies: [
      ...dependenciesAt(root, `${DEPENDENCIES} ${CATALOGS} pnpm.packageExtensions.*.${DEPENDENCIES}`),
      ...replacementsAt(root, 'overrides resolutions pnpm.overrides'),
      ...select(root, 'packageManager').flatMap(({ text = '', line }) =>
        npmDependency('', text.replace(/^[^@]*@/, ''), line).filter(({ value }) => value !== ''),
      ),
    ],
    settings: [
      ...scriptsAt(root, 'scripts.*'),
      ...settingsAt(root, `trustedDependencies allowScripts pnpm.${BUILD_PERMISSIONS}`, 'setting'),
      ...settingsAt(root, 'husky.hooks.* simple-git-hooks.* lint-staged', 'git hook', {
        topic: 'git-hook',
        restrains: true,
      }),
      ...sourcesAt(root, 'publishConfig.registry'),
    ],
  })),
  pnpmWorkspace: structured('yaml', (root) => ({
    dependencies: [
      ...dependenciesAt(root, `${CATALOGS} configDependencies.* packageExtensions.*.${DEPENDENCIES}`),
      ...replacementsAt(root, 'overrides'),
    ],
    settings: [
      ...settingsAt(root, `${BUILD_PERMISSIONS}|scriptShell|nodeOptions`, 'setting'),
      ...settingsAt(root, 'ignoreScripts|minimumReleaseAge', 'setting', { restrains: true }),
      ...sourcesAt(root, 'registry|registries'),
    ],
  })),
  denoJson: structured('json', (root) => ({
    dependencies: dependenciesAt(root, 'imports.* scopes.*.*'),
    settings: scriptsAt(root, 'tasks.*'),
  })),
  npmrc: structured('ini', (root) => ({
    settings: select(root, '*').flatMap((node) => {
      const key = keyOf(node).replaceAll('_', '-');
      if (NPM_SOURCES.test(key)) return sourceSetting(node);
      const restrains = key === 'ignore-scripts';
      if (!restrains && !NPM_RUNNERS.test(key)) return [];
      return settingOf(node, 'setting', { topic: 'package-script', restrains });
    }),
  })),
  yarnrc: structured('yaml', (root) => ({
    dependencies: dependenciesAt(root, `packageExtensions.*.${DEPENDENCIES}`),
    settings: [
      ...sourcesAt(root, 'npmRegistryServer|npmPublishRegistry|npmScopes|httpProxy|httpsProxy|enableStrictSsl'),
      ...settingsAt(root, 'yarnPath|plugins|enableScripts', 'setting', { topic: 'package-script', restrains: true }),
    ],
  })),
  bunfig: structured('toml', (root) => ({ settings: sourcesAt(root, 'install.registry|scopes') })),
  pnpmHooks: code,
};
