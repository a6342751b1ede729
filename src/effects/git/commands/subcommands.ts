import type { SubcommandTable } from '../step';
import { BRANCHES } from './branches';
import { CLEAN } from './clean';
import { COMMIT } from './commit';
import { CONFIGURING } from './configuring';
import { FETCHING_COMMANDS } from './fetching';
import { MERGING } from './merging';
import { PATCHES } from './patches';
import { PUSH } from './push';
import { REPLAYING } from './replaying';
import { RESET } from './reset';
import { STAGING } from './staging';
import { STASH } from './stash';
import { SWITCHING } from './switching';
import { UPKEEP } from './upkeep';
import { WORKTREES } from './worktrees';

export const SUBCOMMANDS: SubcommandTable = {
  ...STAGING,
  ...COMMIT,
  ...SWITCHING,
  ...RESET,
  ...CLEAN,
  ...STASH,
  ...BRANCHES,
  ...MERGING,
  ...REPLAYING,
  ...PATCHES,
  ...FETCHING_COMMANDS,
  ...PUSH,
  ...CONFIGURING,
  ...WORKTREES,
  ...UPKEEP,
};
