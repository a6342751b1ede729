import path from 'node:path';
import { isToolOutput } from '../../catalog/caches';
import { isSecretPath } from '../../catalog/secrets';
import { isWithin } from '../../model/paths';
import { wordSet } from '../../model/words';
import type { RealDisk } from '../disk/real-disk';
import type { GitStanding } from '../git/recoverable';
import { folded } from './spelling';

/** Build output where git ignores them or they lie beside a project's manifest. Elsewhere they may hold source. */
const OUTPUT_FOLDERS = wordSet('dist _build target coverage .cache .output _site test-results');
/** Rebuildable only where git ignores them. */
const IGNORED_FOLDERS = wordSet(
  'build .build out bin obj lib vendor pods deps gen generated __generated__ cache staticfiles',
);
/** The same, by the last two names of the path. */
const IGNORED_PLACES = wordSet('public/assets public/packs public/packs-test public/vite assets/builds');
const MANIFESTS = `package.json pyproject.toml setup.py Cargo.toml go.mod pom.xml build.gradle build.gradle.kts Makefile
  CMakeLists.txt mix.exs`.split(/\s+/);

const TOOL_FILES = wordSet(`.ds_store thumbs.db .eslintcache .coverage coverage.out coverage.xml lcov.info
  package-lock.json pnpm-lock.yaml yarn.lock bun.lock bun.lockb cargo.lock go.sum poetry.lock uv.lock gemfile.lock`);
const TOOL_ENDINGS = /\.(py[co]|o|class|tsbuildinfo|snap\.new|pending-snap|rs\.bk)$/;
const IGNORED_ENDINGS = wordSet('.log .tmp .pid .map .a .so .dylib .dll .exe .wasm .jar .whl .vsix .test .prof .out');
/** No build makes these, wherever they lie. */
const DATA_ENDINGS = wordSet('.db .sqlite .sqlite3 .csv .xlsx .docx');
/** The first bytes of a compiled program: ELF, and Mach-O for one processor or several. */
const PROGRAM_MAGIC = wordSet('7f454c46 cffaedfe cafebabe');

/** Whether a tool would make this file or folder again: dependencies, caches and build output. */
export function isRebuildable(file: string, state: GitStanding['state'], root: string, disk: RealDisk): boolean {
  const name = folded(path.basename(file));
  const ending = path.extname(name);
  if (TOOL_FILES.has(name)) return true;
  if (state === 'modified') return false;
  // The folders above the workspace say nothing about what is in it.
  if (isToolOutput(path.relative(root, file)) || TOOL_ENDINGS.test(name)) return true;
  if (isSecretPath(file) || DATA_ENDINGS.has(ending)) return false;
  if (state === 'ignored' && IGNORED_ENDINGS.has(ending)) return true;
  if (PROGRAM_MAGIC.has(Buffer.from(disk.read(file)?.subarray(0, 4) ?? []).toString('hex'))) return true;
  for (let folder = file; !isWithin(folder, root) && folder !== path.dirname(folder); folder = path.dirname(folder))
    if (isOutputFolder(folder, state === 'ignored', disk)) return true;
  return false;
}

function isOutputFolder(folder: string, ignored: boolean, disk: RealDisk): boolean {
  if (disk.entry(folder)?.type !== 'directory') return false;
  const name = folded(path.basename(folder));
  const has = (...parts: string[]) => disk.entry(path.join(folder, ...parts)) !== undefined;
  if (has('pyvenv.cfg') || has('CACHEDIR.TAG')) return true;
  if (OUTPUT_FOLDERS.has(name)) return ignored || MANIFESTS.some((manifest) => has('..', manifest));
  const place = `${folded(path.basename(path.dirname(folder)))}/${name}`;
  return ignored && (IGNORED_FOLDERS.has(name) || IGNORED_PLACES.has(place));
}
