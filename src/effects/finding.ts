import type { Effect } from '../model/effect';
import type { Field, FieldType } from '../model/field';
import type { Data } from './data';

/** An effect as an adapter reports it. */
export type Finding = Omit<Effect, 'fields'> & Partial<Pick<Effect, 'fields'>>;

export function protectedField(type: FieldType, value: string, inWorkspace = false): Field {
  return { name: type, type, value, role: 'protected', ...(inWorkspace && { inWorkspace }) };
}

/** A ref, under the name that messages give it. */
export function refField(name: 'branch' | 'tag' | 'ref', value: string, inWorkspace = false): Field {
  return { ...protectedField('ref', value, inWorkspace), name };
}

export function opaqueField(name: string, { text }: Data): Field {
  return { name, type: 'text', value: text, role: 'opaque' };
}
