import os from 'node:os';
import { excerpt, messageOf } from '../../model/text';
import { statOf } from '../../workspace/disk';
import { Changes, type PathChange, type PathStamp, stampAt } from './changes';
import { type RehearsedCommand, runInSandbox, type SandboxOutput } from './sandbox';
import { Trace } from './trace';
import { DiskView, type Visibility } from './view';

/** What a command did on a copy of the disk. */
export interface Rehearsal {
  steps: PathChange[];
  /** The bytes of every file in the steps, old and new, by id. */
  contents: Map<string, Uint8Array>;
  /** The state that the result rests on. */
  premises: PathStamp[];
  /** The files and folders that it read. */
  read: string[];
  stdout: Uint8Array;
  stderr: Uint8Array;
  status: number;
  endedAt: number;
  /** The folder that its shell ended in. */
  folder: string;
  /** Why the command might go otherwise for real. Each fits after "it". With none, the rehearsal is exact. */
  obstacles: string[];
  /** It reached a limit, as it would again. */
  cutShort?: true;
}

/** Runs a command on a copy-on-write view. It never changes the real disk, and throws if this machine has no such view. */
export function rehearse(run: RehearsedCommand, visibility: Visibility): Promise<Rehearsal> {
  const view = new DiskView(visibility);
  const started = Date.now();
  return runInSandbox(view, run, (ended) => {
    if (ended.cutShort) return { ...abandoned(ended.cutShort, run.cwd), cutShort: true };
    try {
      return resultOf(ended, view, run, started);
    } catch (error) {
      const failed = error instanceof Error && 'code' in error;
      return abandoned(failed ? `left files that cannot be read (${error.code})` : messageOf(error), run.cwd);
    }
  });
}

/** Why this machine cannot rehearse, if it cannot. */
export async function whyNoRehearsal(): Promise<string | undefined> {
  if (process.platform !== 'linux') return 'it needs Linux';
  const run = { command: 'true', cwd: '/', env: {}, limits: { seconds: 10, bytes: 1024 * 1024 } };
  const needs = 'it needs bubblewrap 0.11 or later, strace and user namespaces';
  try {
    const [obstacle] = (await rehearse(run, { writable: [os.tmpdir()], hidden: [], programs: [] })).obstacles;
    return obstacle && `${needs} (a trial ${obstacle})`;
  } catch (error) {
    return `${needs} (${messageOf(error)})`;
  }
}

/** A rehearsal of which nothing can be used. */
export function abandoned(why: string, folder: string): Rehearsal {
  const nothing = new Uint8Array();
  const result = { steps: [], contents: new Map(), premises: [], read: [], stdout: nothing, stderr: nothing };
  return { ...result, status: 1, endedAt: Date.now(), folder, obstacles: [why] };
}

function resultOf(ended: SandboxOutput, view: DiskView, run: RehearsedCommand, started: number): Rehearsal {
  const { stdout, stderr, status } = ended;
  const endedAt = Date.now();
  const trace = new Trace(ended.trace, view, run.cwd);
  const { steps, contents, obstacles } = new Changes(view.layers, ended.root, 2 * run.limits.bytes);
  const looked = new Map([...steps.map((step) => [step.path, false] as const), ...trace.named]);
  const premises = [...looked]
    .filter(([file]) => view.copies(file))
    .map(([file, listed]) => ({ path: file, listed, stamp: stampAt(file, listed) }));
  const moved = premises.find(({ path, stamp }) => stamp !== 'folder' && (statOf(path)?.ctimeMs ?? 0) > started + 1);
  if (moved) obstacles.add(`used ${excerpt(moved.path)}, which changed meanwhile`);
  // The agent's shell may have programs and packages that Writ's environment lacks.
  if (/: (command )?not found$/m.test(stderr.toString())) obstacles.add('did not find a program');
  else if (status !== 0 && steps.length === 0) obstacles.add(`failed with status ${status}`);
  return {
    steps,
    contents,
    premises,
    read: [...trace.named].flatMap(([file, read]) => (read ? file : [])),
    stdout,
    stderr,
    status,
    endedAt,
    folder: trace.folder,
    obstacles: [...trace.obstacles, ...obstacles],
  };
}
