import { buffer, text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { deadlineSeconds, SILENCE_SECONDS } from '../hosts/setup/client-scripts';
import type { HostName } from '../model/action';
import { messageOf } from '../model/text';
import type { Locations } from '../protocol/locations';
import { ensureService } from '../protocol/service-control';
import { post } from '../protocol/transport';

/** Takes the payload on stdin to the service, which it starts if need be, and prints the reply. */
export async function relayHook(host: HostName, where: Locations): Promise<void> {
  exitWithParent();
  const overdue = sleep(deadlineSeconds(host) * 1000, undefined, { ref: false }).then(() => {
    throw new Error('the service did not answer in time');
  });
  const reply = await Promise.race([replyOfService(host, where), overdue]);
  if (reply.trim()) console.log(reply.trim());
}

async function replyOfService(host: HostName, where: Locations): Promise<string> {
  const body = await buffer(process.stdin);
  await ensureService(where);
  const request = {
    socket: where.socket,
    route: `/hook/${host}`,
    body,
    silenceMs: SILENCE_SECONDS * 1000,
    headers: { 'writ-hook-pid': String(process.pid), ...(process.env.MSYSTEM && { 'writ-git-bash': '1' }) },
  };
  return text(await post(request)).catch((error: unknown) => {
    throw new Error(`the service went silent or away before it answered (${messageOf(error)})`);
  });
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
