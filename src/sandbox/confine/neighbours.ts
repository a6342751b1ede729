import fs from 'node:fs';
import path from 'node:path';
import { attempt } from '../../workspace/disk';
import type { Permit } from './permit';
import { replaceWhole, textOf } from './places';

/** What one sandbox tells the others of its workspace. */
interface Neighbour {
  root: string;
  /** The ports of its servers. */
  ports: number[];
  /** What Writ made to mount over. */
  placeholders: Permit['placeholders'];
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
    this.own = { root, ports: [], placeholders: readNeighbour(this.file)?.placeholders ?? {} };
  }

  /** Makes those of the placeholders that are missing. Git does not show an empty folder. */
  arrive(wanted: Permit['placeholders']): void {
    const runs = this.runs();
    const missing = Object.entries(wanted).filter(([file]) => !fs.lstatSync(file, { throwIfNoEntry: false }));
    Object.assign(this.own.placeholders, Object.fromEntries(missing), ...runs.map((run) => run.placeholders));
    this.save();
    for (const [file, text] of missing) {
      if (text === null) fs.mkdirSync(file, { recursive: true });
      else replaceWhole(file, text);
    }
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

  leave(): void {
    fs.rmSync(this.file, { force: true });
    if (this.runs().some(({ alive }) => alive)) return;
    // One that somebody has filled meanwhile stays.
    for (const [file, text] of Object.entries(this.own.placeholders))
      attempt(() => (text === null ? fs.rmdirSync(file) : textOf(file) === text && fs.rmSync(file)));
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
  return attempt(() => JSON.parse(textOf(file)));
}
