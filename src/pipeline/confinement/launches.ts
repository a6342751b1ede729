import fs from 'node:fs';
import path from 'node:path';
import type { Action } from '../../model/action';
import type { CommandLine } from '../../model/command-line';
import type { Decision } from '../../model/decision';
import { digest } from '../../model/digest';
import type { CallResult } from '../../model/event';
import { isWithin } from '../../model/paths';
import { listed } from '../../model/text';
import type { Workspace } from '../../model/workspace';
import { explainBlocked, type FinishedRun } from '../../sandbox/confine/blocked';
import { GIT_HOOKS, HOOKS_KEY } from '../../sandbox/confine/git-hooks';
import type { Openings } from '../../sandbox/confine/openings';
import { type Allowance, lockedIn, type PermitContext, permitFor } from '../../sandbox/confine/permit-writer';
import { textOf } from '../../sandbox/confine/places';
import { type TrackedFiles, trackedFiles } from '../../sandbox/confine/project';
import type { Sandbox } from '../../sandbox/confine/sandbox';
import type { Facts, Session } from '../session';
import type { MarkedCode, Marks } from './marks';
import { type Part, runsCode, withPrefixes } from './parts';

/** A command as it would run in a sandbox. */
export interface ConfinedCommand {
  /** The command with the launcher in it. */
  command: string;
  /** By the key of their permit. Each program has its own, so that the tests after an install do not get its rights. */
  runs: Map<string, Pick<FinishedRun, 'permit' | 'words' | 'cwd' | 'subcommand' | 'unknown'>>;
  background: boolean;
  /** Files that would run later and that nothing is expected to make. A mount cannot protect what is not there. */
  absent: string[];
  /** The host's own rules passed the command as the agent wrote it. */
  passed: boolean;
}

interface Circumstances {
  sandbox: Sandbox;
  line: CommandLine;
  roots: string[];
  openings: Openings;
  marks: readonly MarkedCode[];
  /** Also with no mark yet, as code that the command itself brings. */
  runsMarked: boolean;
  agentFolders: string[];
  passed: boolean;
}

/** Puts the launcher into a session's commands, and holds their permits from decision to result. */
export class Launches {
  /** By rewritten command. One that went on in the background stays, since it may yet be blocked. */
  private readonly issued = new Map<string, ConfinedCommand>();
  private readonly believed = new Map<string, string>();
  /** The programs of which the agent has heard what a sandbox withholds. */
  private readonly explained = new Set<string>();
  /** Listed once, since that reads git's whole index. */
  private tracked: TrackedFiles | undefined;
  private hostIgnoresRewrites = false;

  constructor(
    private readonly session: Session,
    private readonly marks: Marks,
  ) {}

  canHold(roots: readonly string[], { root, home, writHome }: Workspace): boolean {
    const { sandbox } = this.session.surroundings;
    // In a sandbox even root has only the rights of an owner.
    const mayWrite = process.getuid?.() !== 0 || fs.statSync(root).uid === 0;
    return (
      !this.hostIgnoresRewrites &&
      mayWrite &&
      [...roots, home, writHome].every((file) => sandbox?.launcher.canName(file))
    );
  }

  async rewrite(
    { action, analysis, scope }: Facts,
    parts: readonly Part[],
    given: Circumstances,
  ): Promise<ConfinedCommand> {
    const { sandbox, roots, marks, agentFolders } = given;
    const { workspace } = scope;
    const { cwd, operation } = action;
    const source = operation.type === 'shell' ? operation.command : '';
    this.tracked ??= await trackedFiles(workspace);
    const context: PermitContext = {
      ...given,
      narrowest: sandbox.narrowest(),
      workspace,
      cwd,
      tracked: { ...this.tracked, nested: this.tracked.nested.filter((file) => sandbox.launcher.canName(file)) },
      hosts: scope.policy.hosts,
      believed: (file) => this.believedText(file, marks, workspace),
    };

    const runs: ConfinedCommand['runs'] = new Map();
    const prefixes = [];
    for (const { at, command, code, allowance, hooks } of parts) {
      const words = command.known.length > 0 ? command.known : command.words;
      const add = async (programs: string[], wanted: Allowance, subcommand?: string[], hooksKey?: string) => {
        const key = digest([roots, source, wanted, programs]).slice(0, 10);
        runs.set(key, {
          permit: { ...(await permitFor(programs, wanted, context)), hooksKey },
          words,
          cwd,
          subcommand,
          unknown: wanted.unknown,
        });
        return key;
      };
      const hooksKey =
        hooks && HOOKS_KEY + (await add(GIT_HOOKS, hooks, words.slice(0, command.program === 'git' ? 2 : undefined)));
      const [{ target, verb = '' } = {}] = code;
      const subcommand = [words[0] ?? '', ...verb.split(' ').filter(Boolean)];
      const isNamedSo =
        allowance?.unknown && target === command.program && subcommand.every((word, index) => word === words[index]);
      const key =
        allowance && (await add([command.program ?? ''], allowance, isNamedSo ? subcommand : undefined, hooksKey));
      prefixes.push({ at, prefix: sandbox.launcher.prefix(key ?? hooksKey ?? '') });
    }

    const isExpected = (file: string) =>
      agentFolders.includes(file) || analysis.delta.files.some((change) => isWithin(file, change.path));
    const staysPlain = analysis.effects
      .filter(runsCode)
      .every((effect) => !effect.needs && parts.some(({ code }) => code.includes(effect)));
    return {
      command: withPrefixes(source, prefixes),
      runs,
      background: given.line.background,
      absent: lockedIn(workspace.root, staysPlain ? 'code' : 'manifests').filter(
        (file) => !fs.existsSync(file) && !isExpected(file),
      ),
      passed: given.passed,
    };
  }

