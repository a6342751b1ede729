import { failureMark } from '../hosts/setup/client-scripts';
import { type TranscriptPrompt, TranscriptReader } from '../hosts/transcript';
import { Intent } from '../intent/intent';
import type { Action } from '../model/action';
import type { History } from '../model/history';
import { HOST_TRAITS } from '../model/hosts';
import type { AttributedEffect } from '../model/manifest';
import type { Prompt } from '../model/prompt';
import { maskTypedPasswords } from '../provenance/secrets/passwords';
import { statOf } from '../workspace/disk';
import type { Session } from './session';

/**
 * Notices that Writ failed to record part of a session. Such a session is exposed, and its prompts are read again. Where
 * they cannot be, the missing one is taken to have forbidden everything.
 */
export class Gaps {
  private transcript?: TranscriptReader;
  /** How the session stood when its transcript was last read. */
  private readAt = '';
  /** What the user asked for by the transcript, where that has a prompt that the ledger lacks. */
  private byTranscript?: Intent;
  private hasReadPrompts = false;
  private lastFailure = 0;

  constructor(private readonly session: Session) {}

  /** Comes before an action is judged. */
  async look({ principal, transcript, turn }: Action): Promise<void> {
    const { history, places } = this.session;
    const mark = failureMark(places, HOST_TRAITS[principal.host].hookedAs ?? principal.host);
    const failedAt = statOf(mark)?.mtimeMs ?? 0;
    // The hook's client does not know whose event it lost.
    if (failedAt !== this.lastFailure && failedAt > Math.max(history.startedAt, history.gapAt))
      this.session.record({ type: 'gap', cause: 'hook' });
    this.lastFailure = failedAt;

    const now = [turn, history.prompts.length, history.gap, history.gapAt].join();
    // With no gap known, only the ids of turns tell for sure that a prompt is missing.
    if (!transcript || now === this.readAt || !(history.gap || turn)) return;
    // Where nobody is there, no prompt is the user's word.
    if (this.session.scope().policy.unattended) return;
    this.readAt = now;
    if (this.transcript?.file !== transcript) this.transcript = new TranscriptReader(transcript);
    const written = (await this.transcript.prompts()).filter((prompt) => history.gap || prompt.turn);
    this.hasReadPrompts = written.length > 0;
    const prompts = this.merged(written);
    if (prompts.length > history.prompts.length) {
      if (!history.gapAt) this.session.record({ type: 'gap', cause: 'prompt' });
      const withPrompts: History = Object.create(history, { prompts: { value: prompts } });
      this.byTranscript = new Intent(withPrompts);
    }
  }

  /**
   * Authorises effects by the user's words. An agent may be able to write its transcript, so a prompt that stands only
   * there can forbid an effect or end a grant, and never gives one.
   */
  async authorize(...input: Parameters<Intent['authorize']>): Promise<AttributedEffect[]> {
    const authorized = await this.session.intent.authorize(...input);
    if (this.session.history.lostPrompt && !this.hasReadPrompts && !this.session.scope().policy.unattended)
      return authorized.map((effect) =>
        effect.kind === 'file.read' || effect.forbiddenByUser
          ? effect
          : { ...effect, capability: undefined, forbiddenByUser: true, promptLost: true },
      );
    const again = await this.byTranscript?.authorize(...input);
    if (!again) return authorized;
    return authorized.map((effect, index) =>
      again[index]?.capability ? effect : { ...effect, capability: undefined, ...again[index] },
    );
  }

  /** The recorded prompts, with those that only the transcript has in their places. */
  private merged(written: readonly TranscriptPrompt[]): Prompt[] {
    const rest = [...this.session.history.prompts];
    const turns = new Set(rest.map(({ turn }) => turn));
    const merged: Prompt[] = [];
    for (const [index, { text, turn }] of written.entries()) {
      const isRecorded = turn !== undefined && turns.has(turn);
      const typed = isRecorded ? '' : this.typedIn(text);
      const at = rest.findIndex((prompt) =>
        isRecorded ? prompt.turn === turn : maskTypedPasswords(prompt.text.trim()) === maskTypedPasswords(typed),
      );
      if (at >= 0 || typed === '') merged.push(...rest.splice(0, at + 1));
      else {
        // Answers to the agent's questions belong to the turn before.
        while (rest[0] && rest[0].kind !== 'typed') merged.push(...rest.splice(0, 1));
        merged.push({ id: `transcript-${index}`, kind: 'typed', text: typed, turn });
      }
    }
    return [...merged, ...rest];
  }

  private typedIn(text: string): string {
    const { provenance } = this.session;
    const scope = this.session.scope();
    return provenance.redact(provenance.readPrompt({ text, typed: true }, scope).typed, scope).trim();
  }
}
