import http from 'node:http';
import { text } from 'node:stream/consumers';
import type { Principal } from '../model/action';
import { HOST_TRAITS } from '../model/hosts';

/** While the service holds a hook it sends this twice a second, so that a client can tell waiting from hanging. */
export const HEARTBEAT = '        ';

/** How long the service holds a hook for a person's answer. Clients and hosts must wait longer. */
export const LONGEST_HOLD_SECONDS = 540;

/** For a host that gives up sooner. It leaves time to start the service and to judge. */
export function longestHoldSeconds(host: Principal['host']): number {
  const limit = HOST_TRAITS[host].hookSeconds;
  return limit ? limit - 10 : LONGEST_HOLD_SECONDS;
}

/** The service accepted the connection, and then said nothing. */
export class SilenceError extends Error {
  override message = 'the service does not answer';
}

interface Post {
  socket: string;
  route: string;
  body?: string | Uint8Array;
  secret?: string;
  headers?: Record<string, string>;
  /** Gives up after this long without a byte. */
  silenceMs?: number;
  signal?: AbortSignal;
}

/** HTTP over the service's socket. Any status but 200 is an error whose message is the body. */
export async function post({
  socket,
  route,
  body = '',
  secret,
  headers: given,
  silenceMs,
  signal,
}: Post): Promise<http.IncomingMessage> {
  const headers = { ...given, ...(secret && { authorization: secret }) };
  const response = await new Promise<http.IncomingMessage>((resolve, reject) => {
    const request = http.request(
      { socketPath: socket, path: route, method: 'POST', headers, agent: false, signal },
      resolve,
    );
    if (silenceMs) request.setTimeout(silenceMs, () => request.destroy(new SilenceError()));
    request.on('error', reject).end(body);
  });
  if (response.statusCode !== 200) throw new Error(await text(response));
  return response;
}
