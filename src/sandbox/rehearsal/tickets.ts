import fs from 'node:fs';
import path from 'node:path';
import * as z from 'zod';
import { blobId, digest } from '../../model/digest';
import { excerpt } from '../../model/text';
import { attempt } from '../../workspace/disk';
import { applySteps, firstConflict, revertSteps, syncAll } from './apply';
import { firstBroken, PathChange, PathStamp } from './changes';
import type { Rehearsal } from './rehearse';

/** A rehearsal that no host has run by then is dropped. */
const TICKET_LIFE_MS = 60 * 60_000;

const StoredRehearsal = z.strictObject({
  version: z.literal(1),
  steps: z.array(PathChange),
  premises: z.array(PathStamp),
  endedAt: z.number(),
  stdout: z.string(),
  stderr: z.string(),
  status: z.int(),
});
type StoredRehearsal = z.infer<typeof StoredRehearsal>;

/**
 * Rehearsals that wait to be applied, each in a folder named after the hash of its ticket.
 *
 * A host's own sandbox may leave only the workspace writable. So the sign that a rehearsal is half applied is a marker there: a
 * link that holds the start time of the process at work. Removing it is the commit.
 */
export class Tickets {
  private readonly folder: string;

  constructor(writHome: string) {
    this.folder = path.join(writHome, 'rehearsals');
  }

  /** From now on the ticket applies this rehearsal. */
  offer(
    ticket: string,
    rehearsal: Pick<Rehearsal, Exclude<keyof StoredRehearsal, 'version'> | 'contents'>,
    root: string,
  ): void {
    const { steps, premises, endedAt, status } = rehearsal;
    const folder = this.folderOf(ticket);
    if (fs.existsSync(folder)) return;
    fs.mkdirSync(folder, { recursive: true, mode: 0o700 });
    const keep = (bytes: Uint8Array) => {
      const blob = blobId(bytes);
      fs.writeFileSync(path.join(folder, blob), bytes);
      return blob;
    };
    for (const bytes of rehearsal.contents.values()) keep(bytes);
    const [stdout, stderr] = [keep(rehearsal.stdout), keep(rehearsal.stderr)];
    const kept: StoredRehearsal = { version: 1, steps, premises, endedAt, stdout, stderr, status };
    fs.symlinkSync(
      path.join(root, `.writ-applying-${path.basename(folder).slice(0, 12)}`),
      path.join(folder, 'marker'),
    );
    fs.writeFileSync(path.join(folder, 'rehearsal.json'), JSON.stringify(kept));
  }

  /** Says whether the rehearsal was still there. One that is half applied stays, for `recover`. */
  withdraw(ticket: string): boolean {
    const folder = this.folderOf(ticket);
    const waiting = fs.existsSync(folder) && applierOf(folder) === undefined;
    if (waiting) discard(folder);
    return waiting;
  }

  /** Makes all of a rehearsal's changes, or throws and makes none. Returns what the command printed, and its exit code. */
  apply(ticket: string): { stdout: Buffer; stderr: Buffer; status: number } {
    const folder = this.folderOf(ticket);
    if (!fs.existsSync(folder)) throw new Error('no admitted rehearsal has this ticket');
    const { kept, load } = open(folder);
    const result = { stdout: load(kept.stdout), stderr: load(kept.stderr), status: kept.status };
    const changed = firstBroken(kept.premises)?.path ?? firstConflict(kept.steps);
    if (changed) throw new Error(`${excerpt(changed)} has changed since the rehearsal`);
    if (kept.steps.length > 0) {
      const marker = markerOf(folder);
      // The old contents and the marker must outlast a power cut.
      syncAll([...fs.readdirSync(folder).map((name) => path.join(folder, name)), folder, this.folder]);
      fs.symlinkSync(startOf('self') ?? 'unknown', marker);
      syncAll([path.dirname(marker)]);
      try {
        applySteps(asOfNow(kept), load);
      } catch (error) {
        rollBack(folder);
        throw error;
      }
      fs.unlinkSync(marker);
      syncAll([path.dirname(marker)]);
    }
    // Where this is not allowed, the service withdraws the rehearsal when the call ends.
    attempt(() => discard(folder));
    return result;
  }

  /** Takes back what a process that died had half applied, and says whether there was any. It also drops old rehearsals. */
  recover(): boolean {
    let recovered = false;
    for (const name of fs.existsSync(this.folder) ? fs.readdirSync(this.folder) : []) {
      const folder = path.join(this.folder, name);
      const applier = applierOf(folder);
      if (applier === undefined)
        attempt(() => Date.now() - fs.statSync(folder).mtimeMs > TICKET_LIFE_MS && discard(folder));
      else if (!isApplying(applier)) {
        // A rehearsal that cannot be taken back keeps its marker and the old contents, and must not stop every other action.
        recovered = attempt(() => [rollBack(folder), discard(folder)]) !== undefined || recovered;
      }
    }
    return recovered;
  }

  private folderOf(ticket: string): string {
    return path.join(this.folder, digest(ticket));
  }
}

/** An approval can take minutes, and a build tool must still see that the files are new. Times that the command chose stay. */
function asOfNow({ steps, endedAt }: StoredRehearsal): PathChange[] {
  const delay = Date.now() - endedAt;
  const isFresh = (time: number) => time <= endedAt && time > endedAt - 60_000;
  return steps.map(({ after, ...step }) => ({
    ...step,
    after: after?.type === 'file' && isFresh(after.modified) ? { ...after, modified: after.modified + delay } : after,
  }));
}

function open(folder: string) {
  const kept = StoredRehearsal.parse(JSON.parse(fs.readFileSync(path.join(folder, 'rehearsal.json'), 'utf8')));
  const load = (blob: string) => {
    const bytes = fs.readFileSync(path.join(folder, blob));
    if (blobId(bytes) !== blob) throw new Error('the kept rehearsal is damaged');
    return bytes;
  };
  return { kept, load };
}

function rollBack(folder: string): void {
  const { kept, load } = open(folder);
  revertSteps(kept.steps, load);
  fs.unlinkSync(markerOf(folder));
}

function discard(folder: string): void {
  fs.rmSync(folder, { recursive: true, force: true });
}

function markerOf(folder: string): string {
  return fs.readlinkSync(path.join(folder, 'marker'));
}

function applierOf(folder: string): string | undefined {
  return attempt(() => fs.readlinkSync(markerOf(folder)));
}

/** A process has another id inside a host's sandbox, but the same start time. */
function isApplying(start: string): boolean {
  const wordsOf = (pid: string) => attempt(() => fs.readFileSync(`/proc/${pid}/cmdline`, 'utf8').split('\0')) ?? [];
  return fs
    .readdirSync('/proc')
    .some((pid) => /^\d+$/.test(pid) && startOf(pid) === start && wordsOf(pid).includes('apply'));
}

function startOf(pid: string): string | undefined {
  const stat = attempt(() => fs.readFileSync(`/proc/${pid}/stat`, 'utf8')) ?? '';
  return stat.slice(stat.lastIndexOf(')') + 2).split(' ')[19];
}
