import { readFile } from 'node:fs/promises';
import { createInterface } from 'node:readline';
import { json } from 'node:stream/consumers';
import type * as z from 'zod';
import type { LanguageModel } from '../model/language-model';
import { messageOf } from '../model/text';
import { type Call, RunEvent, type Task } from './agent';
import { EDITOR_METHODS, EditorEvent, type EditorMethod, type MethodInput, type MethodOutput } from './editor';
import type { Locations } from './locations';
import { type ModelOffer, PlannerEvent, type ToolReply } from './planning';
import { post } from './transport';

/** The channel that can approve. The service must be running: see `ensureService`. */
export class EditorClient {
  constructor(private readonly where: Locations) {}

  async call<Name extends EditorMethod>(
    name: Name,
    input: MethodInput<Name>,
    signal?: AbortSignal,
  ): Promise<MethodOutput<Name>> {
    return EDITOR_METHODS[name].output.parse(await json(await this.send(name, input, signal))) as MethodOutput<Name>;
  }

  /** While this runs, questions about these folders are held for this caller. It ends or throws when the service goes. */
  watch(folders: string[], signal?: AbortSignal): AsyncGenerator<EditorEvent> {
    return this.stream('watch', { folders }, EditorEvent, signal);
  }

  /** While this runs, the service's questions to a planner are put to `model`. It ends as `watch` does. */
  lend(offer: Omit<ModelOffer, 'model'>, model: LanguageModel, signal?: AbortSignal): AsyncGenerator<PlannerEvent> {
    return this.answering(this.stream('lend', { ...offer, model: model.name }, PlannerEvent, signal), model);
  }

  /** Passes the events on, and puts those that are questions to `model`. */
  async *answering<Event extends PlannerEvent | RunEvent>(events: AsyncIterable<Event>, model: LanguageModel) {
    const running = new Map<string, AbortController>();
    try {
      for await (const event of events) {
        if (event.type === 'cancel') running.get(event.id)?.abort();
        if (event.type === 'question') {
          const { id, question } = event;
          const asking = new AbortController();
          running.set(id, asking);
          model
            .ask(question, asking.signal)
            .catch((error: unknown) => ({ error: messageOf(error) }))
            .then((reply) => this.call('modelReply', { id, reply }))
            // A service that is gone ends the stream, and one that lacks a reply records that.
            .catch(() => {})
            .finally(() => running.delete(id));
        }
        yield event;
      }
    } finally {
      for (const asking of running.values()) asking.abort();
    }
  }

  async *stream<Event>(name: string, body: unknown, schema: z.ZodType<Event>, signal?: AbortSignal) {
    const input = await this.send(name, body, signal);
    const lines = createInterface({ input });
    try {
      for await (const line of lines) yield schema.parse(JSON.parse(line));
    } finally {
      // Left listening, readline would turn a later reset of the connection into an uncaught error.
      lines.close();
      input.on('error', () => {}).destroy();
    }
  }

  private async send(name: string, input: unknown, signal?: AbortSignal) {
    const secret = await readFile(this.where.secret, 'utf8');
    return post({ socket: this.where.socket, route: `/editor/${name}`, body: JSON.stringify(input), secret, signal });
  }
}

const LONGEST_RESULT = 400_000;

export type ToolInvoker = (call: Call, signal: AbortSignal) => Promise<ToolReply['reply']>;

/** Runs a task in the service, which puts its questions to `model` and has `invoke` make the calls that it admitted. */
export async function* runTask(
  client: EditorClient,
  task: Omit<Task, 'model'>,
  { model, invoke }: { model: LanguageModel; invoke: ToolInvoker },
  signal: AbortSignal,
): AsyncGenerator<RunEvent> {
  const over = new AbortController();
  const events = client.stream('run', { ...task, model: model.name }, RunEvent, signal);
  try {
    for await (const event of client.answering(events, model)) {
      if (event.type === 'invoke' && !signal.aborted)
        invoke(event.call, over.signal)
          .catch((error: unknown) => ({ outcome: 'failed' as const, output: messageOf(error) }))
          .then(({ outcome, output }) =>
            client.call('toolReply', { id: event.id, reply: { outcome, output: bounded(output) } }),
          )
          // A service that is gone ends the stream.
          .catch(() => {});
      yield event;
    }
  } finally {
    over.abort();
  }
}

/** A log has its cause at the end, and a list its newest entries at the start. */
function bounded(output: string): string {
  const half = LONGEST_RESULT / 2;
  return output.length > LONGEST_RESULT ? `${output.slice(0, half)}\n[cut by Writ]\n${output.slice(-half)}` : output;
}
