import { EditorClient } from '../../src/protocol/editor-client';
import { ensureService } from '../../src/protocol/service-control';

/** Stands in for an editor window on a folder: while it is open, the service holds questions for it. */
export async function openWindow(where, folder) {
  await ensureService(where);
  const client = new EditorClient(where);
  const closed = new AbortController();
  const events = client.watch([folder], closed.signal);
  await events.next();

  async function next(matches) {
    for (;;) {
      const { value: event, done } = await events.next();
      if (done) throw new Error('The service went away.');
      if (matches(event)) return event;
    }
  }

  return {
    nextWaiting: async () => (await next(({ questions }) => questions?.length)).questions[0],
    nextSettlement: async () => (await next(({ type }) => type === 'settled')).settlement,
    answer: ({ decision }, choice, note?) => client.call('answer', { id: decision.id, choice, note }),
    close: () => closed.abort(),
  };
}
