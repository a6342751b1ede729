import path from 'node:path';
import { zoneOf } from '../../effects/paths/zones';
import { WRAPPING } from '../../hosts/wrapping/hosts';
import type { Subject } from '../../model/answer';
import type { CommandLine } from '../../model/command-line';
import type { Decision } from '../../model/decision';
import type { FileChange } from '../../model/delta';
import type { Effect } from '../../model/effect';
import type { AttributedEffect } from '../../model/manifest';
import { wordSet } from '../../model/words';
import type { Workspace } from '../../model/workspace';
import { isOpened, type Openings, readOpenings } from '../../sandbox/confine/openings';
import { realPath } from '../../workspace/places';
import type { Facts, Scope, Session } from '../session';
import { type ConfinedCommand, Launches } from './launches';
import { describeMark, isCode, type MarkedCode, Marks, withoutOutput } from './marks';
import { changesPackages, effectsOf, isUnknown, type Part, partOf, rootsOf, runsCode } from './parts';
import { proposalIn } from './proposals';

/** One answer covers all that cannot be confined, since the question is whether the marked code may run at all. */
const MARKED_CODE: Subject = { key: 'marked code', about: 'running marked code with no sandbox, where none can apply' };

const CHECKS_OUT = wordSet('checkout switch restore reset merge rebase cherry-pick read-tree worktree');

export interface Containment {
  /** The action's effects. Each that runs code says whether it is confined, and whether marked code could run with it. */
  effects: AttributedEffect[];
  /** The effects count on this: an action that has it must not run as it was proposed. */
  rewrite?: ConfinedCommand;
}

/** The stage that finds out which of a session's code runs in a sandbox, and which is marked. */
export class Confinement {
  readonly launches: Launches;
  private readonly marks: Marks;
  /** The session has fetched a pull request, whose code it may run from anywhere. */
  private fetchedProposal = false;

  constructor(private readonly session: Session) {
    this.marks = session.surroundings.marks ?? new Marks();
    this.launches = new Launches(session, this.marks);
  }

  /** Tries the sandbox out once it is likely to be needed, so that no hook waits for that. */
  prepare({ policy }: Scope): void {
    const { history, surroundings } = this.session;
    if (policy.confine === 'always' || (policy.confine === 'exposed' && history.exposed))
      void surroundings.sandbox?.fault();
  }

  async contain(facts: Facts): Promise<Containment> {
    const { action, analysis, effects, scope } = facts;
    const { workspace, policy } = scope;
    if (!analysis.effects.some(runsCode)) return { effects };
    const { surroundings, history } = this.session;
    const line = analysis.commandLine;
    const places = {
      topOf: (folder: string) => surroundings.places(folder).root,
      realPath: surroundings.replays ? String : realPath,
    };
    const roots = line && rootsOf(line, action.cwd, workspace, places);
    const scripts = analysis.effects.flatMap((effect) => (runsCode(effect) && effect.path) || []);
    const marks = await this.marks.in(
      [...new Set([workspace.root, places.topOf(action.cwd), ...(roots ?? []), ...scripts])],
      workspace,
    );
    const incoming = await this.incoming(analysis.effects, action.cwd, workspace);
    const outOfReach = marks.length > 0 || history.exposed ? await this.runningOnlyPublished(facts) : [];
    const marked = (effect: Effect) => {
      if (outOfReach.includes(effect)) return undefined;
      // Each command of a sourced file is an effect of its own, so only a mark on the file itself counts for it.
      if (effect.target === 'source')
        return effect.path && marks.find((mark) => (mark.path ?? effect.path) === effect.path)?.about;
      return marks[0]?.about ?? incoming ?? this.writtenNow(effect, facts);
    };

    const openings = readOpenings(workspace);
    const exempted = line?.commands.filter(({ known }) => isOpened(known, openings.commands)) ?? [];
    const exempt = new Set(exempted.flatMap((command) => effectsOf(command, analysis.effects)));
    const confinesAll =
      policy.confine === 'always' ||
      history.exposed ||
      marks.length > 0 ||
      incoming !== undefined ||
      this.fetchedProposal;
    const parts = (policy.confine !== 'never' && roots ? line.commands : [])
      .filter((command) => !exempted.includes(command))
      .flatMap((command) => partOf(command, effectsOf(command, analysis.effects), workspace) ?? [])
      .filter(({ code }) => confinesAll || code.some(isUnknown));
    const runsMarked = parts.some(({ code }) => code.some(marked));
    const savesQuestion = runsMarked || parts.some(({ code }) => code.some(isUnknown));
    const { confined, rewrite } =
      line && roots && parts.length > 0
        ? await this.confine(facts, parts, { line, roots, openings, marks, runsMarked, savesQuestion })
        : { confined: [], rewrite: undefined };

    const inSandbox = new Set(confined.flatMap(({ code }) => code));
    const contained = effects.map((effect, index): AttributedEffect => {
      const analysed = analysis.effects[index];
      if (!analysed || !runsCode(analysed)) return effect;
      // The user has answered for this command, with `writ confine allow`.
      if (exempt.has(analysed)) return effect;
      const about = marked(analysed);
      if (inSandbox.has(analysed)) return { ...effect, confined: true, marked: about };
      const stakes = effect.stakes === 'grave' ? 'grave' : 'routine';
      if (about === undefined) return isUnknown(effect) ? { ...effect, stakes } : effect;
      // A request to build or to install says nothing of code that the user has not seen.
      const capability = effect.capability?.from === 'command' ? effect.capability : undefined;
      const subject = isUnknown(effect) ? effect.subject : MARKED_CODE;
      return { ...effect, marked: about, stakes, subject, capability };
    });
    return { effects: contained, rewrite };
  }

