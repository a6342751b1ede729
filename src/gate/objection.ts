import type { Reason, ReasonCode, Verdict } from '../model/verdict';

/** Why a check does not let an effect pass. */
export interface Objection extends Reason {
  verdict: Exclude<Verdict, 'allow'>;
}

export function ask(code: ReasonCode, message: string, field?: number): Objection {
  return { verdict: 'ask', code, message, field };
}

export function deny(code: ReasonCode, message: string, field?: number): Objection {
  return { verdict: 'deny', code, message, field };
}
