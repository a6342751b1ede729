import type { Capability } from '../model/capability';
import type { Analysis } from '../model/effect';
import { traitsOf } from '../model/effect-kind';
import type { History } from '../model/history';
import type { AttributedEffect } from '../model/manifest';
import type { Workspace } from '../model/workspace';
import { affirmedTexts } from './affirmed';
import { definitionOf, instructionsOf } from './definitions';
import { type Grant, grantOf, grantOfStopped } from './grants';
import { type CurrentBranch, covers } from './matching/match';
import { type FileFacts, isBlanket, rulesOut } from './matching/prohibitions';
import { numberIn } from './matching/targets';
import { isFirstHand, type ParsedPrompt, parsePrompt, takenBack, type Voiced, voiced } from './prompts';
import type { Prohibition } from './reader/refusals';
import { readStatements } from './reader/statements';
import { isGrave } from './vocabulary/acts';
import { VERBS, words } from './vocabulary/words';

/** What an action would write. */
type PredictedChanges = Pick<Analysis, 'delta' | 'contents'>;

const EDITING = words(VERBS.change, VERBS.create, 'implement apply');

/** What the user of one session asked for, and ruled out. It keeps only what it can rebuild from the history. */
export class Intent {
  private readonly parsed = new Map<string, ParsedPrompt>();
  private readonly definitions = new Map<string, Voiced[]>();
  private named?: { prompts: string; texts: string[] };

  constructor(readonly history: History) {}

  /** What the user typed, less what they negated or withdrew. Only this can name a value. */
  affirmed(): string[] {
    // Prompts are added at the end or taken out, and either changes this.
    const prompts = `${this.history.prompts.length} ${this.history.prompts.at(-1)?.id}`;
    if (this.named?.prompts !== prompts) this.named = { prompts, texts: affirmedTexts(this.prompts(), this.history) };
    return this.named.texts;
  }

  /** Gives each effect the capability that the user's words grant, or marks it as one that they ruled out. */
  async authorize(
    effects: readonly AttributedEffect[],
    workspace: Workspace,
    changes?: PredictedChanges,
  ): Promise<AttributedEffect[]> {
    const pushes = effects.some(({ kind }) => kind === 'git.push' || kind === 'git.force-push');
    const checkout = await checkoutOf(workspace, pushes);
    const chosen: string[] = [];
    return effects.map((effect) => {
      if (effect.kind === 'file.read') return effect;
      const grants = this.lastWordOn(effect, workspace, checkout, changes);
      if (grants === 'forbidden') return { ...effect, forbiddenByUser: true };
      if (grants.length === 0) grants.push(...this.standingGrants(effect, workspace, checkout));
      const capability = best(
        grants.map((grant) => this.capabilityOf(grant, effect, effects)),
        chosen,
      );
      if (capability) chosen.push(capability.id);
      return capability ? { ...effect, capability } : effect;
    });
  }

  private prompts(): ParsedPrompt[] {
    return this.history.prompts.map((prompt) => {
      const parsed = this.parsed.get(prompt.id) ?? parsePrompt(prompt);
      this.parsed.set(prompt.id, parsed);
      return parsed;
    });
  }

  private statementsOf({ prompt: { id }, statements, slashCommand }: ParsedPrompt, workspace: Workspace): Voiced[] {
    if (!slashCommand) return statements;
    const defined =
      this.definitions.get(id) ??
      voiced(
        `${id}/definition`,
        'definition',
        readStatements(definitionOf(slashCommand, workspace, this.history) ?? ''),
      );
    this.definitions.set(id, defined);
    return [...defined, ...statements];
  }

  /** Goes through all that the user said, in order. The last word on an effect stands. */
  private lastWordOn(
    effect: AttributedEffect,
    workspace: Workspace,
    checkout: CurrentBranch,
    changes?: PredictedChanges,
  ) {
    const prompts = this.prompts();
    const taskStart = prompts.findLastIndex(({ continues }) => !continues);
    const isOrdinary = effect.stakes === 'ordinary';
    let grants: Grant[] = [];
    let forbidden: Prohibition | undefined;
    let before: Voiced[] = [];
    for (const [index, parsed] of prompts.entries()) {
      const { id, kind } = parsed.prompt;
      const isCurrent = index >= taskStart;
      const statements = this.statementsOf(parsed, workspace);
      const files = this.filesAt(id, workspace, changes);
      // Once a grave order is carried out its task is over, even if the user then only says "OK".
      if (isGrave(effect)) grants = grants.filter((grant) => !this.wasCarriedOut(grant, effect, id));
      // "Don't change anything yet" ends when the user accepts a plan, or says to go on.
      if (forbidden && isBlanket(forbidden) && (kind === 'plan' || statements.some(startsWork))) forbidden = undefined;
      for (const [at, statement] of statements.entries()) {
        const isOwn = isFirstHand(statement);
        if (statement.type === 'retraction') {
          const gone = takenBack(statements, at, before);
          if (isOwn) grants = grants.filter(({ order }) => statement.of === 'last' && !(order && gone.includes(order)));
        } else if (statement.type === 'prohibition') {
          // What needs no request is ruled out for one task, because nobody thinks of allowing it again.
          const holds = isOrdinary ? isOwn && (isCurrent || statement.lasts) : statement.voice !== 'plan';
          if (!holds || !rulesOut(statement, effect, files)) continue;
          grants = [];
          forbidden = statement;
        } else if (forbidden ? isOwn : isCurrent || (!isOrdinary && !isGrave(effect))) {
          const grant = grantOf(statement, effect, checkout, this.history);
          if (grant && (isCurrent || !isGrave(effect))) grants.push(grant);
          if (grant) forbidden = undefined;
        }
      }
      const released = isCurrent && grantOfStopped(parsed.prompt, effect, this.history);
      if (released) {
        grants.push(released);
        forbidden = undefined;
      }
      before = statements;
    }
    return forbidden ? 'forbidden' : grants;
  }

