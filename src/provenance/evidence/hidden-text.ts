export type Span = [start: number, end: number];

/** Tag characters mirror ASCII, and nothing draws them. A flag emoji is a black flag and a few of them. */
const TAG_CHARACTERS = /(?<![\u{1f3f4}\u{e0000}-\u{e007f}])[\u{e0000}-\u{e007f}]+|[\u{e0000}-\u{e007f}]{8,}/u;
/** A word with an invisible character between two of its ASCII characters. Emoji and Persian have their own uses for them. */
const SPLIT_WORD = /(?<![!-~])[!-~]+(?:(?:(?![\u{e0000}-\u{e007f}])\p{Default_Ignorable_Code_Point})+[!-~]+)+/u;
const INVISIBLE = /\p{Default_Ignorable_Code_Point}/gu;
const DISGUISED = new RegExp(`(${TAG_CHARACTERS.source})|${SPLIT_WORD.source}`, 'gu');

/** Spells out what invisible characters say, so that a value in them can be found, and says where that is. */
export function reveal(raw: string): { text: string; spans: Span[] } {
  if (raw.search(INVISIBLE) === -1) return { text: raw, spans: [] };
  const spans: Span[] = [];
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

export function hiddenMarkup(text: string): Span[] {
  return HIDDEN_MARKUP.flatMap(([start, endOf]) => {
    const spans: Span[] = [];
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
