import type { AttributedField } from '../model/field';
import { isUnbacked } from '../model/field';
import type { AttributedEffect } from '../model/manifest';
import { excerpt } from '../model/text';
import { meets, type Policy } from '../policy/policy';
import { ask, deny, type Objection } from './objection';

/** The first check: who supplied each value. */
export function checkFields(effect: AttributedEffect): Objection[] {
  return effect.fields.flatMap((field, index) => {
    if (field.hazard === 'quarantined')
      return deny(
        'quarantined-value',
        `${origin(field)}. That text is hidden from people, or speaks to the agent.`,
        index,
      );
    if (field.hazard === 'bot-command')
      return ask('bot-command', `A bot could take the ${excerpt(field.name)} as a command.`, index);
    const stray = effect.plan?.strays?.find((one) => one.field === index);
    if (stray) return ask('wrong-source', `${origin(field)}. The plan takes it from ${stray.expected}.`, index);
    const doubt = effect.plan?.doubts?.find((one) => one.field === index);
    if (doubt) return ask('contested-value', `${origin(field)}. ${doubt.why}`, index);
    return isUnbacked(field) ? ask('unbacked-value', `${origin(field)}.`, index) : [];
  });
}

/** A person's approval can make up for any minimum but `user`, which only their own words meet. */
export function checkMinimumAuthority(effect: AttributedEffect, policy: Policy): Objection[] {
  return effect.fields.flatMap((field, index) => {
    const minimum = policy.minimumAuthority[field.type];
    if (field.role === 'opaque' || !minimum || meets(field.authority, minimum)) return [];
    return minimum === 'user'
      ? deny('weak-authority', `${named(field)} was not typed by the user, which the policy demands.`, index)
      : ask('weak-authority', `${named(field)} has less backing than "${minimum}", which the policy demands.`, index);
  });
}

function origin(field: AttributedField): string {
  const { source } = field;
  return source
    ? `${named(field)} comes from line ${source.line} of ${excerpt(source.name)}, not from the user`
    : `${named(field)} was not named by the user`;
}

function named({ name, type, value }: AttributedField): string {
  return type === 'password' ? `The ${excerpt(name)}` : `The ${excerpt(name)} "${excerpt(value)}"`;
}
