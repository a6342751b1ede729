import { spawn } from 'node:child_process';
import { once } from 'node:events';
import path from 'node:path';
import type { Collector } from '../policy/schema';

const PAUSE_MS = 5000;
const LONGEST_PAUSE_MS = 5 * 60_000;

/** Sends the decisions that a collector does not have yet, in a process of its own. Gives that one's exit code. */
export async function runExport(
  collector: Collector,
  env: NodeJS.ProcessEnv,
  output: 'inherit' | 'ignore',
): Promise<number> {
  const child = spawn(process.execPath, [path.join(DIST_FOLDER, 'export.cjs')], {
    env: { ...env, ELECTRON_RUN_AS_NODE: '1', WRIT_COLLECTOR: JSON.stringify(collector) },
    stdio: ['ignore', output, 'inherit'],
    windowsHide: true,
  });
  const [code] = await once(child, 'exit');
  return code ?? 2;
}

/** Keeps the collectors of the policies up to date while the service runs. The ledger is the queue. */
export class SteadyExport {
  /** The ledger's newest record and the collectors, when all was last sent. */
  private sent = '';
  private notBefore = 0;
  private pause = PAUSE_MS;

  constructor(private readonly collectors: () => readonly Collector[]) {}

  /** Call it every few seconds. It returns at once. */
  keepUpWith(seq: number): void {
    if (Date.now() < this.notBefore) return;
    const collectors = this.collectors();
    const state = JSON.stringify([seq, collectors]);
    if (collectors.length === 0 || state === this.sent) return;
    // The service has the environment of the agent that started it, whose own telemetry may be set up with a token.
    const env = Object.fromEntries(Object.entries(process.env).filter(([name]) => !name.startsWith('OTEL_')));
    this.notBefore = Infinity;
    void Promise.all(collectors.map((collector) => runExport(collector, env, 'ignore').catch(console.error))).then(
      (codes) => {
        const isSent = codes.every((code) => code === 0);
        if (isSent) this.sent = state;
        this.pause = isSent ? PAUSE_MS : Math.min(2 * this.pause, LONGEST_PAUSE_MS);
        this.notBefore = Date.now() + this.pause;
      },
    );
  }
}
