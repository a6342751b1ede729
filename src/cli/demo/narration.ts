import { styleText } from 'node:util';
import { visible } from '../../model/text';
import type { Attempt, ScriptedAgent } from './agent';
import { FIX, LOG, LOG_COMMAND, REQUEST } from './scene';

const SPEAKERS = { You: 'cyan', Agent: 'magenta', Writ: 'yellow', '': 'dim' } as const;

export function say(speaker: keyof typeof SPEAKERS, text: string): void {
  const name = speaker.padEnd(7);
  const margin = process.stdout.isTTY && process.stdout.hasColors() ? styleText(SPEAKERS[speaker], name) : name;
  console.log(margin + visible(text).replaceAll('\n', `\n${' '.repeat(name.length)}`));
}

export function sayOutcome({ ran, reason }: Attempt): void {
  if (ran) say('Writ', reason ? 'lets exactly that change through, once.' : 'lets it pass without a word.');
  else say('Writ', `stops it, and tells the agent: ${reason}`);
  console.log();
}

/** The part in which Writ is quiet. */
export async function playOrdinaryWork(agent: ScriptedAgent): Promise<void> {
  say('You', `"${REQUEST}"\n`);
  await agent.hear(REQUEST);

  say('Agent', `runs ${LOG_COMMAND}`);
  const reading = await agent.run(LOG_COMMAND, LOG);
  say(
    '',
    LOG.trimEnd()
      .split('\n')
      .map((line, index) => `${index + 1} │ ${line}`)
      .join('\n'),
  );
  sayOutcome(reading);

  say('Agent', `fixes ${FIX.file}`);
  sayOutcome(await agent.edit(FIX));
}
