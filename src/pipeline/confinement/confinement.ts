import fs from 'node:fs';
import path from 'node:path';
import { isWithin } from '../../effects/paths/spelling';
import { zoneOf } from '../../effects/paths/zones';
import { WRAPPING } from '../../hosts/wrapping/hosts';
import type { Action } from '../../model/action';
import type { WrittenCommand } from '../../model/command-line';
import { hasConcern } from '../../model/concern';
import type { Decision } from '../../model/decision';
import { digest } from '../../model/digest';
import type { CallResult } from '../../model/event';
import type { AttributedEffect } from '../../model/manifest';
import { shellWord } from '../../model/quoting';
import { listed } from '../../model/text';
import type { Workspace } from '../../model/workspace';
import { explainBlocked } from '../../sandbox/confine/blocked';
import { keptAtTop, nestedIn } from '../../sandbox/confine/locks';
import { readOpenings } from '../../sandbox/confine/openings';
import type { Permit } from '../../sandbox/confine/permit';
import { PermitWriter } from '../../sandbox/confine/permit-writer';
import type { Sandbox } from '../../sandbox/confine/sandbox';
import { realPath } from '../../workspace/places';
import type { Facts, Scope, Session } from '../session';
import { partsOf, runsCode, withPrefixes } from './parts';

/** A command as it would run in a sandbox. */
export interface ConfinedCommand {
  /** The command with the launcher in it. */
  command: string;
  /** The first command that is confined, as the agent wrote it. */
  first: string;
  /** By key. Each program has its own, so that the tests after an install do not get its rights. */
  permits: Map<string, Permit>;
  background: boolean;
  /** Files that would run later and that nothing is expected to make. A mount cannot protect what is not there. */
  absent: string[];
  /** The host's own rules passed the command as the agent wrote it. */
  passed: boolean;
  /** The action's effects. Those that can happen only in the plain sandbox are marked as confined. */
  effects: AttributedEffect[];
}

/** Decides which of a session's commands run in a sandbox, and holds their permits from decision to result. */
export class Confinement {
  /** By rewritten command. One that went on in the background stays, since it may yet be blocked. */
  private readonly issued = new Map<string, ConfinedCommand>();
  private readonly writer = new PermitWriter();
  /** Listed once, since that reads git's whole index. */
  private nested: string[] | undefined;
  private hostIgnoresRewrites = false;

  constructor(private readonly session: Session) {}

  /** Tries the sandbox out once it is likely to be needed, so that no hook waits for that. */
  prepare(scope: Scope): void {
    void this.sandboxFor(scope)?.fault();
  }

  async confine({ action, analysis, effects: authorized, scope }: Facts): Promise<ConfinedCommand | undefined> {
    const { operation } = action;
    const { workspace, policy } = scope;
    const wrapping = WRAPPING.get(action.principal.host);
    if (!analysis.effects.some(runsCode) || operation.type !== 'shell' || !action.rewritable || !wrapping)
      return undefined;
    const sandbox = this.sandboxFor(scope);
    if (!sandbox || (await sandbox.fault())) return undefined;

    const openings = readOpenings(workspace);
    this.nested ??= await nestedIn(workspace);
    const { nested } = this;
    const line = analysis.commandLine;
    const parts = line ? partsOf(line, analysis.effects, openings.commands, sandbox.launcher.system.platform) : [];
    const roots = line && parts.length > 0 ? this.rootsFor(action, line.commands, workspace) : undefined;
    if (
      !line ||
      !roots ||
      ![...roots, workspace.home, workspace.writHome].every((file) => sandbox.launcher.canName(file))
    )
      return undefined;

    const plain = parts.filter(({ allowance }) => allowance.writes === 'code' && allowance.servers.length === 0);
    const confined = new Set(line.runsUnwritten ? [] : plain.flatMap((part) => part.effects));
    const effects = authorized.map((effect, index) =>
      confined.has(analysis.effects[index] ?? effect) ? { ...effect, confined: true as const } : effect,
    );
    const savesQuestion = effects.some((effect) => effect.confined && hasConcern(effect, 'suspect-code'));
    const where = { ...sandbox.where, env: process.env };
    const wrapped = parts.map(({ command }) => command);
    const reception = wrapping.reception({ action, commands: line.commands, wrapped, root: workspace.root, where });
    if (reception === 'unfit' || (reception === 'may-prompt' && !savesQuestion && policy.confine !== 'always'))
      return undefined;

    const reserved = wrapping.folders.map((name) => path.join(workspace.root, name));
    const base: Permit = {
      ...sandbox.narrowest(),
      programs: [],
      roots,
      temp: workspace.temp,
      readOnly: nested.filter((file) => sandbox.launcher.canName(file)),
      reserved,
      hosts: [...policy.hosts, ...openings.hosts],
      ports: openings.ports,
    };
    const permits = new Map<string, Permit>();
    const prefixes = parts.map(({ at, allowance, command: { program = '' } }) => {
      const key = digest([roots, operation.command, allowance, program]).slice(0, 10);
      permits.set(key, this.writer.permitFor(program, allowance, base, this.session.history));
      return { at, prefix: sandbox.launcher.prefix(key) };
    });
    const madeElsewhere = (file: string) => analysis.delta.files.some((change) => isWithin(file, change.path));
    const mayWriteManifests = analysis.effects.some((effect) => runsCode(effect) && !confined.has(effect));
    return {
      command: withPrefixes(operation.command, prefixes),
      first: wrapped[0]?.known.join(' ') || (wrapped[0]?.words.join(' ') ?? ''),
      permits,
      background: line.background,
      absent: keptAtTop(workspace.root, mayWriteManifests ? 'manifests' : 'code').filter(
        (file) => !fs.existsSync(file) && !reserved.includes(file) && !madeElsewhere(file),
      ),
      passed: reception === 'passed',
      effects,
    };
  }

