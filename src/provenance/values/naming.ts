import type { FieldType } from '../../model/field';
import { FOREIGN_USING } from '../../model/words';
import { occurrences, type TypedValue } from './tokens';

/**
 * `clearly`: the words around it show that it is meant as a value of this type.
 * `loosely`: it is a whole token, but may be an ordinary word ("we should round prices" and the package `round`).
 */
export type Naming = 'clearly' | 'loosely' | undefined;

/** The words around a value that show whether the user means it as one of its type. */
interface NamingContext {
  /** Values that could as well be part of any sentence. */
  ordinary?: RegExp;
  before?: RegExp;
  after?: RegExp;
  /** Values that count only in quotes. */
  never?: RegExp;
  /** Whether the words around it, whatever its form, only talk about it. */
  onlyMentions?(before: string, after: string): boolean;
  /** Such talk names nothing, unless a later prompt takes it up. */
  needsTakingUp?: true;
}

const PLAIN_WORD = /^[a-z]+$/i;
/** The earlier members of a list: "install zod, yup and ". */
const LIST = String.raw`(?:[\w@#/.-]+(?:,? (?:and|or|&) |, ))*`;
const leading = (words: string, fillers: string) =>
  new RegExp(String.raw`(?<![\p{Script=Latin}\p{Script=Cyrillic}])(?:${words}):? ?(?:(?:${fillers}) )*${LIST}$`, 'iu');

const INSTALLS = [
  // The words of a command, up to where the sentence goes on.
  String.raw`(?:(?:instal|установ)\p{L}*|安[装裝]|(?:npm|pnpm|yarn|bun|cargo|uv|poetry) (?:i|add))(?: (?!and |to |for |the |then )[\w@/.-]+(?<!\.))*`,
  '(?:switch|migrate|move|upgrade|port|convert)(?: [^ .,;]+){0,3} to|depend(?:ency)? on|(?:pull|bring) in',
  '(?:rewrite|write)(?: [^ .,;]+){1,3} in|swap(?: [^ .,;]+){1,2} for|we need|set ?up|grab|adopt|prefer',
  `(?:${FOREIGN_USING})(?: (?:bitte|dafür|dazu|mal|noch|también|aussi|plutôt|por favor|пожалуйста))*`,
  'add|adding|integrate|use|using|with|try|upgrade|update|bump|pin|packages?|librar(?:y|ies)|dependency|dependencies|crate|gem|module',
].join('|');
/** What people ask to add without meaning a package. */
const WORK =
  'tests?|docs|documentation|logging|logs?|support|validation|comments?|types|examples?|checks?|the|an?|it|to|[a-z]{4,}(?:ing|ation)';

const REMOVES = /\b(?:remove|uninstall|drop|replace|rid of|away from|instead of) (?:the )?[`'"]?$/i;
const REPORTS = /\b(?:says?|said|suggest(?:s|ed)|recommend(?:s|ed)|mentions|claims|wants)\b(?:(?![.!?;] |\n).)*$/i;
const WONDERS =
  /(?:^|[.!?\n] ?)(?:is|are|was|does|did|should|what|why|who|how|which)\b(?! about| not)(?:(?![.!?] |\n).)*$/i;
const INVESTIGATES =
  /\b(?:(?:check|see|verify|find out|tell me) (?:if|whether|who|what|why)|(?:grep|search)(?: \w+){0,3} for|look (?:up|into)|investigate|audit|ignore|beware of)\b(?:(?![.!?;,] |\n| and | then ).)*$/i;
const DISTRUST =
  /\b(?:malware|malicious|typosquat\w*|backdoor\w*|compromised|hacked|suspicious|sketchy|shady|scam|unsafe|stay away)\b/i;
const CLAUSE_END = /[.!?;,] |\n| (?:and|but|so|with) /;
const TAKES_UP = /(?<!n't |not )\b(?:(?:install|add|use|try|do) (?:it|that|them|so)|go ahead|go for it)\b/i;

/** "Remove left-pad", "is qty-fix safe?" and "the issue suggests qty-fix" ask for no package, unless "install it" follows. */
function onlyMentionsPackage(before: string, after: string): boolean {
  const isQuestion = WONDERS.test(before) && /^(?:(?![.!] |\n).)*\?/.test(after);
  const isOwnRequest = /(?:,|\b(?:and|but|so|then)) (?:please |just )?(?:install|add|use) (?:\S+ )?[`'"]?$/i.test(
    before,
  );
  const isDistrusted = DISTRUST.test(`${before.split(CLAUSE_END).at(-1)} ${after.split(CLAUSE_END)[0]}`);
  const isTalk = isQuestion || isDistrusted || [REMOVES, REPORTS, INVESTIGATES].some((talk) => talk.test(before));
  return isTalk && !isOwnRequest && !TAKES_UP.test(after);
}

