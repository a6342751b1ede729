import type { ProgramTable } from '../programs/program';

export const GUARD_PROGRAMS: ProgramTable = {};