  /** Marks what an action is about to write. */
  markPlanned({ delta, verdict, manifest }: Decision): void {
    if (verdict === 'deny') return;
    this.fetchedProposal ||= proposalIn(manifest.effects) !== undefined;
    this.marks.add(delta.files, this.exposure(), { arePlanned: true });
  }

  /** Marks what an action turned out to write. Marked code that it ran may have copied itself. */
  async markObserved(decision: Decision, changes: readonly FileChange[], workspace: Workspace): Promise<void> {
    const { effects } = decision.manifest;
    if (proposalIn(effects)) await this.marks.addFetched(effects, decision.cwd, workspace);
    const ranMarked = effects.some(({ marked }) => marked !== undefined);
    if (ranMarked && effects.some(changesPackages))
      await this.marks.addInstalled(this.session.surroundings.places(decision.cwd).root, workspace);
    const origin =
      (changes.length > 0 ? await this.incoming(effects, decision.cwd, workspace) : undefined) ??
      this.exposure() ??
      (ranMarked ? 'outside text in an earlier session' : undefined);
    // What the action names is marked whatever it is, so git need not be asked after an edit.
    const named = new Set(decision.delta.exact ? decision.delta.files.map((change) => change.path) : []);
    const isAllNamed = this.exposure() !== undefined && changes.every((change) => named.has(change.path));
    this.marks.add(origin === undefined || isAllNamed ? changes : await withoutOutput(changes, workspace), origin);
    if (decision.command !== undefined && (changes.length > 0 || effects.some(runsCode)))
      await this.marks.review(workspace);
  }

  /** Of the parts that could run in a sandbox, those that will, and the command that makes them. */
  private async confine(
    facts: Facts,
    parts: readonly Part[],
    found: {
      line: CommandLine;
      roots: string[];
      openings: Openings;
      marks: MarkedCode[];
      runsMarked: boolean;
      savesQuestion: boolean;
    },
  ): Promise<{ confined: readonly Part[]; rewrite?: ConfinedCommand }> {
    const { action, scope } = facts;
    const { sandbox, replays, assumesSandbox } = this.session.surroundings;
    if (replays || assumesSandbox) return { confined: parts };
    const wrapping = WRAPPING.get(action.principal.host);
    if (!sandbox || !wrapping || !action.rewritable) return { confined: [] };

    const where = { ...sandbox.where, env: process.env };
    const receptionOf = (some: readonly Part[]) =>
      wrapping.reception({
        action,
        commands: found.line.commands,
        wrapped: some.map(({ command }) => command),
        root: scope.workspace.root,
        where,
      });
    const whole = receptionOf(parts);
    if (whole === 'own-sandbox') return { confined: parts };
    const fitting =
      whole === 'unfit' ? parts.filter((part) => !['unfit', 'own-sandbox'].includes(receptionOf([part]))) : parts;
    const reception = fitting === parts || fitting.length === 0 ? whole : receptionOf(fitting);
    const isWanted = reception !== 'may-refuse' || found.savesQuestion || scope.policy.confine === 'always';
    const canStart = fitting.length > 0 && isWanted && this.launches.canHold(found.roots, scope.workspace);
    if (!canStart || (await sandbox.fault())) return { confined: [] };
    // Where Writ only watches, it says what it would have done and leaves the command alone.
    if (scope.mode !== 'enforcing') return { confined: fitting };
    const agentFolders = wrapping.folders.map((name) => path.join(scope.workspace.root, name));
    const rewrite = await this.launches.rewrite(facts, fitting, {
      ...found,
      sandbox,
      agentFolders,
      passed: reception === 'passed',
    });
    return { confined: fitting, rewrite };
  }

  /** Somebody else's code that these effects fetch, or take from a ref that was fetched before. */
  private async incoming(effects: readonly Effect[], cwd: string, workspace: Workspace): Promise<string | undefined> {
    const commands = effects.flatMap(({ parsed }) => (parsed ? [parsed.operands] : []));
    const words = commands.flatMap(([name = '', ...operands]) => (CHECKS_OUT.has(name) ? operands : []));
    return proposalIn(effects) ?? this.marks.proposalAmong(words, cwd, workspace);
  }

  /** The effects that can run only files which are as the default branch has them. That holds whatever else is marked. */
  private async runningOnlyPublished({ analysis, scope: { workspace } }: Facts): Promise<Effect[]> {
    const isPublished = async (file: string) =>
      !analysis.delta.files.some((change) => change.path === file) && this.marks.isPublished(file, workspace);
    const found = [];
    for (const effect of analysis.effects)
      if (effect.runsOnly && (await Promise.all(effect.runsOnly.map(isPublished))).every(Boolean)) found.push(effect);
    return found;
  }

  /** Code that an exposed agent puts into the command itself, or writes with it, has no mark yet. */
  private writtenNow({ inline, script }: Effect, { analysis, scope: { workspace } }: Facts): string | undefined {
    const origin = this.exposure();
    if (origin === undefined) return undefined;
    if (inline && !script) return describeMark('the code in the command', origin);
    const runs = (file: string) =>
      zoneOf(file, workspace) === 'workspace' || analysis.effects.some((one) => runsCode(one) && one.path === file);
    const written = analysis.delta.files.find((change) => isCode(change) && runs(change.path));
    return written && describeMark(path.relative(workspace.root, written.path), origin);
  }

  private exposure(): string | undefined {
    const { exposed, evidence } = this.session.history;
    return exposed ? (evidence.find(({ outside }) => outside)?.origin.name ?? 'outside text') : undefined;
  }
}
