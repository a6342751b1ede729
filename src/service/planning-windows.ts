import type { LanguageModel, ModelAnswer } from '../model/language-model';
import type { ModelOffer, ModelReply, PlannerEvent } from '../protocol/planning';
import { realPath } from '../workspace/places';
import type { Planner } from './planning';
import { newId } from './session';
import { isOn } from './windows';

interface Lender extends Planner {
  folders: readonly string[];
}

/** The models that windows lend. The service only puts questions to a window: it has no key and calls no model. */
export class LentModels {
  private readonly lenders = new Set<Lender>();
  private readonly open = new Map<string, (reply: ModelReply['reply']) => void>();

  on(workspace: string): Planner | undefined {
    return [...this.lenders].findLast(({ folders }) => isOn(folders, workspace));
  }

  /** The offer stands until `gone` aborts. */
  lend({ folders, model: name, samples, tools }: ModelOffer, send: (event: PlannerEvent) => void, gone: AbortSignal) {
    const asked = new Set<string>();
    const ask: LanguageModel['ask'] = (question, signal) => {
      const id = newId();
      const cancel = () => {
        send({ type: 'cancel', id });
        this.reply({ id, reply: { error: 'cancelled' } });
      };
      return new Promise<ModelAnswer>((resolve, reject) => {
        signal.throwIfAborted();
        gone.throwIfAborted();
        this.open.set(id, (reply) => ('error' in reply ? reject(new Error(reply.error)) : resolve(reply)));
        asked.add(id);
        signal.addEventListener('abort', cancel);
        send({ type: 'question', id, question });
      }).finally(() => {
        this.open.delete(id);
        asked.delete(id);
        signal.removeEventListener('abort', cancel);
      });
    };
    const lender: Lender = {
      folders: folders.map(realPath),
      model: { name, ask },
      samples,
      tools,
      onPlanned: (planning) => send({ type: 'planned', planning }),
    };
    this.lenders.add(lender);
    gone.addEventListener('abort', () => {
      this.lenders.delete(lender);
      for (const id of asked) this.reply({ id, reply: { error: 'its window has closed' } });
    });
    send({ type: 'accepted' });
  }

  reply({ id, reply }: ModelReply): void {
    this.open.get(id)?.(reply);
  }
}
