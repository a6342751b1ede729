import fs from 'node:fs';
import path from 'node:path';
import { quoteSh, shellWord } from '../../model/quoting';
import { excerpt, messageOf } from '../../model/text';
import { SYSTEM_FOLDERS } from '../root';
import { installHooks } from './git-hooks';
import { CANNOT_RUN } from './launch';
import { type Permit, Permits } from './permit';
import { replaceWhole } from './places';
import { findLeaks } from './probe';
import { linuxScript } from './script';

interface ScriptParts {
  /** The path of one of the system's programs. */
  program(name: string): string;
  /** The words that run the bundle with these quoted arguments, and with none of the command's environment. */
  start(...args: string[]): string;
  /** The folder of the permits, quoted. */
  permits: string;
  hooks: string;
}

interface Backend {
  bundle: string;
  /** What to say where one of the system's programs is missing. */
  missing(name: string): string;
  script(parts: ScriptParts): string;
}

const BACKENDS: Partial<Record<NodeJS.Platform, Backend>> = {
  linux: {
    bundle: 'confine-keeper.cjs',
    missing: (name) => `${name === 'bwrap' ? 'bubblewrap' : name} is not installed`,
    script: ({ program, start, permits, hooks }) =>
      linuxScript(program, { node: start(...['bwrap', 'nsenter', 'bash'].map(program).map(quoteSh)), permits, hooks }),
  },
  darwin: {
    bundle: 'confine-seatbelt.cjs',
    missing: () => 'this system has no sandbox-exec',
    script: ({ program, start, hooks }) => `#!/bin/bash -p
# Written by Writ. This shell becomes the command. Writ's program prints how, and stays behind as its proxy.
${hooks}
eval "$(exec ${start(...['sandbox-exec', 'netstat'].map(program).map(quoteSh), '$$', '"$PATH"')} "$@" </dev/null &)"
exit ${CANNOT_RUN}
`,
  },
};

/** The script that a rewritten command calls, with a permit's key and then the program's words. */
export class Launcher {
  readonly permits: Permits;
  private readonly file: string;
  private readonly backend: Backend | undefined;

  constructor(
    private readonly where: { bin: string; run: string },
    readonly system = { platform: process.platform, folders: SYSTEM_FOLDERS },
  ) {
    this.backend = BACKENDS[system.platform];
    this.file = path.join(where.bin, 'writ-confine');
    this.permits = new Permits(path.join(where.run, 'permits'), this.file);
  }

  isInstallable(): boolean {
    return fs.existsSync(path.join(this.where.bin, 'dist', 'confine-keeper.cjs'));
  }

  /** Seatbelt's wrapper takes a path with one of these characters for a pattern, which would not match that path. */
  canName(file: string): boolean {
    return this.system.platform !== 'darwin' || !/[*?[\]]/.test(file);
  }

  /** The words to put before a program's. */
  prefix(key: string): string {
    return `${shellWord(this.file)} ${key} `;
  }

  /** Writes the script, and proves that what runs through it is confined. Returns why that failed, if it did. */
  async install(permit: Omit<Permit, 'programs'>): Promise<string | undefined> {
    const { backend } = this;
    if (!backend) return 'Writ has a sandbox for Linux and macOS only';
    try {
      const missing: string[] = [];
      const script = this.scriptOf(backend, missing);
      if (missing[0]) return backend.missing(missing[0]);
      replaceWhole(this.file, script, 0o700);
      this.permits.prune();
      const leaks = await findLeaks(this.permits, permit);
      return leaks.length > 0 ? `the sandbox does not stop ${leaks.join(', ')}` : undefined;
    } catch (error) {
      const why = excerpt(messageOf(error), 200);
      const hint = /namespace|uid map|RTM_NEWADDR/.test(why) ? '. This system restricts user namespaces' : '';
      return `the sandbox does not start (${why})${hint}`;
    }
  }

  private scriptOf({ bundle, script }: Backend, missing: string[]): string {
    const program = (name: string) => {
      const found = this.system.folders.map((folder) => path.join(folder, name)).find(fs.existsSync);
      if (!found) missing.push(name);
      return found ?? name;
    };
    const node = [process.execPath, path.join(this.where.bin, 'dist', bundle)].map(quoteSh);
    const permits = quoteSh(this.permits.folder);
    const hooks = installHooks(path.join(this.where.bin, 'git-hooks'), this.file, this.permits.folder);
    const clean = `${quoteSh(program('env'))} -i ELECTRON_RUN_AS_NODE=1 PATH=/usr/bin:/bin`;
    const start = (...args: string[]) => [clean, ...node, ...args, permits, quoteSh(this.file)].join(' ');
    return script({ program, start, permits, hooks });
  }
}
