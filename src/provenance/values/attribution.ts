import { addressesIn, addressOf, sitesIn } from '../../model/address';
import type { Analysis, Effect } from '../../model/effect';
import { traitsOf } from '../../model/effect-kind';
import type { Evidence } from '../../model/evidence';
import { type AttributedField, type Field, isUnbacked } from '../../model/field';
import { type EvidenceMatch, sourceOf } from '../evidence/search';
import { witnessBacking } from '../witnesses/witness';
import { botCommandsIn, isAskedIn } from './bot-commands';
import { ledToBranch, workingBranch } from './branches';
import { type Backing, type Claim, type ClaimContext, isOutside, onlyReads } from './claim';
import { projectBacking, trustedByPolicy } from './project';
import { release } from './releases';
import { respellings, type TypedValue } from './tokens';
import { typedByUser } from './user';
import { valuesWrittenInto } from './written-values';

/** Says who supplied the values of one action, effect by effect in the order in which they would happen. */
export class Attribution {
  /** What earlier steps of this same action add to the workspace. */
  private readonly introduced = new Map<string, Backing>();

  constructor(
    private readonly context: ClaimContext,
    private readonly analysis: Analysis,
    /** Prompts are stored with their secrets redacted, so values are compared that way too. */
    private readonly redact: (text: string) => string,
  ) {}

  /** `judged` are the effect's own fields. A value that is among them is introduced with the backing that it has there. */
  async introduces(effect: Effect, judged: readonly AttributedField[]): Promise<AttributedField[]> {
    const fields: AttributedField[] = [];
    for (const field of effect.introduces ?? [])
      fields.push(
        judged.find((other) => keyOf(other) === keyOf(field)) ?? (await this.attribute(field, effect, [], true)),
      );
    // A remote's name is only as good as the address behind it.
    const address = fields.find(({ type }) => type === 'url' || type === 'path');
    return fields.map((field) => {
      const { authority, basis, source } = field.type === 'remote' ? (address ?? field) : field;
      this.introduced.set(keyOf(field), { authority, basis, source });
      return { ...field, authority, basis, source };
    });
  }

  /** `carries` is what the effect carries, with the secrets that stand in it as plain values. */
  async fields(analysed: Effect, carries: Effect['carries']): Promise<AttributedField[]> {
    const effect = { ...analysed, carries };
    const fields: AttributedField[] = [];
    // Dates go last, because an end follows from a start and from the record that an id names.
    const isDate = (index: number) => Number(effect.fields[index]?.type === 'date');
    for (const [index, field] of [...effect.fields.entries()].sort(([one], [other]) => isDate(one) - isDate(other))) {
      const backed = fields.filter(({ authority }) => authority !== 'none');
      fields[index] =
        field.role === 'opaque' ? this.opaque(field, effect) : await this.attribute(field, effect, backed, false);
    }
    for (const field of valuesWrittenInto(analysed, this.analysis, this.context))
      fields.push(await this.attribute(field, effect, [], false));
    return [...fields, ...(await this.quotedLinks(effect))];
  }

  private async attribute(
    field: Field,
    effect: Effect,
    backed: AttributedField[],
    isNew: boolean,
  ): Promise<AttributedField> {
    const claim = { ...this.context, field: { ...field, value: this.redact(field.value) }, effect, backed };
    return { ...field, ...((await this.backing(claim, isNew)) ?? this.unbacked(claim)) };
  }

  private async backing(claim: Claim, isNew: boolean): Promise<Backing | undefined> {
    const { field, history, search } = claim;
    const now = this.introduced.get(keyOf(field));
    const made = now ?? history.introduced(field.type, field.value);
    // The user who says "push to origin" means the URL that it had.
    if (field.type === 'remote' && made?.authority === 'none' && !isNew)
      return { authority: 'none', source: made.source };
    if (typedByUser(claim)) return { authority: 'user' };
    if (trustedByPolicy(claim)) return { authority: 'policy' };
    if (made?.authority === 'none') return made.source && { authority: 'none', source: made.source };
    if (made && (now || field.inWorkspace || field.type === 'ref'))
      return { authority: made.authority, basis: now?.basis, source: made.source };
    if (field.inWorkspace && !(await ledToBranch(claim))) return { authority: 'workspace' };

    const project = await projectBacking(claim, this.analysis);
    if (project) return project;
    // Evidence can supply nothing that text aimed at the agent asks for, even if a record holds it too.
    const contested = search.first(
      field,
      (evidence) => evidence.quarantined.length > 0,
      ({ quarantined }) => quarantined,
    );
    if (contested && field.type !== 'issue') return undefined;
    const namesBranch = isNew || claim.effect.kind === 'forge.pull-request';
    return (await witnessBacking(claim)) ?? (await release(claim)) ?? (namesBranch ? workingBranch(claim) : undefined);
  }

