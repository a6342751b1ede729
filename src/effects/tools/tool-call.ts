import type { Operation } from '../../model/action';
import type { Prediction } from '../prediction';

/** `calledAs` is the host's name for the tool, which policies use. */
export async function predictToolCall(
  prediction: Prediction,
  calledAs: string,
  _tool: Extract<Operation, { type: 'tool' }>,
): Promise<void> {
  prediction.unknown(`call ${calledAs}`);
}
