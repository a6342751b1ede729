import * as z from 'zod';

/** Why part of a session is not on record. Each completes "Writ knows only part of this session, since". */
export const GAP_CAUSES = {
  hook: 'a hook could not deliver a prompt or a result',
  result: 'the result of a call could not be recorded',
  prompt: 'its transcript has a prompt that Writ did not get',
  ledger: 'records were cut from the ledger, or deleted',
};

export type GapCause = keyof typeof GAP_CAUSES;
export const GapCause = z.enum(Object.keys(GAP_CAUSES) as GapCause[]);
