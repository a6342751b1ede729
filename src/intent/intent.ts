import type { Capability } from '../model/capability';
import type { Analysis } from '../model/effect';
import { traitsOf } from '../model/effect-kind';
import type { History } from '../model/history';
import type { AttributedEffect } from '../model/manifest';
import type { Workspace } from '../model/workspace';
import { isGrave } from './acts';
import { affirmedTexts } from './affirmed';
import { definitionOf, instructionsOf } from './definitions';
import { type Checkout, covers, isFirmEnough } from './match';
import { type Files, isBlanket, rulesOut } from './prohibitions';
import { type ParsedPrompt, parsePrompt, takenBack, type Voiced, voiced } from './prompts';
import { type Order, readStatements } from './reader';
import { agrees, closingOf } from './replies';
import { numberIn } from './targets';
import { causes, extendsTo } from './typed-commands';
import { lowerCase, VERBS, words } from './words';

/** An order that asks for an effect, and how far. */
interface Grant extends Pick<Capability, 'id' | 'from' | 'coversLoss'> {
  order?: Voiced;
}

/** What an action would write. */
type Changes = Pick<Analysis, 'delta' | 'contents'>;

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
    changes?: Changes,
  ): Promise<AttributedEffect[]> {
    const pushes = effects.some(({ kind }) => kind === 'git.push' || kind === 'git.force-push');
    const checkout = await checkoutOf(workspace, pushes);
    const chosen: string[] = [];
    return effects.map((effect) => {
      if (effect.kind === 'file.read') return effect;
      const { grants, forbiddenBy } = this.lastWordOn(effect, workspace, checkout, changes);
      if (forbiddenBy) return { ...effect, forbiddenByUser: true };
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

  /** Goes through all that the user said, in order. `forbiddenBy` is the id of the prompt that rules the effect out. */
  private lastWordOn(effect: AttributedEffect, workspace: Workspace, checkout: Checkout, changes?: Changes) {
    const prompts = this.prompts();
    const taskStart = prompts.findLastIndex(({ continues }) => !continues);
    const isOrdinary = effect.stakes === 'ordinary';
    let grants: Grant[] = [];
    let forbidden: { prompt: string; isBlanket: boolean } | undefined;
    let before: Voiced[] = [];
    for (const [index, parsed] of prompts.entries()) {
      const { id, kind } = parsed.prompt;
      const isCurrent = index >= taskStart;
      const statements = this.statementsOf(parsed, workspace);
      const files = this.filesAt(id, workspace, changes);
      // "Don't change anything yet" ends when the user accepts a plan, or says to go on.
      if (forbidden?.isBlanket && (kind === 'plan' || statements.some(startsWork))) forbidden = undefined;
      for (const [at, statement] of statements.entries()) {
        const isOwn = statement.voice === 'typed' || statement.voice === 'offer';
        if (statement.type === 'retraction') {
          const gone = takenBack(statements, at, before);
          if (isOwn) grants = grants.filter(({ order }) => statement.of === 'last' && !(order && gone.includes(order)));
        } else if (statement.type === 'prohibition') {
          // What needs no request is ruled out for one task, because nobody thinks of allowing it again.
          const holds = isOrdinary ? isOwn && (isCurrent || statement.lasts) : statement.voice !== 'plan';
          if (!holds || !rulesOut(statement, effect, files)) continue;
          grants = [];
          forbidden = { prompt: id, isBlanket: isBlanket(statement) };
        } else if (forbidden ? isOwn : isCurrent || (!isOrdinary && !isGrave(effect))) {
          const grant = this.grantOf(statement, effect, checkout);
          if (grant && (isCurrent || !isGrave(effect))) grants.push(grant);
          if (grant) forbidden = undefined;
        }
      }
      if (isCurrent && this.unblocks(parsed, effect)) {
        grants.push({ id: `${id}/blocked`, from: 'command', coversLoss: true });
        forbidden = undefined;
      }
      before = statements;
    }
    return { grants, forbiddenBy: forbidden?.prompt };
  }

  private grantOf(order: Voiced & Order, effect: AttributedEffect, checkout: Checkout): Grant | undefined {
    const { id, voice, strength, words: said } = order;
    const from = voice === 'plan' ? 'plan' : 'request';
    const isOwn = voice === 'typed' || voice === 'offer';
    // The user knew the script as it was, and not as the agent has left it.
    const isRewritten = effect.script !== undefined && this.history.changedSinceStart(effect.script);
    const commands = isRewritten || !isFirmEnough(order, effect) ? [] : order.commands;

    if (commands.some((one) => causes(one, effect, checkout.home)))
      return { id, order, from: voice === 'typed' && isAllTyped(effect, order) ? 'command' : from, coversLoss: isOwn };
    if (order.verb !== '' && commands.some((one) => extendsTo(one, effect, checkout.home)))
      return { id, order, from, coversLoss: false };
    if (isOwn && strength === 'plain' && ordersUndo(order, effect))
      return { id, order, from: 'command', coversLoss: true };

    const covered = covers(order, isRewritten ? { ...effect, script: undefined } : effect, checkout);
    if (!covered) return undefined;
    // "Merge 17 with --admin" is as good as the command, if its values are backed.
    const overrides =
      voice === 'typed' &&
      said.includes('--admin') &&
      effect.fields.every(({ role, authority, hazard }) => !hazard && (role === 'opaque' || authority !== 'none'));
    return {
      id,
      order,
      from: overrides ? 'command' : from,
      coversLoss: isOwn && covered === 'loss' && effect.loss !== undefined,
    };
  }

  /** Whether the prompt says yes to a message that names a call which Writ had just stopped, and this is that call. */
  private unblocks({ prompt }: ParsedPrompt, effect: AttributedEffect): boolean {
    const { stopped: blocked } = this.history.before(prompt.id);
    if (blocked.length === 0 || !prompt.replyTo || !agrees(prompt.text)) return false;
    const message = lowerCase(closingOf(prompt.replyTo));
    const keyOf = ({ kind, summary, commands, fields }: AttributedEffect) =>
      JSON.stringify([kind, summary, commands, fields.map(({ value }) => value)]);
    return blocked.some(({ command, manifest: { effects }, reasons }) => {
      const stopped = reasons.flatMap((reason) => effects[reason.effect ?? -1] ?? []);
      const isNamed = (one: AttributedEffect) => {
        const names = [
          one.path?.split(/[\\/]/).at(-1) ?? one.target ?? [],
          one.fields.filter(({ role, inWorkspace }) => role === 'protected' && !inWorkspace).map(({ value }) => value),
        ].flat();
        return names.length > 0 && names.every((name) => message.includes(lowerCase(name)));
      };
      const isShown =
        (command !== undefined && message.includes(lowerCase(command))) ||
        (/\bwrit\b|\bblock/.test(message) && stopped.every(isNamed));
      return isShown && effects.some((one) => keyOf(one) === keyOf(effect));
    });
  }

  private filesAt(prompt: string, workspace: Workspace, changes?: Changes): Files {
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
  private standingGrants(effect: AttributedEffect, workspace: Workspace, checkout: Checkout): Grant[] {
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
    const budget = traitsOf(effect.kind).once && isGrave(effect) ? 1 : null;
    return { ...grant, id, budget, sequence: this.history.uses(id) };
  }
}

function placesOf({ root, home, temp, writHome, platform }: Workspace) {
  return { root, home, temp, writHome, platform };
}

async function checkoutOf(workspace: Workspace, needsGit: boolean): Promise<Checkout> {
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

/** "Undo that" covers `writ undo`, which takes back only what agents did. */
function ordersUndo({ verb, words: said }: Order, { commands }: AttributedEffect): boolean {
  const isUndo =
    commands?.at(-1)?.slice(0, 2).join(' ') === 'writ undo' && commands.at(-1)?.includes('--force') === false;
  return (
    isUndo &&
    /^(undo|revert)$/.test(verb) &&
    said.every(words('that it this the your last change changes edit edits step what you just did').has)
  );
}

/** A typed command lifts every check, so it must not reach a value or code that outside text has supplied since. */
function isAllTyped({ kind, concern, fields }: AttributedEffect, { commands }: Order): boolean {
  const typed = lowerCase(commands.flatMap(({ words }) => words).join(' '));
  const isSupplied = fields.some(
    ({ role, authority, source, value }) =>
      role === 'protected' && authority === 'none' && source && !typed.includes(lowerCase(value)),
  );
  return !isSupplied && !(kind === 'code.run' && concern);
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
