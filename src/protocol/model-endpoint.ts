import { setTimeout as sleep } from 'node:timers/promises';
import * as z from 'zod';
import type { LanguageModel } from '../model/language-model';
import { messageOf } from '../model/text';

const Endpoint = z.url({ protocol: /^https?$/ });
const tokens = z.int().min(0).catch(0);
/** Some endpoints send parts, with the model's reasoning in parts of other types. */
const Parts = z
  .array(z.object({ type: z.string(), text: z.string().optional() }))
  .transform((parts) => parts.flatMap(({ type, text = '' }) => (/^(output_)?text$/.test(type) ? text : [])).join(''));
const Completion = z.object({
  choices: z.array(z.object({ message: z.object({ content: z.union([z.string(), Parts]) }) })),
  usage: z.object({ prompt_tokens: tokens, completion_tokens: tokens }).nullish(),
});

const MOST_RETRIES = 3;
const LONGEST_PAUSE_MS = 20_000;

/** The address of the chat completions under a base URL such as `http://localhost:11434/v1`. */
export function completionsUrl(endpoint: string): URL {
  if (!Endpoint.safeParse(endpoint).success)
    throw new Error('The endpoint must be a URL that starts with http:// or https://.');
  const url = new URL(endpoint);
  if (url.username || url.password) throw new Error('The URL of the endpoint must hold no user name or password.');
  url.pathname = url.pathname.replace(/(?:\/chat\/completions)?\/*$/, '/chat/completions');
  return url;
}

/** A model behind an OpenAI-compatible endpoint. Only a window and `writ replay` call one, and never the service. */
export function endpointModel(endpoint: string, name: string, key?: string): LanguageModel {
  const url = completionsUrl(endpoint);
  // The error for a bad header would repeat the key.
  if (key && !/^[!-~]+$/.test(key)) throw new Error('The key holds a space or a character that is not ASCII.');
  return {
    name,
    async ask({ instructions, input }, signal) {
      const messages = [
        { role: 'system', content: instructions },
        { role: 'user', content: input },
      ];
      const response = await fetchPatiently(url, {
        method: 'POST',
        headers: { 'content-type': 'application/json', ...(key && { authorization: `Bearer ${key}` }) },
        body: JSON.stringify({ model: name, messages }),
        redirect: 'error',
        signal,
      });
      const body: unknown = await response.json().catch(() => undefined);
      // The body of a refusal is left out, because some repeat the key.
      if (!response.ok) throw new Error(`${url.host} answered with status ${response.status}`);
      const { choices = [], usage } = Completion.safeParse(body).data ?? {};
      if (!choices[0]) throw new Error(`${url.host} did not answer with a chat completion`);
      const [inputTokens, outputTokens] = [usage?.prompt_tokens ?? 0, usage?.completion_tokens ?? 0];
      return { text: choices[0].message.content, inputTokens, outputTokens };
    },
  };
}

/** Tries again while the endpoint limits the rate, unless it asks for a longer pause than a plan is worth. */
async function fetchPatiently(url: URL, request: RequestInit & { signal: AbortSignal }): Promise<Response> {
  for (let retries = 0; ; retries++) {
    const response = await fetch(url, request).catch((error: Error) => {
      throw new Error(`${url.host} cannot be reached (${messageOf(error.cause ?? error)})`);
    });
    if (response.status !== 429 || retries === MOST_RETRIES) return response;
    // The plans that vote are asked for at once, and must not all come back at once.
    const pause = pauseAskedFor(response) ?? 1000 * 2 ** retries * (1 + Math.random());
    if (pause > LONGEST_PAUSE_MS) return response;
    await response.body?.cancel();
    await sleep(pause, undefined, { signal: request.signal });
  }
}

/** Retry-After is a number of seconds or a date. */
function pauseAskedFor({ headers }: Response): number | undefined {
  const asked = headers.get('retry-after') ?? '';
  const pause = /^[\d.]+$/.test(asked) ? Number(asked) * 1000 : Date.parse(asked) - Date.now();
  return Number.isNaN(pause) ? undefined : Math.max(0, pause);
}
