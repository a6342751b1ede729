// A bundle of its own, so that neither a hook nor the service ever loads the OpenTelemetry SDK.
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { OTLPLogExporter } from '@opentelemetry/exporter-logs-otlp-http';
import { resourceFromAttributes } from '@opentelemetry/resources';
import { LoggerProvider, type ReadableLogRecord } from '@opentelemetry/sdk-logs';
import * as z from 'zod';
import { type LedgerLine, readLedger } from '../ledger/segments';
import { digest } from '../model/digest';
import { count, messageOf, visible } from '../model/text';
import { Collector } from '../policy/schema';
import { locations } from '../protocol/locations';
import { logRecordOf } from './log-record';

const BATCH = 200;

/** A stored format: the last line of the ledger that one collector has. */
const Sent = z.object({ version: z.literal(1), seq: z.int(), hash: z.string(), at: z.int() });
type Sent = z.infer<typeof Sent>;

const where = locations();
// Its headers may hold a token, which an argument would show to every user of the machine.
exportTo(Collector.parse(JSON.parse(process.env.WRIT_COLLECTOR ?? ''))).catch((error: unknown) => {
  console.error(`writ: ${visible(messageOf(error))}`);
  process.exitCode = 2;
});

/** A batch counts as sent only once the collector has taken it, so a failure can repeat a record and never loses one. */
async function exportTo({ otlp, headers }: Collector): Promise<void> {
  const url = new URL(otlp);
  url.pathname = url.pathname.replace(/(\/v1\/logs)?\/*$/, '/v1/logs');
  const mark = path.join(where.exports, `${digest(url.href).slice(0, 16)}.json`);
  const exporter = new OTLPLogExporter({ url: url.href, headers });
  // The SDK's own processors drop what they cannot send, and do not say what was sent.
  const batch: ReadableLogRecord[] = [];
  const done = async () => {};
  const logger = new LoggerProvider({
    resource: resourceFromAttributes({
      'service.name': 'writ',
      'service.version': WRIT_VERSION,
      'host.name': os.hostname(),
      'user.name': process.env.USER ?? process.env.USERNAME ?? path.basename(where.home),
    }),
    processors: [{ onEmit: (record) => batch.push(record), forceFlush: done, shutdown: done }],
  }).getLogger('writ');

  let sent = 0;
  async function send({ seq, hash, at }: LedgerLine): Promise<void> {
    const error =
      batch.length > 0 && (await new Promise((resolve) => exporter.export(batch, (result) => resolve(result.error))));
    if (error)
      throw new Error(
        `${url.host} did not take the decisions (${causeOf(error)}). ${count(sent, 'decision')} went, and the next export sends the rest.`,
      );
    sent += batch.splice(0).length;
    fs.mkdirSync(where.exports, { recursive: true, mode: 0o700 });
    fs.writeFileSync(`${mark}.${process.pid}`, JSON.stringify({ version: 1, seq, hash, at } satisfies Sent));
    fs.renameSync(`${mark}.${process.pid}`, mark);
  }

  let last: LedgerLine | undefined;
  for (last of linesAfter(readSent(mark))) {
    if (last.record.type === 'decision') logger.emit(logRecordOf(last.record.decision, last.at));
    if (batch.length === BATCH) await send(last);
  }
  if (last) await send(last);
  await exporter.shutdown();
  console.log(`Sent ${count(sent, 'decision')} to ${url.host}.`);
}

function* linesAfter(sent: Sent | undefined): Generator<LedgerLine> {
  if (!sent) return yield* readLedger(where.ledger);
  const lines = readLedger(where.ledger, { after: sent.seq - 1 });
  if (lines.next().value?.hash === sent.hash) return yield* lines;
  // That line is gone, and a ledger that was deleted counts from 1 again.
  for (const line of readLedger(where.ledger, { since: sent.at })) if (line.at >= sent.at) yield line;
}

/** With a damaged mark, all is sent again. */
function readSent(mark: string): Sent | undefined {
  try {
    return Sent.parse(JSON.parse(fs.readFileSync(mark, 'utf8')));
  } catch {
    return undefined;
  }
}

/** The SDK's errors have an HTTP status or a system's code. */
function causeOf(error: unknown): string {
  const { code } = error as { code?: unknown };
  return typeof code === 'number' ? `status ${code}` : String(code ?? messageOf(error));
}
