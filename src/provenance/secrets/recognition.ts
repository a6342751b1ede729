import { rules } from '@secretlint/secretlint-rule-preset-recommend';
import { memoized } from '../../model/recent';

/** For the output of a secret file or program: all that could be a value, whatever its name. */
export function maskValues(text: string): string {
  return text.replace(
    /^([ \t]*(?:\d+[\t→:])?(?:export )?["']?[\w.-]{1,60}["']?[ \t]*[=:](?=[^=\n]))?.+$/gm,
    '$1[secret]',
  );
}

type LintRule = (typeof rules)[number];
type RuleContext = Parameters<LintRule['create']>[0];
type LintSource = Parameters<NonNullable<ReturnType<LintRule['create']>['file']>>[0];

/** Every token that the rules know has one of these, and most text has none. */
const WORTH_SCANNING = /(?<![\w-])[\w-]{20}|:\/\/[^\s/@]+@|PRIVATE KEY/;
const DIGEST = /^[\da-f-]+$/;

/** Live keys of Stripe and Google, which those rules lack. */
const OTHER_TOKENS = /\b(?:[sr]k_live_[a-zA-Z\d]{20,}|whsec_[a-zA-Z\d]{30,}|GOCSPX-[\w-]{28})/g;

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
export function patternedSecrets(text: string): readonly string[] {
  return WORTH_SCANNING.test(text) && !DIGEST.test(text) ? scanOnce(text) : [];
}

/** A path or a command stands several times in one decision, and again in the next. */
const scanOnce = memoized(scan, { most: 100, longest: 4000 });

function scan(text: string): string[] {
  reported = [];
  const source = { content: text, filePath: 'text', ext: '' } as LintSource;
  for (const scanner of scanners) void scanner.file?.(source);
  return [...reported, ...(text.match(OTHER_TOKENS) ?? [])].filter(
    (found) => typeof found === 'string' && text.includes(found),
  );
}