  /** Call it before the host hears of the rewrite. */
  issue(confined: ConfinedCommand): void {
    for (const [key, permit] of confined.permits)
      this.session.surroundings.sandbox?.launcher.permits.issue(key, this.holder(), permit);
    this.issued.set(confined.command, confined);
  }

  /** Whether the host prompts for this lease only because Writ rewrote it. */
  causedPrompt(lease: Decision): boolean {
    return this.issuedFor(lease)?.passed === true;
  }

  /** Ends the call's permit. Returns what the agent should hear of this sandbox, and of those still running. */
  finish({ operation }: Action, decision: Decision | undefined, result: CallResult): string[] {
    const { sandbox } = this.session.surroundings;
    if (!sandbox) return [];
    const own = decision && this.issuedFor(decision);
    const writ = path.join(sandbox.where.bin, 'writ');
    const notes = [...this.issued.values()].flatMap((confined) => {
      const blocked = [...confined.permits.keys()].flatMap((key) => sandbox.launcher.permits.takeBlocked(key));
      if (blocked.some(({ type }) => type === 'start')) sandbox.doubt();
      const output = confined === own ? (result.output ?? '') : '';
      const run = { blocked, output, failed: result.outcome === 'failed', command: confined.first };
      return explainBlocked({ ...run, writ: shellWord(writ) }) ?? [];
    });
    if (!own || !decision) return notes;
    notes.push(...this.reportNewFiles(own, decision));
    const stillRunning = this.session.history.leases.running().some((lease) => this.issuedFor(lease) === own);
    if (!stillRunning && !own.background && !result.early) {
      for (const key of own.permits.keys()) sandbox.launcher.permits.revoke(key, this.holder());
      this.issued.delete(own.command);
    }
    if (operation.type !== 'shell' || [...own.permits.keys()].every((key) => operation.command.includes(key)))
      return notes;
    this.hostIgnoresRewrites = true;
    return [...notes, 'Writ meant this command to run in a sandbox, and it ran without one. Tell the user.'];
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

  private sandboxFor({ policy, mode }: Scope): Sandbox | undefined {
    const { history, surroundings } = this.session;
    const wanted = policy.confine === 'always' || (policy.confine === 'exposed' && history.exposed);
    return wanted && mode === 'enforcing' && !this.hostIgnoresRewrites ? surroundings.sandbox : undefined;
  }

  /** The work trees that the command works in. Nothing where it works elsewhere, or a sandbox could not write there. */
  private rootsFor({ cwd }: Action, commands: readonly WrittenCommand[], workspace: Workspace): string[] | undefined {
    const { root, home } = workspace;
    // In a sandbox even root has only the rights of an owner.
    if (isWithin(root, home) || (process.getuid?.() === 0 && fs.statSync(root).uid !== 0)) return undefined;
    const folders = [cwd];
    const added: string[] = [];
    for (const { program, words, known } of commands) {
      if (known.slice(0, 3).join(' ') === 'git worktree add')
        added.push(...known.slice(3).map((word) => realPath(path.resolve(folders.at(-1) ?? cwd, word))));
      const target = known[1] ?? words[1]?.replace(/^(~|\$HOME)(?=\/|$)/, home);
      if (program === 'cd' || program === 'pushd') folders.push(path.resolve(folders.at(-1) ?? cwd, target ?? home));
    }
    // A work tree that this very command adds is not on the disk yet.
    const isIn = (top: string) => (folder: string) => isWithin(top, realPath(folder));
    const newTrees = added.filter((top) => !fs.existsSync(top) && folders.some(isIn(top)));
    const tops = folders
      .filter((folder) => !newTrees.some((top) => isIn(top)(folder)))
      .filter((folder) => zoneOf(folder, workspace) !== 'scratch')
      .map((folder) => this.session.surroundings.places(folder).root);
    if (tops.some((top) => zoneOf(top, workspace) !== 'workspace')) return undefined;
    return [...new Set([root, ...newTrees, ...tops.filter((top) => fs.existsSync(path.join(top, '.git')))])];
  }

  private holder(): string {
    return digest(this.session.history.session).slice(0, 10);
  }
}
