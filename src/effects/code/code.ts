import type { Data } from '../data';
import type { Call, Outcome } from '../programs/program';
import { isReadable, reportUnreadable } from '../shell/unreadable';

export type Language = 'python' | 'javascript' | 'ruby' | 'perl' | 'php';

export async function predictCode(
  call: Call,
  language: Language,
  code: Data,
  { file }: { args: readonly Data[]; file?: string },
): Promise<Outcome> {
  if (!isReadable(code)) reportUnreadable(call.prediction, code, language);
  else if (!file) call.prediction.unknown(`run ${language} code`);
  call.prediction.inexact(`${language} code may change files`);
  return {};
}
