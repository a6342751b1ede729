import { GIT_PROGRAMS } from '../git/programs';
import { GUARD_PROGRAMS } from '../guard/programs';
import { FILE_PROGRAMS } from './files';
import type { Program } from './program';
import { TOOLCHAIN_PROGRAMS } from './toolchain';

const PROGRAMS = new Map(
  Object.entries({ ...FILE_PROGRAMS, ...GIT_PROGRAMS, ...TOOLCHAIN_PROGRAMS, ...GUARD_PROGRAMS }),
);

export function programNamed(name: string): Program | undefined {
  return PROGRAMS.get(name);
}
