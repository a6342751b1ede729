// What a program's or a package's name alone says about it.
import type { Need } from '../model/effect';
import { table } from '../model/words';
import { names } from './globs';

// The programs of the next five lists work on the project, and reach no further than its code does. One that can deploy,
// send or destroy by itself belongs in a table under effects/programs, or nowhere: unknown programs are confined.

export const TEST_RUNNERS = names(`
  vitest jest mocha ava tap jasmine karma cypress playwright wdio cucumber-js uvu tox nox coverage nose2 nosetests behave
  rspec cucumber phpunit pest behat ctest bats prove busted gotestsum ginkgo richgo cargo-nextest cargo-llvm-cov cargo-tarpaulin cargo-insta cargo-mutants cargo-fuzz cargo-miri`);

/** Compilers, bundlers, generators, debuggers and development servers. */
export const BUILD_TOOLS = names(`
  webpack rollup rolldown rspack rsbuild esbuild tsup tsdown unbuild swc babel parcel terser next nuxt nuxi astro remix
  react-router react-scripts vue-cli-service storybook vitepress eleventy tailwindcss postcss sass lessc tauri electron
  typedoc jsdoc api-extractor graphql-codegen openapi-typescript husky serve http-server live-server
  gcc g++ cc c++ cpp clang clang++ gfortran nvcc emcc as ld ar ranlib strip objcopy pkg-config autoconf automake autoreconf
  ninja meson scons cpack bazel msbuild xcodebuild xcodegen swiftc swift zig rustc rustdoc wasm-pack maturin cython
  java javac javap javadoc jar kotlin kotlinc scala scalac ghc runghc ocaml erlc nim crystal solc
  uvicorn gunicorn hypercorn streamlit pyinstaller sphinx-build sphinx-apidoc pdoc doxygen mdbook
  protoc buf air mockgen mockery sqlc templ swag wire stringer controller-gen tree-sitter ctags
  gdb lldb dlv gcov lcov genhtml llvm-cov llvm-profdata benchstat
  cargo-expand cargo-hack cargo-flamegraph cargo-zigbuild cargo-tauri cargo-make`);

/** Linters, formatters and type checkers. Of a project's code they run only their own settings. */
export const CODE_CHECKERS = names(`
  tsc tsgo vue-tsc svelte-check svelte-kit eslint prettier biome dprint oxlint stylelint knip madge depcheck publint attw tsd size-limit
  markdownlint markdownlint-cli2 commitlint lint-staged cspell codespell typos vale
  ruff black isort flake8 pylint mypy pyright basedpyright ty bandit autopep8 yapf pyflakes pycodestyle pydocstyle vulture radon
  gofmt gofumpt goimports golines gci golangci-lint staticcheck revive errcheck gosec govulncheck go-licenses gopls
  rustfmt rust-analyzer cargo-audit cargo-deny cargo-machete cargo-udeps cargo-outdated cargo-msrv cargo-sort
  dotnet-csharpier clang-format clang-tidy cppcheck ktlint detekt scalafmt swiftlint swiftformat
  rubocop standardrb brakeman phpstan psalm phpcs phpcbf php-cs-fixer pint stylua luacheck
  shellcheck shfmt hadolint actionlint zizmor yamllint tflint kubeconform sqlfluff semgrep gitleaks`);

/** What `python -m` runs, beyond the programs of the other lists. */
export const PYTHON_MODULES = names(`
  unittest doctest py_compile compileall timeit pydoc site sysconfig platform this ast dis tokenize tabnanny
  http.server ensurepip build setuptools sphinx nose mypy.stubtest grpc_tools.protoc`);

export const DOCUMENT_TOOLS = names(`
  pandoc latexmk pdflatex xelatex lualatex bibtex typst asciidoctor dot mmdc plantuml pdftotext pdftoppm
  svgo optipng pngquant cwebp rsvg-convert sips identify ffprobe msgfmt xgettext`);

/** What programs need that a sandbox withholds. */
export const PROGRAM_NEEDS = table<Need>({
  // A daemon, a desktop, other rights, or git's refs and remotes.
  [`docker docker-compose podman act supabase sudo doas su systemd-run tmux screen pm2 nix nix-shell bazel bazelisk
    adb emulator code open xdg-open electron gdb strace perf changeset lerna flutter conda mamba micromamba ggshield`]:
    'machine',
  'lint-staged nano-staged pretty-quick pre-commit prek lefthook': 'staging',
  'simple-git-hooks yorkie': 'machine',
  'virtualenv maturin prisma zenstack patch-package node-gyp electron-rebuild': 'environment',
  'oxfmt taplo pyproject-fmt sort-package-json syncpack toml-sort treefmt': 'formatting',
  'swift xcodebuild xcrun pod fastlane brew osascript codesign playwright cypress': 'mac-services',
});

/** As they install, they download from a host of their own, compile against downloaded headers, or set up git hooks. */
export const REACHING_PACKAGES = names(`
  electron puppeteer cypress chromedriver geckodriver ffmpeg-static playwright-chromium
  @playwright/browser-chromium @playwright/browser-firefox @playwright/browser-webkit
  @sentry/cli @prisma/engines prisma supabase mongodb-memory-server onnxruntime-node canvas sqlite3 better-sqlite3 bcrypt
  prebuild-install node-pre-gyp @mapbox/node-pre-gyp node-gyp node-addon-api nan lefthook simple-git-hooks yorkie`);

/** Husky sets its hooks up as a project's `prepare` script: it writes its stubs, and points git at them. */
export const HUSKY = {
  stubs: '.husky/_',
  steps: ['.husky/_', '.husky'].map((folder) => ['git', 'config', 'core.hooksPath', folder]),
};

/** Docker's official images whose own command is a shell or a prompt, which starts no file that lies beside it. */
export const BARE_IMAGES = names('scratch alpine busybox debian ubuntu node python golang rust');

/** Clients that the machine provides, and that run none of a project's code. A confined script may have one started outside. */
export const CLIENTS = names(`
  git gh glab ssh scp rsync docker podman kubectl helm aws gcloud az psql pg_dump createdb dropdb mysql mariadb redis-cli`);

/** Whether a program runs whatever code it is given, so that exempting it from the sandbox would exempt everything. */
export function isInterpreter(name: string): boolean {
  return /^(python|pypy|ipython|node|nodejs|tsx|ts-node|deno|ruby|perl|php|lua|Rscript|java|(ba|z|da|fi)?sh|pwsh|awk|xargs|eval)[\d.]*$/.test(
    name,
  );
}

/** Whatever else they do to a database or a cloud, they first run the project's own code. */
export const LOADS_PROJECT_CODE = names(`
  rails rake artisan manage.py django-admin alembic flask knex sequelize typeorm drizzle-kit dotnet-ef cdk pulumi sst
  semantic-release release-it np goreleaser flit`);

/** They load the project's own code even to print a version or a list. */
export const STARTS_WITH_PROJECT_CODE = names(`
  pytest py.test gradlew mvnw bundle bundler rails rake artisan manage.py setup.py semantic-release release-it`);

/** They fetch a program that the project declares and has not installed yet. */
export const PACKAGE_RUNNERS = names('npx npm pnpx pnpm yarn bunx uvx uv');

/** They bring a project's lockfile and packages up to date before they run its code. */
export const INSTALL_AS_THEY_RUN = names('uv deno pdm rye hatch');
