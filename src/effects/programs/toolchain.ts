import type { ProgramTable } from './program';

export const TOOLCHAIN_PROGRAMS: ProgramTable = {};
