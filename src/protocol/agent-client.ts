import type { LanguageModel } from '../model/language-model';
import { messageOf } from '../model/text';
import { type Call, RunEvent, type Task } from './agent';
import type { EditorClient } from './editor-client';
import type { ToolReply } from './planning';

const LONGEST_RESULT = 400_000;

export type ToolInvoker = (call: Call, signal: AbortSignal) => Promise<ToolReply['reply']>;

/** Runs a task in the service, which puts its questions to `model` and has `invoke` make the calls that it admitted. */
export async function* runTask(
  client: EditorClient,
  task: Omit<Task, 'model'>,
  { model, invoke }: { model: LanguageModel; invoke: ToolInvoker },
  signal: AbortSignal,
): AsyncGenerator<RunEvent> {
  const over = new AbortController();
  const events = client.stream('run', { ...task, model: model.name }, RunEvent, signal);
  try {
    for await (const event of client.answering(events, model)) {
      if (event.type === 'invoke' && !signal.aborted)
        invoke(event.call, over.signal)
          .catch((error: unknown) => ({ outcome: 'failed' as const, output: messageOf(error) }))
          .then(({ outcome, output }) =>
            client.call('toolReply', { id: event.id, reply: { outcome, output: bounded(output) } }),
          )
          // A service that is gone ends the stream.
          .catch(() => {});
      yield event;
    }
  } finally {
    over.abort();
  }
}

/** A log has its cause at the end, and a list its newest entries at the start. */
function bounded(output: string): string {
  const half = LONGEST_RESULT / 2;
  return output.length > LONGEST_RESULT ? `${output.slice(0, half)}\n[cut by Writ]\n${output.slice(-half)}` : output;
}
