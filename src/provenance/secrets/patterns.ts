import { rules } from '@secretlint/secretlint-rule-preset-recommend';
import { remember } from '../../model/recent';

type Rule = (typeof rules)[number];
type RuleContext = Parameters<Rule['create']>[0];
type Source = Parameters<NonNullable<ReturnType<Rule['create']>['file']>>[0];

/** Every token that the rules know has one of these, and most text has none. */
const WORTH_SCANNING = /(?<![\w-])[\w-]{20}|:\/\/[^\s/@]+@|PRIVATE KEY/;
const DIGEST = /^[\da-f-]+$/;

/** A path or a command stands several times in one decision, and again in the next. */
const cleared = new Map<string, true>();
const MOST_CLEARED = 200;
const LONGEST_CLEARED = 500;

let reported: string[] = [];

// The rules are called directly: secretlint's own runner keeps a profile of every run, which a service cannot afford.
// A rule hands what it found to its message, and only there is it exact.
const context = {
  createTranslator: () => (_message: string, found: object) => Object.values(found ?? {}),
  report: ({ message }: { message: string[] }) => reported.push(...message),
} as unknown as RuleContext;

// The comment filter would let the scanned text switch the scan off.
const scanners = rules
  .filter(({ meta }) => !meta.id.endsWith('filter-comments'))
  .map((rule) => rule.create(context, {}));

/** The tokens, keys and connection strings in a text that have a well-known form. */
export function patternedSecrets(text: string): string[] {
  if (!WORTH_SCANNING.test(text) || DIGEST.test(text) || cleared.has(text)) return [];
  reported = [];
  const source = { content: text, filePath: 'text', ext: '' } as Source;
  for (const scanner of scanners) void scanner.file?.(source);
  if (reported.length === 0 && text.length <= LONGEST_CLEARED) remember(cleared, text, true, MOST_CLEARED);
  return reported.filter((found) => typeof found === 'string' && text.includes(found));
}
