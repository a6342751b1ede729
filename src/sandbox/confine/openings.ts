import fs from 'node:fs';
import path from 'node:path';
import * as z from 'zod';
import { attempt } from '../../workspace/disk';
import { replaceWhole, textOf } from './places';

/** What the user has opened in the sandbox of one project. */
export const Openings = z.object({
  ports: z.array(z.int().min(1).max(65535)).default([]),
  hosts: z.array(z.string()).default([]),
  /** Absolute paths of files and folders. */
  reads: z.array(z.string()).default([]),
  writes: z.array(z.string()).default([]),
  /** Commands that run with no sandbox, with any further arguments. */
  commands: z.array(z.string()).default([]),
});
export type Openings = z.infer<typeof Openings>;

const OpeningsFile = z.object({ version: z.literal(1), workspaces: z.record(z.string(), Openings) });

const fileIn = (writHome: string) => path.join(writHome, 'openings.json');

/** A file that cannot be read opens nothing. */
function readAll(writHome: string): Map<string, Openings> {
  const stored = attempt(() => OpeningsFile.parse(JSON.parse(textOf(fileIn(writHome)))));
  return new Map(Object.entries(stored?.workspaces ?? {}));
}

export function readOpenings({ writHome, root }: { writHome: string; root: string }): Openings {
  return readAll(writHome).get(root) ?? Openings.parse({});
}

export function saveOpenings({ writHome, root }: { writHome: string; root: string }, openings: Openings): void {
  const workspaces = Object.fromEntries(readAll(writHome).set(root, openings));
  fs.mkdirSync(writHome, { recursive: true, mode: 0o700 });
  replaceWhole(fileIn(writHome), `${JSON.stringify({ version: 1, workspaces }, null, 2)}\n`, 0o600);
}

export function isOpened(words: readonly string[], commands: readonly string[]): boolean {
  return commands.some((command) => `${words.join(' ')} `.startsWith(`${command} `));
}
