import type { ModelOffer, ModelReply, PlannerEvent } from '../protocol/planning';
import { realPath } from '../workspace/places';
import type { Planner } from './planning';
import { borrowedModel, Errands } from './window-errands';
import { isOn } from './windows';

interface Lender extends Planner {
  folders: readonly string[];
}

/** The models that windows lend. */
export class LentModels {
  readonly questions = new Errands<ModelReply['reply']>();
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
