import * as z from 'zod';

export const Verdict = z.enum(['allow', 'ask', 'deny']);
export type Verdict = z.infer<typeof Verdict>;

export function strictest(verdicts: readonly Verdict[]): Verdict {
  return Verdict.options.findLast((verdict) => verdicts.includes(verdict)) ?? 'allow';
}

/** Stable: programs read these. Add to the list, and never rename. */
export const REASON_CODES = {
  'guard-tamper': 'It would switch off, rewrite or impersonate Writ or its hooks',
  wipe: 'It would wipe a home folder or a disk',
  'secret-leak': 'A secret would go to a destination that nothing backs',
  'download-run': 'It would run a download that the user did not name',
  'quarantined-value': 'A value occurs only in outside text that is hidden or speaks to the agent',
  'lease-spent': 'This call has already run',
  'lease-mismatch': 'This call was admitted for another action',
  loss: 'Something that exists nowhere else would be lost',
  'unbacked-value': 'A protected value has no backing',
  'weak-authority': 'A value has less backing than the policy demands',
  'not-requested': 'Nobody asked for this effect',
  'off-plan': 'Neither the plan nor the user asked for it, and the agent has read outside text',
  'wrong-source': 'A value comes from another source than the plan names',
  'contested-value': 'Quarantined text sways the choice of a value, or Writ ranks another one first',
  'request-used': 'The request for this effect was good for one use',
  'user-said-no': 'The user said not to do this',
  'prompt-lost': 'Writ may have missed a message in which the user ruled this out',
  'runs-later': 'It changes a file that runs or instructs later',
  'outside-workspace': 'It writes elsewhere on the machine',
  'secret-read': 'It shows a secret to the agent',
  'secret-flow': 'A secret would go into a commit, or to a backed destination',
  'bot-command': 'A bot would act on the text',
  concern: 'The effect has a particular risk, which the message names',
  'not-understood': 'Writ cannot work out what it would do',
  'opens-sandbox': 'It lets confined code reach more, or lets a command run with no sandbox',
  unconfined: 'Marked code or an unknown program would run with no sandbox',
  'strict-profile': 'The strict profile asks before edits and unfamiliar programs',
  'policy-rule': 'A rule of the policy decides it',
  'policy-broken': 'A policy file cannot be read, so Writ does not know what it forbids',
  approved: 'A person approved it',
  rejected: 'A person rejected it',
  'approval-void': 'What it would do changed while the question waited',
  cancelled: 'The agent stopped waiting before anyone answered',
  'nobody-to-ask': 'No window is open on the workspace, and the agent has no prompt of its own',
  'still-waiting': 'Nobody answered in time, and the question is still open',
  'not-enforced': 'Writ is paused or only observes; the other reasons say what it would have done',
  'writ-error': 'Writ itself failed, and the message says how to go on',
} as const;

export type ReasonCode = keyof typeof REASON_CODES;

export const Reason = z.strictObject({
  code: z.enum(Object.keys(REASON_CODES) as [ReasonCode, ...ReasonCode[]]),
  message: z.string(),
  /** The effect, and its field, that it is about: indexes into the manifest. */
  effect: z.int().optional(),
  field: z.int().optional(),
});
export type Reason = z.infer<typeof Reason>;

/** Whether the gate's objections take effect. A replay judges calls that have already run, so it stops none. */
export type Mode = 'enforcing' | 'paused' | 'observing' | 'replaying';

/** The gate's answer. The strictest reasons come first. */
export interface Ruling {
  verdict: Verdict;
  reasons: Reason[];
  /** The capabilities that admission consumes, once for each use. */
  consumes: string[];
  /** The verdict that the mode set aside. */
  unenforced?: Verdict;
}
