import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';

const CODE_SERVER = '4.139.1';

// Tests run with a throw-away HOME, but the cache and the package managers' settings belong to the real one.
const userHome = os.userInfo().homedir;
export const CACHE = process.env.WRIT_E2E_CACHE || path.join(userHome, '.cache', 'writ-e2e');

/** The first of these programs that is on the PATH. */
export function findProgram(...names) {
  const folders = process.env.PATH.split(path.delimiter);
  const found = names.flatMap((name) => folders.map((folder) => path.join(folder, name))).find(fs.existsSync);
  if (!found) throw new Error(`The end-to-end tests need ${names.join(' or ')} on the PATH: see docs/contributing.md.`);
  return found;
}

/** Runs a package manager with the user's own settings and cache. */
export function runInstaller(cwd, program, args, env = {}) {
  // The npm that runs the tests passes on the folder of this checkout, and the version of its Node.
  const own = Object.entries(process.env).filter(
    ([key]) => !/^npm_config_((local_|global_)?prefix|user_agent)$/i.test(key),
  );
  execFileSync(program, args, { cwd, env: { ...Object.fromEntries(own), HOME: userHome, ...env }, stdio: 'pipe' });
}

/** Runs `install` in a fresh folder of the cache, unless an earlier run finished there. */
export function cached(name, install) {
  const folder = path.join(CACHE, name);
  const done = path.join(folder, '.installed');
  if (fs.existsSync(done)) return folder;
  console.log(`Installing ${name} into ${CACHE}. This happens once, and takes some minutes.`);
  fs.rmSync(folder, { recursive: true, force: true });
  fs.mkdirSync(folder, { recursive: true });
  install(folder, (program, args, env) => runInstaller(folder, program, args, env));
  fs.writeFileSync(done, '');
  return folder;
}

/** The folder of a package from conda-forge, by default for this machine. */
export function condaPackage(spec, platform?) {
  const folder = cached([spec.replace('=', '-'), platform].filter(Boolean).join('-'), (into, run) => {
    const args = ['create', '-y', '-q', '-p', `${into}/env`, '-c', 'conda-forge', spec];
    run(findProgram('micromamba'), [...args, ...(platform ? ['--platform', platform] : [])], {
      CONDA_OVERRIDE_WIN: '10',
    });
  });
  return path.join(folder, 'env');
}

/** The folder of Node 24, for code-server and some agents. */
export const installNode24 = () =>
  process.versions.node.startsWith('24.') ? path.resolve(process.execPath, '../..') : condaPackage('nodejs=24');

/** Real VS Code, served to a browser. Its native modules need make, g++, python3 and Kerberos headers. */
export function installCodeServer() {
  const node = installNode24();
  const folder = cached(`code-server-${CODE_SERVER}`, (into, run) => {
    const manifest = {
      private: true,
      dependencies: { 'code-server': CODE_SERVER },
      allowScripts: { 'code-server': true, argon2: true },
    };
    fs.writeFileSync(path.join(into, 'package.json'), JSON.stringify(manifest));
    run(path.join(node, 'bin/npm'), ['install', '--no-audit', '--no-fund'], {
      PATH: `${node}/bin:${process.env.PATH}`,
      npm_config_nodedir: node,
      CPATH: `${node}/include`,
      CFLAGS: '-O0',
      CXXFLAGS: '-O0',
      JOBS: 'max',
    });
  });
  return { node: path.join(node, 'bin/node'), entry: path.join(folder, 'node_modules/code-server/out/node/entry.js') };
}
