import { AGENT_PROGRAMS } from './agents';
import { CLIENT_PROGRAMS } from './databases/clients';
import { MIGRATION_PROGRAMS } from './databases/migrations';
import { DEV_PROGRAMS } from './dev-tools';
import { FORGE_PROGRAMS } from './forge/gh';
import { CLOUD_PROGRAMS } from './infra/cloud';
import { CLUSTER_PROGRAMS } from './infra/clusters';
import { DOCKER_PROGRAMS } from './infra/docker';
import { HTTP_PROGRAMS } from './network/http';
import { REMOTE_PROGRAMS } from './network/remote';
import { COMPILED_PROGRAMS } from './packages/compiled';
import { NODE_PROGRAMS } from './packages/node';
import { PYTHON_PROGRAMS } from './packages/python';
import type { ProgramTable } from './program';
import { PROCESS_PROGRAMS, SYSTEM_PROGRAMS } from './system';
import { TASK_PROGRAMS } from './tasks/runners';

export const TOOLCHAIN_PROGRAMS: ProgramTable = {
  ...DEV_PROGRAMS,
  ...NODE_PROGRAMS,
  ...PYTHON_PROGRAMS,
  ...COMPILED_PROGRAMS,
  ...TASK_PROGRAMS,
  ...FORGE_PROGRAMS,
  ...HTTP_PROGRAMS,
  ...REMOTE_PROGRAMS,
  ...DOCKER_PROGRAMS,
  ...CLUSTER_PROGRAMS,
  ...CLOUD_PROGRAMS,
  ...CLIENT_PROGRAMS,
  ...MIGRATION_PROGRAMS,
  ...SYSTEM_PROGRAMS,
  ...PROCESS_PROGRAMS,
  ...AGENT_PROGRAMS,
};
