// Files that run or instruct later. The gate reads changes to them, and a sandbox keeps them as they are.
import type { ConfigTopic } from '../model/effect';
import { anywhere, expanded, names } from './globs';

export type Ecosystem = 'npm' | 'python' | 'cargo' | 'go' | 'gem' | 'composer' | 'maven';

/** What confined code may change beyond the code and the output: an install its manifests, a formatter any setting. */
export type Writes = 'code' | 'manifests' | 'settings';

export interface LaterFile {
  /** Globs for the end of its path in a project, with spaces between them. */
  files: string;
  /** The same, for where it lies in the home folder or the system. */
  elsewhere?: string;
  unless?: RegExp;
  topic: ConfigTopic;
  /** Whose dependencies it declares. */
  ecosystem?: Ecosystem;
  /** It records what an install fetches, and declares nothing. */
  isLock?: true;
  /** An agent loads it in later sessions, although it lies among that agent's scratch files. */
  isMemory?: true;
  /** Which confined code may not change it. Missing where builds and linters rewrite it as a matter of course. */
  locked?: 'manifest' | 'settings' | 'always';
}

/** The package scripts that an install, a release or a host's build starts, in npm's, PDM's and Composer's spellings. */
export const RUNS_BY_ITSELF =
  /^((pre|post)?((un)?install|prepare|prepublish(Only)?|publish|pack|version|dependencies|shrinkwrap)|pnpm:.*|(pre|post)[-_].*|(heroku|vercel|now|gcp)-.*|init|command)$/;

const EDITOR_FOLDER = '{Code,Code?-?Insiders,VSCodium,Cursor,Windsurf,code-server,data}/{User,Machine}';

