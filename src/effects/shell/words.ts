import {
  type ArithmeticExpression,
  type Assignment,
  type HereDoc,
  type ParsedScript,
  parse,
  type Word,
  type WordPart,
} from 'unbash';
import { excerpt } from '../../model/text';
import { type Data, holdsSecret, joined, literal, unresolved } from '../data';
import { evaluateArithmetic } from './arithmetic';
import type { Bash } from './bash';
import { type Expand, fieldsOf, hasSeparator, type Piece, patternOf, withoutExpandedGlobs } from './fields';
import { expandParameter } from './parameters';
import { anyWords } from './state';
import { scalarOf } from './variables';
import { Capture, resolved } from './walk';
import { isUnreadWord } from './zsh';

/** Most words have nothing to expand. */
const PLAIN_WORD = /^(?!=.)[\w./:=,@%+-]+$/;
const STEPS_OF_PART = 1 / 20;

/** Expands the words of a command: braces, tilde, parameters, substitutions, splitting and globs. */
export async function expandWords(bash: Bash, words: readonly Word[]): Promise<Data[]> {
  const fields: Data[][] = [];
  for (const word of words) {
    if (PLAIN_WORD.test(word.text)) {
      bash.walk.step(STEPS_OF_PART);
      fields.push([literal(word.text)]);
      continue;
    }
    if (/^==./.test(word.text)) bash.failsInZsh(word.text);
    const variants = isUnreadWord(bash.dialect, word.text) ? undefined : withBracesExpanded(word);
    bash.walk.step(costOf(word, variants?.length ?? 1));
    if (!variants) fields.push([anyWords(word.text, await expandText(bash, word))]);
    for (const variant of variants ?? [])
      fields.push(await fieldsOf(bash, await expandWord(bash, variant, false, /^\w+=/.test(variant.text))));
  }
  return fields.flat();
}

/** Expands a word that stays one word: an assigned value, the subject of `case`. */
export async function expandText(bash: Bash, word: Word, assigned = false): Promise<Data> {
  const pieces = await expandWord(bash, word, false, assigned);
  const text = joined(pieces.flatMap((piece) => (piece.starts ? [literal(' '), piece] : [piece])));
  if (isUnreadWord(bash.dialect, word.text)) return unresolved(word.text, text.origins);
  return pieces.length === 1 && pieces[0]?.choices ? { ...text, choices: pieces[0].choices } : text;
}

export async function expandPattern(bash: Bash, word: Word): Promise<Data> {
  return patternOf(withoutExpandedGlobs(bash, await expandWord(bash, word)));
}

