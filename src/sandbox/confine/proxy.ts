// A bundle of its own, loaded at a sandbox's first connection: most commands make none.
import type { Server } from 'node:http';
import { matchesDomainPattern } from '@anthropic-ai/sandbox-runtime/dist/sandbox/domain-pattern.js';
import { createHttpProxyServer } from '@anthropic-ai/sandbox-runtime/dist/sandbox/http-proxy.js';
import {
  canonicalizeHost,
  isValidHost,
  resolveParentProxy,
} from '@anthropic-ai/sandbox-runtime/dist/sandbox/parent-proxy.js';
import { createResolvedAddressGuard } from '@anthropic-ai/sandbox-runtime/dist/sandbox/resolved-address-guard.js';
import type { Permit } from './permit';

/** An HTTP proxy to the permit's hosts. A name that resolves to this machine or a metadata service is refused too. */
export function createProxy({ hosts, parentProxy }: Permit, refused: (host: string) => void): Server {
  const guard = createResolvedAddressGuard({ allowedDomains: hosts });
  return createHttpProxyServer({
    filter(_port, name) {
      const host = isValidHost(name) ? canonicalizeHost(name) : undefined;
      if (host === undefined) return false;
      const allowed = hosts.some((pattern) => matchesDomainPattern(host, pattern));
      if (!allowed) refused(host);
      return allowed;
    },
    lookupFor: (port) => guard.lookupFor(port),
    parentProxy: resolveParentProxy(parentProxy),
  });
}
