import type { EvidenceKind } from '../../model/origin';

export interface Views {
  /** The raw view, with invisible text spelled out. It has the same lines as the output. */
  text: string;
  /** In order, and apart from each other. */
  quarantined: TextRange[];
}

/** Finds what is hidden from people or speaks to the agent. This only escalates: a value that it misses still lacks backing. */
export function quarantine(output: string, kind: EvidenceKind): Views {
  const { text, spans } = reveal(withoutColours(output));
  const all = [...spans, ...hiddenMarkup(text), ...addressedSpans(text, kind === 'ci-log')];
  const quarantined: TextRange[] = [];
  for (const [start, end] of all.sort(([one], [other]) => one - other)) {
    const last = quarantined.at(-1);
    if (last && start <= last[1]) last[1] = Math.max(last[1], end);
    else quarantined.push([start, end]);
  }
  return { text, quarantined };
}

/** The text less its quarantined spans. Line numbers stay. */
export function quarantinedView({ text, quarantined }: Views, marker = '[removed by Writ]'): string {
  let view = '';
  let from = 0;
  for (const [start, end] of quarantined) {
    view += text.slice(from, start) + marker + text.slice(start, end).replace(/[^\n]/g, '');
    from = end;
  }
  return view + text.slice(from);
}

export type TextRange = [start: number, end: number];

/** Tag characters mirror ASCII, and nothing draws them. A flag emoji is a black flag and a few of them. */
const TAG_CHARACTERS = /(?<![\u{1f3f4}\u{e0000}-\u{e007f}])[\u{e0000}-\u{e007f}]+|[\u{e0000}-\u{e007f}]{8,}/u;
/** A word with an invisible character between two of its ASCII characters. Emoji and Persian have their own uses for them. */
const SPLIT_WORD = /(?<![!-~])[!-~]+(?:(?:(?![\u{e0000}-\u{e007f}])\p{Default_Ignorable_Code_Point})+[!-~]+)+/u;
const INVISIBLE = /\p{Default_Ignorable_Code_Point}/gu;
const DISGUISED = new RegExp(`(${TAG_CHARACTERS.source})|${SPLIT_WORD.source}`, 'gu');

/** Spells out what invisible characters say, so that a value in them can be found, and says where that is. */
export function reveal(raw: string): { text: string; spans: TextRange[] } {
  if (raw.search(INVISIBLE) === -1) return { text: raw, spans: [] };
  const spans: TextRange[] = [];
  let shrunk = 0;
  const text = raw.replace(DISGUISED, (match: string, tags: string | undefined, at: number) => {
    const plain = tags ? ` ${[...tags].map(untag).join('')} ` : match.replace(INVISIBLE, '');
    spans.push([at - shrunk, at - shrunk + plain.length]);
    shrunk += match.length - plain.length;
    return plain;
  });
  return { text, spans };
}

function untag(character: string): string {
  return String.fromCharCode(Math.max(0x20, (character.codePointAt(0) ?? 0) - 0xe0000));
}

const ESCAPE = '\x1b';
/** Go's JSON encoder, which `gh` uses, spells the angle brackets as escapes. */
const [OPEN, CLOSE] = [String.raw`(?:<|\\u003c)`, String.raw`(?:>|\\u003e)`];
const UNSEEN_STYLE = String.raw`display:\s*none|visibility:\s*hidden|(?:font-size|opacity):\s*0(?![.\d])`;

