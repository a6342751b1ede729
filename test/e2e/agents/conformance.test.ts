import { describe } from 'vitest';
import { startAgent } from './support/agent';
import { CLIS } from './support/clis';
import { conformance } from './support/conformance';

describe.runIf(process.platform === 'linux').each(Object.keys(CLIS))('%s', (host) => {
  conformance((machine, root, options) => startAgent(machine, root, host, options));
});
