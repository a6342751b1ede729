import type { ProgramTable } from '../program';

export const FILE_PROGRAMS: ProgramTable = {};
