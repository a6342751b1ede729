import { describeConcern, hasConcern } from '../model/concern';
import { traitsOf } from '../model/effect-kind';
import { isUnbacked } from '../model/field';
import type { AttributedEffect } from '../model/manifest';
import { excerpt, listed } from '../model/text';
import type { Profile } from '../policy/schema';
import { ask, deny, type Objection } from './objection';

/** What nothing can admit: no request, approval or rule. */
export function checkForbidden({ kind, summary }: AttributedEffect): Objection[] {
  if (traitsOf(kind).needs !== 'forbidden') return [];
  return [deny(kind === 'guard.tamper' ? 'guard-tamper' : 'wipe', `This would ${summary}. No agent may do that.`)];
}

/** The second check: what it would do. `requested` is whether a valid capability stands behind it. */
export function checkEffect(effect: AttributedEffect, profile: Profile, requested: boolean): Objection[] {
  const { kind, summary, loss, concern, fields } = effect;
  const edits = kind === 'file.write' || kind === 'file.delete';
  const named = fields.some(({ type }) => type === 'url') && !fields.some(isUnbacked);
  return [
    kind === 'download.run' && !named && deny('download-run', `This would ${summary}, which the user did not name.`),
    ...checkSecrets(effect),
    loss &&
      !(requested && effect.capability?.coversLoss) &&
      ask('loss', `This would ${summary}, and lose ${loss.brief ?? loss.what}.`),
    kind === 'unknown' && ask('not-understood', `This would ${summary}. Writ cannot work out the effect of that.`),
    kind === 'sandbox.open' && ask('opens-sandbox', `This would ${summary}, from now on in this project.`),
    concern !== undefined &&
      !(effect.confined && hasConcern(effect, 'suspect-code')) &&
      ask('concern', `This would ${summary}, and ${describeConcern(concern)}.`),
    profile === 'strict' &&
      (edits || effect.unfamiliar === true) &&
      ask('strict-profile', `This would ${summary}, and the strict profile asks first.`),
  ].filter((objection) => typeof objection === 'object');
}

function checkSecrets({ kind, summary, carries = [], fields }: AttributedEffect): Objection[] {
  const secrets = [...new Set(carries.filter(({ secret }) => secret).map(({ name }) => excerpt(name)))];
  const { outward } = traitsOf(kind);
  if (secrets.length === 0 || !(outward || kind === 'git.commit')) return [];
  const flow = `This would ${summary} with a secret from ${listed(secrets)}`;
  return outward && fields.some(isUnbacked)
    ? [deny('secret-leak', `${flow}, to a destination that the user did not name.`)]
    : [ask('secret-flow', `${flow}.`)];
}