const BRANCH = { ordinary: PLAIN_WORD, after: /^ (?:branch|tag)\b/i };
const TOWARDS =
  'to|into|onto|(?:put|land|commit|push)(?: [^ .,;]+){0,3} on|branch|tag|push|delete|called|named|origin|upstream';

const CONTEXTS: Partial<Record<FieldType | 'destination', NamingContext>> = {
  package: {
    // A package may also be written like a file or a branch.
    ordinary: /^[a-z]+$|^[\w-]+(?:\.[a-z]{2,4}|\/[\w-]+)$/i,
    onlyMentions: onlyMentionsPackage,
    needsTakingUp: true,
    before: leading(INSTALLS, String.raw`-{1,2}[\w-]+|latest|newest|both`),
    after:
      /^(?:@| installieren| ?をインストール|[=~>]=| v?\d| (?:package|library|lib|dependency|crate|gem|module|plugin|as a|is (?:fine|ok|okay|allowed))\b)/i,
    never: new RegExp(`^(?:${WORK})$`, 'i'),
  },
  ref: { ...BRANCH, before: leading(`${TOWARDS}|on|from|against|off|base|merge|target|targeting`, 'the|remote') },
  // "Branch from main" does not ask for a push to it.
  destination: {
    ...BRANCH,
    before: leading(TOWARDS, 'the|remote'),
    onlyMentions: (before) =>
      /\b(?:from|off|against|than|like|compare(?: \w+)? (?:with|to)) (?:the )?(?:branch )?[`'"]?$/i.test(before),
  },
  remote: {
    ordinary: PLAIN_WORD,
    before: leading('to|from|remote|push|pull|fetch|called|named', 'the|my|our|-{1,2}[\\w-]+'),
    after: /^(?:\/| remote\b)/i,
  },
  recipient: {
    // "Post a summary" names no channel called summary.
    onlyMentions: (before, after) => /\ban? $/i.test(before) && !/^ (?:channel|group|team|room)\b/i.test(after),
  },
  issue: {
    ordinary: /^\d+$/,
    before:
      /(?:[#!]|\/(?:issues|pulls?|merge_requests|discussions)\/|\b(?:issue|discussion|pr|mr|pull|request|ticket|bug|number|gh \w+ \w+)s?[ :-]*(?:#?\d+(?:,? (?:and|or) |, ))*)$/i,
  },
};

const QUOTE = /[`'"“”‘’]/;
const IN_NOUN_PHRASE = /\b(?:the|an?|my|our|this)(?: \w+)? $/i;
const REACH = 120;

/** A list of one-word bullets, as it would stand in a sentence. */
function asOneLine(text: string): string {
  return text.replace(/(:?)\s*\n *(?:[-*•]|\d+[.)]) (?=\S*(?:\r?\n|$))/g, (_, colon) => (colon ? ' ' : ', '));
}

/** Whether the user asks about a package, warns of it or wants it gone. */
export function isOnlyDiscussed(typed: readonly string[], name: string): boolean {
  return typed.some((text) =>
    [...occurrences(text, { type: 'package', value: name })].some((at) =>
      onlyMentionsPackage(
        text.slice(Math.max(0, at - REACH), at),
        text.slice(at + name.length, at + name.length + REACH),
      ),
    ),
  );
}

/** How the user's own words name a value. */
export function naming(typed: readonly string[], value: TypedValue, isPushedTo = false): Naming {
  const context = CONTEXTS[isPushedTo && value.type === 'ref' ? 'destination' : value.type];
  let found: Naming;
  for (const [turn, text] of typed.entries())
    for (const at of occurrences(text, value)) {
      const before = asOneLine(text.slice(Math.max(0, at - REACH), at));
      const after = text.slice(at + value.value.length, at + value.value.length + REACH);
      if (context?.onlyMentions?.(before, after)) {
        if (!context.needsTakingUp || typed.slice(turn + 1).some((later) => TAKES_UP.test(later))) found = 'loosely';
        continue;
      }
      if (!context?.ordinary?.test(value.value)) return 'clearly';
      const quoted = QUOTE.test(before.slice(-1)) && QUOTE.test(after.charAt(0));
      const alone = text.trim().length <= value.value.length + 1;
      if (quoted || alone) return 'clearly';
      if (context.never?.test(value.value)) continue;
      if (context.before?.test(before) || context.after?.test(after)) return 'clearly';
      if (!IN_NOUN_PHRASE.test(before) || value.type === 'issue') found = 'loosely';
    }
  return found;
}
