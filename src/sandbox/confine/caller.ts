// A launcher as its keeper sees it: through the named pipes that `script.ts` describes, and through /proc.
import fs from 'node:fs';
import net from 'node:net';
import path from 'node:path';
import { createInterface } from 'node:readline';
import { variablesIn } from '../../model/programs';
import { attempt } from '../../workspace/disk';

const { O_NONBLOCK, O_RDONLY, O_RDWR } = fs.constants;

/** It ends when the last writer has closed it. */
export function readPipe(file: string): net.Socket {
  return new net.Socket({ fd: fs.openSync(file, O_RDONLY | O_NONBLOCK), readable: true, writable: false });
}

export class Caller {
  /** Zero where it has gone already, or is no process of this namespace. */
  pid = 0;
  private readonly lines: AsyncIterator<string>;
  private readonly orders: number;

  private constructor(readonly folder: string) {
    this.orders = fs.openSync(path.join(folder, 'orders'), O_RDWR | O_NONBLOCK);
    this.lines = createInterface({ input: readPipe(path.join(folder, 'calls')) })[Symbol.asyncIterator]();
  }

  /** Waits for the next launcher. */
  static async next(folder: string): Promise<Caller> {
    const caller = new Caller(folder);
    const [pid, descriptor] = String((await caller.lines.next()).value).split(' ');
    const inodeOf = (file: string) => attempt(() => fs.statSync(file).ino);
    // From another process namespace, the number would be some other process's here.
    if (inodeOf(`/proc/${pid}/fd/${descriptor}`) === inodeOf(path.join(folder, 'calls'))) caller.pid = Number(pid);
    return caller;
  }

  /** What stands after the launcher's own name. */
  get words(): string[] {
    return this.read('cmdline').slice(3);
  }

  /** As it was given to the launcher, so none of it applies to the keeper. */
  get env(): Record<string, string> {
    return variablesIn(this.read('environ'));
  }

  order(code: string): void {
    fs.writeSync(this.orders, `${code}\0`);
  }

  /** The status with which bubblewrap ended. Nothing where the launcher was killed. */
  async ended(onSignal: (signal: string) => void): Promise<number | undefined> {
    for (let line = await this.lines.next(); !line.done; line = await this.lines.next()) {
      const [what, value = ''] = line.value.split(' ');
      if (what === 'ended') return Number(value);
      onSignal(`SIG${value}`);
    }
    return undefined;
  }

  /** Waits until the launcher has gone. An order that it has not read must not reach the next one. */
  async hangUp(): Promise<void> {
    while (!(await this.lines.next()).done);
    while (attempt(() => fs.readSync(this.orders, Buffer.alloc(4096))));
    fs.closeSync(this.orders);
  }

  private read(name: string): string[] {
    return fs.readFileSync(`/proc/${this.pid}/${name}`, 'utf8').split('\0').slice(0, -1);
  }
}
