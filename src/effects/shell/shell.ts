import type { Operation } from '../../model/action';
import { literal } from '../data';
import type { Prediction } from '../prediction';
import { Bash, startShell } from './bash';
import { initialState } from './state';
import { terminal } from './streams';
import { TooComplex, Walk } from './walk';

/** Follows a command that an agent gives to its shell tool. */
export async function predictShell(
  prediction: Prediction,
  shell: Extract<Operation, { type: 'shell' }>,
  cwd: string,
): Promise<void> {
  if (shell.dialect !== 'bash') return prediction.unknown(`run a ${shell.dialect} command`);
  const walk = new Walk(prediction, startShell);
  try {
    const bash = new Bash(walk, initialState(cwd, new Map(), []), terminal(walk));
    await bash.toEnd(() => bash.runSource(literal(shell.command)));
  } catch (error) {
    if (!(error instanceof TooComplex)) throw error;
    prediction.unknown(`run a command that ${error.message} for Writ to follow; split it into simpler ones`);
  }
}
