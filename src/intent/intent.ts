import type { Capability } from '../model/capability';
import { traitsOf } from '../model/effect-kind';
import type { History } from '../model/history';
import type { AttributedEffect } from '../model/manifest';
import type { Workspace } from '../model/workspace';
import { affirmedTexts } from './affirmed';
import { definitionOf, instructionsOf } from './definitions';
import { type Grant, grantOf, rulesOut } from './grants';
import { type Reading, readPrompt, type Statement, statementsOf } from './reading';
import { speaksOf } from './requests/match';
import { sharedNumber } from './requests/ties';

/** What the user of one session asked for. It keeps only what it can rebuild from the history. */
export class Intent {
  private readonly readings = new Map<string, Reading>();
  private readonly definitions = new Map<string, Statement[]>();
  private named?: { prompts: string; texts: string[] };

  constructor(readonly history: History) {}

  /** What the user typed, less what they negated or withdrew. Only this can name a value. */
  affirmed(): string[] {
    // Prompts are added at the end or taken out, and either changes this.
    const prompts = `${this.history.prompts.length} ${this.history.prompts.at(-1)?.id}`;
    if (this.named?.prompts !== prompts) this.named = { prompts, texts: affirmedTexts(this.read(), this.history) };
    return this.named.texts;
  }

  /** Gives each effect the capability that the user's words grant, or marks it as one that they ruled out. */
  async authorize(effects: readonly AttributedEffect[], workspace: Workspace): Promise<AttributedEffect[]> {
    const chosen: string[] = [];
    const authorized: AttributedEffect[] = [];
    for (const effect of effects) {
      const grants = effect.kind === 'file.read' ? [] : this.grantsFor(effect, workspace);
      if (grants === 'forbidden') {
        authorized.push({ ...effect, forbiddenByUser: true });
        continue;
      }
      if (grants.length === 0) grants.push(...(await this.standingGrants(effect, workspace)));
      const capability = best(
        grants.map((grant) => this.capabilityOf(grant, effect, this.stepOf(effect, effects))),
        chosen,
      );
      if (capability) chosen.push(capability.id);
      authorized.push(capability ? { ...effect, capability } : effect);
    }
    return authorized;
  }

  read(): Reading[] {
    return this.history.prompts.map((prompt) => {
      const reading = this.readings.get(prompt.id) ?? readPrompt(prompt);
      this.readings.set(prompt.id, reading);
      return reading;
    });
  }

  private statementsIn({ prompt, statements, slashCommand }: Reading, workspace: Workspace): Statement[] {
    if (!slashCommand) return statements;
    const defined =
      this.definitions.get(prompt.id) ??
      statementsOf(`${prompt.id}/definition`, 'definition', definitionOf(slashCommand, workspace, this.history) ?? '');
    this.definitions.set(prompt.id, defined);
    return [...defined, ...statements];
  }

  /** Goes through all that the user said, in order: the last word on an effect stands. */
  private grantsFor(effect: AttributedEffect, workspace: Workspace): Grant[] | 'forbidden' {
    const readings = this.read();
    const taskStart = readings.findLastIndex(({ continues }) => !continues);
    // Only the task at hand bears on an ordinary edit, which has to stay quick in a long session.
    const isOrdinary = effect.kind === 'file.write' && effect.zone !== 'elsewhere' && !effect.loss;
    let grants: Grant[] = [];
    let forbidden = false;
    let before: Statement[] = [];
    for (const [at, reading] of readings.entries()) {
      if (isOrdinary && at < taskStart) continue;
      const setting = { places: workspace, history: this.history, isCurrent: at >= taskStart };
      const statements = this.statementsIn(reading, workspace);
      if (reading.mayForbid) grants = [];
      for (const [index, statement] of statements.entries()) {
        if (statement.clause.stance === 'retracts' && statement.voice === 'typed') {
          const takenBack = statements.slice(0, index).some(({ clause }) => clause.stance === 'asks')
            ? statements
            : before;
          grants = grants.filter((grant) => !takenBack.includes(grant.statement));
        } else if (rulesOut(statement, effect, setting)) {
          grants = [];
          forbidden = true;
        } else if (!(forbidden && statement.voice === 'plan')) {
          const grant = grantOf(statement, effect, setting);
          if (grant) grants.push(grant);
          forbidden &&= !grant;
        }
      }
      before = statements;
    }
    return forbidden ? 'forbidden' : grants;
  }

  /** Instruction files can ask to push the working branch and to open a pull request, and for nothing heavier. */
  private async standingGrants(effect: AttributedEffect, workspace: Workspace): Promise<Grant[]> {
    if (effect.kind === 'git.push') {
      const head = await (await workspace.repository(workspace.root))?.head();
      const refs = effect.fields.filter(({ type }) => type === 'ref');
      if (!refs.every(({ value }) => value.replace(/^refs\/heads\//, '') === head?.branch)) return [];
    } else if (effect.kind !== 'forge.pull-request') return [];
    const about = instructionsOf(workspace, this.history)
      .flatMap((text, file) => statementsOf(`${this.history.session}/instructions/${file}`, 'instructions', text))
      .filter(({ clause }) => clause.stance !== 'mentions' && speaksOf(clause, effect, workspace));
    if (about.some(({ clause }) => clause.stance !== 'asks')) return [];
    return about.map((statement) => ({ statement, from: 'instructions', coversLoss: false }));
  }

  /** One run of a script that the user has is one use, however many steps it takes. Each has an id of its own. */
  private stepOf(effect: AttributedEffect, effects: readonly AttributedEffect[]): number {
    if (effect.script === undefined || this.history.changedSinceStart(effect.script)) return 0;
    const startOf = ({ commands }: AttributedEffect) => commands?.[0]?.join(' ');
    const wholeOf = ({ commands }: AttributedEffect) => commands?.flat().join(' ');
    const steps = effects.filter((other) => other.kind === effect.kind && startOf(other) === startOf(effect));
    return steps.findIndex((other) => wholeOf(other) === wholeOf(effect));
  }

  /** "Merge 17 and 18" is good for each once. */
  private capabilityOf({ statement, from, coversLoss }: Grant, effect: AttributedEffect, step: number): Capability {
    const id = [statement.id, effect.kind, sharedNumber(statement.clause, effect), step && `step ${step}`]
      .filter(Boolean)
      .join('/');
    const budget = traitsOf(effect.kind).needs === 'request-each' ? 1 : null;
    return { id, from, budget, sequence: this.history.uses(id), coversLoss };
  }
}

/** One that is not used up, also by the action's earlier effects; then one that covers the most; then the newest. */
function best(capabilities: Capability[], chosen: string[]): Capability | undefined {
  const rank = ({ id, budget, sequence, from, coversLoss }: Capability) => {
    const isLeft = budget === null || sequence + chosen.filter((other) => other === id).length < budget;
    return 4 * Number(isLeft) + 2 * Number(from === 'command') + Number(coversLoss);
  };
  return capabilities.toSorted((a, b) => rank(a) - rank(b)).at(-1);
}