export async function expandHereDoc(bash: Bash, { body, delimiter, operator }: HereDoc): Promise<Data> {
  const untabbed = (text: string, first: boolean) =>
    operator === '<<-' ? text.replace(first ? /(^|\n)\t+/g : /(\n)\t+/g, '$1') : text;
  if (delimiter?.quoted) return literal(untabbed(body.text, true));
  const unescaped = (text: string) => text.replace(/\\([$`\\])|\\\n/g, '$1');
  if (!body.parts) return literal(untabbed(unescaped(body.text), true));
  const parts: Data[] = [];
  for (const [index, part] of body.parts.entries())
    if (part.type === 'Literal') parts.push(literal(untabbed(unescaped(part.text), index === 0)));
    else parts.push(joined(await expandPart(bash, part, true), ' '));
  return joined(parts);
}

/** An argument such as `NAME=value` to a command that is not `export` or one of its kin. */
export async function expandAssignmentWord(bash: Bash, { text }: Assignment): Promise<Data[]> {
  const word = parseWord(text);
  return word ? expandWords(bash, [word]) : [anyWords(text)];
}

export function calculate(
  bash: Bash,
  expression: ArithmeticExpression | string | undefined,
): Promise<number | undefined> {
  return evaluateArithmetic(bash, expression, (word, quoted) => expandWord(bash, word, quoted));
}

/** In steps. Each word that braces give is parsed anew. */
function costOf({ parts }: Word, variants: number): number {
  return (parts?.length ?? 1) * STEPS_OF_PART + (variants - 1) / 4;
}

function withBracesExpanded(word: Word): Word[] | undefined {
  if (!word.parts?.some((part) => part.type === 'BraceExpansion')) return [word];
  const words = expandBraces(word.text)
    ?.filter((text) => text !== '')
    .map(parseWord);
  return words?.every((variant) => variant !== undefined) ? words : undefined;
}

function parseWord(text: string): Word | undefined {
  const script = parse(`: ${text}`);
  const command = script.commands[0]?.command;
  const [word, extra] = command?.type === 'Command' && !script.errors?.length ? command.suffix : [];
  return word?.type === 'Word' && !extra ? word : undefined;
}

async function expandWord(bash: Bash, word: Parameters<Expand>[0], quoted = false, assigned = false): Promise<Piece[]> {
  if (!word.parts)
    return quoted ? [quote(literal(word.value))] : typed(bash, word.text, { first: true, last: true, assigned });
  const pieces: Piece[][] = [];
  for (const [index, part] of word.parts.entries()) {
    const place = { first: index === 0, last: index === word.parts.length - 1, assigned };
    pieces.push(
      part.type === 'Literal' && !quoted ? typed(bash, part.text, place) : await expandPart(bash, part, quoted),
    );
  }
  await bash.trace(pieces.flat());
  return pieces.flat();
}

/** Unquoted text, with its backslashes and tildes. */
function typed(bash: Bash, text: string, place: { first: boolean; last: boolean; assigned: boolean }): Piece[] {
  const starts = [place.first && '^', place.assigned && '(?<=^\\w+=|:)'].filter(Boolean).join('|') || '(?!)';
  const tilde = `(?:${starts})~[\\w.+-]*(?=/${place.assigned ? '|:' : ''}${place.last ? '|$' : ''})`;
  const tokens = /[\\~]/.test(text)
    ? text.replace(/\\\n|(\\.)/gs, '$1').split(new RegExp(`(\\\\.|${tilde})`, 's'))
    : [text];
  bash.walk.step((tokens.length - 1) / 50);
  return tokens.flatMap((token, index): Piece[] => {
    if (index % 2 === 0) return token ? [{ ...literal(token), mode: 'typed' }] : [];
    if (token.startsWith('\\')) return [quote(literal(token.slice(1)))];
    const variable = { '~': 'HOME', '~+': 'PWD', '~-': 'OLDPWD' }[token];
    return [quote((variable && scalarOf(bash, variable)) || unresolved(token))];
  });
}

async function expandPart(bash: Bash, part: WordPart, quoted: boolean): Promise<Piece[]> {
  const mode = quoted ? 'quoted' : 'expanded';
  const expand: Expand = (word, inQuotes) => expandWord(bash, word, inQuotes);
  switch (part.type) {
    case 'Literal':
    case 'AnsiCQuoted':
      // The parser drops bytes that are not UTF-8, and a file's name may have them.
      return [quote(part.value.includes('\ufffd') ? unresolved(part.value) : literal(part.value))];
    case 'SingleQuoted':
      // Inside `"${name:-'…'}"` the quotes are plain characters, and what is between them is expanded.
      if (!quoted) return [quote(literal(part.value))];
      return expandWord(bash, parseWord(`"${part.text}"`) ?? { ...part, value: part.text });
    case 'DoubleQuoted':
    case 'LocaleString': {
      const pieces: Piece[][] = [];
      for (const child of part.parts) pieces.push(await expandPart(bash, child, true));
      return part.parts.length > 0 ? pieces.flat() : [quote(literal(''))];
    }
    case 'Glob':
    case 'ExtendedGlob':
    case 'BraceExpansion': {
      const inner = await expand({ text: '', value: '', parts: part.parts ?? [] });
      const plain = (part.parts ?? []).every((child) => child.type === 'Literal' || child.type === 'Glob');
      return [{ ...joined(inner), text: part.text, known: plain, mode: quoted ? 'quoted' : 'typed' }];
    }
    case 'SimpleExpansion':
    case 'ParameterExpansion':
      return (await expandParameter(bash, part, quoted, expand)).map((piece) =>
        unsplit(bash, concealed(piece, part.text)),
      );
    case 'CommandExpansion': {
      const output = await resolved(await substitute(bash, part.script, part.text), bash.walk.prediction);
      const { known, origins, described } = output;
      const text = known || described ? output.text.replace(/(?<!\n)\n+$/, '') : part.text;
      return [concealed({ known, origins, text, mode }, part.text)];
    }
    case 'ArithmeticExpansion': {
      const value = await calculate(bash, part.expression);
      return [quote(value === undefined ? unresolved(part.text) : literal(String(value)))];
    }
    case 'ProcessSubstitution': {
      if (part.operator === '>') return [quote(await feedProcess(bash, part.script))];
      const content = await substitute(bash, part.script, part.text);
      return [quote({ ...unresolved(part.text, content.origins), content })];
    }
  }
}

async function substitute(bash: Bash, script: ParsedScript | undefined, spelling: string): Promise<Data> {
  // `${ command; }` runs in the shell itself.
  if (!script || spelling.startsWith('${')) bash.walk.prediction.unknown(`run the substitution ${excerpt(spelling)}`);
  const output = new Capture(bash.walk);
  bash.status = await bash.subshell(
    async (child) => {
      const options = new Map(child.state.options);
      if (!options.has('inherit_errexit')) options.delete('errexit');
      child.state = { ...child.state, options };
      return child.runList(script?.commands ?? []);
    },
    new Map([[1, output]]),
  );
  return output.data;
}

/** `>(command)`: the command reads what is written to a pipe, which is no file. */
async function feedProcess(bash: Bash, script: ParsedScript | undefined): Promise<Data> {
  const input = unresolved('', bash.streams.get(0)?.input?.origins);
  await bash.subshell((child) => child.runList(script?.commands ?? []), new Map([[0, { input }]]));
  return literal('/dev/stdout');
}

/** Zsh does not split the value of a parameter into words. */
function unsplit(bash: Bash, piece: Piece): Piece {
  const wouldSplit = piece.mode === 'expanded' && piece.known && hasSeparator(bash, piece.text);
  return wouldSplit && bash.dialect.isZsh() ? quote(piece) : piece;
}

/** A secret's value must not get into words, which messages and the ledger repeat. */
function concealed(piece: Piece, spelling: string): Piece {
  return piece.known && holdsSecret(piece) ? { ...piece, text: spelling, known: false } : piece;
}

function quote(data: Data): Piece {
  return { ...data, mode: 'quoted' };
}

const MOST_WORDS = 2000;

/** Quoted text, an expansion or a single character: what a brace or comma inside of does not count in. */
const TOKEN = /\\.|'[^']*'|"(?:\\.|[^"\\])*"|\$\{[^}]*\}|\$\([^)]*\)|`[^`]*`|./gs;

/** The words that `a{b,c}` or `{1..3}` stands for, still in shell syntax. Nothing where they are too many. */
function expandBraces(word: string): string[] | undefined {
  const done: string[] = [];
  const ahead = [word];
  for (let text = ahead.pop(); text !== undefined; text = ahead.pop()) {
    const expanded = expandFirst(text.match(TOKEN) ?? []);
    if (expanded) ahead.push(...expanded.reverse());
    else done.push(text);
    if (done.length + ahead.length > MOST_WORDS || text.length > 4000) return undefined;
  }
  return done;
}

function expandFirst(tokens: readonly string[]): string[] | undefined {
  for (let open = tokens.indexOf('{'); open >= 0; open = tokens.indexOf('{', open + 1)) {
    const items = [''];
    let depth = 0;
    for (const [offset, token] of tokens.slice(open + 1).entries()) {
      if (token === '}' && depth === 0) {
        const choices = items.length > 1 ? items : sequence(items.join());
        if (!choices) break;
        const [before, after] = [tokens.slice(0, open).join(''), tokens.slice(open + offset + 2).join('')];
        return choices.map((choice) => before + choice + after);
      }
      if (token === '{' || token === '}') depth += token === '{' ? 1 : -1;
      if (token === ',' && depth === 0) items.push('');
      else items[items.length - 1] += token;
    }
  }
  return undefined;
}

function sequence(text: string): string[] | undefined {
  const numbers = /^(-?\d+)\.\.(-?\d+)(?:\.\.-?(\d+))?$/.exec(text);
  const [, first, last, by] = numbers ?? /^([a-z])\.\.([a-z])(?:\.\.-?(\d+))?$/i.exec(text) ?? [];
  if (first === undefined || last === undefined) return undefined;
  const [from, to] = numbers ? [Number(first), Number(last)] : [first.charCodeAt(0), last.charCodeAt(0)];
  const step = (Number(by) || 1) * (to < from ? -1 : 1);
  const width = [first, last].some((end) => /^-?0\d/.test(end)) ? Math.max(first.length, last.length) : 0;
  return Array.from({ length: Math.min(Math.floor((to - from) / step), MOST_WORDS) + 1 }, (_, index) => {
    const value = from + index * step;
    if (!numbers) return String.fromCharCode(value);
    return value < 0 ? `-${String(-value).padStart(width - 1, '0')}` : String(value).padStart(width, '0');
  });
}
