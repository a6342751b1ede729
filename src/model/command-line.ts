/** A range of characters in the command that the agent gave to its shell tool. */
export interface Span {
  start: number;
  end: number;
}

/** A simple command that stands in the agent's own text, at any depth: in a pipe, a loop, a function or a `$(…)`. */
export interface WrittenCommand {
  /** Effects that it causes have this same span. */
  span: Span;
  /** As they are written, from the program on: without assignments, and without a leading `exec` or `command`. */
  words: string[];
  /** The values of those words, up to the first that the shell expands. */
  known: string[];
  /** The file name of its program. Nothing where only the shell knows it. */
  program?: string;
  /**
   * Where a launcher can be put before the program. Nothing for a builtin, a function, a program that only the shell
   * knows, and a command that is handed a descriptor beyond stdin, stdout and stderr.
   */
  launchAt?: number;
  /** It has no assignment, expansion or redirection to a file, and the text has no loop, branch or function. */
  plain: boolean;
}

/** How a bash command is written. */
export interface CommandLine {
  /** In the order of the text. */
  commands: WrittenCommand[];
  /** Something may start after the call has ended. */
  background: boolean;
}
