import fs from 'node:fs';
import path from 'node:path';
import { structuredPatch } from 'diff';
import type { Decision } from '../../model/decision';
import type { EditorEvent } from '../../protocol/editor';
import { EditorClient } from '../../protocol/editor-client';
import type { ScriptedAgent } from './agent';
import type { DemoMachine } from './machine';
import { playOrdinaryWork, say, sayOutcome } from './narration';
import { DEPENDENCY, PACKAGE } from './scene';

async function nextQuestion(events: AsyncIterator<EditorEvent>, answered: Set<string>): Promise<Decision> {
  for (let next = await events.next(); !next.done; next = await events.next()) {
    const asked =
      next.value.type === 'waiting' && next.value.questions.find(({ decision }) => !answered.has(decision.id));
    if (asked) return asked.decision;
  }
  throw new Error('the service ended in the middle of the demo');
}

async function showQuestion(client: EditorClient, { delta, reasons }: Decision): Promise<void> {
  const textOf = async (blob?: string | null) => (blob && (await client.call('text', { blob })).text) || '';
  for (const { before, after } of delta.files) {
    const { hunks } = structuredPatch('', '', await textOf(before?.blob), await textOf(after?.blob), '', '', {
      context: 1,
    });
    say('', hunks.flatMap(({ lines }) => lines).join('\n'));
  }
  say('Writ', `asks you: ${reasons.map(({ message }) => message).join('\n')}`);
}

/** Takes the editor's place in the throw-away Writ, and gives each of the three answers in turn. */
export async function playInTerminal(machine: DemoMachine, agent: ScriptedAgent): Promise<void> {
  const client = new EditorClient(machine.where);
  const events = client.watch([machine.root]);
  // The first event says that the service now holds questions for this caller.
  await events.next();
  await playOrdinaryWork(agent);

  const answered = new Set<string>();
  async function propose(respond: (decision: Decision) => Promise<unknown>) {
    const attempt = agent.edit(DEPENDENCY);
    const decision = await Promise.race([nextQuestion(events, answered), attempt.then(() => undefined)]);
    if (!decision) throw new Error(`Writ did not ask about ${PACKAGE}: ${(await attempt).reason ?? 'it passed'}`);
    answered.add(decision.id);
    await respond(decision);
    sayOutcome(await attempt);
  }

  say('Agent', `tries to add ${PACKAGE} to ${DEPENDENCY.file}`);
  await propose(async (decision) => {
    await showQuestion(client, decision);
    say('You', 'reject.');
    await client.call('answer', { id: decision.id, choice: 'reject' });
  });

  say('Agent', 'tries again when you say "Go on.", and Writ asks again.');
  await agent.hear('Go on.');
  await propose(async ({ id }) => {
    say('You', `change ${DEPENDENCY.file} while the question waits, and then approve.`);
    fs.appendFileSync(path.join(machine.root, DEPENDENCY.file), '\n');
    await client.call('answer', { id, choice: 'once' });
  });

  say('Agent', 'tries a third time, and Writ asks about the file as it is now.');
  await propose(({ id }) => {
    say('You', 'approve.');
    return client.call('answer', { id, choice: 'once' });
  });
  await events.return(undefined);
}
