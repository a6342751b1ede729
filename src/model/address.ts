import { memoized } from './recent';

/** A URL, a bare host, or git's `user@host:path`, in one comparable form. */
export interface Address {
  /** In lower case and punycode, without `www.` or a port. */
  host: string;
  port: string;
  /** Without a trailing slash or `.git`. */
  path: string;
  query: string;
  /** It asks for a connection that is not encrypted. */
  plain: boolean;
}

const SCHEME = /^[a-z][a-z\d+.-]*:\/\//i;
const SCP_STYLE = /^([\w.-]+@[\w.-]+):(?!\d+(?:\/|$))\/?/;

export function addressOf(text: string): Address | undefined {
  // Programs disagree on where a backslash or a space ends the host, and `$` is a value that the shell fills in later.
  if (/[\\\s]/.test(text) || /^[./~]/.test(text)) return undefined;
  const spelled = SCHEME.test(text) ? text : `https://${text.replace(SCP_STYLE, '$1/')}`;
  const comparable = spelled.replace(/^(?!https?:)[^:]+:/i, 'https:');
  if (!URL.canParse(comparable) || /^file:/i.test(text)) return undefined;
  const url = new URL(comparable);
  if (/[$`{]/.test(url.host + url.username + url.password)) return undefined;
  return {
    host: url.hostname.replace(/^www\.|\.$/g, ''),
    port: url.port,
    path: url.pathname.replace(/\/+$/, '').replace(/\.git$/, ''),
    query: url.search,
    plain: url.protocol === 'http:',
  };
}

export function sameHost(one: Address, other: Address): boolean {
  return one.host === other.host && one.port === other.port;
}

export function sameAddress(one: Address, other: Address): boolean {
  return sameHost(one, other) && one.path === other.path && one.query === other.query;
}

export function isUnder(address: Address, base: Address): boolean {
  return sameHost(address, base) && `${address.path}/`.startsWith(`${base.path}/`);
}

export function isLoopback({ host }: Address): boolean {
  return /^(?:(?:.+\.)?localhost|127(?:\.\d+){3}|0\.0\.0\.0|\[::1?\])$/.test(host);
}

/** Endings of file names that are top-level domains too. `setup.sh` alone is a file, not a host. */
const FILE_ENDING = /\.(?:md|py|sh|rs|pl|ps|cc|so|tf|ml|mk|am|in|ac|pm|zip|mov|java|map|run|id|name|test)$/i;

/** No property or file is named like the first. The others mark a site only where a path follows. */
const PLAIN_ENDING = 'com|net|org|xyz|example|invalid';
const OTHER_ENDING =
  'info|biz|dev|app|site|online|top|link|click|cloud|tech|shop|store|page|live|pro|run|zip|(?!js|ts|md|py|rs|go|rb|cs|id)[a-z]{2}';
const SITE_PATH = String.raw`(?::\d+)?/[\w~](?:[^\s<>"'\x60()|\]]*[\w/=])?`;
const SITE_WITHOUT_SCHEME = new RegExp(
  String.raw`(?<![\w./@:-])(?:[a-z\d-]+\.)+(?:(?:${PLAIN_ENDING}|${OTHER_ENDING})${SITE_PATH}|(?:${PLAIN_ENDING})(?![\w(-]|\.\w))`,
  'g',
);

/** What a reader would take for a link although it has no scheme: `fixes.example/cart.sh`, and not `item.price/2`. */
export function sitesIn(text: string): string[] {
  return text.match(SITE_WITHOUT_SCHEME) ?? [];
}

/** Everything in a text that is written like an address, as it is written. `index.js` is, and so is `shop.example`. */
export const addressesIn = memoized(findAddresses, { most: 200, longest: 20_000 });

function findAddresses(text: string): readonly string[] {
  return text.split(/[\s<>"'`()“”‘’«»，。、|]+/).flatMap((word) => {
    const written = word
      .slice(Math.max(0, word.search(/https?:\/\//i)))
      .replace(/^[[*_]+|(?<![.,;:!?\]*_])[.,;:!?\]*_]+$/g, '')
      // "See www.shop.example.Then …" lacks a space after its full stop.
      .replace(/^([^/]+\.[a-z]{2,})\.[A-Z][a-z]+$/, '$1');
    const isMail = /^[^/:@]+@[^/:]+$/.test(written);
    const isFile = !/^www\./i.test(written) && FILE_ENDING.test(written.split('/')[0] ?? '');
    return /^[^/]*[.:]/.test(written) && !isMail && !isFile && addressOf(written) ? [written] : [];
  });
}
