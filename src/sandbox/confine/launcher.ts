import { execFile } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { promisify } from 'node:util';
import { excerpt, messageOf } from '../../model/text';
import { type Permit, Permits } from './permit';

/** Never a folder of the PATH, where a project can put a program of its own. */
const SYSTEM_FOLDERS = ['/usr/bin', '/bin', '/usr/local/bin', '/run/current-system/sw/bin'];
const PROBE_SECONDS = 20;

const quote = (text: string) => `'${text.replaceAll("'", `'\\''`)}'`;
const systemProgram = (name: string) => SYSTEM_FOLDERS.map((folder) => path.join(folder, name)).find(fs.existsSync);

/** The script that a rewritten command calls, with a permit's key and then the program's words. */
export class Launcher {
  readonly file: string;
  readonly permits: Permits;

  private readonly program: string;

  constructor(where: { bin: string; run: string }) {
    this.program = path.join(where.bin, 'dist', 'confine.cjs');
    this.file = path.join(where.bin, 'writ-confine');
    this.permits = new Permits(path.join(where.run, 'permits'));
  }

  isInstallable(): boolean {
    return fs.existsSync(this.program);
  }

  /** The words to put before a program's. */
  prefix(key: string): string {
    return `${/^[\w./-]+$/.test(this.file) ? this.file : quote(this.file)} ${key} `;
  }

  /** Writes the script and runs a program through it. Returns why that failed, if it did. */
  async install(permit: Omit<Permit, 'programs'>): Promise<string | undefined> {
    if (process.platform !== 'linux') return 'Writ has a sandbox for Linux only';
    const [bubblewrap, env, base64] = ['bwrap', 'env', 'base64'].map(systemProgram);
    if (!bubblewrap || !env || !base64) return 'bubblewrap is not installed';
    const program = [process.execPath, this.program, this.permits.folder, bubblewrap].map(quote).join(' ');
    const script = `#!/bin/sh
# Written by Writ. The environment goes in as data, so that NODE_OPTIONS and its like apply only inside the sandbox.
exec ${env} -i ELECTRON_RUN_AS_NODE=1 ${program} "$@" 3<<END
$(${base64} /proc/$$/environ)
END
`;
    const key = `probe${process.pid}`;
    try {
      fs.writeFileSync(`${this.file}.${process.pid}`, script, { mode: 0o700 });
      fs.renameSync(`${this.file}.${process.pid}`, this.file);
      this.permits.prune();
      this.permits.issue(key, 'writ', { ...permit, programs: ['env'] });
      await promisify(execFile)(this.file, [key, env], { cwd: '/', env: {}, timeout: PROBE_SECONDS * 1000 });
      return undefined;
    } catch (error) {
      const why = excerpt(this.permits.takeBlocked(key)[0]?.value ?? messageOf(error), 200);
      const hint = /namespace|uid map|RTM_NEWADDR/.test(why) ? '. This system restricts user namespaces' : '';
      return `the sandbox does not start (${why})${hint}`;
    } finally {
      this.permits.revoke(key, 'writ');
    }
  }
}
