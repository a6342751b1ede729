import * as z from 'zod';
import { remember } from '../../model/recent';
import { tail } from '../files';
import { jsonIn } from '../tools';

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
  remember(origins, turn, origin, REMEMBERED_TURNS);
  return origin !== 'human' && origin !== 'sdk';
}

function originIn(transcript: string, turn: string): string | undefined {
  return tail(transcript)
    .split('\n')
    .filter((line) => line.includes('"turnOrigin"'))
    .map((line) => jsonIn(line, Row))
    .find((row) => row?.promptId === turn)?.turnOrigin;
}
