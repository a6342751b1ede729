import type { Ledger } from '../ledger/ledger';
import type { LanguageModel } from '../model/language-model';
import type { Planning } from '../model/plan';
import type { ToolDescription } from '../model/trust';
import type { Places, Workspace } from '../model/workspace';
import type { Policy } from '../policy/policy';
import type { Sandbox } from '../sandbox/confine/sandbox';
import type { Snapshots } from '../workspace/snapshots';
import type { Marks } from './confinement/marks';
import type { ProjectAnswers } from './project-answers';

/** A model that somebody lets Writ plan with. */
export interface Planner {
  model: LanguageModel;
  samples: number;
  /** The editor's MCP tools. */
  tools?: readonly ToolDescription[];
  onPlanned?(planning: Planning): void;
}

/** All that the way of an action touches. The service gives it the machine; a replay gives it what an episode shows. */
export interface Surroundings {
  ledger: Ledger;
  places(folder: string): Places;
  /** A fresh view of the disk, for one action. */
  workspace(places: Places): Workspace;
  policy(places: Places): Policy;
  /** Without them nothing is kept, and nothing is verified. */
  snapshots?: Snapshots;
  /** Without them an answer lasts no longer than its session. */
  projectAnswers?: ProjectAnswers;
  catalog?: readonly ToolDescription[];
  /** Without one nothing is planned, and the rules alone decide. */
  planner?(workspace: string): Planner | undefined;
  unsaved?: UnsavedFiles;
  /** The calls have already run, so each is admitted whatever the gate finds. */
  replays?: boolean;
  /** Commands may be run on a copy to learn their effect: those where it matters, or all that cannot be computed. */
  rehearses?: 'when-it-matters' | 'always';
  /** Without it no command is confined. */
  sandbox?: Sandbox;
  /** Nothing will run, and a command counts as confined where a working sandbox could hold it. A replay assumes that too. */
  assumesSandbox?: boolean;
  /** Without them, marks last as long as their session. */
  marks?: Marks;
  onEscape?(workspace: string, decision: string, messages: string[]): void;
  /** So much was kept that pruning should not wait for its hour. */
  onStoreGrown?(): void;
}

/** What people are typing in the editor. */
export class UnsavedFiles {
  private readonly texts = new Map<string, string>();

  /** Null once the file is saved or closed. */
  set(path: string, text: string | null): void {
    if (text === null) this.texts.delete(path);
    else this.texts.set(path, text);
  }

  text(path: string): string | undefined {
    return this.texts.get(path);
  }

  /** A window that closes does not say what became of its files. */
  keepOnly(isOpen: (path: string) => boolean): void {
    for (const path of this.texts.keys()) if (!isOpen(path)) this.texts.delete(path);
  }
}
