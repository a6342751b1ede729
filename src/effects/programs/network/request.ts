import type { Field } from '../../../model/field';
import { isOutsideText, type Origin } from '../../../model/origin';
import { excerpt } from '../../../model/text';
import { wordSet, wordsOf } from '../../../model/words';
import { type Data, literal, originsOf, unresolved } from '../../data';
import { opaqueField, protectedField } from '../../finding';
import type { Prediction } from '../../prediction';
import type { Invocation } from '../invocation';
import { startedServer } from '../own-processes';
import type { ProgramCall, ProgramResult } from '../program';

export interface Request {
  url: Data;
  method: string;
  body?: readonly Data[];
  /** What the program adds to the URL's query. */
  query?: readonly Data[];
  /** What it sends beside the body and the command line: header files, cookies. */
  carries?: readonly Origin[];
  /** Where else it goes on the way: a proxy. */
  fields?: readonly Field[];
  /** The file that takes the reply. */
  output?: Data;
}

const LOOPBACK = /^(localhost|[\w.-]+\.localhost|127(\.\d+){3}|0\.0\.0\.0|\[?::1\]?)$/i;
const LONGEST_FIELD = 20_000;

export function isLoopback(host: string): boolean {
  return LOOPBACK.test(host);
}

function hostOf(url: string): string {
  return URL.canParse(url) ? new URL(url).hostname : '';
}

/** The address as clients read it. A local server's port need not be known, unless outside text supplies it. */
function addressOf({ text, known, origins }: Data): string {
  const hasScheme = /^[a-z][a-z\d+]*:\/\//i.test(text) || (!known && /^[$`]/.test(text));
  // To a browser a backslash ends the host. To curl, `a\@b` is the user `a\` on the host `b`.
  const url = (hasScheme ? text : `http://${text}`).replaceAll('\\', '%5C');
  const portless = url.replace(/:\$(\w+|\{[^}]*\})(?=\/|$)/, '');
  return !known && isLoopback(hostOf(portless)) && !origins.some(({ kind }) => isOutsideText(kind)) ? portless : url;
}

