import type { Field, FieldType } from '../model/field';
import type { Data } from './data';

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