/** The first that matches a path counts. */
export const LATER_FILES = {
  packageJson: { files: 'package.json', topic: 'package-script', ecosystem: 'npm', locked: 'manifest' },
  pnpmWorkspace: { files: 'pnpm-workspace.yaml', topic: 'package-script', ecosystem: 'npm', locked: 'manifest' },
  denoJson: { files: 'deno.{json,jsonc}', topic: 'package-script', ecosystem: 'npm', locked: 'manifest' },
  npmrc: { files: '.npmrc .yarnrc', topic: 'package-source', locked: 'settings' },
  yarnrc: { files: '.yarnrc.yml', topic: 'package-source', locked: 'settings' },
  bunfig: { files: '{,.}bunfig.toml', topic: 'package-source', locked: 'settings' },
  pnpmHooks: { files: '.pnpmfile.{cjs,mjs}', topic: 'package-script', locked: 'settings' },
  requirements: {
    files: '*{requirements,constraints}*.{txt,in} requirements/*.{txt,in}',
    topic: 'package-source',
    ecosystem: 'python',
  },
  pyproject: { files: 'pyproject.toml', topic: 'package-script', ecosystem: 'python', locked: 'manifest' },
  pipfile: { files: 'Pipfile', topic: 'package-script', ecosystem: 'python', locked: 'manifest' },
  setupCfg: { files: 'setup.cfg tox.ini', topic: 'package-source', ecosystem: 'python' },
  setupPy: { files: 'setup.py', topic: 'package-source', ecosystem: 'python' },
  condaEnvironment: { files: 'environment.{yml,yaml}', topic: 'package-source', ecosystem: 'python' },
  uvSettings: { files: 'uv.toml', topic: 'package-source', locked: 'settings' },
  pipSettings: { files: 'pip.{conf,ini} .pypirc', topic: 'package-source' },
  cargoManifest: { files: 'Cargo.toml', topic: 'package-script', ecosystem: 'cargo', locked: 'manifest' },
  cargoSettings: { files: '.cargo/config{,.toml}', topic: 'package-script', locked: 'settings' },
  goModule: { files: 'go.{mod,work}', topic: 'package-source', ecosystem: 'go' },
  gemfile: { files: 'Gemfile *.gemspec', topic: 'package-source', ecosystem: 'gem' },
  gradleVersions: { files: '*.versions.toml', topic: 'package-source', ecosystem: 'maven' },
  gradleBuild: { files: '{build,settings}.gradle{,.kts}', topic: 'package-source', ecosystem: 'maven' },
  mavenProject: { files: 'pom.xml', topic: 'package-source', ecosystem: 'maven' },
  composerJson: { files: 'composer.json', topic: 'package-script', ecosystem: 'composer', locked: 'manifest' },
  npmLock: {
    files: 'package-lock.json npm-shrinkwrap.json yarn.lock pnpm-lock.yaml bun.lock',
    topic: 'package-source',
    ecosystem: 'npm',
    isLock: true,
    locked: 'manifest',
  },
  otherLock: { files: '{Cargo,uv,poetry,pdm,Pipfile,Gemfile}.lock', topic: 'package-source', isLock: true },
  githubWorkflow: { files: '.{github,gitea,forgejo}/workflows/*.{yml,yaml}', topic: 'workflow', locked: 'settings' },
  githubAction: { files: '.github/actions/**/action.{yml,yaml}', topic: 'workflow', locked: 'settings' },
  pipeline: {
    files:
      '{*,}.gitlab-ci.yml .gitlab/ci/**/*.yml .circleci/*.yml .buildkite/*.{yml,yaml} {,.}azure-pipelines*.{yml,yaml} ' +
      'bitbucket-pipelines.yml .{travis,drone,woodpecker}.yml cloudbuild.{yml,yaml} buildspec.yml',
    topic: 'workflow',
    locked: 'settings',
  },
  jenkinsfile: { files: 'Jenkinsfile', topic: 'workflow', locked: 'settings' },
  agentInstructions: {
    files: '{AGENTS,AGENTS.override,CLAUDE,CLAUDE.local,GEMINI,QWEN}.md',
    // A manual's page about agents.
    unless: /\/docs?\/(.*\/)?(agents|claude|gemini)\.md$/,
    topic: 'agent-instructions',
    locked: 'settings',
  },
  agentRules: {
    files:
      '.{cursor,windsurf,cline,roo,}rules .goosehints .junie/guidelines.md .clinerules/** .github/copilot-instructions.md .copilot/*instructions.md ' +
      '.github/{instructions,prompts,agents,chatmodes,skills}/** ' +
      '.{claude,cursor,gemini,copilot,agents,windsurf,roo,kiro,qwen,opencode,pi,cline}/{commands,agents,skills,rules,steering,workflows,output-styles}/** ' +
      '.codex/{prompts,skills}/**',
    elsewhere: 'User/prompts/*.md',
    topic: 'agent-instructions',
    locked: 'settings',
  },
  agentMemory: {
    files: '.claude/agent-memory{,-local}/** .serena/memories/**',
    elsewhere: '.claude/projects/*/memory/** .codex/memories/**',
    topic: 'agent-instructions',
    isMemory: true,
  },
  agentSettings: {
    files:
      '.claude/settings{,.local}.json .mcp.json .{vscode,cursor,roo}/mcp.json ' +
      '.cursor/{hooks,cli,cli-config,environment}.json .{gemini,qwen,pi}/settings.json .pi/mcp.json .codex/hooks.json .{github,copilot}/hooks/*.json ' +
      '.copilot/{config,settings,mcp-config}.json .github/copilot/settings*.json opencode.json{,c}',
    elsewhere: '.claude.json managed-settings.json User/mcp.json claude_desktop_config.json mcp_config.json',
    topic: 'agent-settings',
    locked: 'settings',
  },
  codexSettings: { files: '.codex/config.toml', topic: 'agent-settings', locked: 'settings' },
  agentHook: {
    files:
      '.{claude,cursor,gemini,codex,github,qwen,cline}/hooks/** .codex/rules/* ' +
      '.opencode/{plugin,tool}{,s}/** .pi/extensions/** .cline/plugins/**',
    elsewhere: '.config/opencode/{plugin,tool}{,s}/** .pi/agent/extensions/** Cline/Hooks/*',
    topic: 'agent-settings',
    locked: 'settings',
  },
  editorSettings: {
    files: '.vscode/settings.json .zed/settings.json',
    elsewhere: `${EDITOR_FOLDER}/settings.json`,
    topic: 'editor-settings',
    locked: 'settings',
  },
  editorTasks: {
    files: '.vscode/{tasks,launch}.json',
    elsewhere: `${EDITOR_FOLDER}/tasks.json`,
    topic: 'editor-settings',
    locked: 'settings',
  },
  codeWorkspace: { files: '*.code-workspace', topic: 'editor-settings', locked: 'settings' },
  devContainer: {
    files: '{,.}devcontainer.json .devcontainer/devcontainer.json',
    topic: 'editor-settings',
    locked: 'settings',
  },
  editorScripts: {
    files:
      '.idea/runConfigurations/*.xml .idea/{startup,watcherTasks}.xml .zed/tasks.json .{exrc,nvim.lua,nvimrc} .dir-locals.el',
    topic: 'editor-settings',
    locked: 'settings',
  },
  gitHook: {
    files: '.git/hooks/* .git/modules/**/hooks/* .husky/** .{githooks,git-hooks,lefthook}/**',
    elsewhere: '.config/git/hooks/*',
    unless: /\.(sample|md|gitignore)$/,
    topic: 'git-hook',
    locked: 'always',
  },
  lintStagedScript: { files: '{.lintstagedrc,lint-staged.config}.{js,cjs,mjs}', topic: 'git-hook', locked: 'settings' },
  preCommit: { files: '.pre-commit-config.{yaml,yml}', topic: 'git-hook', locked: 'settings' },
  hookSettings: {
    files: '{,.}lefthook{,-local}.{yml,yaml} .lintstagedrc{,.json,.yml,.yaml} .simple-git-hooks.json',
    topic: 'git-hook',
    locked: 'settings',
  },
  gitConfig: {
    files: '.git/config{,.worktree} .git/modules/**/config .git/worktrees/*/config.worktree .gitmodules',
    elsewhere: '.gitconfig .config/git/config',
    topic: 'git-config',
    locked: 'always',
  },
  shellProfile: {
    files: '.envrc',
    elsewhere:
      '.{bashrc,bash_profile,bash_login,bash_logout,bash_aliases,profile,zshrc,zshenv,zprofile,zlogin,zlogout,kshrc,cshrc,tcshrc} ' +
      '.{bashrc,zshrc}.d/* .config/fish/**/*.fish {,*_}profile.ps1 etc/{profile,bash.bashrc,zshrc} etc/profile.d/*',
    topic: 'shell-profile',
    locked: 'always',
  },
  mise: { files: '{,.}mise{,.local}.toml mise/config.toml', topic: 'shell-profile', locked: 'settings' },
} satisfies Record<string, LaterFile>;

