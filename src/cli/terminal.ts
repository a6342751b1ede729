import { visible } from '../model/text';
import { EditorClient } from '../protocol/editor-client';
import { locations } from '../protocol/locations';
import { ensureService } from '../protocol/service-control';

/** Prints lines for a person. Text from agents and tools cannot move the cursor or restyle the terminal. */
export function print(...lines: string[]): void {
  for (const line of lines) console.log(visible(line));
}

/** The Swedish form is the ISO one, in local time. */
export const timeOf = (at: number): string => new Date(at).toLocaleString('sv');

export function printJson(value: unknown): void {
  console.log(JSON.stringify(value));
}

/** The service is the only writer of state, so commands that change it go through there. */
export async function service(): Promise<EditorClient> {
  const where = locations();
  await ensureService(where);
  return new EditorClient(where);
}
