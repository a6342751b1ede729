// What tools fill and can fill again, in the home folder and in a project.
import { expanded, names } from './globs';

/** Below the home folder. The gate lets them be emptied, and a sandbox lets them be written. */
export const CACHES = names(`
  .cache Library/Caches AppData/Local/{Temp,npm-cache} .npm .pnpm-store {.local/share,Library}/pnpm/store
  .yarn/berry/cache .bun/install/cache .node-gyp .cargo/{registry,git} go/pkg .gradle/caches .m2/repository .ccache
  .nuget/packages .ivy2 .composer/cache .bundle/cache`).flatMap(expanded);

/** Below the home folder: locks, telemetry and other notes that builds and tests write as they go. */
export const TOOL_STATE = names(`
  .local/state/pnpm .yarn/berry .cargo/.{package-cache,package-cache-mutate,global-cache} .config/go/telemetry
  .gradle/{native,wrapper,workers,notifications,jdks,kotlin-profile,.tmp} .m2/wrapper .sbt/boot .hex/packages
  .local/share/{virtualenv,hatch,NuGet,kotlin} .config/{matplotlib,configstore,nextjs-nodejs,astro,turborepo,Cypress}`).flatMap(
  expanded,
);

/** Below the home folder: where agents keep their own plans and notes. */
export const AGENT_NOTES = names(
  '.claude/plans .claude/todos .claude/tasks .codex/memories .copilot/session-state .cursor/plans .gemini/tmp',
);

/** Variables that move a cache, each with the cache's folders below the place that it names. */
export const CACHE_VARIABLES = new Map([
  ...names(
    'XDG_CACHE_HOME CARGO_TARGET_DIR GOCACHE GOMODCACHE UV_CACHE_DIR PIP_CACHE_DIR CCACHE_DIR NUGET_PACKAGES npm_config_cache',
  ).map((name): [string, string[]] => [name, ['.']]),
  ['CARGO_HOME', names('registry git .package-cache .package-cache-mutate .global-cache')],
  ['GOPATH', ['pkg']],
  ['PNPM_HOME', ['store']],
  ['GRADLE_USER_HOME', names('caches native wrapper workers notifications jdks .tmp')],
]);

/** Programs inside those caches that run with no sandbox, such as an agent's own. */
export const PROGRAMS_IN_CACHES = names(`
  .cache/copilot .cache/claude .npm/_npx Library/Caches/copilot Library/Caches/Homebrew`);

/** Where package managers keep programs that they fetch and later run with no sandbox. Confined code gets folders of its own. */
export const FETCHED_PROGRAMS = ['.npm/_npx', '.local/share/pnpm/.tools'];

/** In a project: where installed packages lie. Marked code may change them only as it installs. */
export const DEPENDENCY_FOLDERS = names('node_modules .venv venv');

/** In node_modules: where builds and tests keep their own notes. The first are made, since a sandbox cannot make them. */
export const NOTES_IN_MODULES = {
  made: names('.cache .vite .vite-temp .tmp'),
  others: names('.astro .nitro .mf .vitest .vitest-cache .experimental-vitest-cache .vue-global-types .tanstack'),
};

/**
 * Below the home folder: the caches whose content other projects run unchecked, each with the programs and the files of a
 * project that show a need to fill it. Marked code may change no others. With no signs, only an install may.
 */
export const CODE_CACHES: { folders: string[]; signs?: RegExp }[] = (
  [
    ['.cargo/{registry,git} {.cache,Library/Caches}/sccache', /^(cargo|Cargo\.toml)$/],
    ['go/pkg {.cache,Library/Caches}/go-build', /^(go|go\.mod|go\.work)$/],
    [
      '.m2/{repository,wrapper} .gradle/{caches,native,wrapper,jdks} .ivy2 .sbt/boot .cache/coursier',
      /^(mvnw?|gradlew?|sbt|pom\.xml|deps\.edn|project\.clj|build\.(xml|mill|sbt|gradle(\.kts)?))$/,
    ],
    ['.nuget/packages', /^dotnet$|\.[cf]sproj$/],
    ['.pnpm-store {.local/share,Library}/pnpm/store', /^(pnp[mx]|pnpm-lock\.yaml)$/],
    ['.yarn/berry {.cache/yarn,Library/Caches/Yarn}', /^(yarn|yarn\.lock)$/],
    ['.bun/install/cache', /^(bunx?|bun\.lockb?)$/],
    ['.cache/uv', /^(uvx?|uv\.lock|pyproject\.toml|tox\.ini|requirements.*\.txt)$/],
    ['.cache/{pre-commit,prek}', /^(pre-commit|prek|\.pre-commit-config\.yaml)$/],
    ['{.cache,Library/Caches}/{pypoetry/virtualenvs,ms-playwright,node-gyp} .cache/puppeteer .node-gyp'],
  ] as const
).map(([folders, signs]) => ({ folders: names(folders).flatMap(expanded), signs }));

/** In a project: folders that only tools write to. */
const TOOL_FOLDERS = new Set(
  names(`node_modules bower_components .pnpm-store .next .nuxt .svelte-kit .astro .angular .turbo
  .parcel-cache .vite .docusaurus .expo .nyc_output .vscode-test __pycache__ .venv .tox .nox .eggs .pytest_cache
  .mypy_cache .ruff_cache .hypothesis .ipynb_checkpoints htmlcov .gradle .dart_tool .terraform cmakefiles deriveddata
  .zig-cache .stack-work playwright-report storybook-static`),
);

/** Whether a path is, or lies in, a folder that only tools write to. */
export function isToolOutput(file: string): boolean {
  return file
    .toLowerCase()
    .split(/[/\\]/)
    .some((name) => TOOL_FOLDERS.has(name) || name.endsWith('.egg-info'));
}
