import { spelledOut, visible } from '../model/text';

const WORD = /[\p{L}\p{M}\p{N}]+/gu;
/** Letters of the scripts that can pass for Latin ones, and styled copies of Latin letters and digits. */
const LOOK_ALIKE = /[\p{sc=Cyrillic}\p{sc=Greek}\p{sc=Armenian}\p{sc=Cherokee}\uff10-\uff5a\u{1d400}-\u{1d7ff}]/gu;

/** Spells out invisible characters, and look-alikes inside a Latin word. Prose in other scripts stays readable. */
export function unmasked(text: string): string {
  return visible(text.replace(WORD, (word) => (/[a-z]/i.test(word) ? word.replace(LOOK_ALIKE, spelledOut) : word)));
}

/** For a name that machines resolve, where even a whole word can be a look-alike. */
export function asciiOnly(text: string): string {
  return text.replace(/[^ -~]/gu, spelledOut);
}

/** The text of a file or of evidence, line for line. VS Code itself marks no hidden character in Markdown or plain text. */
export function documentText(text: string): string {
  return unmasked(text.replaceAll('\r\n', '\n'));
}

export function oneLine(text: string): string {
  return unmasked(text.replace(/\s*\n\s*/g, ' '));
}

/** With every punctuation mark escaped there is no link, image, tag or bare URL left to render. */
export function markdown(text: string): string {
  return oneLine(text).replace(/[!-/:-@[-`{-~]/g, '\\$&');
}

/** Notifications and quick picks are not Markdown, yet they render `[label](target)` and `$(icon)`. */
export function label(text: string): string {
  return oneLine(text).replace(/([\]$])\(/g, '$1\u200a(');
}
