import { setTimeout as sleep } from 'node:timers/promises';

/** An editor on a busy machine can take this long over anything. */
export const PATIENCE_MS = Number(process.env.WRIT_E2E_PATIENCE_MS ?? 120_000);

/** The first truthy value of `check`. */
export async function until(what, check) {
  for (const end = Date.now() + PATIENCE_MS; Date.now() < end; await sleep(100)) {
    const value = await check();
    if (value) return value;
  }
  throw new Error(`Timed out waiting for ${what}.`);
}
