import type { LanguageModel, ModelQuestion } from '../model/language-model';
import type { ModelReply } from '../protocol/planning';
import { newId } from './session';

/** What the service has asked of windows, and still waits for. */
export class Errands<Reply> {
  private readonly open = new Map<string, (reply: Reply) => void>();

  /** `send` tells a window the errand's id. Rejects with the signal's reason once that aborts. */
  async ask(send: (id: string) => void, signal: AbortSignal): Promise<Reply> {
    signal.throwIfAborted();
    const id = newId();
    const over = new AbortController();
    try {
      return await new Promise<Reply>((resolve, reject) => {
        this.open.set(id, resolve);
        signal.addEventListener('abort', () => reject(signal.reason), { signal: over.signal });
        send(id);
      });
    } finally {
      this.open.delete(id);
      over.abort();
    }
  }

  reply({ id, reply }: { id: string; reply: Reply }): void {
    this.open.get(id)?.(reply);
  }
}

type ModelErrand = { type: 'question'; id: string; question: ModelQuestion } | { type: 'cancel'; id: string };

/** A window's model, until `gone` aborts. The service has no key and calls no model itself. */
export function borrowedModel(
  name: string,
  questions: Errands<ModelReply['reply']>,
  send: (event: ModelErrand) => void,
  gone: AbortSignal,
): LanguageModel {
  return {
    name,
    async ask(question, signal) {
      let id = '';
      const put = (given: string) => {
        id = given;
        send({ type: 'question', id, question });
      };
      const reply = await questions.ask(put, AbortSignal.any([signal, gone])).catch(() => {
        if (gone.aborted) return { error: 'its window has closed' };
        send({ type: 'cancel', id });
        return { error: 'cancelled' };
      });
      if ('error' in reply) throw new Error(reply.error);
      return reply;
    },
  };
}
