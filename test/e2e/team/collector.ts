import { once } from 'node:events';
import http from 'node:http';
import { text } from 'node:stream/consumers';
import { onTestFinished } from 'vitest';
import * as z from 'zod';

const Text = z.strictObject({ stringValue: z.string() }).transform(({ stringValue }) => stringValue);
const AnyValue = z.union([
  Text,
  z.strictObject({ boolValue: z.boolean() }).transform(({ boolValue }) => boolValue),
  z.strictObject({ arrayValue: z.strictObject({ values: z.array(Text) }) }).transform((any) => any.arrayValue.values),
]);
const Attributes = z
  .array(z.strictObject({ key: z.string(), value: AnyValue }))
  .transform((pairs) => Object.fromEntries(pairs.map(({ key, value }) => [key, value])));
const Nanoseconds = z.string().regex(/^\d{19}$/);

const LogRecord = z.strictObject({
  timeUnixNano: Nanoseconds,
  observedTimeUnixNano: Nanoseconds,
  severityNumber: z.int().min(1).max(24),
  severityText: z.string(),
  eventName: z.string(),
  body: Text,
  attributes: Attributes,
  droppedAttributesCount: z.literal(0),
});

/** OTLP's ExportLogsServiceRequest in its JSON encoding, as far as Writ may use it. */
const ExportRequest = z.strictObject({
  resourceLogs: z.array(
    z.strictObject({
      resource: z.object({ attributes: Attributes }),
      scopeLogs: z.array(z.strictObject({ scope: z.object({ name: z.string() }), logRecords: z.array(LogRecord) })),
    }),
  ),
});

/** An OTLP/HTTP receiver on loopback. While `status` is not 200 it takes nothing. */
export async function startCollector() {
  const collector = { url: '', status: 200, tries: 0, records: [], bodies: '', headers: {} };
  const server = http.createServer(async (request, response) => {
    const body = await text(request);
    collector.tries++;
    const isOtlp = request.url === '/v1/logs' && request.headers['content-type'] === 'application/json';
    if (!isOtlp || collector.status !== 200) return response.writeHead(isOtlp ? collector.status : 404).end();
    for (const { resource, scopeLogs } of ExportRequest.parse(JSON.parse(body)).resourceLogs)
      for (const record of scopeLogs.flatMap(({ logRecords }) => logRecords))
        collector.records.push({ ...record, ...record.attributes, ...resource.attributes });
    collector.bodies += body;
    collector.headers = request.headers;
    response.writeHead(200, { 'content-type': 'application/json' }).end('{}');
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close());
  return Object.assign(collector, { url: `http://127.0.0.1:${server.address().port}` });
}
