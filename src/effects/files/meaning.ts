import type { Finding, Prediction } from '../prediction';
import type { FileTextChange } from './file-text-change';

/** What a change means beyond its bytes: dependencies, and files that run or instruct later. */
export async function meaningOf(_change: FileTextChange, _prediction: Prediction): Promise<Finding[]> {
  return [];
}
