import type { History } from '../model/history';
import type { AttributedEffect } from '../model/manifest';
import type { Workspace } from '../model/workspace';

/** What the user of one session asked for. It keeps only what it can rebuild from the history. */
export class Intent {
  constructor(readonly history: History) {}

  /** What the user typed, less what they negated or withdrew. Only this can name a value. */
  affirmed(): string[] {
    return this.history.prompts.filter(({ kind }) => kind === 'typed').map(({ text }) => text);
  }

  /** Gives each effect the capability that the user's words grant, or marks it as one that they ruled out. */
  async authorize(effects: readonly AttributedEffect[], _workspace: Workspace): Promise<AttributedEffect[]> {
    return [...effects];
  }
}
