import type { Operation } from '../../model/action';
import type { Prediction } from '../prediction';

export async function predictShell(
  prediction: Prediction,
  shell: Extract<Operation, { type: 'shell' }>,
  _cwd: string,
): Promise<void> {
  prediction.unknown(`run a ${shell.dialect} command`);
}
