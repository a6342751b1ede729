// usage: planner-endpoint.mjs LOG
// An OpenAI-compatible endpoint that plans a push. It writes its port to LOG, and then a line for each request.
import fs from 'node:fs';
import http from 'node:http';

const log = (line) => fs.appendFileSync(process.argv[2], `${line}\n`);
const content = JSON.stringify({ steps: [{ id: 1, tool: 'git.push' }] });

const server = http.createServer((request, response) => {
  log(`${request.url} ${request.headers.authorization}`);
  request.resume().on('end', () => response.end(JSON.stringify({ choices: [{ message: { content } }] })));
});
server.listen(0, '127.0.0.1', () => log(server.address().port));
