import { buffer, text } from 'node:stream/consumers';
import { DEADLINE_SECONDS, SILENCE_SECONDS } from '../hosts/setup/client-scripts';
import { messageOf } from '../model/text';
import type { Locations } from '../protocol/locations';
import { ensureService } from '../protocol/service-control';
import { post } from '../protocol/transport';

/** Takes the payload on stdin to the service, which it starts if need be, and prints the reply. */
export async function relayHook(host: string, where: Locations): Promise<void> {
  const deadline = AbortSignal.timeout(DEADLINE_SECONDS * 1000);
  exitWithParent();
  const body = await buffer(process.stdin);
  await ensureService(where);
  const request = {
    socket: where.socket,
    route: `/hook/${host}`,
    body,
    silenceMs: SILENCE_SECONDS * 1000,
    signal: deadline,
  };
  const reply = await text(await post(request)).catch((error: unknown) => {
    throw new Error(`the service went silent or away before it answered (${messageOf(error)})`);
  });
  if (reply.trim()) console.log(reply.trim());
}

/** A host that cancels a hook ends only the shell. Left open, the connection would keep a dead question waiting. */
function exitWithParent(): void {
  const parent = process.ppid;
  setInterval(() => {
    try {
      process.kill(parent, 0);
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code === 'ESRCH') process.exit(2);
    }
  }, 500).unref();
}
