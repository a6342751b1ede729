import { addressOf, isLoopback } from '../../model/address';

/** What a permit opens for a URL: a port of this machine's loopback, or a host. */
export type Destination = number | string;

export function destinationOf(url: string): Destination | undefined {
  const address = /^https?:/.test(url) && URL.canParse(url) ? addressOf(url) : undefined;
  if (!address) return undefined;
  return isLoopback(address) ? Number(address.port) || (address.plain ? 80 : 443) : new URL(url).hostname;
}
