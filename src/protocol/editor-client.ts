import { readFile } from 'node:fs/promises';
import { createInterface } from 'node:readline';
import { json } from 'node:stream/consumers';
import type * as z from 'zod';
import type { LanguageModel } from '../model/language-model';
import { messageOf } from '../model/text';
import type { RunEvent } from './agent';
import { EDITOR_METHODS, EditorEvent, type EditorMethod, type MethodInput, type MethodOutput } from './editor';
import type { Locations } from './locations';
import { type ModelOffer, PlannerEvent } from './planning';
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
