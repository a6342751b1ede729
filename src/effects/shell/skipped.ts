import type { PipelineNode } from 'unbash';
import { traitsOf } from '../../model/effect-kind';
import { Prediction } from '../prediction';
import type { Bash } from './bash';
import { after, type State } from './state';
import { Walk } from './walk';

/** Whether the agent's own `a && b` leaves out `b` only because `a` would fail as things stand, and is no test. */
export function isSkippedByChance(bash: Bash, failing: PipelineNode | undefined): boolean {
  const name = failing?.type === 'Command' ? failing.name?.text : undefined;
  return (
    !bash.source.file && bash.walk.prediction.settled && name !== undefined && !['false', 'test', '['].includes(name)
  );
}

/**
 * What is missing now may be there when the command runs, made by another call of the same turn. A change to files
 * is then caught and can be undone, but a push or an upload cannot. So those count even in steps that would be skipped.
 */
export async function reportOutwardSteps(bash: Bash, state: State, skipped: readonly PipelineNode[]): Promise<void> {
  const { prediction, startShell } = bash.walk;
  if (!bash.walk.first(`skipped ${skipped[0]?.pos}`)) return;

  const apart = new Prediction(prediction.context, prediction.effort);
  apart.inexact('no status is known');
  const shell = bash.copyIn(new Walk(apart, startShell), state);
  const { effects } = await apart.watch(async () => {
    for (const node of skipped) shell.state = after(await shell.run(node)) ?? shell.state;
  });
  for (const effect of effects) {
    const { outward, needs } = traitsOf(effect.kind);
    if ((outward && effect.kind !== 'unknown') || effect.kind === 'download.run' || needs === 'forbidden')
      prediction.report(effect);
  }
}
