import type { LanguageModel, ModelQuestion } from '../model/language-model';
import { newId } from '../pipeline/session';
import type { Planner } from '../pipeline/surroundings';
import type { ModelOffer, ModelReply, PlannerEvent } from '../protocol/planning';
import { realPath } from '../workspace/places';
import { isOn } from './windows';

/** What the service has asked of windows, and still waits for. */
export class WindowCalls<Reply> {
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

type ModelCall = { type: 'question'; id: string; question: ModelQuestion } | { type: 'cancel'; id: string };

/** A window's model, until `gone` aborts. The service has no key and calls no model itself. */
export function borrowedModel(
  name: string,
  questions: WindowCalls<ModelReply['reply']>,
  send: (event: ModelCall) => void,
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

interface Lender extends Planner {
  folders: readonly string[];
}

/** The models that windows lend. */
export class LentModels {
  readonly questions = new WindowCalls<ModelReply['reply']>();
  private readonly lenders = new Set<Lender>();

  on(workspace: string): Planner | undefined {
    return [...this.lenders].findLast(({ folders }) => isOn(folders, workspace));
  }

  /** The offer stands until `gone` aborts. */
  lend({ folders, model, samples, tools }: ModelOffer, send: (event: PlannerEvent) => void, gone: AbortSignal) {
    const lender: Lender = {
      folders: folders.map(realPath),
      model: borrowedModel(model, this.questions, send, gone),
      samples,
      tools,
      onPlanned: (planning) => send({ type: 'planned', planning }),
    };
    this.lenders.add(lender);
    gone.addEventListener('abort', () => this.lenders.delete(lender));
    send({ type: 'accepted' });
  }
}
