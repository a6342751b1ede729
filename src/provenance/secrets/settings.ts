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
