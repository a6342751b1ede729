import type { Action } from '../../model/action';
import type { Installation } from '../setup/host-setup';

/**
 * What a host would make of a command with Writ's launcher before some of its programs. Hosts apply their own rules
 * and their own sandbox to the command as rewritten.
 * - `same`: it prompts no more than it would have
 * - `passed`: it will prompt although its rules passed the command, and Writ can answer that prompt
 * - `may-prompt`: it might prompt where it would not have
 * - `unfit`: it has a sandbox of its own, or the launcher would hide a program from a rule that stops it
 */
export type Reception = 'same' | 'passed' | 'may-prompt' | 'unfit';

/** One simple command of the command line. */
export interface SimpleCommand {
  /** As they are written. */
  words: string[];
  wrapped: boolean;
  /** It has no assignment, expansion or redirection to a file, any of which a host may prompt for. */
  plain: boolean;
}

export interface Rewritten {
  action: Action;
  steps: readonly SimpleCommand[];
  root: string;
  where: Installation;
}
