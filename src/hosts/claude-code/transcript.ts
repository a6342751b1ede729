import fs from 'node:fs';
import * as z from 'zod';
import { jsonIn } from '../tools';

const TAIL_BYTES = 2 << 20;
const REMEMBERED_TURNS = 200;
const Row = z.object({ promptId: z.string(), turnOrigin: z.string() });

const origins = new Map<string, string>();

/**
 * Whether something other than a person began this turn. A scheduled prompt looks typed to the prompt hook: only the
 * transcript tells, and its row is written after that hook.
 */
export function isUntyped(transcript: string, turn: string): boolean {
  const origin = origins.get(turn) ?? originIn(transcript, turn);
  if (origin === undefined) return false;
  if (origins.size > REMEMBERED_TURNS) origins.clear();
  origins.set(turn, origin);
  return origin !== 'human' && origin !== 'sdk';
}

function originIn(transcript: string, turn: string): string | undefined {
  return tail(transcript)
    .split('\n')
    .filter((line) => line.includes('"turnOrigin"'))
    .map((line) => jsonIn(line, Row))
    .find((row) => row?.promptId === turn)?.turnOrigin;
}

/** The end of a transcript. Empty where it cannot be read. */
export function tail(file: string): string {
  let descriptor: number | undefined;
  try {
    descriptor = fs.openSync(file, fs.constants.O_RDONLY | fs.constants.O_NONBLOCK);
    const { size } = fs.fstatSync(descriptor);
    const bytes = Buffer.allocUnsafe(Math.min(size, TAIL_BYTES));
    return bytes.toString('latin1', 0, fs.readSync(descriptor, bytes, 0, bytes.length, size - bytes.length));
  } catch {
    return '';
  } finally {
    if (descriptor !== undefined) fs.closeSync(descriptor);
  }
}