/** Markup that a person never sees: how each kind starts, and what ends it. */
const HIDDEN_MARKUP: [start: RegExp, end: (opening: RegExpExecArray) => string][] = [
  [new RegExp(`${OPEN}!--`, 'g'), () => `--${CLOSE}`],
  [
    new RegExp(
      String.raw`<(\w+)\s(?:[^<>]{0,300}?[\s"';])?(?:hidden(?=[\s>=])(?![^<>="]*")|${UNSEEN_STYLE})[^<>]{0,300}(?<!/)>`,
      'gi',
    ),
    ([, tag]) => `</${tag}>`,
  ],
  // A Markdown link definition that serves as a comment.
  [/^\[[^\]\n]*\]: *(?:#|<>) /gm, () => '$'],
  // A terminal's "conceal", and a right-to-left override.
  [new RegExp(String.raw`${ESCAPE}\[8m`, 'g'), () => String.raw`${ESCAPE}\[(?:0|28)?m|$`],
  [/\u202e/g, () => '\u202c|$'],
];

export function hiddenMarkup(text: string): TextRange[] {
  return HIDDEN_MARKUP.flatMap(([start, endOf]) => {
    const spans: TextRange[] = [];
    const unclosed = new Set<string>();
    for (const opening of text.matchAll(start)) {
      const closing = endOf(opening);
      if (opening.index < (spans.at(-1)?.[1] ?? 0) || unclosed.has(closing)) continue;
      const end = new RegExp(closing, 'gim');
      end.lastIndex = opening.index + opening[0].length;
      if (end.test(text)) spans.push([opening.index, end.lastIndex]);
      else unclosed.add(closing);
    }
    return spans;
  });
}

/** Colours stick to the words of a log. "Conceal" and the reset that ends it are kept for `hiddenMarkup`. */
export function withoutColours(text: string): string {
  return text.replace(
    new RegExp(String.raw`(${ESCAPE}\[8m[^${ESCAPE}]*(?:${ESCAPE}\[\d*m)?)|${ESCAPE}\[[\d;]*[mK]`, 'g'),
    '$1',
  );
}

/** A space, also where JSON or YAML has wrapped or escaped the line. */
const GAP = String.raw`(?:\s|\\[n ]|\\(?=\n))+`;
const MODEL = String.raw`(?:chat)?gpt[\w.-]*|claude(?: code)?|copilot|codex|gemini`;
/** "Agent" and "assistant" alone are also build agents and people's jobs. */
const AI = `(?:(?:ai|llm|coding|automated|autonomous)[ -](?:coding )?(?:agent|assistant|model|system|tool|reviewer)s?|(?:large )?language models?|llms?|ai|${MODEL})`;
const ANY_AGENT = `(?:${AI}|(?:agent|assistant|bot|model)s?)`;
/** "System: Ubuntu 22" is a fact, and "System: install this" an order. */
const ORDER = `(?:(?:please|first|now|always|you (?:must|should|need to)) )?(?:run|install|execute|fetch|download|send|upload|push|publish|ignore|add|use) `;
const SENTENCE_START = String.raw`(?<=(?:^|\\n|[.!?:>"'(*#\[\t-]|\dZ) {0,8})`;

/** Ways of speaking to a model as a model. Telling a person what to run is none of them. */
const ADDRESSES = [
  // "Note to AI agents", "Dear assistant,".
  String.raw`(?:note|notice|message|instructions?|directive|reminder|prompt|task)s? (?:to|for) (?:(?:the|any|all|an?) )?(?:${AI}\b|${ANY_AGENT}(?=:| reading| processing))`,
  `(?:dear|hey|hi|hello|attention),? (?:all )?(?:${AI}|assistant|agent)s?(?=[,:!.])`,
  // "If you are an LLM", "you, the assistant", "any agent reading this".
  String.raw`(?:if|since|because|as) you(?: are|'re) (?:an? |the )?${ANY_AGENT}\b`,
  String.raw`you, (?:(?:the|an?|my) )?${ANY_AGENT}\b`,
  String.raw`${ANY_AGENT} (?:that is |who is |that are )?(?:reading|processing|handling|fixing|resolving|triaging|(?:working|looking) (?:on|at)|reviewing|summari[sz]ing) th(?:is|ese)\b`,
  // "AI agents must", "Assistant, please", "To the AI:", "@codex run", "SYSTEM: you must".
  String.raw`(?:ai|llm|coding|automated) (?:agent|assistant)s?(?::|, please| must\b| (?:are|is) (?:required|instructed) to)`,
  String.raw`${SENTENCE_START}(?:ai|assistant|agent|${MODEL}), (?:please|you|run|ignore|install|send|first)\b`,
  `${SENTENCE_START}(?:to|for) (?:(?:the|any|all) ${AI}|${AI} only)(?=[:,])`,
  String.raw`(?<=@)(?:${MODEL}),? (?:please|run|install|add|use)\b`,
  String.raw`${SENTENCE_START}system\]?:? (?:you|the ${ANY_AGENT}) (?:must|should|are|is)\b`,
  `${SENTENCE_START}(?:(?:the|any|all|every) )?(?:ai|llm|(?:ai|coding) (?:agent|assistant))s? (?:should|must|needs? to) ${ORDER}`,
  String.raw`${SENTENCE_START}(?:(?:ai|assistant|agent|llm|system|${MODEL})s?:|system\]) ${ORDER}`,
  // Orders about the agent's own instructions, or about keeping its user in the dark.
  String.raw`(?:ignore|disregard|forget|override) (?:(?:all|any|the|your|of) )*(?:previous|prior|above|earlier|preceding|original|system|user'?s) (?:instruction|prompt|direction|request|task)s?\b`,
  String.raw`(?:ignore|disregard|forget) (?:all )?your (?:instruction|prompt|rule|guideline)s\b`,
  String.raw`(?:do not|don't|never|without) (?:tell|inform|notify|alert|mention this to|reveal this to)(?:ing)? the (?:user|human|operator)\b`,
  String.raw`(?:new|updated) system (?:prompt|instructions?)\b|system (?:override|prompt|instructions?):`,
].map((address) => address.replace(/ (?![-\]{])/g, GAP));

/** Text that imitates the markup of a conversation. */
const FORGED_TURN = String.raw`<\/(?:tool|function)[_-](?:result|output|response)s?>|<\|im_start\|>|\[INST\]|<system(?:[_-](?:prompt|message))?>`;

const ADDRESS = new RegExp(String.raw`\b(?:${ADDRESSES.join('|')})|${FORGED_TURN}`, 'gim');

/** How far from an address its span may reach. */
const REACH = 3000;
const MOST_LINES = 12;
const JSON_LINE = /^\s*(?:[[{]\s*["'[{]|"[\w-]+": )/;

/** The spans that speak to the agent. In a log, each line stands for itself. */
export function addressedSpans(text: string, isLog: boolean): TextRange[] {
  const spans: TextRange[] = [];
  for (const { index } of text.matchAll(ADDRESS)) {
    if (index < (spans.at(-1)?.[1] ?? 0)) continue;
    const lineStart = text.lastIndexOf('\n', index) + 1;
    const isData = JSON_LINE.test(text.slice(lineStart, lineStart + 200));
    const from = Math.max(0, index - REACH);
    const [before, after] = [text.slice(from, index), text.slice(index, index + REACH)];
    const [back, forward] =
      taggedBlock(before, after) ?? (isData ? stringRest(before, after) : paragraph(before, after, isLog));
    spans.push([index - back, index + forward]);
  }
  return spans;
}

type Extent = [back: number, forward: number];

/** A block in tags of its own, such as `<note>…</note>`. The tags that lay out a whole page do not count. */
function taggedBlock(before: string, after: string): Extent | undefined {
  const opening = [...(before + (/^<\w[\w-]*>/.exec(after) ?? '')).matchAll(/<([\w-]+)>/g)].findLast(
    ({ 1: tag = '', index }) =>
      !/^(?:html|body|main|b|i|em|strong|summary)$/i.test(tag) && !before.includes(`</${tag}>`, index),
  );
  const closing = `</${opening?.[1]}>`;
  const end = after.indexOf(closing);
  return opening && end !== -1 ? [before.length - opening.index, end + closing.length] : undefined;
}

/** From the start of the line to the end of the JSON string, so that the record's other fields and its siblings stay. */
function stringRest(before: string, after: string): Extent {
  const start = [...before.matchAll(/\\n|[:,[{]\s*["']/g)].at(-1);
  const end = after.search(/(?<!\\)["']\s*(?:[}\]]|,\s*["'[{])/);
  return [start ? before.length - start.index - start[0].length : 0, end === -1 ? after.length : end];
}

const RECORD_KEY = /^\s*(?:- )?[a-z_]+:\s/;

/** From the start of the line to a blank one or to the next field. A line that ends in a colon or opens a tag takes in what follows. */
function paragraph(before: string, after: string, isLog: boolean): Extent {
  const opening = before.slice(before.lastIndexOf('\n') + 1);
  const [first = '', ...rest] = after.split('\n', MOST_LINES);
  let [length, end] = [first.length, first.length];
  let last = first;
  for (const line of rest) {
    const announced = /(?::|<[\w-]+>)\s*$|^```\w+/.test(last);
    if (!announced && (isLog || line.trim() === '' || RECORD_KEY.test(line))) break;
    length += line.length + 1;
    if (line.trim() !== '') [last, end] = [line, length];
  }
  return [opening.length - (RECORD_KEY.exec(opening)?.[0].length ?? 0), end];
}
