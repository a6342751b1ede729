import { randomBytes } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import * as z from 'zod';
import { blobId, digest } from '../../model/digest';
import { excerpt, messageOf } from '../../model/text';
import { attempt } from '../../workspace/disk';
import { firstBroken, Premise, Step } from './nodes';
import type { Rehearsal } from './rehearse';
import { firstConflict, syncAll, takeBack, takeSteps } from './steps';

/** A plan that no host has run by then is dropped. */
const PLAN_LIFE_MS = 60 * 60_000;

const Plan = z.strictObject({
  version: z.literal(1),
  steps: z.array(Step),
  premises: z.array(Premise),
  stdout: z.string(),
  stderr: z.string(),
  status: z.int(),
});

/**
 * Rehearsals that wait to be applied, one folder each. A folder's name is its state, and one rename changes it: `ID` waits,
 * `ID.PID.START` is being applied by that process, and `ID.spent` is over. The id is the hash of a ticket that is not kept here.
 */
export class Plans {
  private readonly folder: string;

  constructor(writHome: string) {
    this.folder = path.join(writHome, 'rehearsals');
  }

  /** Returns the ticket that applies it, once. */
  offer({ steps, premises, contents, status, ...printed }: Rehearsal): string {
    const ticket = randomBytes(16).toString('hex');
    const folder = this.folderOf(ticket);
    const [stdout, stderr] = [blobId(printed.stdout), blobId(printed.stderr)];
    const plan: z.infer<typeof Plan> = { version: 1, steps, premises, stdout, stderr, status };
    fs.mkdirSync(folder, { recursive: true, mode: 0o700 });
    for (const [blob, bytes] of [...contents, [stdout, printed.stdout] as const, [stderr, printed.stderr] as const])
      fs.writeFileSync(path.join(folder, blob), bytes);
    fs.writeFileSync(path.join(folder, 'plan.json'), JSON.stringify(plan));
    return ticket;
  }

  /** Says whether the plan was still waiting. */
  withdraw(ticket: string): boolean {
    return attempt(() => discard(this.folderOf(ticket)) ?? true) ?? false;
  }

  /** Makes all of a plan's changes, or throws and makes none. Returns what the command printed, and its exit code. */
  apply(ticket: string): { stdout: Buffer; stderr: Buffer; status: number } {
    this.recover();
    const waiting = this.folderOf(ticket);
    if (!fs.existsSync(waiting)) throw new Error('no admitted rehearsal has this ticket');
    const folder = claim(waiting);
    const { plan, load } = open(folder);
    const result = { stdout: load(plan.stdout), stderr: load(plan.stderr), status: plan.status };
    const changed = firstConflict(plan.steps) ?? firstBroken(plan.premises)?.path;
    if (changed) {
      discard(folder);
      throw new Error(`${excerpt(changed)} has changed since the rehearsal`);
    }
    try {
      // From here on, the old contents must outlast a power cut.
      fs.writeFileSync(path.join(folder, 'begun'), '');
      syncAll([...fs.readdirSync(folder).map((name) => path.join(folder, name)), folder, this.folder]);
      takeSteps(plan.steps, load);
    } catch (error) {
      takeBack(plan.steps, load);
      fs.rmSync(path.join(folder, 'begun'), { force: true });
      // Left waiting, it tells the service that applying does not work here.
      fs.renameSync(folder, waiting);
      throw new Error(messageOf(error));
    }
    discard(folder);
    syncAll([this.folder]);
    return result;
  }

  /** Takes back what a process that died had half applied, and says whether there was any. It also drops old plans. */
  recover(): boolean {
    let recovered = false;
    for (const name of fs.existsSync(this.folder) ? fs.readdirSync(this.folder) : []) {
      const found = path.join(this.folder, name);
      const [, pid, start] = name.split('.');
      if (pid === 'spent') fs.rmSync(found, { recursive: true, force: true });
      else if (pid === undefined)
        attempt(() => Date.now() - fs.statSync(found).mtimeMs > PLAN_LIFE_MS && discard(found));
      else if (startOf(pid) !== start) recovered = rollBack(found) || recovered;
    }
    return recovered;
  }

  private folderOf(ticket: string): string {
    return path.join(this.folder, digest(ticket));
  }
}

function rollBack(abandoned: string): boolean {
  const folder = attempt(() => claim(abandoned));
  if (!folder) return false;
  const begun = fs.existsSync(path.join(folder, 'begun'));
  if (begun) {
    const { plan, load } = open(folder);
    takeBack(plan.steps, load);
  }
  discard(folder);
  return begun;
}

function open(folder: string) {
  const plan = Plan.parse(JSON.parse(fs.readFileSync(path.join(folder, 'plan.json'), 'utf8')));
  const load = (blob: string) => {
    const bytes = fs.readFileSync(path.join(folder, blob));
    if (blobId(bytes) !== blob) throw new Error('the kept rehearsal is damaged');
    return bytes;
  };
  return { plan, load };
}

function claim(folder: string): string {
  return moveTo(folder, `${process.pid}.${startOf(String(process.pid))}`);
}

function discard(folder: string): void {
  fs.rmSync(moveTo(folder, 'spent'), { recursive: true, force: true });
}

function moveTo(folder: string, state: string): string {
  const next = path.join(path.dirname(folder), `${path.basename(folder).split('.')[0]}.${state}`);
  fs.renameSync(folder, next);
  return next;
}

/** When a living process started, which tells it from a later one with the same id. */
function startOf(pid: string): string | undefined {
  const stat = attempt(() => fs.readFileSync(`/proc/${pid}/stat`, 'utf8')) ?? '';
  const [state, ...fields] = stat.slice(stat.lastIndexOf(')') + 2).split(' ');
  return state === 'Z' ? undefined : fields[18];
}
