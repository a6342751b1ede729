import fs from 'node:fs';
import path from 'node:path';
import * as z from 'zod';
import { blobId, digest } from '../../model/digest';
import { attempt } from '../../workspace/disk';
import { statOf } from '../../workspace/snapshots/files';

/** What is at a path. Unlike a delta's states, it knows folders, all permissions and a file's time. */
const Node = z.discriminatedUnion('type', [
  z.strictObject({ type: z.literal('file'), blob: z.string(), permissions: z.int(), modified: z.number() }),
  z.strictObject({ type: z.literal('symlink'), target: z.string() }),
  z.strictObject({ type: z.literal('directory'), permissions: z.int() }),
]);
export type Node = z.infer<typeof Node>;

/** The change of one path. In a list of steps, a folder comes before all that is in it. */
export const Step = z.strictObject({ path: z.string(), before: Node.nullable(), after: Node.nullable() });
export type Step = z.infer<typeof Step>;

/** A path that a command looked at, and how it stood. */
export const Premise = z.strictObject({ path: z.string(), listed: z.boolean(), stamp: z.string() });
export type Premise = z.infer<typeof Premise>;

/** It follows no link in the last part of the path. `keep` is given a file's bytes, and returns their id. */
export function nodeAt(file: string, keep: (bytes: Buffer) => string = blobId): Node | null {
  const stat = statOf(file);
  if (!stat) return null;
  const permissions = stat.mode & 0o7777;
  if (stat.isSymbolicLink()) return { type: 'symlink', target: fs.readlinkSync(file) };
  if (stat.isDirectory()) return { type: 'directory', permissions };
  if (!stat.isFile()) throw new Error(`${path.basename(file)} is a pipe, a socket or a device`);
  return { type: 'file', blob: keep(fs.readFileSync(file)), permissions, modified: stat.mtimeMs };
}

/** All of it but a file's time. */
export function essenceOf(node: Node | null): string {
  return JSON.stringify(node, ['type', 'blob', 'target', 'permissions']);
}

export function sameNode(one: Node | null, other: Node | null): boolean {
  return essenceOf(one) === essenceOf(other);
}

/** Of a folder that was not listed, only its being there matters. */
export function stampAt(file: string, listed: boolean): string {
  const stat = statOf(file);
  if (!stat) return 'missing';
  if (!stat.isDirectory()) return [stat.ino, stat.size, stat.mtimeMs, stat.ctimeMs].join();
  return listed ? digest(attempt(() => fs.readdirSync(file).sort()) ?? null) : 'folder';
}

export function firstBroken(premises: readonly Premise[]): Premise | undefined {
  return premises.find(({ path: file, listed, stamp }) => stampAt(file, listed) !== stamp);
}
