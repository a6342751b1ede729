import fs from 'node:fs';
import path from 'node:path';
import { replaceWhole } from './places';

/** A lease's right to start programs in a sandbox, and all that this sandbox may reach. */
export interface Permit {
  /** The file names of the programs that it may start. */
  programs: string[];
  /** The names of all the programs that those are known to start. */
  tools: string[];
  /** The workspace first, then any of its other work trees. */
  roots: string[];
  home: string;
  temp: readonly string[];
  /** What it may read in the home folder, and write anywhere, besides the catalog's toolchains and caches. */
  readable: string[];
  writable: string[];
  /** It may change the packages of the active virtual environment. */
  installs: boolean;
  /** It may write in git's folder, and so nothing that it starts may outlive it. */
  stages: boolean;
  /** What runs or instructs later. It stays as it is, although it lies in a root. */
  readOnly: string[];
  /** Those of them that may be reformatted. */
  reformattable: string[];
  /** Writ's state and its socket. */
  hidden: string[];
  /** Read-only places where nothing may appear, with what stands there meanwhile: a file's text, or null for a folder. */
  placeholders: Record<string, string | null>;
  steps: OutsideStep[];
  /** The launcher's key for the git hooks that those run. */
  hooksKey?: string;
  /** Host names, or `*.example`. */
  hosts: string[];
  /** The variables with which the package managers are asked for more hosts. Without them, none is asked. */
  managers?: Record<string, string>;
  /** The ports of this machine's loopback that it may connect to. */
  ports: number[];
  /** Whether programs are told of the proxy, which is their only way to `hosts`. */
  proxied: boolean;
  /** The user's own proxy, for what is let through. */
  parentProxy: { http?: string; https?: string; noProxy?: string };
}

/** A step of a confined script that runs outside the sandbox. */
export interface OutsideStep {
  words: string[];
  cwd: string;
  /** It acts on others, so it may not be repeated. */
  once: boolean;
  runsHooks?: true;
}

const BLOCKED_TYPES = ['host', 'port', 'change', 'step', 'start', 'exit'] as const;

/** What a sandbox refused, that it could not start, or the exit code of a program that failed in it. */
export interface Blocked {
  type: (typeof BLOCKED_TYPES)[number];
  value: string;
}

const MOST_REPORTS = 20;

/** A host's prompt can wait long. A permit whose result never comes ends after this time. */
const LIFE_MS = 12 * 60 * 60_000;

/**
 * The permits of one user. A key stands for one command in one workspace, and is the same each time, so that
 * "don't ask again" at a host's prompt keeps working. Each session holds its own permit for a key.
 */
export class Permits {
  private readonly reported = new Set<string>();

  constructor(
    readonly folder: string,
    /** The script that starts programs under them. */
    readonly launcher: string,
  ) {}

  issue(key: string, holder: string, permit: Permit): void {
    fs.mkdirSync(this.folder, { recursive: true, mode: 0o700 });
    replaceWhole(this.fileOf(key, holder), JSON.stringify(permit));
  }

  revoke(key: string, holder: string): void {
    fs.rmSync(this.fileOf(key, holder), { force: true });
  }

  /** The permit under which this program may start. */
  find(key: string, program: string): Permit | undefined {
    const [newest] = this.files()
      .filter(({ name, at }) => name.startsWith(`${key}.`) && name.endsWith('.permit') && Date.now() - at < LIFE_MS)
      .sort((a, b) => b.at - a.at);
    const permit: Permit | undefined =
      newest && JSON.parse(fs.readFileSync(path.join(this.folder, newest.name), 'utf8'));
    return permit?.programs.includes(path.basename(program)) ? permit : undefined;
  }

  prune(): void {
    for (const { name, at } of this.files())
      if (Date.now() - at > LIFE_MS && !name.endsWith('.run'))
        fs.rmSync(path.join(this.folder, name), { force: true, recursive: true });
  }

  report(key: string, { type, value }: Blocked): void {
    if (this.reported.has(value) || this.reported.size >= MOST_REPORTS) return;
    this.reported.add(value);
    fs.appendFileSync(path.join(this.folder, `${key}.blocked`), `${type} ${value.replace(/\s+/g, ' ')}\n`);
  }

  /** What was reported since the last call. */
  takeBlocked(key: string): Blocked[] {
    const file = path.join(this.folder, `${key}.blocked`);
    if (!fs.existsSync(file)) return [];
    const text = fs.readFileSync(file, 'utf8');
    fs.rmSync(file, { force: true });
    return BLOCKED_TYPES.flatMap((type) =>
      [...new Set(text.split('\n'))]
        .filter((line) => line.startsWith(`${type} `))
        .map((line) => ({ type, value: line.slice(type.length + 1) })),
    );
  }

  private fileOf(key: string, holder: string): string {
    return path.join(this.folder, `${key}.${holder}.permit`);
  }

  private files(): { name: string; at: number }[] {
    return (fs.existsSync(this.folder) ? fs.readdirSync(this.folder) : []).map((name) => ({
      name,
      at: fs.statSync(path.join(this.folder, name), { throwIfNoEntry: false })?.mtimeMs ?? 0,
    }));
  }
}
