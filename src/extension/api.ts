import { randomUUID } from 'node:crypto';
import type * as z from 'zod';
import { messageOf } from '../model/text';
import { type Locations, locations } from '../protocol/locations';
import type { ActionResult, ProposedAction, ReadText, Report } from '../protocol/report';
import { openClient } from './client';

/** What `activate` returns to other extensions. It only ever grows. */
export interface WritApi {
  version: 1;
  /** One conversation of an agent that works in this folder. */
  startSession(folder: string): WritSession;
}

export interface WritSession {
  /** What a person typed. Never pass a model's or a tool's text here. */
  request(text: string): Promise<void>;
  /** Text that the model read without a call, such as an issue that was put in its prompt. */
  evidence(read: z.input<typeof ReadText>): Promise<void>;
  /** Waits while the user is asked. It never rejects: any failure is a refusal. */
  propose(action: z.input<typeof ProposedAction>, signal?: AbortSignal): Promise<Admission>;
}

export type Admission =
  | { allowed: false; message: string }
  /** Run the action, then call `finish`. Give the model its `message`, and its `output` in place of the real one. */
  | { allowed: true; finish(result: z.input<typeof ActionResult>): Promise<{ message?: string; output?: string }> };

export function createApi(where: Locations = locations()): WritApi {
  return {
    version: 1,
    startSession(folder) {
      const session = randomUUID();
      async function report(step: z.input<typeof Report>['step'], signal?: AbortSignal) {
        const checked = (await import('../protocol/report')).Report.parse({ session, folder, step });
        return (await openClient(where)).call('report', checked, signal);
      }
      return {
        request: async (text) => void (await report({ type: 'request', text })),
        evidence: async (evidence) => void (await report({ type: 'evidence', evidence })),
        async propose(action, signal) {
          const call = randomUUID();
          const { allowed, message = '' } = await report({ type: 'proposal', call, action }, signal).catch(
            (error: unknown) => ({
              allowed: false,
              message: `Writ could not judge this action: ${messageOf(error)}`,
            }),
          );
          if (!allowed) return { allowed, message };
          return { allowed, finish: (result) => report({ type: 'result', call, action, result }) };
        },
      };
    },
  };
}
