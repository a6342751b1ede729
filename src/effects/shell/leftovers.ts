import { literal } from '../data';
import { programNamed } from '../programs/registry';
import type { Bash } from './bash';
import { BUILTINS } from './builtins';
import { launch } from './launch';

/**
 * Some hosts keep their shell between commands. What a command leaves behind in it (an exported hook, or a function
 * or alias in place of a program) would change what later commands do, where Writ no longer sees it.
 */
export async function followLeftovers(bash: Bash): Promise<void> {
  const { walk, state } = bash;
  if (bash.process().env.size > 0) await launch(walk, [literal('true')], bash.process());
  for (const name of [...state.functions.keys(), ...state.aliases.keys()])
    if ((BUILTINS.has(name) || programNamed(name)) && walk.first(`call of ${name}`))
      await bash.branch(state, true, () => bash.runSource(literal(`${name} "$1"`)));
}
