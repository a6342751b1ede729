import { GIT_PROGRAMS } from '../git/programs';
import { GUARD_PROGRAMS } from '../guard/programs';
import { WINDOWS_SHELLS } from '../shell/windows/programs';
import { ARCHIVERS } from './files/archives';
import { awk } from './files/awk';
import { CONVERTERS } from './files/converters';
import { COPIERS, rename } from './files/copy';
import { CREATORS } from './files/create';
import { find } from './files/find';
import { ACCESS_PROGRAMS } from './files/modes';
import { patch } from './files/patch';
import { READER_PROGRAMS } from './files/readers';
import { REMOVERS } from './files/remove';
import { REPORTER_PROGRAMS } from './files/reporters';
import { SEARCH_PROGRAMS } from './files/search';
import { sed } from './files/sed';
import { INTERPRETER_PROGRAMS } from './interpreters';
import type { Program, ProgramTable } from './program';
import { SHELL_PROGRAMS } from './shells';
import { TOOLCHAIN_PROGRAMS } from './toolchain';
import { UTILITY_PROGRAMS } from './utilities';
import { WRAPPER_PROGRAMS } from './wrappers';
import { XARGS_PROGRAMS } from './xargs';

const FILE_PROGRAMS: ProgramTable = {
  ...READER_PROGRAMS,
  ...REPORTER_PROGRAMS,
  ...SEARCH_PROGRAMS,
  ...REMOVERS,
  ...COPIERS,
  ...CREATORS,
  ...ACCESS_PROGRAMS,
  ...ARCHIVERS,
  ...CONVERTERS,
  rename,
  patch,
  find,
  sed,
  gsed: sed,
  awk,
  gawk: awk,
  mawk: awk,
  nawk: awk,
};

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
