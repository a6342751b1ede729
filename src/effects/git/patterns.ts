import ignore, { type Ignore } from 'ignore';
import { TooComplex } from '../effort';

/** Each further star multiplies the time that a failing match takes. */
const MOST_STARS = 5;

/** Git's wildcards. They match slashes too, but with `:(glob)`, where only `**` does. */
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

/** A list of ignore rules, as in a `.gitignore`. Names are relative to its folder. */
export function ignoreRules(rules: string | readonly string[]): Ignore {
  return ignore({ ignorecase: false, allowRelativePaths: true }).add(rules);
}
