import path from 'node:path';
import { afterAll } from 'vitest';
import { meaningOf } from '../../../src/effects/formats/meaning';
import { Prediction } from '../../../src/effects/prediction';
import { openWorkspace } from '../../../src/workspace/disk';
import { historyWith, NO_TRUST } from '../../support/analysis';
import { openMachine } from '../../support/machine';

/** What changes of files mean in a repository that holds `files`. Null is no file, and undefined is unknown content. */
export function meaningsIn(files = {}) {
  const machine = openMachine(afterAll);
  const root = machine.repository({ files });
  const findings = (file, before, after) => {
    const context = { workspace: openWorkspace(machine.places(root)), history: historyWith(), trust: NO_TRUST };
    const absolute = file.startsWith('~/') ? path.join(machine.home, file.slice(2)) : path.join(root, file);
    const change = { path: absolute, shown: file, before: async () => before, after: async () => after };
    return meaningOf(change, new Prediction(context));
  };
  /** Each finding in short: `topic verb target`, then its fields. A declared value is in brackets. */
  const brief = async (file, before, after) =>
    (await findings(file, before, after))
      .map(({ topic, verb, target, fields = [] }) =>
        [
          ...(topic ? [topic, verb ?? 'unreadable', target] : []),
          ...fields.map(({ type, value, inWorkspace }) => (inWorkspace ? `[${value}]` : `${type}=${value}`)),
        ]
          .filter(Boolean)
          .join(' '),
      )
      .join('; ');
  return { findings, brief };
}
