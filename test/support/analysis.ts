import { analyze } from '../../src/effects/analyze';
import { openWorkspace } from '../../src/workspace/disk';

export const NO_TRUST = { host: () => false, package: () => false, tool: () => undefined };

/** A session in which nothing has happened, but for what `overrides` says. */
export function historyWith(overrides = {}) {
  return {
    session: 'test',
    prompts: [],
    evidence: [],
    admitted: [],
    delegated: [],
    before: () => ({ admitted: 0, stopped: [] }),
    text: () => undefined,
    uses: () => 0,
    label: () => undefined,
    introduced: () => undefined,
    editedFrom: () => undefined,
    madeByAgent: () => false,
    writtenWith: () => [],
    displacedFrom: () => [],
    committedByAgent: () => false,
    writtenAt: () => undefined,
    changedSinceStart: () => false,
    ...overrides,
  };
}

/** What the adapters make of an operation, or of a bash command, in a folder of a test machine. Nothing is run. */
export function analyzeIn(machine, root, operation, { host = 'claude-code', cwd = root, ...context } = {}) {
  const action = {
    principal: { host, session: 'test' },
    cwd,
    tool: 'test',
    input: {},
    operation: typeof operation === 'string' ? { type: 'shell', dialect: 'bash', command: operation } : operation,
  };
  return analyze(action, {
    workspace: openWorkspace(machine.places(root)),
    history: historyWith(),
    trust: NO_TRUST,
    ...context,
  });
}
