import type { Origin } from '../../model/origin';
import { type Dependency, fromUrl, isUrl, pythonRequirement } from './dependency';
import { type DocumentNode, keyOf, leavesOf, select, textAt } from './document';
import { type FileSetting, type Format, scriptsAt, settingsAt, sourceSetting, sourcesAt, structured } from './format';

/** What `pip freeze` prints. Writing it down brings in nothing new. */
export const INSTALLED_PACKAGES: Origin = { kind: 'command', name: 'the list of installed packages' };

const SOURCE_OPTION = /^(-i|-f|--index-url|--extra-index-url|--find-links|--trusted-host)$/;

/** A requirements file, as pip reads it. */
export function readRequirements(text: string) {
  const dependencies: Dependency[] = [];
  const settings: FileSetting[] = [];
  const includes: string[] = [];
  let line = 1;
  for (const logical of text.split(/(?<!\\\r?)\n/)) {
    const entry = logical
      .replace(/\\\r?\n/g, '')
      .replace(/(^|\s)#.*/s, '')
      .trim();
    const [, option, value = entry] = /^(--[\w-]+|-\w)[\s=]*(.*)/s.exec(entry) ?? [];
    if (option === undefined || /^(-e|--editable)$/.test(option)) dependencies.push(...pythonRequirement(value, line));
    else if (/^(-r|-c|--requirement|--constraint)$/.test(option) && !isUrl(value)) includes.push(value);
    else if (SOURCE_OPTION.test(option) || value.includes('://')) {
      const sources = value
        .split(/[\s=]+/)
        .filter(isUrl)
        .map((url) => fromUrl(url, line));
      settings.push({ label: `the package source "${option}"`, target: option, value, line, sources });
    }
    line += logical.split('\n').length;
  }
  return { dependencies, settings, includes };
}

/** Lists of requirement strings. */
function requirementsAt(root: DocumentNode, patterns: string): Dependency[] {
  return select(root, patterns).flatMap(({ text, line }) =>
    text === undefined ? [] : text.split('\n').flatMap((one) => pythonRequirement(one.replace(/^-e\s+/, ''), line)),
  );
}

/** Tables of `name = "range"` or `name = { git = "…" }`. */
export function tablesAt(root: DocumentNode, patterns: string): Dependency[] {
  return select(root, patterns).flatMap((node): Dependency[] => {
    const urls = urlsBelow(node);
    if (urls.length > 0 || textAt(node, 'path') !== undefined || keyOf(node) === 'python') return urls;
    return [{ type: 'package', value: keyOf(node), version: node.text ?? textAt(node, 'version'), line: node.line }];
  });
}

function urlsBelow(node: DocumentNode): Dependency[] {
  return leavesOf(node).flatMap(({ text = '', line }) => (isUrl(text) ? fromUrl(text, line) : []));
}

const REQUIREMENT_LISTS =
  'project.dependencies.* project.optional-dependencies.*.* dependency-groups.*.* build-system.requires.* ' +
  'tool.uv|rye.dev-dependencies|override-dependencies.* tool.pdm.dev-dependencies.*.* ' +
  'tool.hatch.envs.*.dependencies|extra-dependencies.*';
const UV_SOURCES = 'index|index-url|extra-index-url|find-links|allow-insecure-host';

export const PYTHON_READERS = {
  requirements: readRequirements,
  pyproject: structured('toml', (root) => {
    const local = select(root, 'tool.uv.sources.*').filter((node) => select(node, 'path|workspace').length > 0);
    const own = new Set([textAt(root, 'project.name'), ...local.map(keyOf)]);
    return {
      dependencies: [
        ...requirementsAt(root, REQUIREMENT_LISTS).filter(({ value }) => !own.has(value)),
        ...tablesAt(root, 'tool.poetry.dependencies|dev-dependencies.* tool.poetry.group.*.dependencies.*'),
        ...select(root, 'tool.uv.sources').flatMap(urlsBelow),
      ],
      settings: [
        ...scriptsAt(root, 'tool.pdm|rye.scripts.* tool.poe|taskipy.tasks.* tool.hatch.envs.*.scripts.*'),
        ...settingsAt(root, 'build-system.backend-path tool.poetry.build tool.hatch.build.hooks.custom', 'build step'),
        ...sourcesAt(root, `tool.poetry|pdm.source tool.uv.${UV_SOURCES} tool.uv.pip.${UV_SOURCES}`),
      ],
    };
  }),
  pipfile: structured('toml', (root) => ({
    dependencies: tablesAt(root, 'packages|dev-packages.*'),
    settings: [...scriptsAt(root, 'scripts.*'), ...sourcesAt(root, 'source')],
  })),
  setupCfg: structured('ini', (root) => ({
    dependencies: requirementsAt(root, 'install_requires|setup_requires|tests_require|deps').filter(({ value }) =>
      /^\w/.test(value),
    ),
  })),
  // It is code. Only lists that are written out can be read.
  setupPy: (text) => ({
    dependencies: [...text.matchAll(/_requires?['"]?\s*[=:]\s*\[((?:"[^"\n]*"|'[^'\n]*'|[^\]"'])*)\]/g)].flatMap(
      (list) =>
        [...(list[1] ?? '').matchAll(/"([^"\n]*)"|'([^'\n]*)'/g)].flatMap((item) =>
          pythonRequirement(
            item[1] ?? item[2] ?? '',
            text.slice(0, text.indexOf(item[0], list.index)).split('\n').length,
          ),
        ),
    ),
  }),
  condaEnvironment: structured('yaml', (root) => ({
    dependencies: requirementsAt(root, 'dependencies.* dependencies.*.pip.*').filter(
      ({ value }) => !/^(python|pip|-.*)$/.test(value),
    ),
    settings: sourcesAt(root, 'channels'),
  })),
  uvSettings: structured('toml', (root) => ({ settings: sourcesAt(root, `${UV_SOURCES} pip.${UV_SOURCES}`) })),
  pipSettings: structured('ini', (root) => ({
    settings: select(root, '*').flatMap((node) =>
      /(index.url|find.links|trusted.host|proxy|repository)/.test(keyOf(node)) ? sourceSetting(node) : [],
    ),
  })),
} satisfies Record<string, Format['read']>;
