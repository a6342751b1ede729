import type { CallKey } from '../ledger/leases';
import type { Action, Operation } from '../model/action';
import { digest } from '../model/digest';

/** An operation can hold a whole file, and each step asks for its key. */
const digests = new WeakMap<Operation, string>();

export function callKeyOf({ principal, call, operation }: Action): CallKey {
  const known = digests.get(operation) ?? digest(operation);
  digests.set(operation, known);
  return { principal, call, operation: known };
}