  /** Explains a value that has no backing, by outside text before any other. */
  private unbacked({ field, search }: Claim): Pick<AttributedField, 'authority' | 'source' | 'hazard'> {
    let best: EvidenceMatch | undefined;
    let onlyQuarantined = true;
    for (const seen of search.matches(field)) {
      onlyQuarantined &&= seen.quarantined;
      if (!best || rank(seen) > rank(best)) best = seen;
      if (!onlyQuarantined && best.evidence.outside) break;
    }
    if (!best) {
      const near = nearValues(field).flatMap((value) => search.first(value, isOutside) ?? [])[0];
      return { authority: 'none', ...(near && { source: sourceOf(near) }) };
    }
    return { authority: 'none', source: sourceOf(best), ...(onlyQuarantined && { hazard: 'quarantined' }) };
  }

  private opaque(field: Field, effect: Effect): AttributedField {
    const posts = /^(?:forge|tool)\./.test(effect.kind) && !onlyReads(effect) && effect.stakes !== 'ordinary';
    const reachesBots = posts || effect.kind === 'git.commit';
    const isCode = effect.kind === 'tool.call' && /^(?:code|script)$/.test(field.name);
    const commands = reachesBots && field.type === 'text' && !isCode ? botCommandsIn(field.value) : [];
    const unasked = commands.some((command) => !this.context.typed.some((text) => isAskedIn(text, command)));
    return { ...field, authority: 'none', ...(unasked && { hazard: 'bot-command' }) };
  }

  /**
   * The links in a message that the agent took from others. On a forge, where it would vouch for them in the user's name,
   * that is each link from outside text. Elsewhere it is those from text that is hidden or speaks to the agent.
   */
  private async quotedLinks(effect: Effect): Promise<AttributedField[]> {
    const { history, search } = this.context;
    const isPosted = effect.kind.startsWith('forge.') && !onlyReads(effect);
    const matters = ({ outside, quarantined }: Evidence) => quarantined.length > 0 || (isPosted && outside);
    if (!traitsOf(effect.kind).outward || !history.evidence.some(matters)) return [];
    const known = new Set(effect.fields.filter(({ role }) => role === 'protected').map(({ value }) => value));
    const links = new Set(effect.fields.flatMap(({ role, value }) => (role === 'opaque' ? linksIn(value) : [])));
    const quoted: AttributedField[] = [];
    for (const value of [...links].filter((link) => !known.has(link))) {
      const link = await this.attribute({ name: 'link', type: 'url', value, role: 'protected' }, effect, [], false);
      // The agent may have put another path or query on a site that outside text gave it.
      const site = { type: 'host', value: addressOf(value)?.host ?? value } as const;
      const seen = isPosted && isUnbacked(link) && (search.first(link, isOutside) ?? search.first(site, isOutside));
      if (link.hazard) quoted.push(link);
      else if (seen) quoted.push({ ...link, source: sourceOf(seen) });
    }
    return quoted;
  }
}

/** What Markdown turns into a link, and the sites that a reader would visit although they have no scheme. */
function linksIn(text: string): string[] {
  const spelled = addressesIn(text.replace(/(?<=\]\(|(?:href|src)=["']?)\/\//gi, 'https://'));
  return [...spelled.filter((link) => /^(?:https?:|www\.)/i.test(link)), ...sitesIn(text)];
}

function keyOf({ type, value }: Field): string {
  return `${type} ${value}`;
}

/** What the agent may have made this value from: another spelling, a shorter URL, or the `x` of `npm create x`. */
function nearValues({ type, value }: Field): TypedValue[] {
  const shorter =
    type === 'url'
      ? [value.replace(/[?#].*/s, ''), value.replace(/(?<!\/)\/[^/]*$/, '')]
      : [value.replace(/^create-/, '')];
  return [...respellings({ type, value }), ...shorter.map((part) => ({ type, value: part }))];
}

function rank({ evidence }: EvidenceMatch): number {
  return Number(evidence.outside);
}
