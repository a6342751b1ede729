import { bindingOf } from '../ledger/leases';
import { addressOf } from '../model/address';
import type { RememberedAnswer } from '../model/answer';
import type { Capability } from '../model/capability';
import type { Decision } from '../model/decision';
import { type AttributedField, isUnbacked } from '../model/field';
import type { AttributedEffect, Manifest } from '../model/manifest';
import { remember } from '../model/recent';
import type { ReasonCode } from '../model/verdict';
import { meets } from '../policy/policy';
import { newId, type Scope, type Session } from './session';
import { spans, subjectOf } from './subjects';

/** An approval that the agent has not used by then has lapsed. */
const APPROVAL_LIFE_MS = 30 * 60_000;
/** Nobody takes in a longer list, so its question can only be answered once. */
const MOST_SUBJECTS = 5;
const MOST_AT_HOST = 50;

/** The questions that a remembered answer settles. No other is ever settled by one: not a loss, a secret or a rule. */
const SETTLED_BY_SUBJECT: readonly ReasonCode[] = [
  'not-requested',
  'runs-later',
  'outside-workspace',
  'unbacked-value',
  'user-said-no',
  'prompt-lost',
  'strict-profile',
  'unconfined',
];

/** How far a yes to a question may reach. */
export interface Reach {
  /** Its subjects in plain words. Empty where a yes holds only this once. */
  covers: string[];
  /** It may hold for the project too, and not only for the session. */
  always: boolean;
}

export function reachOf(decision: Decision): Reach {
  const effects = rememberable(decision);
  return {
    covers: [...new Set(effects.flatMap(({ subject }) => subject?.about ?? []))],
    always: effects.length > 0 && !effects.some(({ forbiddenByUser }) => forbiddenByUser),
  };
}

/** The effects that a question is about, if a remembered answer would settle all of it. */
function rememberable({ manifest, reasons }: Decision): AttributedEffect[] {
  const asked = reasons.filter(({ code }) => code !== 'not-enforced');
  const effects = manifest.effects.filter((_, index) => asked.some(({ effect }) => effect === index));
  const subjects = new Set(effects.map(({ subject, stakes }) => (stakes === 'grave' ? undefined : subject?.key)));
  const isSettled = asked.every(({ code }) => SETTLED_BY_SUBJECT.includes(code));
  return isSettled && !subjects.has(undefined) && subjects.size <= MOST_SUBJECTS ? effects : [];
}

export function isOnlyAboutMarkedCode(decision: Decision): boolean {
  const effects = rememberable(decision);
  return effects.length > 0 && effects.every(runsMarkedCode);
}

function runsMarkedCode({ marked, confined }: AttributedEffect): boolean {
  return marked !== undefined && !confined;
}

/** What a person has answered in one session, or for its project. */
export class Answers {
  /** The questions that the host puts to its user, by id. After a restart they are forgotten, and Writ asks again. */
  private readonly atHost = new Map<string, Decision>();

  constructor(private readonly session: Session) {}

  /** Gives each effect that may be asked about its subject, and what an answer grants it. */
  apply(manifest: Manifest, scope: Scope): Manifest {
    const approval = this.approvalOf(manifest);
    const effects = manifest.effects.map((effect) => {
      if (approval) return approved(effect, approval, scope);
      const subject = mayBeAsked(effect, scope) ? subjectOf(effect, scope.workspace) : undefined;
      return subject ? this.answered({ ...effect, subject }) : effect;
    });
    return { ...manifest, effects };
  }

  /** A yes in the editor. It admits this very action once, and with a wider choice its subjects too. */
  approve(asked: Decision, choice: 'once' | 'session' | 'always'): void {
    const { covers, always } = reachOf(asked);
    if (choice !== 'once' && covers.length === 0) throw new Error('This action can only be approved once.');
    if (choice === 'always' && !always) throw new Error('You ruled this out, so it can be approved only for now.');
    const { policyEpoch } = asked.manifest;
    if (choice !== 'once') this.remember(asked, choice);
    this.session.record({
      type: 'approval',
      decision: asked.id,
      binding: bindingOf(asked.manifest),
      scope: choice,
      policyEpoch,
    });
  }

  leaveToHost(asked: Decision): void {
    remember(this.atHost, asked.id, asked, MOST_AT_HOST);
  }

  /** A call that the host asked its user about has run, so they said yes. That counts as the first choice. */
  ran({ id }: Decision): void {
    const asked = this.atHost.get(id);
    this.atHost.delete(id);
    if (asked) this.remember(asked, 'session');
  }

  /** Where the host cannot ask, the user's yes reaches Writ as a prompt. For marked code that too is the first choice. */
  admitted({ verdict, command, manifest }: Decision): void {
    const isOrdered = (effect: AttributedEffect) => runsMarkedCode(effect) && effect.capability?.from === 'command';
    if (verdict !== 'allow' || !manifest.effects.some(isOrdered)) return;
    const { history } = this.session;
    const asked = history.before(history.prompts.at(-1)?.id ?? '').stopped.findLast((one) => one.command === command);
    if (asked && isOnlyAboutMarkedCode(asked)) this.remember(asked, 'session');
  }

