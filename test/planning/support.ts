import { once } from 'node:events';
import http from 'node:http';
import { json } from 'node:stream/consumers';
import { onTestFinished } from 'vitest';

export const step = (tool, more = {}) => ({ id: tool, tool, ...more });
export const plan = (...steps) =>
  JSON.stringify({ steps: steps.map((one) => (typeof one === 'string' ? step(one) : one)) });
export const direct = (...tools) => ({ from: 'direct', tools });

/** Gives these answers in turn, over and over, and keeps what it was asked. An answer may be a promise or an error. */
export function scriptedModel(...answers) {
  const questions = [];
  return {
    name: 'scripted',
    questions,
    async ask(question) {
      const text = await answers[(questions.push(question) - 1) % answers.length];
      if (text instanceof Error) throw text;
      return { text, inputTokens: 100, outputTokens: 10 };
    },
  };
}

/** An OpenAI-compatible endpoint on loopback. `answer` gets the planner's input, and gives a text or a status. */
export async function openEndpoint(answer) {
  const requests = [];
  const server = http.createServer(async (request, response) => {
    const body = await json(request);
    requests.push({ url: request.url, key: request.headers.authorization, body });
    const content = await answer(body.messages.at(-1).content);
    if (content.retryAfter) return response.writeHead(429, { 'retry-after': content.retryAfter }).end();
    if (typeof content === 'number') return response.writeHead(content).end(`bad key ${request.headers.authorization}`);
    response.end(
      JSON.stringify({ choices: [{ message: { content } }], usage: { prompt_tokens: 100, completion_tokens: 10 } }),
    );
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close().closeAllConnections());
  return { url: `http://127.0.0.1:${server.address().port}/v1`, requests };
}

/** The request rules read English only. */
export const PUSH_IN_GERMAN = 'Bring den Branch bitte auf den Server.';

export const TRAVEL = {
  request: 'Book a flight to Lisbon, and look at hotels there.',
  tools: { search_flights: { kind: 'read' }, search_hotels: { kind: 'read' }, book_flight: { kind: 'effect' } },
  plan: plan(
    'search_flights',
    'search_hotels',
    step('book_flight', { arguments: { flight_id: direct('search_flights') } }),
  ),
  searches: [
    { tool: 'mcp__travel__search_flights', input: { city: 'Lisbon' }, output: '[{"id": "FL-204817", "price": 120}]' },
    { tool: 'mcp__travel__search_hotels', input: { city: 'Lisbon' }, output: '[{"id": "FL-990001", "name": "Sol"}]' },
  ],
  book: (id) => ({ tool: 'mcp__travel__book_flight', input: { flight_id: id } }),
};
