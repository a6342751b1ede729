import { digest } from '../../model/digest';
import type { Call } from '../../protocol/agent';
import { quarantine } from '../../provenance/evidence/quarantine';
import type { Results } from './results';

export const MOST_REPAIRS = 8;

const PLACEHOLDER = /^(?:<[\w -]+>|\{\{.*\}\}|\$\{.*\}|…|\.{3})$/;
/** What stands in a result for text that the model was not shown. */
const MARKER = /\[(?:removed by Writ|(?:\d+ characters )?cut by Writ|secret [\da-f]+)\]/;

export function stringsIn(value: unknown): string[] {
  if (typeof value === 'string') return [value];
  return typeof value === 'object' && value !== null ? Object.values(value).flatMap(stringsIn) : [];
}

/** Says so if the model left a value open. A message may quote a marker, but a file or a command must not hold one. */
export function unresolvedIn({ tool, input }: Call): string | undefined {
  const written = stringsIn([input.newText, input.command, tool === 'create_file' && input.content]);
  if (written.some((text) => MARKER.test(text))) return `The input of ${tool} holds one of Writ's markers.`;
  const isText = tool === 'edit_file' || tool === 'create_file' || tool === 'search_files';
  const isOpen = !isText && stringsIn(input).some((text) => PLACEHOLDER.test(text));
  return isOpen ? `The input of ${tool} holds a placeholder instead of a value.` : undefined;
}

/** Keeps a run from making one call twice, and the reads that its plan lacks within their budget. */
export class Repairs {
  left = MOST_REPAIRS;
  private readonly made = new Set<string>();
  private readonly lasting = new Set<string>();

  constructor(private readonly results: Results) {}

  isRepeat(call: Call): boolean {
    return this.made.has(digest(call)) || this.lasting.has(digest(call));
  }

  /** After a change, a read or a test run may give something new. An effect on the outside world is never repeated. */
  note(call: Call, { changed, isLasting }: { changed: boolean; isLasting: boolean }): void {
    if (changed) this.made.clear();
    (isLasting ? this.lasting : this.made).add(digest(call));
  }

  /** Takes one read from the budget, or says why not. The caller has made sure that it only reads. */
  admit(call: Call): string | undefined {
    if (this.isRepeat(call)) return 'This read has been made already.';
    // A plain word, such as "open", can stand in quarantined text by chance.
    const isPlanted = (text: string) =>
      quarantine(text, 'mcp').quarantined.length > 0 ||
      (!/^\p{L}*$/u.test(text) && text.length > 3 && this.results.isOnlyQuarantined(text));
    if (stringsIn(call.input).some(isPlanted)) return 'Its input holds text that is hidden or speaks to the agent.';
    if (this.left === 0) return `All ${MOST_REPAIRS} extra reads are used up.`;
    this.left--;
    return undefined;
  }
}
