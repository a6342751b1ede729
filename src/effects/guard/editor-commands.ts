import type { Prediction } from '../prediction';

export function predictEditorCommand(prediction: Prediction, command: { id: string; args: unknown }): void {
  prediction.unknown(`run the editor command ${command.id}`);
}
