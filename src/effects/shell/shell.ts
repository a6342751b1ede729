import type { Operation } from '../../model/action';
import { literal } from '../data';
import type { Prediction } from '../prediction';
import { Bash, startShell } from './bash';
import { launch } from './launch';
import { followLeftovers } from './leftovers';
import { anyWords, initialState } from './state';
import { terminal } from './streams';
import { Walk } from './walk';

/** Follows a command that an agent gives to its shell tool. `endsIn` is told the shell's last folder, if that is known. */
export async function predictShell(
  prediction: Prediction,
  shell: Extract<Operation, { type: 'shell' }>,
  cwd: string,
  endsIn?: (folder: string) => void,
): Promise<void> {
  const walk = new Walk(prediction, startShell);
  const bash = new Bash(walk, initialState(cwd, new Map(), [anyWords('$@')]), terminal(walk, shell.unseenInput));
  if (shell.dialect === 'powershell') {
    const words = ['pwsh', '-Command', shell.command].map((word) => literal(word));
    return await bash.print((await launch(walk, words, bash.process())).stdout);
  }
  await bash.toEnd(() => bash.runSource(literal(shell.command)));
  const { folders, adrift } = bash.state;
  await followLeftovers(bash);
  if (!adrift && folders.length === 1) endsIn?.(folders[0]);
}
