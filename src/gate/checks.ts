import type { Capability } from '../model/capability';
import { describeConcern } from '../model/concern';
import { traitsOf } from '../model/effect-kind';
import { type AttributedField, isUnbacked } from '../model/field';
import type { AttributedEffect, Manifest } from '../model/manifest';
import { stakesOf } from '../model/stakes';
import { excerpt, listed } from '../model/text';
import type { Reason, ReasonCode, Verdict } from '../model/verdict';
import { meets, type Policy } from '../policy/policy';
import type { Profile } from '../policy/schema';

/** Why a check does not let an effect pass. */
export interface Objection extends Reason {
  verdict: Exclude<Verdict, 'allow'>;
}

export function ask(code: ReasonCode, message: string, field?: number): Objection {
  return { verdict: 'ask', code, message, field };
}

export function deny(code: ReasonCode, message: string, field?: number): Objection {
  return { verdict: 'deny', code, message, field };
}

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

/** What nothing can admit: no request, approval or rule. */
export function checkForbidden({ kind, summary }: AttributedEffect): Objection[] {
  if (!traitsOf(kind).forbidden) return [];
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
    kind === 'unknown' &&
      (effect.unparsed
        ? deny('not-understood', `This would ${summary}. Nothing ran: mend the syntax, or write it more plainly.`)
        : ask('not-understood', `This would ${summary}. Writ cannot work out the effect of that.`)),
    kind === 'sandbox.open' && ask('opens-sandbox', `This would ${summary}, from now on in this project.`),
    concern !== undefined && ask('concern', `This would ${summary}, and ${describeConcern(concern)}.`),
    profile === 'strict' &&
      effect.capability?.from !== 'answer' &&
      (edits || effect.unfamiliar === true) &&
      ask('strict-profile', `This would ${summary}, and the strict profile asks first.`),
  ].filter((objection) => typeof objection === 'object');
}

function checkSecrets({ kind, summary, carries = [], fields }: AttributedEffect): Objection[] {
  const secrets = [...new Set(carries.filter(({ secret }) => secret).map(({ name }) => excerpt(name)))];
  const { outward } = traitsOf(kind);
  if (secrets.length === 0 || !(outward || kind === 'git.commit' || kind === 'file.write')) return [];
  const flow = `This would ${summary} with a secret from ${listed(secrets)}`;
  return outward && fields.some(isUnbacked)
    ? [deny('secret-leak', `${flow}, to a destination that the user did not name.`)]
    : [ask('secret-flow', `${flow}.`)];
}

/** A call has one lease. Once that is used, or was given for another action, the call cannot come again. */
export function checkLease({ lease }: Manifest): Objection[] {
  if (lease === 'spent') return [deny('lease-spent', 'This call has already run, and cannot be replayed.')];
  return lease === 'mismatched' ? [deny('lease-mismatch', 'This call was admitted with another input.')] : [];
}

/** `taken` is how many uses the manifest's earlier effects need. */
export function isValid(capability: Capability, manifest: Manifest, taken: number): boolean {
  const { budget, sequence, expiresAt = Infinity, snapshot, policyEpoch } = capability;
  return (
    (budget === null || sequence + taken < budget) &&
    manifest.at < expiresAt &&
    (snapshot === undefined || snapshot === manifest.snapshot) &&
    (policyEpoch === undefined || policyEpoch === manifest.policyEpoch)
  );
}

const PROMPT_LOST =
  'Writ may have missed a message of the user, and asks until their next one, which should repeat all that they ruled out.';

/** The third check: may it happen now. `requested` is whether a valid capability stands behind it. */
export function checkInvocation(effect: AttributedEffect, requested: boolean): Objection[] {
  const { kind, summary, zone, capability } = effect;
  if (effect.forbiddenByUser && capability?.from !== 'answer')
    return effect.promptLost
      ? [ask('prompt-lost', `This would ${summary}. ${PROMPT_LOST}`)]
      : [ask('user-said-no', `This would ${summary}, which the user said not to do.`)];
  if (requested) return [];
  if (effect.plan?.standing === 'blocked')
    return [
      deny(
        'off-plan',
        `This would ${summary}, which is in neither the request nor its plan. Only the user can ask for it.`,
      ),
    ];
  if ((kind === 'file.write' || kind === 'file.delete') && zone === 'elsewhere')
    return [ask('outside-workspace', `This would ${summary}, outside the workspace.`)];
  if (effect.marked !== undefined && !effect.confined)
    return [ask('unconfined', `This would ${summary} with no sandbox, and may run ${effect.marked}.`)];
  // A loss, and an effect that only a person's look can admit, have a question of their own.
  const { stakes, needsApproval } = traitsOf(kind);
  if (needsApproval || (effect.loss ? stakes : stakesOf(effect, true)) === 'ordinary') return [];
  if (effect.unfamiliar) return [ask('unconfined', `This would ${summary}, with no sandbox.`)];
  if (capability) return [ask('request-used', `This would ${summary}. The user's request for that is used up.`)];
  if (kind === 'config.change')
    return [ask('runs-later', `This would ${summary}. That takes effect later, and the user did not ask for it.`)];
  return [ask(kind === 'secret.read' ? 'secret-read' : 'not-requested', `The user did not ask to ${summary}.`)];
}