  remember(asked: Decision, lasts: 'session' | 'always'): void {
    const { history, surroundings } = this.session;
    const answers = new Map<string, RememberedAnswer>();
    for (const { subject, fields, forbiddenByUser } of rememberable(asked)) {
      if (!subject) continue;
      const answer = answers.get(subject.key) ?? { id: newId(), at: Date.now(), subject, values: [] };
      answer.values.push(...fields.filter(isUnbacked).map(({ type, value }) => ({ type, value })));
      if (forbiddenByUser) answer.despite = history.prompts.at(-1)?.id;
      answers.set(subject.key, answer);
    }
    if (lasts === 'always') surroundings.projectAnswers?.add(history.workspace, [...answers.values()]);
    else for (const answer of answers.values()) this.session.record({ type: 'answer', decision: asked.id, answer });
  }

  /** One use for this exact action, on this state, under this policy. */
  private approvalOf(manifest: Manifest): Capability | undefined {
    const { history } = this.session;
    if (history.approvals.length === 0) return undefined;
    const binding = bindingOf(manifest);
    return history.approvals
      .filter((approval) => approval.binding === binding)
      .map(({ decision, at, policyEpoch }): Capability => {
        const id = `approval:${decision}`;
        const bounds = { expiresAt: at + APPROVAL_LIFE_MS, snapshot: manifest.snapshot, policyEpoch };
        return { id, from: 'approval', budget: 1, sequence: history.uses(id), coversLoss: true, ...bounds };
      })
      .findLast(({ sequence, expiresAt = 0 }) => sequence === 0 && manifest.at < expiresAt);
  }

  private answered(effect: AttributedEffect): AttributedEffect {
    const { history, surroundings } = this.session;
    const answers = [...(surroundings.projectAnswers?.of(history.workspace) ?? []), ...history.answers.values()].filter(
      ({ subject, despite }) =>
        subject.key === effect.subject?.key &&
        // The user's "no" outranks a yes from before it. Anything that they type after a yes may be a new one.
        (!effect.forbiddenByUser || (despite !== undefined && despite === history.prompts.at(-1)?.id)),
    );
    const latest = answers.at(-1);
    if (!latest || effect.capability?.from === 'command') return effect;

    const seen = answers.flatMap(({ values }) => values);
    const back = (field: AttributedField): AttributedField => {
      const wasSeen = seen.some(({ type, value }) => type === field.type && value === field.value);
      const isCovered = wasSeen || (spans(effect, field.type) && !this.isSuppliedByOthers(field, effect));
      return isUnbacked(field) && isCovered ? { ...field, authority: 'approval' } : field;
    };
    const capability: Capability = {
      id: `answer:${latest.id}`,
      from: 'answer',
      budget: null,
      sequence: 0,
      coversLoss: false,
    };
    return { ...effect, capability, fields: effect.fields.map(back), introduces: effect.introduces?.map(back) };
  }

  /** Whether the value comes from text that others wrote. A page that the user let the agent read may link within its host. */
  private isSuppliedByOthers({ source, value }: AttributedField, { kind }: AttributedEffect): boolean {
    if (!source) return false;
    const evidence = this.session.history.evidence.find(({ id }) => id === source.evidence);
    if (!evidence) return true;
    const { origin, outside } = evidence;
    if (!outside && origin.kind !== 'dependency') return false;
    const address = kind === 'net.read' ? addressOf(value) : undefined;
    if (!address) return true;
    if (origin.kind === 'web' && addressOf(origin.url ?? '')?.host === address.host) return false;
    // That text may only have named the host, which the user has seen since. A query could carry data there.
    const text = this.session.history.text(evidence.blob) ?? value;
    return address.query !== '' || text.includes(address.host + address.path);
  }
}

/** It spares ordinary work the search for a subject. */
function mayBeAsked(
  { kind, stakes, capability, forbiddenByUser, fields }: AttributedEffect,
  { policy }: Scope,
): boolean {
  const isStrict = policy.profile === 'strict' && kind !== 'file.read';
  return (stakes !== 'ordinary' && !capability) || forbiddenByUser || isStrict || fields.some(isUnbacked);
}

function approved(effect: AttributedEffect, capability: Capability, { policy }: Scope): AttributedEffect {
  const back = (field: AttributedField): AttributedField =>
    field.role === 'protected' && !meets(field.authority, policy.minimumAuthority[field.type] ?? 'release')
      ? { ...field, authority: 'approval' }
      : field;
  return { ...effect, capability, fields: effect.fields.map(back), introduces: effect.introduces?.map(back) };
}
