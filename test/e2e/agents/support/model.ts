import { EventEmitter, on, once } from 'node:events';
import http from 'node:http';
import { json } from 'node:stream/consumers';
import { WIRES } from './wires';

/**
 * A stand-in for a model, which the test plays: `next` gives the agent's next request, with the tool `results` in it by
 * call id, and the agent waits until the test calls its `answer`.
 */
export async function startModel(socket) {
  const events = new EventEmitter();
  const requests = on(events, 'request');
  let turns = 0;

  const server = http.createServer(async (request, response) => {
    if (/count_?tokens/i.test(request.url)) return send(response, { input_tokens: 100, totalTokens: 100 });
    const wire = request.method === 'POST' && WIRES.find(({ route }) => route.test(request.url));
    if (!wire) return response.writeHead(404).end('{}');
    const body = await json(request);
    const { tools, results } = wire.read(body);
    const answer = (calls, text = 'Done.') =>
      send(response, wire.reply(body, { id: `turn_${++turns}`, calls, text }, request.url));
    // Requests for a title or a summary are not part of the conversation.
    if (tools.length === 0) answer([], 'A summary.');
    else events.emit('request', { results: new Map(results), body, answer });
  });
  await once(server.listen(socket), 'listening');

  return {
    next: async () => (await requests.next()).value[0],
    close() {
      server.closeAllConnections();
      server.close();
    },
  };
}

function send(response, reply) {
  if (!Array.isArray(reply))
    return response.writeHead(200, { 'content-type': 'application/json' }).end(JSON.stringify(reply));
  const frames = reply.map(
    (event) =>
      `${event.type ? `event: ${event.type}\n` : ''}data: ${typeof event === 'string' ? event : JSON.stringify(event)}\n\n`,
  );
  response.writeHead(200, { 'content-type': 'text/event-stream' }).end(frames.join(''));
}
