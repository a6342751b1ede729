import { timingSafeEqual } from 'node:crypto';
import type { IncomingMessage, ServerResponse } from 'node:http';
import * as z from 'zod';
import { HOSTS } from '../hosts/hosts';
import { variablesOf } from '../hosts/processes';
import { PROBE_ANSWER, PROBE_SESSION } from '../hosts/setup/probe';
import { jsonIn, lookUp } from '../hosts/tools';
import { HostName } from '../model/action';
import type { HostEvent } from '../model/event';
import { messageOf } from '../model/text';
import { awaitPlan } from '../pipeline/assess';
import { EDITOR_METHODS, type EditorMethod, Watch } from '../protocol/editor';
import { ModelOffer } from '../protocol/planning';
import { HEARTBEAT } from '../protocol/transport';
import { realPath } from '../workspace/places';
import { serveTask } from './agent/task';
import { editorMethods } from './editor-methods';
import type { Parts } from './parts';
import type { Window } from './windows';
import { explainFailure } from './wording';

const LARGEST_BODY_MIB = 32;
/** The keys of a JSON object, up to its first value that is long or nested. */
const PLAIN_START = /^\s*\{(?:\s*"\w+"\s*:\s*(?:"(?:[^"\\]|\\.)*"|[\w.-]+)\s*,)+/;

const PayloadStart = z.object({ session_id: z.string(), hook_event_name: z.string() });

class BodyTooLarge extends Error {
  override message = `the payload is larger than ${LARGEST_BODY_MIB} MiB`;

  constructor(readonly start: string) {
    super();
  }
}

/** Answers the HTTP requests that reach the service's socket. */
export function serve(parts: Parts, secret: string, stop: () => void) {
  const methods = editorMethods(parts);

  async function route(request: IncomingMessage, response: ServerResponse): Promise<string | undefined> {
    const [, channel, name = ''] = request.url?.split('/') ?? [];
    const body = await readBody(request).catch((error: unknown) => {
      if (channel !== 'hook' || !(error instanceof BodyTooLarge) || !noteOversized(parts, name, error.start))
        throw error;
    });
    if (body === undefined) return '';
    if (channel === 'status') return JSON.stringify({ version: WRIT_VERSION, pid: process.pid });
    if (channel === 'stop') {
      stop();
      response.on('close', () => process.exit());
      return '';
    }
    if (channel === 'hook') return answerHook(parts, name, body, response);
    if (channel !== 'editor' || !matches(request.headers.authorization, secret))
      throw new Error('Only the editor may ask this.');
    if (name === 'watch') return watch(parts, Watch.parse(JSON.parse(body)).folders, response);
    if (name === 'lend') return lend(parts, ModelOffer.parse(JSON.parse(body)), response);
    if (name === 'run') return runAgent(parts, JSON.parse(body), response);
    if (!Object.hasOwn(methods, name)) throw new Error(`Writ ${WRIT_VERSION} has no method ${name}.`);
    const method = methods[name as EditorMethod] as (input: unknown, signal: AbortSignal) => unknown;
    return JSON.stringify(
      await method(EDITOR_METHODS[name as EditorMethod].input.parse(JSON.parse(body)), leaving(response)),
    );
  }

  return (request: IncomingMessage, response: ServerResponse) =>
    route(request, response).then(
      (answer) => answer !== undefined && response.end(answer),
      // Once the status is sent, only a broken connection tells the client that this is no answer.
      (error: unknown) => (response.headersSent ? response.destroy() : response.writeHead(500).end(messageOf(error))),
    );
}

async function answerHook(
  { hooks, pipeline, policies, status }: Parts,
  hostName: string,
  payload: string,
  response: ServerResponse,
): Promise<string> {
  const host = HostName.safeParse(hostName).data;
  if (!host) throw new Error(`Writ knows no agent named "${hostName}"`);
  // The hook's client leaves this to the service where a managed policy may overrule the switch.
  if (policies.isSwitchedOff()) return '';
  const delivery = HOSTS[host].read(payload, 'writ-git-bash' in response.req.headers);
  if ('unreadable' in delivery) return delivery.denial;
  const { event } = delivery;
  // `writ doctor` proves a hook live with this. It leaves no record, and does not count as hearing from the agent.
  if (event.principal.session.startsWith(PROBE_SESSION)) {
    pipeline.surroundings.ledger.checkRecords();
    return delivery.spell({ type: 'deny', reason: PROBE_ANSWER });
  }

  status.heard(event.principal.host);
  if (event.type === 'proposal' && event.action.running)
    event.action.running.pid = Number(response.req.headers['writ-agent-pid']) || undefined;

  const heartbeat = setInterval(() => response.write(HEARTBEAT), 500);
  try {
    const signal = leaving(response);
    if (event.type === 'prompt' || event.type === 'proposal') {
      const { provenance } = pipeline.session(event);
      // A session can be resumed from another terminal.
      if (event.type === 'prompt' || !provenance.knowsVariables)
        provenance.learnVariables(variablesOf(Number(response.req.headers['writ-hook-pid'])));
    }
    if (event.type === 'proposal') await awaitPlan(event.action, event.untypedTurn, pipeline.session(event.action));
    return delivery.spell(await hooks.reply(delivery, signal));
  } catch (error) {
    console.error(new Date().toISOString(), error);
    if (event.type === 'proposal') return delivery.spell({ type: 'deny', reason: explainFailure(error) });
    if (!noteGap(pipeline.surroundings.ledger, event.principal.session, event.type)) throw error;
    return '';
  } finally {
    clearInterval(heartbeat);
  }
}

/** Returns whether the gap is on record. If it is not, the hook's client marks every session of its agent. */
function noteGap(ledger: Parts['ledger'], session: string, lost: HostEvent['type'] | undefined): boolean {
  if (!ledger.overview.sessions.has(session) || (lost !== 'result' && lost !== 'prompt')) return false;
  ledger.record({ type: 'gap', session, cause: lost === 'result' ? 'result' : 'hook' });
  return true;
}

/** Hosts name the session and the event before the part that can be large. */
function noteOversized({ ledger }: Parts, hostName: string, start: string): boolean {
  const host = HostName.safeParse(hostName).data;
  const known = jsonIn(`${PLAIN_START.exec(start)?.[0].slice(0, -1)}}`, PayloadStart);
  return (
    !!host && !!known && noteGap(ledger, known.session_id, lookUp(HOSTS[host].adapter.events, known.hook_event_name))
  );
}

function watch(
  { windows, questions, unsaved, status }: Parts,
  folders: readonly string[],
  response: ServerResponse,
): undefined {
  const window: Window = {
    folders: folders.map(realPath),
    send: senderTo(response),
  };
  windows.all.add(window);
  response.on('close', () => {
    windows.remove(window);
    unsaved.keepOnly((file) => windows.on(file).length > 0);
  });
  questions.show(window);
  status.publish();
}

function lend({ models }: Parts, offer: ModelOffer, response: ServerResponse): undefined {
  models.lend(offer, senderTo(response), leaving(response));
}

async function runAgent(parts: Parts, task: unknown, response: ServerResponse): Promise<string> {
  await serveTask(task, parts, senderTo(response), leaving(response));
  return '';
}

function senderTo(response: ServerResponse): (event: unknown) => void {
  return (event) => response.write(`${JSON.stringify(event)}\n`);
}

/** Aborts when the caller goes away before it has its answer. */
function leaving(response: ServerResponse): AbortSignal {
  const gone = new AbortController();
  response.on('close', () => response.writableEnded || gone.abort());
  return gone.signal;
}

async function readBody(request: IncomingMessage): Promise<string> {
  const chunks: Buffer[] = [];
  let size = 0;
  // The rest is read and dropped, or the client would hear a broken pipe instead of the reason.
  for await (const chunk of request as AsyncIterable<Buffer>) {
    size += chunk.length;
    if (size <= LARGEST_BODY_MIB * 2 ** 20) chunks.push(chunk);
  }
  if (size > LARGEST_BODY_MIB * 2 ** 20) throw new BodyTooLarge(Buffer.concat(chunks, 4096).toString());
  return new TextDecoder().decode(Buffer.concat(chunks));
}

function matches(given: string | undefined, secret: string): boolean {
  const bytes = Buffer.from(given ?? '');
  return bytes.length === secret.length && timingSafeEqual(bytes, Buffer.from(secret));
}
