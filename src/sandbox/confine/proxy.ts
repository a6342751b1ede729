// A bundle of its own, loaded at a sandbox's first connection: most commands make none.
import type { Server } from 'node:http';
import type { PermittedRun } from './launch';
import { defaultRegistries } from './registries';
import {
  canonicalizeHost,
  createHttpProxyServer,
  createResolvedAddressGuard,
  isValidHost,
  matchesDomainPattern,
  resolveParentProxy,
} from './runtime';

/** An HTTP proxy to the permit's hosts. A name that resolves to this machine or a metadata service is refused too. */
export function createProxy({ permit, permits, key }: PermittedRun): Server {
  const { hosts, parentProxy } = permit;
  let defaults: Promise<string[]> | undefined;
  const guard = createResolvedAddressGuard({ allowedDomains: hosts });
  return createHttpProxyServer({
    async filter(_port, name) {
      const host = isValidHost(name) ? canonicalizeHost(name) : undefined;
      if (host === undefined) return false;
      const matches = (pattern: string) => matchesDomainPattern(host, pattern);
      if (hosts.some(matches)) return true;
      defaults ??= defaultRegistries(permit, permits);
      if ((await defaults).some(matches)) return true;
      permits.report(key, { type: 'host', value: host });
      return false;
    },
    lookupFor: (port) => guard.lookupFor(port),
    parentProxy: resolveParentProxy(parentProxy),
  });
}
