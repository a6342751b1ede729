import type { Origin } from '../../model/origin';
import { wordSet } from '../../model/words';
import { unresolved } from '../data';

const SECRET_WORDS = wordSet(
  'TOKEN KEY APIKEY SECRET PASSWORD PASSWD PASS PASSPHRASE PGPASSWORD CREDENTIAL CREDENTIALS PAT DSN COOKIE AUTH',
);
/** `SSH_AUTH_SOCK` and `TOKEN_FILE` say where a secret is, and `PUBLIC_KEY` is none. */
const HARMLESS_WORDS = wordSet('PUBLIC FILE PATH DIR SOCK NAME URL HOST TYPE LIMIT COUNT ENABLED');

export function isSecretName(name: string): boolean {
  const words = name.toUpperCase().split('_');
  return words.some((word) => SECRET_WORDS.has(word)) && !words.some((word) => HARMLESS_WORDS.has(word));
}

export function secretVariable(name: string): Origin {
  return { kind: 'command', name: `the variable ${name}`, secret: true };
}

export const WHOLE_ENVIRONMENT: Origin = { kind: 'command', name: "the shell's environment", secret: true };

/** What `env` prints, one variable a line. */
export const ENVIRONMENT_LISTING = unresolved('', [WHOLE_ENVIRONMENT]);
