/** A change of one file, for the adapters that judge files by their meaning. */
export interface FileTextChange {
  path: string;
  /** As messages show it. */
  shown: string;
  /** Git puts back what it holds, as a switch or a restore does. The agent did not write it. */
  restored?: boolean;
  /** The text: null where there is no file, undefined where it cannot be known. */
  before(): Promise<string | null | undefined>;
  after(): Promise<string | null | undefined>;
}
