import type { Data } from '../../data';
import type { Bash } from '../bash';
import type { Flow } from '../state';

/** A command that works on the shell itself. `run` runs other words as a builtin or a program. */
export type Builtin = (
  bash: Bash,
  args: readonly Data[],
  run: (words: readonly Data[]) => Promise<Flow>,
) => Flow | Promise<Flow>;

export type BuiltinTable = Readonly<Record<string, Builtin>>;