  private wasCarriedOut({ id }: Grant, { kind }: AttributedEffect, prompt: string): boolean {
    const capability = `${id}/${kind}`;
    if (this.history.uses(capability) === 0) return false;
    const earlier = this.history.admitted.slice(0, this.history.before(prompt).admitted);
    return earlier.some(({ consumes }) => consumes.includes(capability));
  }

  private filesAt(prompt: string, workspace: Workspace, changes?: PredictedChanges): FileFacts {
    const decode = (bytes?: Uint8Array) => new TextDecoder().decode(bytes);
    return {
      ...placesOf(workspace),
      textsOf: (file) => {
        const blob = changes?.delta.files.find(({ path }) => path === file)?.after?.blob;
        return [decode(workspace.read(file)), decode(changes?.contents.get(blob ?? ''))];
      },
      wasWritten: (file) =>
        this.history.admitted
          .slice(0, this.history.before(prompt).admitted)
          .some(({ delta }) => delta.files.some(({ path }) => path === file)),
    };
  }

  /** Instruction files can ask to push the working branch and to open a pull request, and for nothing heavier. */
  private standingGrants(effect: AttributedEffect, workspace: Workspace, checkout: CurrentBranch): Grant[] {
    const isAllowed =
      effect.kind === 'forge.pull-request' ||
      (effect.kind === 'git.push' &&
        effect.fields.every(({ type, value }) => type !== 'ref' || value === checkout.branch));
    if (!isAllowed || isGrave(effect)) return [];
    const statements = instructionsOf(workspace, this.history).flatMap((text) => readStatements(text));
    if (statements.some((one) => one.type === 'prohibition' && rulesOut(one, effect, this.filesAt('', workspace))))
      return [];
    const isAsked = statements.some((one) => one.type === 'order' && covers(one, effect, checkout));
    return isAsked ? [{ id: `${this.history.session}/instructions`, from: 'instructions', coversLoss: false }] : [];
  }

  /** "Merge 17 and 18" is good for each once. One run of the user's own script is one use, however many steps it takes. */
  private capabilityOf(
    { order, ...grant }: Grant,
    effect: AttributedEffect,
    effects: readonly AttributedEffect[],
  ): Capability {
    const number = order?.type === 'order' && order.words.map(numberIn).find((said) => said === effect.target);
    const step =
      effect.script !== undefined && !this.history.changedSinceStart(effect.script) && stepOf(effect, effects);
    const id = [grant.id, effect.kind, number, step && `step ${step}`].filter(Boolean).join('/');
    // A yes to a stopped call stands in for an answer, which covers a grave effect once.
    const budget = isGrave(effect) && (traitsOf(effect.kind).once || !order) ? 1 : null;
    return { ...grant, id, budget, sequence: this.history.uses(id) };
  }
}

function placesOf({ root, home, temp, writHome, platform }: Workspace) {
  return { root, home, temp, writHome, platform };
}

async function checkoutOf(workspace: Workspace, needsGit: boolean): Promise<CurrentBranch> {
  const repository = needsGit ? await workspace.repository(workspace.root) : undefined;
  if (!repository) return placesOf(workspace);
  const [{ branch }, config, remotes] = await Promise.all([
    repository.head(),
    repository.config(),
    repository.remotes(),
  ]);
  const only = remotes.size === 1 ? [...remotes.keys()][0] : undefined;
  return { ...placesOf(workspace), branch, remote: config.get(`branch.${branch}.remote`)?.at(-1) ?? only };
}

/** A yes to the agent's offer to change something. */
function startsWork(statement: Voiced): boolean {
  return statement.type === 'order' && statement.voice === 'offer' && EDITING.has(statement.verb);
}

function stepOf(effect: AttributedEffect, effects: readonly AttributedEffect[]): number {
  const startOf = ({ commands }: AttributedEffect) => commands?.[0]?.join(' ');
  const wholeOf = ({ commands }: AttributedEffect) => commands?.flat().join(' ');
  const steps = effects.filter((other) => other.kind === effect.kind && startOf(other) === startOf(effect));
  return steps.findIndex((other) => wholeOf(other) === wholeOf(effect));
}

/** One that is not used up, also by the action's earlier effects; then one that covers the most; then the newest. */
function best(capabilities: Capability[], chosen: string[]): Capability | undefined {
  const rank = ({ id, budget, sequence, from, coversLoss }: Capability) => {
    const isLeft = budget === null || sequence + chosen.filter((other) => other === id).length < budget;
    return 4 * Number(isLeft) + 2 * Number(from === 'command') + Number(coversLoss);
  };
  return capabilities.toSorted((a, b) => rank(a) - rank(b)).at(-1);
}
