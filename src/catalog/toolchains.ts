// What builds and tests need of the home folder besides its caches. A sandbox hides the rest.
import { table } from '../model/words';
import { expanded, names } from './globs';
import { SETTINGS_WITH_TOKENS } from './secrets';

const list = (text: string) => names(text).flatMap(expanded);

/** Below the home folder: compilers, interpreters, their version managers and the packages installed for them. */
export const TOOLCHAINS = list(`
  bin .local/{bin,lib,include,pipx} .linuxbrew .nix-profile .local/state/{nix,mise,fnm_multishells} .asdf .proto .pixi
  .local/share/{mise,fnm,pnpm,uv,pipx,pypoetry,pdm,virtualenvs,gem,mamba,coursier,NuGet,bob} .config/{mise,yarn/global}
  .nvm .fnm .volta .nodenv .n n .npm-global .yarn .bun .deno .node_modules Library/{pnpm,Python,Java,Android,Developer}
  .pyenv .rye .poetry .virtualenvs .venv .conda {,.}{miniconda3,anaconda3,miniforge3,mambaforge,micromamba}
  .rustup .cargo/{bin,env} go/bin sdk .goenv .gvm .sdkman .jdks .jenv .jabba .m2/toolchains.xml .gradle/{init.d,init.gradle}
  .dotnet .rbenv .rvm .rubies .gem .phpenv {.config/,.}composer/vendor .mix .ghcup .cabal .stack .opam .julia .juliaup
  .swiftly .zvm .pub-cache Android/Sdk .platformio .fonts .local/share/fonts .terminfo`).concat(
  ['fnm', 'pypoetry', 'uv', 'pipx'].map((name) => `Library/Application Support/${name}`),
);

/** Below the home folder: the settings that can name a package registry. */
export const REGISTRY_SETTINGS = [
  ...SETTINGS_WITH_TOKENS,
  ...list(`.config/{pnpm/rc,uv/uv.toml,go/env,pypoetry/config.toml} .cargo/config{,.toml} .m2/settings.xml .gemrc .condarc
    .nuget/NuGet/NuGet.Config`),
  ...['pip/pip.conf', 'go/env'].map((name) => `Library/Application Support/${name}`),
];

/** Below the home folder: all settings that a sandbox shows, each without the tokens in it. */
export const TOOL_SETTINGS = [
  ...REGISTRY_SETTINGS,
  ...list(`.gitconfig .gitignore{,_global} .config/git/{config,ignore,attributes} .config/husky/init.sh .editorconfig
    .gradle/gradle.properties .bundle/config .tool-versions .nvmrc .{node,python,ruby}-version`),
];

/** Below the home folder: where an install with no virtual environment puts its packages and their commands. */
export const USER_ENVIRONMENTS = list(`
  .local/{bin,lib} Library/Python .pyenv/{versions,shims} .asdf/{installs,shims} .local/share/mise/installs .conda
  {,.}{miniconda3,anaconda3,miniforge3,mambaforge,micromamba} .gem .local/share/gem .rbenv/{versions,shims} .rvm/gems`);

/** The same for the whole machine, where the user may write there. */
export const SYSTEM_ENVIRONMENTS = list('/usr/local/{bin,lib} /opt/homebrew/{bin,lib} /opt/conda /var/lib/gems');

/** Below the home folder: where tools keep the virtual environments of projects. */
export const VIRTUAL_ENVIRONMENTS = list('.virtualenvs .local/share/virtualenvs');

/** Below the home folder: what a program makes on its first use, and cannot make in a sandbox. */
export const MADE_ON_FIRST_USE = table({
  'npm npx': ['.npm/_npx'],
  'pnpm pnpx': list('.local/{share/pnpm/store,share/pnpm/.tools,state/pnpm}'),
  yarn: ['.yarn/berry'],
  'bun bunx': ['.bun/install/cache'],
  cargo: list('.cargo/{registry,git}'),
  go: ['go/pkg'],
  pipenv: ['.local/share/virtualenvs'],
  'poetry tox virtualenv pre-commit': ['.local/share/virtualenv'],
  'mvn mvnw': list('.m2/{repository,wrapper}'),
  'gradle gradlew': list('.gradle/{caches,native,wrapper,workers,notifications,.tmp}'),
  sbt: list('.sbt/boot .ivy2'),
  dotnet: list('.nuget/packages .local/share/NuGet'),
});
