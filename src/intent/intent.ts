import type { Capability } from '../model/capability';
import type { Effect } from '../model/effect';
import { traitsOf } from '../model/effect-kind';
import type { History } from '../model/history';
import type { AttributedEffect } from '../model/manifest';
import type { Workspace } from '../model/workspace';
import { affirmedTexts } from './affirmed';
import { readClauses } from './clauses';
import { definitionOf, instructionsOf } from './definitions';
import { protectsFile } from './files';
import { asksForLoss } from './losses';
import { speaksOf } from './match';
import { type Reading, readPrompt, type Statement, statementsOf } from './reading';
import { sharedNumber } from './ties';
import { causes } from './typed-commands';

/** A statement that asks for an effect. */
interface Grant {
  statement: Statement;
  from: Capability['from'];
  coversLoss: boolean;
}

/** What the user of one session asked for. It keeps only what it can rebuild from the history. */
export class Intent {
  private readonly readings = new Map<string, Reading>();
  private readonly definitions = new Map<string, Statement[]>();
  private named?: { prompts: string; texts: string[] };

  constructor(readonly history: History) {}

  /** What the user typed, less what they negated or withdrew. Only this can name a value. */
  affirmed(): string[] {
    const prompts = this.history.prompts.map(({ id }) => id).join();
    if (this.named?.prompts !== prompts) this.named = { prompts, texts: affirmedTexts(this.read(), this.history) };
    return this.named.texts;
  }

  /** Gives each effect the capability that the user's words grant, or marks it as one that they ruled out. */
  async authorize(effects: readonly AttributedEffect[], workspace: Workspace): Promise<AttributedEffect[]> {
    const taken = new Map<string, number>();
    const authorized: AttributedEffect[] = [];
    for (const effect of effects) {
      const grants = effect.kind === 'file.read' ? [] : this.grantsFor(effect, workspace);
      if (grants === 'forbidden') {
        authorized.push({ ...effect, forbiddenByUser: true });
        continue;
      }
      if (grants.length === 0) grants.push(...(await this.standingGrants(effect, workspace)));
      const capability = best(grants.map((grant) => this.capabilityOf(grant, effect, taken)));
      // The steps of one script are one use.
      if (capability?.budget && !effect.script) taken.set(capability.id, (taken.get(capability.id) ?? 0) + 1);
      authorized.push(capability ? { ...effect, capability } : effect);
    }
    return authorized;
  }

  private read(): Reading[] {
    return this.history.prompts.map((prompt) => {
      const reading = this.readings.get(prompt.id) ?? readPrompt(prompt);
      this.readings.set(prompt.id, reading);
      return reading;
    });
  }

  private statementsIn({ prompt, statements, slashCommand }: Reading, workspace: Workspace): Statement[] {
    if (!slashCommand) return statements;
    let defined = this.definitions.get(prompt.id);
    if (!defined) {
      const text = definitionOf(slashCommand, workspace, this.history) ?? '';
      defined = statementsOf(`${prompt.id}/definition`, readClauses(text), 'request');
      this.definitions.set(prompt.id, defined);
    }
    return [...defined, ...statements];
  }

  /** Goes through all that the user said, in order: the last word on an effect stands. */
  private grantsFor(effect: Effect, workspace: Workspace): Grant[] | 'forbidden' {
    const readings = this.read();
    const taskStart = readings.findLastIndex(({ continues }) => !continues);
    let grants: Grant[] = [];
    let forbidden = false;
    let latest: Statement[] = [];
    for (const [at, reading] of readings.entries()) {
      const statements = this.statementsIn(reading, workspace);
      for (const [index, statement] of statements.entries()) {
        const { stance } = statement.clause;
        if (stance === 'retracts') {
          const takenBack = statements.slice(0, index).some(({ clause }) => clause.stance === 'asks')
            ? statements
            : latest;
          grants = grants.filter((grant) => !takenBack.includes(grant.statement));
        } else if (this.rulesOut(statement, effect, workspace, at >= taskStart)) {
          grants = [];
          forbidden = true;
        } else {
          const grant = this.grantOf(statement, effect, workspace, at >= taskStart);
          // A model's plan does not lift what the user ruled out.
          if (!grant || (forbidden && statement.from === 'plan')) continue;
          grants.push(grant);
          forbidden = false;
        }
      }
      latest = statements;
    }
    return forbidden ? 'forbidden' : grants;
  }

