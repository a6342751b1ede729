import { rules } from '@secretlint/secretlint-rule-preset-recommend';
import { memoized } from '../../model/recent';

/** Files at the top of a workspace that hold its secrets, and the committed examples of them. */
export const SETTINGS_FILE = /^(?:\.env(?:\..+)?|.+\.env|\.envrc|\.dev\.vars|\.npmrc|\.pypirc|\.netrc)$/i;
export const TEMPLATE = /(?:^|[._-])(?:example|sample|template|dist|defaults?)(?:$|\.)/i;

const ASSIGNMENT = /(?<![\w.-])([\w.-]+)["']?[ \t]*[=:][ \t]*(?:"([^"\n]*)"|'([^'\n]*)'|([^\s,;]+))/g;
const NETRC_PASSWORD = /\bpassword[ \t]+(\S+)/g;
const URL_PASSWORD = /:\/\/[^\s/:@]*:([^\s/@]+)@/g;

const SECRET_NAME = /secret|token|pass(?:w|phrase|$|_)|pwd$|key(?:$|_)|credential|auth$|salt|dsn|webhook/i;
const PUBLIC_NAME = /public|publishable|_(?:id|name|path|file|dir|type|ttl|expiry)$|(?<!webhook)_ur[il]$/i;

/** The values of the settings whose names say that they are secret, and the passwords inside URLs. */
export function secretSettings(text: string): string[] {
  const named = [...text.matchAll(ASSIGNMENT)]
    .filter(([, name = '']) => SECRET_NAME.test(name) && !PUBLIC_NAME.test(name))
    .map(([, , ...values]) => values.find((value) => value !== undefined) ?? '');
  const passwords = [...text.matchAll(NETRC_PASSWORD)].map(([, password = '']) => password);
  return [...named, ...passwords, ...urlPasswords(text)].filter(isDistinctive);
}

export function urlPasswords(text: string): string[] {
  return [...text.matchAll(URL_PASSWORD)].map(([, password = '']) => password);
}

/** `postgres` or `change-me` would be found in half of all texts, and `${TOKEN}` or a path only points at a secret. */
export function isDistinctive(value: string): boolean {
  if (value.length < 8 || /^(?:[$<{]|[.~]?\/[a-z]+\/|\[secret )/.test(value)) return false;
  return value.length >= 24 || !/^(?:[a-z_-]+|[A-Z_]+|[\d.]{1,11})$/.test(value);
}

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
  return reported.filter((found) => typeof found === 'string' && text.includes(found));
}
