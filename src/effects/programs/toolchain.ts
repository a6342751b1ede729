import { FORGE_PROGRAMS } from './forge/gh';
import { HTTP_PROGRAMS } from './network/http';
import { COMPILED_PROGRAMS } from './packages/compiled';
import { NODE_PROGRAMS } from './packages/node';
import { PYTHON_PROGRAMS } from './packages/python';
import type { ProgramTable } from './program';

export const TOOLCHAIN_PROGRAMS: ProgramTable = {
  ...NODE_PROGRAMS,
  ...PYTHON_PROGRAMS,
  ...COMPILED_PROGRAMS,
  ...FORGE_PROGRAMS,
  ...HTTP_PROGRAMS,
};
