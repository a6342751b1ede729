import type { Origin } from '../../model/origin';
import { unresolved } from '../data';

export { isSecretName } from '../../catalog/secret-values';

export function secretVariable(name: string): Origin {
  return { kind: 'command', name: `the variable ${name}`, secret: true };
}

export const WHOLE_ENVIRONMENT: Origin = { kind: 'command', name: "the shell's environment", secret: true };

/** What `env` prints, one variable a line. */
export const ENVIRONMENT_LISTING = unresolved('', [WHOLE_ENVIRONMENT]);