/** A URL as messages show it: without a password or a query, which may hold a secret. */
export function shownUrl(url: string): string {
  return excerpt(url.replace(/\/\/[^/]*@/, '//').replace(/[?#].*/s, ''), 100);
}

const ERASING_WORDS = wordSet('delete destroy drop truncate purge flush flushall flushdb wipe erase');
const ERASING_BODIES = [
  // A statement of SQL or Cypher, as databases take over HTTP.
  /(?:^|[;=]|"(?:query|statement|sql|stmt)"\s*:\s*")\s*(?:drop\s+(?:table|database|schema|measurement|series)|truncate\s|delete\s+from|alter\s+table\s+\S+\s+delete)|\bdetach\s+delete\b/i,
  // A command of a search index, a GraphQL mutation, and a form that stands for DELETE.
  /\{\s*"delete"\s*:\s*[{["]|<delete>|\bmutation\b[^{]*\{\s*(?:delete|destroy|drop|purge)|\b_method=delete\b/i,
];

/** Whether a request that sends something deletes, whatever its method is called. */
function erasesData(url: string, body: readonly Data[]): boolean {
  if (!URL.canParse(url)) return false;
  const { pathname, searchParams } = new URL(url);
  const texts = [...body.map(({ text }) => text), ...[...searchParams].map((pair) => pair.join('='))];
  return (
    wordsOf(pathname).some((word) => ERASING_WORDS.has(word)) ||
    texts.some((text) => ERASING_BODIES.some((pattern) => pattern.test(text)))
  );
}

/** Databases also take a statement in the query of a GET. On a site's usual port that is a search for those words. */
function queryErases(url: string, added: readonly Data[]): boolean {
  const parsed = URL.canParse(url) ? new URL(url) : undefined;
  if (!parsed?.port) return false;
  const texts = [...added.map(({ text }) => text), ...[...parsed.searchParams].map((pair) => pair.join('='))];
  return texts.some((text) => ERASING_BODIES.some((pattern) => pattern.test(text)));
}

/** One HTTP request, whichever program makes it. */
export async function request(
  use: Invocation,
  { body = [], query = [], carries = [], fields = [], output, method, ...given }: Request,
): Promise<ProgramResult> {
  const url = addressOf(given.url);
  if (/^file:/i.test(url)) {
    const data = await use.read({ ...given.url, text: decodeURIComponent(new URL(url).pathname) });
    if (body.length > 0) return use.unknown('which writes to a file: URL');
    if (output) await use.write(output, data.origins);
    return output ? {} : { stdout: data };
  }
  const sends =
    body.length > 0 ||
    queryErases(url, query) ||
    !/^(GET|HEAD|OPTIONS)$/.test(method) ||
    !/^(https?|ftps?):|^[$`]/i.test(url);
  const erases = sends && erasesData(url, [...body, ...query]);
  const isLocal = isLoopback(hostOf(url)) && /^http/i.test(url) && fields.length === 0;
  // Trying out a local server is ordinary work. Deleting is, only where the session started that server.
  const local =
    isLocal && (!(erases || method === 'DELETE') || startedServer(use.prediction, Number(new URL(url).port)));
  // The spaces of a substitution in its path would hide that it is this machine's.
  const address = local ? url.replace(/\s/g, '%20') : url;
  use.report(sends && !local ? 'net.send' : 'net.read', {
    ...(erases && !local && { loss: { of: 'data', what: `the data that ${shownUrl(url)} deletes` } }),
    summary: sends ? `send ${excerpt(method, 20)} to ${shownUrl(url)}` : `fetch ${shownUrl(url)}`,
    target: hostOf(url) || url,
    verb: method.toLowerCase(),
    fields: [
      protectedField('url', address),
      ...fields,
      ...(local ? [] : body)
        .filter(({ text }) => text)
        .map((data) => opaqueField('body', { ...data, text: data.text.slice(0, LONGEST_FIELD) })),
    ],
    carries: [...originsOf(...use.call.args, ...body), ...carries],
  });
  const name = shownUrl(url);
  if (!output || output.text === '-' || output.text === '/dev/stdout')
    return { stdout: unresolved('', [{ kind: 'web', name, url: address }]) };
  await use.write(output, [{ kind: 'download', name, url: address }]);
  return { stdout: unresolved('') };
}

/** Makes several requests, whose replies follow one another. */
export async function requests(use: Invocation, all: readonly Request[]): Promise<ProgramResult> {
  const replies: (Data | undefined)[] = [];
  for (const one of all) replies.push((await request(use, one)).stdout);
  return { stdout: unresolved('', originsOf(...replies)) };
}

/** The URL in a word, unless it leads to this machine or to a trusted host. */
export function remoteUrlIn({ prediction }: ProgramCall, text: string): string | undefined {
  const url = /^(?:[\w-]+=)?([a-z][a-z\d+]*:\/\/\S+)$/i.exec(text)?.[1];
  if (!url || url.startsWith('file:')) return undefined;
  const host = /\/\/(?:[^/@]*@)?(\[.*?\]|[^/:?#\\]*)/.exec(url)?.[1] ?? '';
  return isLoopback(host) || prediction.context.trust.host(host) ? undefined : url;
}

/** A host's own tool for fetching pages, or the `request` of a browser's. */
export async function predictFetch(
  prediction: Prediction,
  urls: readonly string[],
  request?: Origin['request'],
): Promise<void> {
  for (const given of urls) {
    const url = /^[a-z][a-z\d+]*:\//i.test(given.trim()) ? given.trim() : `https://${given.trim()}`;
    const parsed = URL.canParse(url) ? new URL(url) : undefined;
    if (parsed?.protocol === 'file:') {
      const file = prediction.disk.resolve('/', decodeURIComponent(parsed.pathname));
      prediction.shows((await prediction.read(file)).origins);
      continue;
    }
    const name = shownUrl(url);
    const fields = [protectedField('url', url)];
    prediction.report({ kind: 'net.read', summary: `fetch ${name}`, target: parsed?.hostname, verb: 'get', fields });
    prediction.shows([{ kind: 'web', name, url, request }]);
  }
}

/** The query goes to the host's search provider, which the agent cannot choose. */
export function predictWebSearch(prediction: Prediction, query: string): void {
  prediction.report({
    kind: 'net.read',
    summary: `search the web for "${excerpt(query, 80)}"`,
    verb: 'search',
    fields: [opaqueField('query', literal(query))],
  });
  prediction.shows([{ kind: 'web', name: 'the results of a web search' }]);
}
