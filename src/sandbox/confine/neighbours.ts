import fs from 'node:fs';
import path from 'node:path';
import { replaceWhole } from './places';

/** What one sandbox tells the others of its workspace. */
interface Neighbour {
  root: string;
  /** The ports of its servers. */
  ports: number[];
  /** Empty folders that Writ made to mount over. */
  placeholders: string[];
}

/** The sandboxes that run in one workspace. They may reach each other's servers, and the last one tidies up. */
export class Neighbours {
  private readonly file: string;
  private readonly own: Neighbour;

  constructor(
    private readonly folder: string,
    root: string,
  ) {
    this.file = path.join(folder, `${process.pid}.run`);
    this.own = { root, ports: [], placeholders: readNeighbour(this.file)?.placeholders ?? [] };
  }

  /** Makes those of the folders that are missing. Git does not show an empty folder. */
  arrive(reserved: readonly string[]): void {
    const runs = this.runs();
    const missing = reserved.filter((folder) => !fs.lstatSync(folder, { throwIfNoEntry: false }));
    this.own.placeholders = [...new Set([...missing, ...[this.own, ...runs].flatMap((run) => run.placeholders)])];
    this.save();
    for (const folder of missing) fs.mkdirSync(folder, { recursive: true });
    for (const { file, alive } of runs) if (!alive) fs.rmSync(file, { force: true });
  }

  serve(ports: number[]): void {
    if (String(ports) === String(this.own.ports)) return;
    this.own.ports = ports;
    this.save();
  }

  serves(port: number): boolean {
    return this.runs().some(({ alive, ports }) => alive && ports.includes(port));
  }

  /** Another process goes on with this sandbox. */
  passTo(pid: number): void {
    this.serve([]);
    fs.renameSync(this.file, path.join(this.folder, `${pid}.run`));
  }

  leave(): void {
    fs.rmSync(this.file, { force: true });
    if (this.runs().some(({ alive }) => alive)) return;
    for (const folder of this.own.placeholders)
      if (fs.existsSync(folder) && fs.readdirSync(folder).length === 0) fs.rmdirSync(folder);
  }

  private save(): void {
    replaceWhole(this.file, JSON.stringify(this.own));
  }

  private runs(): (Neighbour & { file: string; alive: boolean })[] {
    return fs.readdirSync(this.folder).flatMap((name) => {
      const file = path.join(this.folder, name);
      const run = name.endsWith('.run') && file !== this.file ? readNeighbour(file) : undefined;
      return run?.root === this.own.root
        ? { ...run, file, alive: fs.existsSync(`/proc/${path.parse(name).name}`) }
        : [];
    });
  }
}

/** Nothing where its sandbox has just left. */
function readNeighbour(file: string): Neighbour | undefined {
  try {
    return JSON.parse(fs.readFileSync(file, 'utf8'));
  } catch {
    return undefined;
  }
}
