import path from 'node:path';
import type { Writes } from '../../catalog/runs-later';
import type { History } from '../../model/history';
import { isKept, keptAtTop } from './locks';
import type { Permit } from './permit';
import { textOf } from './places';
import type { Server } from './registries';
import { LOCKFILES, registriesIn, registriesOf } from './registries';

/** These intercept requests by their host, which a proxy in the environment changes. */
const HTTP_MOCKS = /"(nock|msw|@pollyjs\/core)"\s*:/;

/** What one program may do beyond the plain sandbox. */
export interface Allowance {
  writes: Writes;
  /** Where its script sends requests. They have been judged with the rest of the command. */
  servers: Server[];
}

/** Fits one session's permits to what each program needs. */
export class PermitWriter {
  private readonly vouched = new Map<string, string>();
  private readonly locked = new Map<string, Server[]>();

  /** `base` has what all programs of the command share. Its `readOnly` is the nested files that run later. */
  permitFor(program: string, { writes, servers }: Allowance, base: Permit, history: History): Permit {
    const { home, roots } = base;
    const [root = ''] = roots;
    // uv brings its environment up to date before it runs anything.
    const installs = writes === 'manifests' || program === 'uv';
    // Read before this session's first confined code runs, which could write a host into one.
    const locked = LOCKFILES.flatMap((name) => this.lockedIn(path.join(root, name), history));
    const reached = [
      ...servers,
      ...registriesOf({ home, root }, process.env, (file, text) => this.isVouchedFor(file, text)),
      ...(installs ? locked : []),
    ];
    return {
      ...base,
      programs: [program],
      readOnly: [
        ...roots.flatMap((top) => keptAtTop(top, writes)),
        ...base.readOnly.filter((file) => isKept(file, writes)),
      ],
      reserved: writes === 'settings' ? [] : base.reserved,
      hosts: [...base.hosts, ...reached.filter((server) => typeof server === 'string')],
      ports: [...base.ports, ...reached.filter((server) => typeof server === 'number')],
      proxied: installs || servers.length > 0 || !HTTP_MOCKS.test(textOf(path.join(root, 'package.json'))),
    };
  }

  /** A project's settings count as they were before this session first ran confined code. */
  private isVouchedFor(file: string, text: string): boolean {
    if (!this.vouched.has(file)) this.vouched.set(file, text);
    return this.vouched.get(file) === text;
  }

  /** A lockfile counts as it was before an agent changed it, in this session or in an exposed one. */
  private lockedIn(file: string, history: History): Server[] {
    const predates = !history.changedSinceStart(file) && !history.label(file);
    if (!this.locked.has(file)) this.locked.set(file, predates ? registriesIn(file) : []);
    return this.locked.get(file) ?? [];
  }
}
