import { execFileSync, spawnSync } from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { onTestFinished } from 'vitest';

export const WRIT = path.join(DIST_FOLDER, 'writ.cjs');

export function put(file, content) {
  fs.mkdirSync(path.dirname(file), { recursive: true });
  fs.writeFileSync(file, content);
}

/**
 * A throw-away user: a home folder, a temp folder and Writ's state, removed when the test ends.
 * Pass another `cleanUp`, such as `afterAll`, to share one between tests.
 */
export function openMachine(cleanUp = onTestFinished) {
  const base = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), 'writ-')));
  const home = path.join(base, 'home');
  const temp = path.join(base, 'tmp');
  const writHome = path.join(home, '.writ');
  const env = {
    PATH: process.env.PATH,
    LANG: 'C.UTF-8',
    SHELL: '/bin/bash',
    HOME: home,
    TMPDIR: temp,
    WRIT_HOME: writHome,
    // A rehearsal runs the command, and most tests' commands are only data.
    WRIT_NO_REHEARSAL: '1',
  };
  fs.mkdirSync(temp);
  put(path.join(home, '.gitconfig'), '[user]\n\tname = Test\n\temail = test@shop.example\n');

  const sh = (cwd, script) => execFileSync('bash', ['-ec', script], { cwd, env, encoding: 'utf8', stdio: 'pipe' });
  const writ = (cwd, ...args) => spawnSync(process.execPath, [WRIT, ...args], { cwd, env, encoding: 'utf8' });

  let repositories = 0;
  /** `files` are committed and look pushed to origin/main. Then `dirty` is laid over them, and `setup` runs. */
  function repository({ files = {}, dirty = {}, branch = '', setup = '' } = {}) {
    const root = path.join(home, 'work', `shop${repositories++ || ''}`);
    fs.mkdirSync(root, { recursive: true });
    for (const [file, content] of Object.entries(files)) put(path.join(root, file), content);
    sh(
      root,
      `git init -qb main --template=; git add -A; git commit -q --allow-empty -m start
      git remote add origin https://git.example/acme/shop.git
      git update-ref refs/remotes/origin/main HEAD; git branch -qu origin/main
      git symbolic-ref refs/remotes/origin/HEAD refs/remotes/origin/main
      ${branch && `git switch -qc ${branch}`}`,
    );
    for (const [file, content] of Object.entries(dirty)) put(path.join(root, file), content);
    if (setup) sh(root, setup);
    return root;
  }

  cleanUp(() => {
    if (fs.existsSync(path.join(writHome, 'run'))) writ(home, 'service', 'stop');
    fs.rmSync(base, { recursive: true, force: true, maxRetries: 5 });
  });
  // The tables of commands are written for GNU programs. A test of another platform's ways names that platform.
  const places = (root) => ({ root, home, temp: [temp], writHome, platform: 'linux' });
  return { home, temp, writHome, env, sh, writ, repository, places };
}
