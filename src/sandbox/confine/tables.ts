const names = (text: string) => text.trim().split(/\s+/);

/** Below the home folder: what builds and tests fill as they go. */
export const CACHES = names(`
  .cache .npm .pnpm-store .local/share/pnpm/store .local/state/pnpm .yarn/berry .bun/install/cache .node-gyp
  .cargo/registry .cargo/git .cargo/.package-cache .cargo/.package-cache-mutate .cargo/.global-cache
  go/pkg .config/go/telemetry .ccache .local/share/virtualenv .local/share/hatch .config/matplotlib
  .config/configstore .config/nextjs-nodejs .config/astro .config/turborepo .config/Cypress
  Library/Caches Library/pnpm/store`);

/** Variables that move a cache, each with the cache's folders below the place that it names. */
export const CACHE_VARIABLES = new Map([
  ...names('XDG_CACHE_HOME CARGO_TARGET_DIR GOCACHE GOMODCACHE UV_CACHE_DIR PIP_CACHE_DIR CCACHE_DIR').map(
    (name): [string, string[]] => [name, ['.']],
  ),
  ['CARGO_HOME', names('registry git .package-cache .package-cache-mutate .global-cache')],
  ['GOPATH', ['pkg']],
]);

/** Caches that a tool makes on first use, each with the folder that shows that it may be wanted. */
export const MADE_ON_FIRST_USE = new Map([
  ['.cache', '.'],
  ['.npm', '.'],
  ['.cargo/registry', '.cargo'],
  ['.cargo/git', '.cargo'],
]);

/** Programs inside those caches that run with no sandbox: an agent's own, and git hooks. */
export const PROGRAMS_IN_CACHES = names(`
  .cache/copilot .cache/claude .cache/pre-commit .cache/prek .npm/_npx Library/Caches/copilot Library/Caches/Homebrew`);

/** Below the home folder: keys, tokens, histories, and the profiles of browsers, editors and agents. */
export const CREDENTIALS = names(`
  .ssh .gnupg .password-store .local/share/keyrings .pki .netrc .git-credentials .config/git/credentials .env
  .aws .azure .kube .docker .oci .config/gcloud .config/doctl .config/rclone .config/containers/auth.json .s3cfg .boto
  .config/gh .config/hub .config/glab-cli .config/op .config/sops .config/stripe .config/.wrangler .wrangler .fly
  .config/netlify .local/share/com.vercel.cli .config/configstore/firebase-tools.json .sentryclirc .databrickscfg
  .vault-token .terraform.d/credentials.tfrc.json .terraformrc .pulumi/credentials.json .pgpass .my.cnf
  .pypirc .config/pypoetry/auth.toml .local/share/uv/credentials .cargo/credentials .cargo/credentials.toml
  .gem/credentials .config/composer/auth.json .m2/settings.xml .gradle/gradle.properties .kaggle
  .cache/huggingface/token .cache/huggingface/stored_tokens
  .bash_history .zsh_history .local/share/fish/fish_history .python_history .node_repl_history .psql_history
  .mozilla .thunderbird .config/google-chrome .config/chromium .config/BraveSoftware .config/microsoft-edge
  .config/Slack .config/Code .config/Cursor .config/github-copilot .vscode-server/data .local/share/code-server
  .config/code-server .Xauthority .claude/.credentials.json .claude/history.jsonl .claude/projects .claude.json
  .codex/auth.json .codex/sessions .copilot/config.json .copilot/mcp-config.json .gemini/oauth_creds.json .gemini/.env
  Library/Keychains Library/Cookies Library/Safari Library/Mail Library/Messages .orbstack .colima`).concat(
  ['Google/Chrome', 'Chromium', 'BraveSoftware', 'Microsoft Edge', 'Firefox', 'Arc', 'Slack', 'Code', 'Cursor']
    .concat('Claude', 'com.vercel.cli', 'pypoetry/auth.toml')
    .map((name) => `Library/Application Support/${name}`),
  ['Library/Group Containers', 'Library/Containers'],
);

/** Below the home folder: settings that builds need, which may also hold a token. The sandbox sees them without it. */
export const SETTINGS_WITH_TOKENS = names('.npmrc .yarnrc .yarnrc.yml .bunfig.toml .config/pip/pip.conf .pip/pip.conf');

/** Where the machine's services listen. A read-only mount would not stop a connection. */
export const SOCKET_FOLDERS = names('/run /tmp/.X11-unix /tmp/.ICE-unix /mnt/wslg /nix/var/nix/daemon-socket');

/** What some systems keep in those folders that programs need. */
export const SYSTEM_FILES = names('/run/current-system /run/opengl-driver /run/media');

export const DEVICES = /^(dri|kfd|dxg|nvidia.*)$/;