  /** Call it before the host hears of the rewrite. */
  issue(confined: ConfinedCommand): void {
    for (const [key, { permit }] of confined.runs)
      this.session.surroundings.sandbox?.launcher.permits.issue(key, this.holder(), permit);
    this.issued.set(confined.command, confined);
  }

  /** Whether the host prompts for this lease only because Writ rewrote it. */
  causedPrompt(lease: Decision): boolean {
    return this.issuedFor(lease)?.passed === true;
  }

  /** Ends the call's permits. Returns what the agent should hear of this sandbox, and of those still running. */
  finish({ operation }: Action, decision: Decision | undefined, result: CallResult): string[] {
    const { sandbox } = this.session.surroundings;
    if (!sandbox) return [];
    const own = decision && this.issuedFor(decision);
    const notes = [...this.issued.values()].flatMap((confined) =>
      this.explain(confined, confined === own ? result : undefined, sandbox),
    );
    if (!own || !decision) return notes;
    notes.push(...this.reportNewFiles(own, decision));
    const stillRunning = this.session.history.leases.running().some((lease) => this.issuedFor(lease) === own);
    if (!stillRunning && !own.background && !result.early) {
      for (const key of own.runs.keys()) sandbox.launcher.permits.revoke(key, this.holder());
      this.issued.delete(own.command);
    }
    if (operation.type !== 'shell' || [...own.runs.keys()].some((key) => operation.command.includes(key))) return notes;
    this.hostIgnoresRewrites = true;
    return [...notes, 'Writ meant this command to run in a sandbox, and it ran without one. Tell the user.'];
  }

  private explain({ runs }: ConfinedCommand, result: CallResult | undefined, sandbox: Sandbox): string[] {
    const { permits } = sandbox.launcher;
    const finished = [...runs].map(([key, run]) => ({ ...run, blocked: permits.takeBlocked(key) }));
    const failed = (run: (typeof finished)[number]) => run.blocked.some(({ type }) => type === 'exit');
    // The output does not say which program printed what. Seatbelt's launcher does not see how its program ends.
    const blamed = finished.find(failed) ?? finished.at(-1);
    if (blamed && result?.outcome === 'failed' && sandbox.launcher.system.platform === 'darwin')
      blamed.blocked.push({ type: 'exit', value: '1' });
    return finished.flatMap((run) => {
      if (run.blocked.some(({ type }) => type === 'start')) sandbox.doubt();
      const [program = ''] = run.words;
      const output = run === blamed ? (result?.output ?? '') : '';
      const isFirst = result !== undefined && !this.explained.has(program);
      const note = explainBlocked({ ...run, output, isFirst, writ: path.join(sandbox.where.bin, 'writ') });
      if (note) this.explained.add(program);
      return note ?? [];
    });
  }

  /** A file counts as it was when the session first ran confined code. A marked one counts as the remote has it. */
  private async believedText(file: string, marks: readonly MarkedCode[], workspace: Workspace): Promise<string> {
    const isMarked = marks.some((mark) => mark.path === file || mark.path === undefined);
    const text = this.believed.get(file) ?? (isMarked ? await this.marks.publishedText(file, workspace) : textOf(file));
    this.believed.set(file, text);
    return text;
  }

  private issuedFor(decision: Decision): ConfinedCommand | undefined {
    return this.issued.get(this.session.rewrites.commandOf(decision) ?? '');
  }

  private reportNewFiles({ absent }: ConfinedCommand, decision: Decision): string[] {
    const { surroundings, places } = this.session;
    const made = absent.filter((file) => fs.existsSync(file)).map((file) => path.relative(places.root, file));
    if (made.length === 0) return [];
    const message = `${listed(made, 10)} appeared while confined code ran, and may run or instruct later with no sandbox.`;
    surroundings.onEscape?.(places.root, decision.id, [message]);
    return [`Writ: ${message} Tell the user.`];
  }

  private holder(): string {
    return digest(this.session.history.session).slice(0, 10);
  }
}
