import { excerpt } from '../../model/text';
import { type Dependency, fromUrl, isUrl } from './dependency';
import { keyOf, select, textAt } from './document';
import {
  type FileMeaning,
  type FileSetting,
  type Format,
  scriptsAt,
  settingsAt,
  sourcesAt,
  structured,
} from './format';
import { tablesAt } from './python-files';

const CRATE_TABLES = 'dependencies|dev-dependencies|build-dependencies|dev_dependencies|build_dependencies.*';

const cargoManifest = structured('toml', (root) => ({
  dependencies: select(
    root,
    `${CRATE_TABLES} workspace.${CRATE_TABLES} target.*.${CRATE_TABLES} patch.*.* replace.*`,
  ).flatMap((node): Dependency[] => {
    const url = textAt(node, 'git|registry-index');
    if (url !== undefined) return [fromUrl(url, node.line)];
    if (select(node, 'path|workspace').length > 0) return [];
    const name = [textAt(node, 'registry'), textAt(node, 'package') ?? keyOf(node)].filter(Boolean).join('/');
    return [{ type: 'package', value: name, version: node.text ?? textAt(node, 'version'), line: node.line }];
  }),
  settings: settingsAt(root, 'package.build', 'build script'),
}));

function goModule(text: string): FileMeaning {
  const dependencies: Dependency[] = [];
  let block = '';
  for (const [index, line] of text.split('\n').entries()) {
    const words = line
      .replace(/\/\/.*/, '')
      .replace(/=>|[()]/g, ' $& ')
      .replace(/["`]/g, '')
      .trim()
      .split(/\s+/);
    if (words[0] === ')') block = '';
    else if (words[1] === '(') block = words[2] === ')' ? '' : (words[0] ?? '');
    else {
      const [directive, ...rest] = block ? [block, ...words] : words;
      const module = directive === 'require' ? rest[0] : directive === 'replace' ? rest[rest.indexOf('=>') + 1] : '';
      if (module && !/^(\.|\/|[a-z]:)/i.test(module))
        dependencies.push({ type: 'package', value: module, version: rest.at(-1), line: index + 1 });
    }
  }
  return { dependencies };
}

function downloadSource(url: string, line: number): FileSetting {
  return {
    label: `the download source ${excerpt(url)}`,
    target: url,
    value: url,
    line,
    topic: 'package-source',
    sources: [fromUrl(url, line)],
  };
}

/** A Gemfile or a gemspec is code. Only the usual lines can be read. */
function gemfile(text: string): FileMeaning {
  const dependencies: Dependency[] = [];
  const settings: FileSetting[] = [];
  for (const [index, whole] of text.split('\n').entries()) {
    const line = index + 1;
    const [, directive, name = '', rest = ''] =
      /^\s*(gem|source|git|\w+\.add_\w*dependency)[\s(]+['"]([^'"]+)['"]([^#]*)/.exec(whole) ?? [];
    const [, key, place = ''] = /\b(git|github|source|path)(?::|\s*=>)\s*['"]([^'"]+)/.exec(rest) ?? [];
    if (directive === 'source' || directive === 'git') settings.push(downloadSource(name, line));
    else if (key === 'github') dependencies.push({ type: 'repository', value: place, line });
    else if (directive && key !== 'path')
      dependencies.push(key ? fromUrl(place, line) : { type: 'package', value: name, line });
  }
  return { dependencies, settings };
}

/** Reads the `group:artifact` pairs that a pattern finds, and the repositories that they may come from. */
function jvmManifest(coordinates: readonly RegExp[], repositories: RegExp): Format['read'] {
  return (text) => {
    const lineOf = (index: number) => text.slice(0, index).split('\n').length;
    return {
      dependencies: coordinates
        .flatMap((pattern) => [...text.matchAll(pattern)])
        .map(({ groups, index }) => ({
          type: 'package',
          value: [groups?.group, groups?.artifact].filter(Boolean).join(':'),
          line: lineOf(index),
        })),
      settings: [...text.matchAll(repositories)].map(({ 1: url = '', index }) => downloadSource(url, lineOf(index))),
    };
  };
}

/** `implementation("a:b:1.0")`, `api group: 'a', name: 'b'`, `id("plugin") version "1"`, and `maven { url = uri("…") }`. */
const gradleBuild = jvmManifest(
  [
    /(?<=^|[{;])[ \t]*\w+[ (]+(?:\w+\()?["'](?<group>[\w-]+(?:\.[\w-]+)*):(?<artifact>[\w.-]+)["':]/gm,
    /^[ \t]*\w+[ (]+group ?[:=] ?["'](?<group>[^"']+)["'], *name ?[:=] ?["'](?<artifact>[^"']+)/gm,
    /(?<=^|[{;])[ \t]*id[ (]+["'](?<group>[\w.-]+)["'][ ).]*version\b/gm,
  ],
  /\bmaven\s*(?:\(|\{[^}]{0,200}?url[\s=(]*(?:uri\()?)["']([^"']+)/g,
);
const mavenProject = jvmManifest(
  [
    /<(?:dependency|plugin|extension)>\s*(?:<!--[^>]*>\s*)?<groupId>(?<group>[^<$]+)<\/groupId>\s*<artifactId>(?<artifact>[^<]+)/g,
    /<(?:dependency|plugin|extension)>\s*<artifactId>(?<artifact>[^<]+)<\/artifactId>\s*<groupId>(?<group>[^<$]+)/g,
  ],
  /<(?:pluginR|r)epository>[\s\S]{0,300}?<url>([^<]+)/g,
);

const versionCatalog = structured('toml', (root) => ({
  dependencies: select(root, 'libraries|plugins.*').map((node) => {
    const spelled = node.text ?? textAt(node, 'module|id') ?? `${textAt(node, 'group')}:${textAt(node, 'name')}`;
    const parts = spelled.split(':').slice(0, node.path[0] === 'plugins' ? 1 : 2);
    return { type: 'package', value: parts.join(':'), line: node.line };
  }),
}));

const LOCKED_URL =
  /\b(?:resolved|resolution|tarball|repo|source|url|registry|git|remote)"?\s*[:= ]\s*"?(?:[^\s"]*@(?=[a-z+]+:\/\/))?([a-z+]+:\/\/[^\s",}#]+)/gi;
const TARBALL = /^(.*?)\/((?:@[^/]+\/)?[^/]+)\/-\/[^?]*\.tgz/;

/** Where a lock file downloads from: each registry, each repository, and the package that each tarball holds. */
function lockFile(text: string): FileMeaning {
  const dependencies = new Map<string, Dependency>();
  const settings = new Map<string, FileSetting>();
  let isFundingLink = false;
  for (const [index, line] of text.split('\n').entries()) {
    if (/"(funding|resolved|version|dist|source)"|node_modules/.test(line)) isFundingLink = line.includes('"funding"');
    for (const [, url = ''] of isFundingLink && !line.includes('"resolved"')
      ? []
      : line.replaceAll('\\/', '/').matchAll(LOCKED_URL)) {
      const [, registry, name] = TARBALL.exec(url) ?? [];
      if (name && !dependencies.has(name)) dependencies.set(name, { type: 'package', value: name, line: index + 1 });
      const source = registry ?? /^.*?\/\/[^/]+(?=\/(packages|files)\/)/.exec(url)?.[0] ?? url.replace(/\?.*/, '');
      if (isUrl(source) && !settings.has(source)) settings.set(source, downloadSource(source, index + 1));
    }
  }
  return { dependencies: [...dependencies.values()], settings: [...settings.values()] };
}

export const MANIFEST_READERS = {
  cargoManifest,
  cargoSettings: structured('toml', (root) => ({
    settings: [
      ...sourcesAt(root, 'source|registries.* patch.*.* registry.default http.proxy'),
      ...settingsAt(
        root,
        'alias|env.* target.*.runner|linker build.rustc|rustc-wrapper|rustc-workspace-wrapper|rustdoc',
        'setting',
      ),
    ],
  })),
  goModule,
  gemfile,
  gradleVersions: versionCatalog,
  gradleBuild,
  mavenProject,
  composerJson: structured('json', (root) => ({
    dependencies: tablesAt(root, 'require|require-dev.*').filter(({ value }) => value.includes('/')),
    settings: [
      ...scriptsAt(root, 'scripts.*'),
      ...settingsAt(root, 'config.allow-plugins', 'script'),
      ...sourcesAt(root, 'repositories'),
    ],
  })),
  npmLock: lockFile,
  otherLock: lockFile,
};