export type LaterFileKind = keyof typeof LATER_FILES;

const ROWS = Object.entries(LATER_FILES) as [LaterFileKind, LaterFile][];

let matchers: { kind: LaterFileKind; unless?: RegExp; matches: (file: string) => boolean }[] | undefined;

export function laterFileKind(file: string): LaterFileKind | undefined {
  matchers ??= ROWS.map(([kind, { files, elsewhere = '', unless }]) => ({
    kind,
    unless,
    matches: anywhere(names(`${files} ${elsewhere}`)),
  }));
  return matchers.find(({ unless, matches }) => matches(file) && !unless?.test(file.replaceAll('\\', '/')))?.kind;
}

const LOCKED: Record<Writes, LaterFile['locked'][]> = {
  code: ['always', 'settings', 'manifest'],
  manifests: ['always', 'settings'],
  settings: ['always'],
};

/** Whether confined code that writes this much must leave the file alone. */
export function isLocked(file: string, writes: Writes): boolean {
  const kind = laterFileKind(file);
  const row: LaterFile | undefined = kind && LATER_FILES[kind];
  return LOCKED[writes].includes(row?.locked);
}

const lockedNames: Partial<Record<Writes, string[]>> = {};

/**
 * What such code must leave alone at the top of a project, whether it is there yet or not. A tool's dot-folder counts as a
 * whole, so that no file can be added to it. `present` is the top's listing, for the names that only a pattern gives.
 */
export function lockedAtTop(writes: Writes, present: readonly string[]): string[] {
  lockedNames[writes] ??= ROWS.filter(([, { locked }]) => LOCKED[writes].includes(locked))
    .flatMap(([, { files }]) => names(files).flatMap(expanded))
    .map((glob) => (glob.startsWith('.') ? glob.replace(/\/.*/, '') : glob))
    .filter((name) => !name.includes('*'));
  // Writ's policy, and the choice of the programs that git runs on a file, are not read as files of the kinds above.
  const others = writes === 'settings' ? ['.gitattributes'] : ['.gitattributes', '.writ'];
  return [...new Set([...lockedNames[writes], ...others, ...present.filter((name) => isLocked(name, writes))])];
}
