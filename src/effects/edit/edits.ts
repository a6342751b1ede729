import type { FileEdit, Principal } from '../../model/action';
import type { Prediction } from '../prediction';

export async function predictEdits(
  prediction: Prediction,
  edits: readonly FileEdit[],
  _cwd: string,
  host: Principal['host'],
): Promise<void> {
  prediction.unknown(`make ${edits.length} edits through ${host}`);
}
