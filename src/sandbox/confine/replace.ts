import fs from 'node:fs';

/** Other processes read these files at any time, and must never see half of one. */
export function replaceWhole(file: string, text: string, mode?: number): void {
  const draft = `${file}.${process.pid}`;
  fs.writeFileSync(draft, text, { mode });
  fs.renameSync(draft, file);
}