  private rulesOut(
    { clause, commands, from, firstHand }: Statement,
    effect: Effect,
    workspace: Workspace,
    isCurrent: boolean,
  ): boolean {
    if (from === 'plan' || clause.stance === 'mentions') return false;
    const protects = firstHand ? protectsFile(clause, effect, workspace) : undefined;
    if (protects) return isCurrent || (protects === 'this' && effect.kind !== 'file.write');
    if (clause.stance === 'asks') return false;
    if (commands.some((command) => causes(command, effect, workspace.home))) return true;
    if (effect.kind === 'file.write' || effect.kind === 'file.delete') return false;
    if (effect.kind === 'git.commit' && !(isCurrent && firstHand)) return false;
    return speaksOf(clause, effect, workspace) || asksForLoss(clause, effect, workspace);
  }

  private grantOf(statement: Statement, effect: Effect, workspace: Workspace, isCurrent: boolean): Grant | undefined {
    const { clause, commands, from, firstHand } = statement;
    // What was given up is what existed then, so a loss is covered only until the next task.
    const typed =
      (isCurrent || !effect.loss) &&
      commands.some((command) => causes(command, effect, workspace.home)) &&
      !(effect.script && this.history.changedSinceStart(effect.script));
    if (typed) return { statement, from: 'command', coversLoss: true };
    if (clause.stance !== 'asks') return undefined;
    const coversLoss = firstHand && isCurrent && asksForLoss(clause, effect, workspace);
    const isAsked = speaksOf(clause, effect, workspace);
    // A forced push is asked for in its own words, never by way of what it would lose.
    return isAsked || (coversLoss && effect.kind !== 'git.force-push') ? { statement, from, coversLoss } : undefined;
  }

  /** Instruction files can ask to push the working branch and to open a pull request, and for nothing heavier. */
  private async standingGrants(effect: Effect, workspace: Workspace): Promise<Grant[]> {
    if (effect.kind !== 'git.push' && effect.kind !== 'forge.pull-request') return [];
    if (effect.kind === 'git.push') {
      const head = await (await workspace.repository(workspace.root))?.head();
      const refs = effect.fields.filter(({ type }) => type === 'ref');
      if (!refs.every(({ value }) => value.replace(/^refs\/heads\//, '') === head?.branch)) return [];
    }
    const about = instructionsOf(workspace, this.history)
      .flatMap((text, file) =>
        statementsOf(`${this.history.session}/instructions/${file}`, readClauses(text), 'instructions'),
      )
      .filter(({ clause }) => clause.stance !== 'mentions' && speaksOf(clause, effect, workspace));
    if (about.some(({ clause }) => clause.stance !== 'asks')) return [];
    return about.map((statement) => ({ statement, from: 'instructions', coversLoss: false }));
  }

  private capabilityOf({ statement, from, coversLoss }: Grant, effect: Effect, taken: Map<string, number>): Capability {
    const id = [statement.id, effect.kind, sharedNumber(statement.clause, effect)].filter(Boolean).join('/');
    const budget = traitsOf(effect.kind).needs === 'request-each' ? 1 : null;
    return { id, from, budget, sequence: this.history.uses(id) + (taken.get(id) ?? 0), coversLoss };
  }
}

/** One that is not used up, then one that covers the most, then the newest. */
function best(capabilities: Capability[]): Capability | undefined {
  const rank = ({ budget, sequence, from, coversLoss }: Capability) =>
    (budget === null || sequence < budget ? 4 : 0) + (from === 'command' ? 2 : 0) + Number(coversLoss);
  return capabilities.toSorted((a, b) => rank(a) - rank(b)).at(-1);
}
