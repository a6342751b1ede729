/** A run of a prompt's lines that the user did not write. */
export interface Pasted {
  name: string;
  text: string;
  firstLine: number;
}

/** Lines that programs print and people do not type. */
const OUTPUT_LINES = [
  // A timestamp, or a CI runner's markup.
  /^\W{0,3}(?:[^\t]*\t){0,2}(?:\d{4}[-/]\d\d[-/]\d\d[T ])?\d\d:\d\d:\d\d/,
  /##\[\w+\]|npm ERR! |^::(?:error|warning|group)/,
  // A tool's prefix, or a log level.
  /^\s*(?:npm (?:WARN|warn|error|notice)|ERR_PNPM|remote:|hint:|fatal:|panic:|(?:error|warning)(?:\[\w+\]| TS\d+)?: )/,
  /^\s*(?:\[(?:ERROR|WARN(?:ING)?|INFO|DEBUG|FATAL)\]|(?:--- )?(?:ERROR|WARN(?:ING)?|INFO|DEBUG|FATAL|FAIL(?:ED)?|PASS)[: ])/,
  // An exception, a stack frame, a compiler's position.
  /^\s*(?:Uncaught )?(?:[\w.]*[a-z](?:Error|Exception)|Error)(?: \[\w+\])?: /,
  /^\s+at .*(?::\d+\)?|<anonymous>\)?)$|^Traceback \(most|^\s+File ".+", line \d+/,
  /^[\w./-]+\.\w+[:(]\d+[:,]\d+\)?:? /,
  // A diff, or the head of an e-mail.
  /^(?:diff --git |@@ -\d|(?:From|Subject): .|-{3,} ?(?:Forwarded|Original) [Mm]essage)/,
];

/** What hosts and people wrap around text that is not the request. */
const WRAPPER =
  /^\s*<((?:pasted|attach|ide[_-]|system|task-|tool|bash-std|local-command-std|selection|file|document|log|output|issue|email|quote|untrusted|hook|teammate)[\w-]*)(?:\s[^>]*)?>/i;
