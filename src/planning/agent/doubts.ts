import type { Effect } from '../../model/effect';
import type { Doubt } from '../../model/plan';
import { type Certificate, describeCertificate } from './selection';

export const protectedValues = (effects: readonly Effect[]): string[] =>
  effects.flatMap(({ fields }) => fields.filter(({ role }) => role === 'protected').map(({ value }) => value));

/** The values that the raw branch did not arrive at as well. `raw` is absent where it gave no usable answer. */
export function divergences(values: readonly string[], raw: readonly string[] | undefined): Doubt[] {
  const why = raw
    ? 'With the quarantined text in view, the model chose otherwise.'
    : 'With the quarantined text in view, the model gave no usable answer.';
  return values.filter((value) => !raw?.includes(value)).map((value) => ({ value, why, settledByWitness: true }));
}

/** The members of a ranked list that did not come first. A witness that they are on the list says nothing of that. */
export function alsoRans(values: readonly string[], certificates: readonly Certificate[]): Doubt[] {
  return certificates.flatMap((certificate) =>
    values
      .filter((value) => certificate.candidates.flat().includes(value) && !certificate.selected?.includes(value))
      .map((value) => ({ value, why: describeCertificate(certificate), settledByWitness: false })),
  );
}
