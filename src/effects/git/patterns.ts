import { TooComplex } from '../effort';

/** Each further star multiplies the time that a failing match takes. */
const MOST_STARS = 5;

/** Git's wildcards. In a pathspec they match slashes too; in an ignore rule or with `:(glob)`, only `**` does. */
export function wildcard(pattern: string, { acrossFolders = true, ignoreCase = false } = {}): RegExp {
  const any = acrossFolders ? '.' : '[^/]';
  const plain = pattern.replace(/\*{3,}/g, '**');
  if ((plain.match(/\*+/g) ?? []).length > MOST_STARS)
    throw new TooComplex(`gives git a pattern with more than ${MOST_STARS} stars`);
  const source = plain.replace(/\*\*\/?|\[[!^]?[^\]]+\]|\\?./gs, (token) => {
    if (token.startsWith('**')) return token === '**' ? '.*' : acrossFolders ? '.*/' : '(?:.*/)?';
    if (token === '*') return `${any}*`;
    if (token === '?') return any;
    if (token.length > 2) return token.replace(/^\[!/, '[^');
    return token.slice(-1).replace(/[^\w]/, '\\$&');
  });
  return new RegExp(`^${source}$`, ignoreCase ? 'si' : 's');
}

/** Whether one of these ignore rules names the path or a folder around it. Negations are left out, so it is a guess. */
export function matchesIgnoreRule(rules: readonly string[], name: string): boolean {
  const parts = name.split('/');
  return rules.some((rule) => {
    const pattern = rule.trim().replace(/\/$/, '');
    if (!pattern || /^[#!]/.test(pattern)) return false;
    const matcher = wildcard(pattern.replace(/^\//, ''), { acrossFolders: false });
    return parts.some((part, depth) =>
      matcher.test(pattern.includes('/') ? parts.slice(0, depth + 1).join('/') : part),
    );
  });
}
