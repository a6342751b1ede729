import type { Node } from 'web-tree-sitter';
import type { Data } from '../../data';
import type { ProgramCall } from '../../programs/program';

/** What flows through a pipeline or stands in a variable: objects, each as its text. */
export type Objects = readonly Data[];

export interface Argument {
  objects: Objects;
  /** It is not quoted, so it may be a parameter's name. */
  bare?: boolean;
  /** A script block, which the command decides how to run. */
  block?: Node;
}

/** A running PowerShell, as its cmdlets see it. */
export interface PowerShell {
  readonly call: ProgramCall;
  /** By name in lower case. `env:name` is among them. */
  readonly variables: Map<string, Objects>;
  readonly exported: Map<string, Data>;
  readonly folders: (string | undefined)[];
  /** Nothing once it has moved to a folder that is not known. */
  cwd: string | undefined;
  /** The text that the nodes' offsets are in. */
  readonly source: string;
  /** The running pipeline starts by reading a file, and still does when its last command opens one. */
  readonly isStreaming: boolean;
  run(code: Data): Promise<Objects>;
  evaluate(node: Node | null | undefined): Promise<Objects>;
  /** Runs a script block once for each object, as `$_`. */
  forEach(objects: Objects, body: Node | undefined): Promise<Objects>;
  variable(spelling: string): Objects;
  textOf(node: Node | null | undefined): string;
  unknown(what: string): Objects;
}
