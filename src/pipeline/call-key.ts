import type { CallKey } from '../ledger/leases';
import type { Action, Operation } from '../model/action';
import { digest, fingerprint } from '../model/digest';

/** An operation can hold a whole file, and each step asks for its key. */
const digests = new WeakMap<Operation, string>();

export function callKeyOf({ principal, call, operation }: Action): CallKey {
  const known = digests.get(operation) ?? digestOf(operation);
  digests.set(operation, known);
  return { principal, call, operation: known };
}

/** Only a tool's own input is in the order that a host gave it, which may differ between a proposal and its result. */
export function digestOf(operation: Operation): string {
  return 'input' in operation || 'args' in operation ? digest(operation) : fingerprint(operation);
}