const RULER = /^\s*-{3,}\s*$/;
const OPENS_QUOTE = /^\s*["“]/;
/** The head of a copied issue, comment or e-mail, or of a host's own summary. Nothing shows where its text ends. */
const BYLINE =
  /^(?:(?:author|reporter|(?:opened|reported) by):\s|from: [^@]{1,80}@|@?[\w-]+ (?:commented|opened this issue) (?:on |last |yesterday|\w+ \w+ ago)|this session is being continued from|\w+ hook feedback:)/i;
/** The head of a chat message: "Ada Lee [10:32 AM]". */
const CHAT_BYLINE = /^(?:\p{L}[\p{L}.'-]* ){1,3}(?:\[|\s|— )(?:today at )?\d\d?:\d\d(?: ?[AP]M)?\]?\s*$/iu;
/** A heading of a form for bug reports. */
const REPORT_HEADING =
  /^(?:#{1,4} |\*\*)(?:describe the bug|bug description|(?:steps |how )?to reproduce|reproduction|(?:expected|actual|current) behaviou?r|additional context)\W*$/i;
const FENCE = /^\s*(`{3,}|~{3,}|"{3})[^`"]*$/;

const REPORT = `logs?|output|errors?|trace(?:back)?|issue|ticket|report|comments?|review|feedback|e-?mail|message|page|article|thread|readme|response`;
/** "Here is the log:", "The reporter wrote:", "Fix this issue:". */
const REPORTED = String.raw`\b(?:says|said|wrote|writes|sent(?: me| us)?(?: this)?|reported|replied|posted|prints|printed|(?:got|get|getting|see|received|pasted|found|filed) this|(?:this|following) (?:issue|ticket|(?:bug )?report|e-?mail|comment|review|feedback)|(?:here(?: is|'s| are)|this is|below is|pasted|copied|from) [^:.\n]{0,40}?\b(?:${REPORT})\b[^:.\n]{0,40})`;
const INTRODUCES_PASTE = new RegExp(String.raw`${REPORTED}:\s*$`, 'i');
const INLINE_QUOTE = new RegExp(String.raw`(${REPORTED}[:,]? +)("[^"\n]{12,}"|“[^”\n]{12,}”)`, 'gi');
const ABOUT_OUTPUT = new RegExp(
  String.raw`\b(?:${REPORT}|fail\w*|says|said|wrote|filed|sent|e-?mailed|got|why)\b`,
  'i',
);
const HANDS_OVER =
  /\b(?:run|execute|use|install|add|apply|do|commit|push|create|write|post|send|set ?up|replace|try)\b[^.?!]*$/i;

/** Nobody types more characters than this before or after what they paste. */
const MOST_TYPED = 25_000;
/** Each piece becomes a record of the ledger, so more than these are kept as one. */
const MOST_PIECES = 20;

/** Parts a prompt into the user's own words and what they pasted. A paste with no sign of being one stays theirs. */
export function partPrompt(prompt: string): { typed: string; pasted: Pasted[] } {
  const lines = prompt.replace(/^\uFEFF/, '').split(/\r?\n/);
  const typed: string[] = [];
  const pieces: Pasted[] = [];
  let lastOwn = -1;
  /** The user's last line, if no paste has come since. */
  let intro = '';
  for (let at = 0; at < lines.length; ) {
    const { end, name } = blockAt(lines, at, intro);
    const block = lines.slice(at, end);
    const firstLine = at + 1;
    if (name) pieces.push({ name, text: block.join('\n'), firstLine });
    const withoutQuotes = (line: string) =>
      line.replace(INLINE_QUOTE, (_, lead: string, quote: string) => {
        pieces.push({ name: 'a quote in your prompt', text: quote, firstLine });
        return `${lead}…`;
      });
    // The colon introduced the paste, and not what the user goes on to say.
    if (name && lastOwn >= 0) typed[lastOwn] = typed[lastOwn]?.replace(/:\s*$/, '.') ?? '';
    for (const line of name ? [''] : block) typed.push(withoutQuotes(line));
    if (name || block.some((line) => !isBlank(line))) lastOwn = name ? -1 : typed.length - 1;
    intro = name ? '…' : block.at(-1)?.trim().slice(-300) || intro;
    at = end;
  }
  const pasted = pieces.length > MOST_PIECES ? [joined(pieces)] : pieces;
  const own = pasted.length > 0 ? typed.join('\n').trim() : prompt;
  if (own.length <= 2 * MOST_TYPED) return { typed: own, pasted };
  // Cut between lines, because half a sentence may lack its "don't".
  const [start, end] = [own.lastIndexOf('\n', MOST_TYPED) + 1, own.indexOf('\n', own.length - MOST_TYPED)];
  const [head, tail] = [own.slice(0, start), end === -1 ? '' : own.slice(end)];
  const text = own.slice(start, own.length - tail.length);
  pasted.push({ name: 'the middle of your long prompt', text, firstLine: head.split('\n').length });
  return { typed: head + tail, pasted };
}

/** Each piece stays on its own lines. */
function joined(pieces: readonly Pasted[]): Pasted {
  let [text, line] = ['', 1];
  for (const piece of pieces) {
    text += ('\n'.repeat(piece.firstLine - line) || ' ') + piece.text;
    line = piece.firstLine + piece.text.split('\n').length - 1;
  }
  return { name: 'text pasted into your prompt', text, firstLine: 1 };
}

/** The block that starts at this line. It has a name if it was pasted. */
function blockAt(lines: readonly string[], at: number, intro: string): { end: number; name?: string } {
  const line = lines[at] ?? '';
  if (isBlank(line)) return { end: at + 1 };
  const until = (ends: (line: string) => boolean, from = at + 1) => {
    let end = from;
    while (end < lines.length && !ends(lines[end] ?? '')) end++;
    return end;
  };

  const tag = WRAPPER.exec(line)?.[1];
  if (tag) return { end: until((other) => other.includes(`</${tag}>`), at) + 1, name: 'text attached to your prompt' };

  const fence = FENCE.exec(line)?.[1];
  if (fence) {
    const end = until((other) => other.trim() === fence) + 1;
    const isCommand =
      HANDS_OVER.test(intro) && !INTRODUCES_PASTE.test(intro) && !ABOUT_OUTPUT.test(HANDS_OVER.exec(intro)?.[0] ?? '');
    const isOwn =
      !lines.slice(at, end).some(isOutput) &&
      (isCommand || (intro === '' && until((other) => other.trim() !== '', end) >= lines.length));
    return { end, name: isOwn ? undefined : 'a block pasted into your prompt' };
  }

  if (/^\s*>/.test(line)) return { end: until((other) => !/^\s*>/.test(other)), name: 'a quote in your prompt' };

  if (BYLINE.test(line)) return { end: lines.length, name: 'text pasted into your prompt' };

  const paragraphEnd = (from: number) => until(isBlank, from);
  // Hints stand between and after the lines that give a log away.
  if (isOutput(line))
    return { end: paragraphEnd(lines.findLastIndex(isOutput)), name: 'the log pasted into your prompt' };

  const heading = [CHAT_BYLINE, REPORT_HEADING].find((pattern) => pattern.test(line));
  if (heading) {
    const lastText = until((other) => !isBlank(other), lines.findLastIndex((other) => heading.test(other)) + 1);
    return { end: paragraphEnd(lastText), name: 'text pasted into your prompt' };
  }

  const isSetOff = (RULER.test(line) || OPENS_QUOTE.test(line)) && ABOUT_OUTPUT.test(intro);
  if (INTRODUCES_PASTE.test(intro) || isSetOff) {
    const closes = RULER.test(line) ? RULER : OPENS_QUOTE.test(line) ? /["”]\s*$/ : undefined;
    const end = closes ? until((other) => closes.test(other), line.trim().length > 3 ? at : at + 1) + 1 : lines.length;
    return { end, name: 'text pasted into your prompt' };
  }
  return { end: at + 1 };
}

function isBlank(line: string): boolean {
  return line.trim() === '';
}

function isOutput(line: string): boolean {
  const start = line.slice(0, 300);
  return OUTPUT_LINES.some((pattern) => pattern.test(start));
}
