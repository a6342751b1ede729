import fs from 'node:fs';
import path from 'node:path';
import { textOfFile } from '../../hosts/files';
import type { Effect } from '../../model/effect';
import { holdsTokens } from '../../sandbox/confine/places';
import { lineOf } from './needs';

/** As they install, they download from a host of their own, compile against downloaded headers, or set up git hooks. */
const REACH_FURTHER =
  `electron puppeteer cypress chromedriver geckodriver ffmpeg-static playwright-chromium @playwright/browser-\\w+
  @sentry/cli @prisma/engines prisma supabase mongodb-memory-server onnxruntime-node canvas sqlite3 better-sqlite3 bcrypt
  prebuild-install (@mapbox/)?node-pre-gyp node-gyp node-addon-api nan husky lefthook simple-git-hooks yorkie`
    .split(/\s+/)
    .join('|');
const NAMES_ONE = new RegExp(`(^|"|node_modules/)(${REACH_FURTHER})("?$|":|@)`, 'm');
const FROM_GIT = /"(git\+|git:|git@|github:|https:\/\/codeload\.)|[\s{]git ?= ?"|@ ?git\+|^(-e )?git\+/m;
const INTO_ELSEWHERE =
  / (--user|--system|(--prefix|-C|--cwd|--target|-t|--root|--project|--directory|--python)[ =]([/~]|\S*\.\.))/;

interface Manager {
  /** The commands that only install. pnpm is missing: it links files from its store, and no link crosses a mount. */
  installs: RegExp;
  /** In a package's folder: what says which packages come, and from where. */
  lists: string[];
  /** Below the home folder: settings whose token a private package would need. */
  settings: string[];
}

const MANAGERS: Manager[] = [
  {
    installs: /^(npm (?!.*\b(exec|x|init|create)( |$))|yarn( (?!.*\b(dlx|create)( |$))|$))/,
    lists: ['package.json', 'package-lock.json', 'yarn.lock'],
    settings: ['.npmrc', '.yarnrc', '.yarnrc.yml'],
  },
  {
    installs: /^(pip3? |uv (add|sync|lock|pip|run)( |$))/,
    lists: ['pyproject.toml', 'uv.lock', 'requirements.txt'],
    settings: ['.config/pip/pip.conf', '.pip/pip.conf', '.netrc'],
  },
];

/** Whether nothing shows that an install in these folders needs more than its registries and the workspace. */
export function installFits({ commands = [], fields }: Effect, folders: readonly string[], home: string): boolean {
  const line = lineOf(commands.at(-1) ?? []);
  const manager = MANAGERS.find(({ installs }) => installs.test(line));
  if (!manager || INTO_ELSEWHERE.test(line)) return false;
  if (fields.some(({ type, value }) => type !== 'package' || NAMES_ONE.test(value))) return false;
  const hasToken = (file: string) => (file.endsWith('.netrc') ? fs.existsSync(file) : holdsTokens(file));
  if (manager.settings.some((name) => hasToken(path.join(home, name)))) return false;
  return folders.every((folder) => {
    const installed = fs.lstatSync(path.join(folder, 'node_modules'), { throwIfNoEntry: false });
    if (installed?.isSymbolicLink()) return false;
    // When npm adds a package, it runs no script of the project or of what is there already.
    if (installed && fields.length > 0 && line.startsWith('npm ')) return true;
    const text = manager.lists.map((name) => textOfFile(path.join(folder, name))).join('\n');
    return !NAMES_ONE.test(text) && !FROM_GIT.test(text.replace(/"repository":\s*(\{[^}]*\}|"[^"]*")/, ''));
  });
}
