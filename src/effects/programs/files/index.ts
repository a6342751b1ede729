import type { ProgramTable } from '../program';
import { ARCHIVERS } from './archives';
import { awk } from './awk';
import { CONVERTERS } from './converters';
import { COPIERS } from './copy';
import { CREATORS } from './create';
import { find } from './find';
import { ACCESS_PROGRAMS } from './modes';
import { patch } from './patch';
import { READER_PROGRAMS } from './readers';
import { REMOVERS } from './remove';
import { rename } from './rename';
import { REPORTER_PROGRAMS } from './reporters';
import { SEARCH_PROGRAMS } from './search';
import { sed } from './sed';

export const FILE_PROGRAMS: ProgramTable = {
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
