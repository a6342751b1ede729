import type { Word } from 'unbash';
import { mapInTurns } from '../../model/turns';
import { type Data, joined, literal } from '../data';
import type { Bash } from './bash';
import { escapePattern, expandGlob, hasWildcard } from './patterns';
import { scalarOf } from './variables';

/** A stretch of a word after expansion, before the word is split and matched against files. */
export interface Piece extends Data {
  /** `typed` text may be a pattern. `expanded` text is split into words as well. */
  mode: 'quoted' | 'typed' | 'expanded';
  /** It starts a new word: the next element of `"$@"`. */
  starts?: boolean;
}

/** Lets parameters and arithmetic expand the words inside them. */
export type Expand = (word: Pick<Word, 'text' | 'value' | 'parts'>, quoted?: boolean) => Promise<Piece[]>;

export function patternOf(pieces: readonly Piece[]): Data {
  return joined(
    pieces.map((piece) => (piece.mode === 'quoted' ? { ...piece, text: escapePattern(piece.text) } : piece)),
  );
}

/** The words that a command gets for one word of its source. */
export async function fieldsOf(bash: Bash, pieces: readonly Piece[]): Promise<Data[]> {
  const fields = split(pieces, scalarOf(bash, 'IFS') ?? literal(' \t\n'));
  return (await mapInTurns(fields, (field) => matchFiles(bash, withoutExpandedGlobs(bash, field)))).flat();
}

export function hasSeparator(bash: Bash, text: string): boolean {
  const separators = scalarOf(bash, 'IFS') ?? literal(' \t\n');
  return text !== '' && (!separators.known || [...separators.text].some((one) => text.includes(one)));
}

/** In zsh a wildcard that comes out of an expansion is a plain character. */
export function withoutExpandedGlobs(bash: Bash, pieces: readonly Piece[]): Piece[] {
  return pieces.map((piece) =>
    piece.mode === 'expanded' && piece.known && /[*?[]/.test(piece.text) && bash.dialect.isZsh()
      ? { ...piece, mode: 'quoted' }
      : piece,
  );
}

/** Matches one separator of fields: white space, or another character of IFS with the white space around it. */
export function separatorPattern(separators: string): RegExp {
  const set = (characters: string) => `[${characters.replace(/[\\\]^-]/g, '\\$&')}]`;
  const [space, other] = [set(separators.replace(/\S/g, '')), set(separators.replace(/\s/g, ''))];
  return new RegExp(`(${space}+${other}?${space}*|${other}${space}*)`);
}

function split(pieces: readonly Piece[], separators: Data): Piece[][] {
  const fields: Piece[][] = [];
  let field: Piece[] = [];
  const finish = (evenIfEmpty = false) => {
    if (field.length > 0 || evenIfEmpty) fields.push(field);
    field = [];
  };
  for (const piece of pieces) {
    if (piece.starts) finish();
    if (piece.mode !== 'expanded') field.push(piece);
    else if (!piece.known || !separators.known)
      field.push({
        ...piece,
        known: false,
        many: true,
        choices: separators.text === ' \t\n' ? piece.choices : undefined,
      });
    else
      for (const [index, text] of piece.text.split(separatorPattern(separators.text)).entries()) {
        if (index % 2 === 1) finish(text.trim() !== '');
        else if (text) field.push({ ...piece, text });
      }
  }
  finish();
  return fields;
}

async function matchFiles(bash: Bash, field: readonly Piece[]): Promise<Data[]> {
  const word: Data = {
    ...joined(field),
    content: field[0]?.content,
    choices: field[1] ? undefined : field[0]?.choices,
  };
  const { options } = bash.state;
  const wild = field.some((piece) => piece.mode !== 'quoted') && hasWildcard(patternOf(field).text);
  if (!word.known) return [wild || field.some((piece) => piece.many) ? { ...word, many: true } : word];
  if (!wild || options.get('noglob') === 'on') return [word];
  const sure = !options.has('noglob') && options.get('nullglob') !== 'maybe';
  const files = sure ? await expandGlob(bash, patternOf(field).text) : undefined;
  if (!files) return [{ ...word, known: false, many: true }];
  if (files.length === 0) bash.failsInZsh(word.text);
  return files.length > 0 || options.has('nullglob') ? files.map((file) => literal(file, word.origins)) : [word];
}
