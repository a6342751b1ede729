import type { Origin } from '../../model/origin';
import { excerpt } from '../../model/text';
import type { Data } from '../data';
import { protectedField } from '../fields';
import type { Prediction } from '../prediction';

export function isDownload({ kind }: Origin): boolean {
  return kind === 'download' || kind === 'web';
}

export function isReadable(code: Data): boolean {
  return code.known && !code.origins.some(isDownload);
}

/** Reports code that would run although Writ cannot read it: a download, or text that is not known beforehand. */
export function reportUnreadable(prediction: Prediction, code: Data, language: string): void {
  const downloads = code.origins.filter(isDownload);
  if (downloads.length === 0)
    prediction.unknown(`run ${language} code that is not known until the command runs`, code.origins);
  for (const { url, name } of downloads) {
    prediction.report({
      kind: 'download.run',
      summary: `run code downloaded from ${excerpt(url ?? name)}`,
      fields: url ? [protectedField('url', url)] : [],
      carries: [...code.origins],
    });
    prediction.inexact('downloaded code may change anything');
  }
}
