import * as z from 'zod';
import type { LanguageModel } from '../model/language-model';
import { messageOf } from '../model/text';

const Endpoint = z.url({ protocol: /^https?$/ });
const tokens = z.int().min(0).catch(0);
const Completion = z.object({
  choices: z.array(z.object({ message: z.object({ content: z.string() }) })),
  usage: z.object({ prompt_tokens: tokens, completion_tokens: tokens }).nullish(),
});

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
      const response = await fetch(url, {
        method: 'POST',
        headers: { 'content-type': 'application/json', ...(key && { authorization: `Bearer ${key}` }) },
        body: JSON.stringify({ model: name, messages }),
        redirect: 'error',
        signal,
      }).catch((error: Error) => {
        throw new Error(`${url.host} cannot be reached (${messageOf(error.cause ?? error)})`);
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
