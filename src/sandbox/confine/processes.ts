// The processes of one sandbox, as its keeper sees them. They are the launcher's children, not the keeper's.
import { once } from 'node:events';
import fs from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { attempt } from '../../workspace/disk';
import { readPipe } from './caller';

/** What the sandbox says just before it becomes the command. */
export const STARTED = 'writ-started';

/** Bubblewrap writes this before it lets anything run. Confined code can add to the pipe, so only the first counts. */
const INFO = /\{\s*"child-pid": (\d+)[^}]*\}/;
const MOST_SAID = 4096;
const LONGEST_WAIT_MS = 1000;

export class SandboxProcesses {
  /** Every process of bubblewrap holds the pipe, so it closes only when the sandbox is empty. */
  readonly emptied: Promise<unknown>;
  private isEmpty = false;
  private said = '';
  private readonly waiting: string[] = [];
  /** Keeps the pipe open until bubblewrap has it. */
  private readonly held: number;

  constructor(pipe: string, onFirst: (pid: number) => void) {
    const errors = readPipe(pipe);
    this.held = fs.openSync(pipe, fs.constants.O_WRONLY);
    this.emptied = once(errors, 'close').then(() => (this.isEmpty = true));
    errors.on('data', (chunk) => {
      const wasKnown = this.first;
      this.said = `${this.said}${chunk}`.slice(0, MOST_SAID);
      if (!wasKnown && this.first) onFirst(this.first);
      for (const signal of this.waiting.splice(0)) this.signal(signal);
    });
  }

  get hasStarted(): boolean {
    return this.said.includes(STARTED);
  }

  get complaint(): string {
    return this.said.replace(INFO, '').trim();
  }

  /** SIGKILL ends the whole sandbox. Any other goes to the command's process group, once there is one. */
  signal(signal: string): void {
    const { first } = this;
    if (!first || (signal !== 'SIGKILL' && !this.hasStarted)) this.waiting.push(signal);
    else if (!this.isEmpty) attempt(() => process.kill(signal === 'SIGKILL' ? first : -groupOfCommand(first), signal));
  }

  /** Call it when the launcher's child has ended. Says whether the command has left processes behind. */
  async lingers(): Promise<boolean> {
    fs.closeSync(this.held);
    const pids = attempt(() => fs.readdirSync(`/proc/${this.first}/root/proc`)) ?? [];
    if (!pids.some((name) => Number(name) > 1))
      await Promise.race([this.emptied, sleep(LONGEST_WAIT_MS, undefined, { ref: false })]);
    return !this.isEmpty;
  }

  /** Bubblewrap's own process 1. */
  private get first(): number | undefined {
    return Number(INFO.exec(this.said)?.[1]) || undefined;
  }
}

/** The command is process 2 in the sandbox. It starts in the group of process 1, and may make one of its own. */
function groupOfCommand(first: number): number {
  const isCommand = new RegExp(`^PPid:\\t${first}$.*^NSpid:[\\t\\d]*\\t2$\\s^NSpgid:\\t(\\d+)`, 'ms');
  for (const name of fs.readdirSync('/proc').filter(Number)) {
    const group = isCommand.exec(attempt(() => fs.readFileSync(`/proc/${name}/status`, 'latin1')) ?? '')?.[1];
    if (Number(group)) return Number(group);
  }
  return first;
}
