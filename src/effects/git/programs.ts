import type { ProgramTable } from '../programs/program';

export const GIT_PROGRAMS: ProgramTable = {};
