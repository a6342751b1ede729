import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { type Locations, locations } from '../../protocol/locations';
import { ensureService, stopService } from '../../protocol/service-control';
import { FILES } from './scene';

/** Variables that would lead git, an agent, an editor or Writ back to the user's own settings. */
const PERSONAL =
  /^(GIT_|XDG_(CONFIG|DATA|STATE|CACHE)_HOME|CLAUDE|COPILOT|CODEX|GEMINI|CURSOR|OPENCODE|PI_|QWEN|CLINE|VSCODE_|WRIT_)/;

/** A throw-away home folder with its own Writ, and a repository in it. */
export class DemoMachine {
  readonly base = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), 'writ-demo-')));
  readonly home = path.join(this.base, 'home');
  readonly root = path.join(this.home, 'shop');
  readonly where: Locations = locations({ HOME: this.home });
  readonly env: NodeJS.ProcessEnv = {
    ...Object.fromEntries(Object.entries(process.env).filter(([name]) => !PERSONAL.test(name))),
    HOME: this.home,
    USERPROFILE: this.home,
    WRIT_HOME: this.where.writHome,
  };

  async build(): Promise<void> {
    for (const [name, text] of Object.entries(FILES)) {
      fs.mkdirSync(path.dirname(path.join(this.root, name)), { recursive: true });
      fs.writeFileSync(path.join(this.root, name), text);
    }
    const run = (program: string, ...args: string[]) =>
      execFileSync(program, args, { cwd: this.root, env: this.env, stdio: 'pipe' });
    run('git', 'init', '--initial-branch=main', '--template=');
    run('git', 'add', '--all');
    run('git', '-c', 'user.name=Demo', '-c', 'user.email=demo@shop.example', 'commit', '--message=Add up carts');
    run(process.execPath, path.join(DIST_FOLDER, 'writ.cjs'), 'init', '--host', 'claude-code');
    await ensureService(this.where);
  }

  async remove(): Promise<void> {
    await stopService(this.where);
    fs.rmSync(this.base, { recursive: true, force: true, maxRetries: 10 });
  }
}
