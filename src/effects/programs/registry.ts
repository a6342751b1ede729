import { GIT_PROGRAMS } from '../git/programs';
import { GUARD_PROGRAMS } from '../guard/programs';
import { WINDOWS_SHELLS } from '../shell/windows/programs';
import { FILE_PROGRAMS } from './files';
import { INTERPRETER_PROGRAMS } from './interpreters';
import type { Program } from './program';
import { SHELL_PROGRAMS } from './shells';
import { TOOLCHAIN_PROGRAMS } from './toolchain';
import { UTILITY_PROGRAMS } from './utilities';
import { WRAPPER_PROGRAMS } from './wrappers';
import { XARGS_PROGRAMS } from './xargs';

/** The interpreters come after the toolchain, to which they hand what `bun` and `deno` do besides running code. */
const PROGRAMS = new Map(
  [
    UTILITY_PROGRAMS,
    FILE_PROGRAMS,
    GIT_PROGRAMS,
    TOOLCHAIN_PROGRAMS,
    WRAPPER_PROGRAMS,
    XARGS_PROGRAMS,
    SHELL_PROGRAMS,
    WINDOWS_SHELLS,
    INTERPRETER_PROGRAMS,
    GUARD_PROGRAMS,
  ].flatMap((table) => Object.entries(table)),
);

/** Also finds a program under a name with its version: `python3.12`, `pip3`, `gcc-14`. */
export function programNamed(name: string): Program | undefined {
  return PROGRAMS.get(name) ?? PROGRAMS.get(name.replace(/(?<![\d.])-?\d[\d.]*$/, ''));
}
