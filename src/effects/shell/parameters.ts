import type {
  ParameterDefaultOperation,
  ParameterExpansionPart,
  ParameterOperation,
  SimpleExpansionPart,
} from 'unbash';
import { type Data, joined, literal, originsOf, unresolved } from '../data';
import { evaluateArithmetic } from './arithmetic';
import type { Bash } from './bash';
import { type Expand, type Piece, patternOf } from './fields';
import { patternSource } from './patterns';
import { anyWords, choicesAmong, merge } from './state';
import { elementOf, scalarOf, setVariable, valuesOf } from './variables';

/** Matching a pattern at every position of a longer value could take too long. */
const LONGEST_EDITED = 500;

/** `$name` and `${name…}`. */
export async function expandParameter(
  bash: Bash,
  part: SimpleExpansionPart | ParameterExpansionPart,
  quoted: boolean,
  expand: Expand,
): Promise<Piece[]> {
  const { parameter, prefix, index, operation } =
    part.type === 'ParameterExpansion' ? part : ({ parameter: part.text.slice(1) } as Partial<ParameterExpansionPart>);
  const name = parameter ?? '';
  const all = [name, index?.text].find((subscript) => subscript === '@' || subscript === '*');
  const position = index && !all ? await evaluateArithmetic(bash, index.text, expand) : 0;
  let values = all ? valuesOf(bash, all === name ? '@' : name) : lookUp(bash, name, position, part.text);
  // In zsh an array's name stands for all of it, and its elements are counted from 1.
  const elements = all || !/^[a-z_]/i.test(name) ? [] : valuesOf(bash, name);
  if (!all && (index || elements.length > 1) && bash.dialect.isZsh()) values = [anyWords(part.text, ...elements)];
  if (prefix === '!' || operation?.type === 'CaseModification') bash.failsInZsh(part.text);

  if (values.length === 0 && !all && operation?.type !== 'Default' && bash.state.options.has('nounset'))
    bash.walk.prediction.inexact(`the shell stops at ${part.text}`);
  if (prefix === '#') values = [lengthOf(values, Boolean(all), part.text)];
  if (prefix === '!') {
    const target = !all && !operation && values[0]?.known && /^\w+$/.test(values[0].text) && values[0].text;
    values = target ? lookUp(bash, target, 0, part.text) : [anyWords(part.text, ...values)];
  }
  if (operation?.type === 'Default') {
    const replacement = await applyDefault(bash, { name, values, spelling: part.text, quoted }, operation, expand);
    if (replacement) return replacement;
  } else if (operation) {
    const list = all && all === name ? [unresolved('$0'), ...values] : values;
    const edited = await edit(bash, operation.type === 'Slice' ? list : values, Boolean(all), operation, expand);
    values = edited ?? [all ? anyWords(part.text, ...values) : unresolved(part.text, originsOf(...values))];
  }

  const mode = quoted ? 'quoted' : 'expanded';
  if (all === '*' && quoted) {
    const separators = scalarOf(bash, 'IFS') ?? literal(' ');
    const text = joined(values, separators.text.slice(0, 1));
    return [{ ...text, known: text.known && separators.known, mode }];
  }
  const pieces = all || values.length > 0 ? values : [literal('')];
  return pieces.map((value, at) => ({
    ...value,
    text: value.known ? value.text : value.text || part.text,
    mode,
    starts: at > 0,
  }));
}

function lookUp(bash: Bash, name: string, position: number | undefined, spelling: string): Data[] {
  if (name === '#') return [lengthOf(valuesOf(bash, '@'), true, spelling)];
  const value = /^[1-9]\d*$/.test(name)
    ? elementOf(valuesOf(bash, '@'), Number(name) - 1, spelling)
    : elementOf(valuesOf(bash, name), position, spelling);
  return value ? [value] : [];
}

function lengthOf(values: readonly Data[], all: boolean, spelling: string): Data {
  if (values.some((value) => (all ? value.many : !value.known))) return unresolved(spelling);
  return literal(String(all ? values.length : [...(values[0]?.text ?? '')].length));
}

/** `${name:-word}` and its kin. Nothing where the parameter's own value stands. */
async function applyDefault(
  bash: Bash,
  { name, values, spelling, quoted }: { name: string; values: readonly Data[]; spelling: string; quoted: boolean },
  { operator, operand }: ParameterDefaultOperation,
  expand: Expand,
): Promise<Piece[] | undefined> {
  const value = joined(values, ' ');
  const mode = quoted ? 'quoted' : 'expanded';
  const alternative = operator.endsWith('+');
  if (!value.known) {
    const before = bash.state;
    const other = await bash.walk.maybe(() => expand(operand, quoted));
    bash.state = merge(before, bash.state) ?? before;
    if (operator.endsWith('?')) return undefined;
    // In `${PYTHON:-python3}`, a value from the user's own shell is taken to do what the default does.
    const isInherited = /^[a-z_]/i.test(name) && !before.variables.has(name) && value.origins.length === 0;
    const choices = isInherited && !alternative ? choicesAmong([joined(other)]) : undefined;
    const result = { ...unresolved(spelling, originsOf(alternative ? undefined : value, ...other)), choices };
    if (operator.endsWith('=')) setVariable(bash, name, [result]);
    return [{ ...result, mode }];
  }
  const missing = values.length === 0 || (operator.startsWith(':') && value.text === '');
  if (missing === alternative) return alternative ? [{ ...literal(''), mode }] : undefined;
  const pieces = await expand(operand, quoted);
  if (operator.endsWith('?')) bash.walk.prediction.inexact(`the shell stops at ${spelling}`);
  if (operator.endsWith('=')) setVariable(bash, name, [joined(pieces)]);
  const staysPattern = (piece: Piece) => /[*?[]/.test(piece.text) && !quoted && bash.dialect.isZsh();
  return pieces.map((piece) => (piece.mode === 'typed' && !staysPattern(piece) ? { ...piece, mode } : piece));
}

/** The values after an operation, or nothing where they are not known. */
async function edit(
  bash: Bash,
  values: readonly Data[],
  all: boolean,
  operation: Exclude<ParameterOperation, ParameterDefaultOperation>,
  expand: Expand,
): Promise<Data[] | undefined> {
  const each = (change: (text: string) => string, ...inputs: Data[]) =>
    [...values, ...inputs].every((value) => value.known && value.text.length <= LONGEST_EDITED)
      ? values.map((value) => literal(change(value.text), originsOf(value, ...inputs)))
      : undefined;
  switch (operation.type) {
    case 'Remove': {
      const pattern = patternOf(await expand(operation.operand));
      const source = editingSource(pattern);
      return source === undefined ? undefined : each((text) => trimmed(text, source, operation.operator), pattern);
    }
    case 'Replace': {
      const pattern = patternOf(await expand(operation.pattern));
      const replacement = joined(await expand(operation.replacement));
      const source = editingSource(pattern);
      // Whether `&` stands for the match depends on the version of bash.
      if (!source || replacement.text.includes('&')) return undefined;
      const { operator } = operation;
      const anchored = `${operator === '/#' ? '^' : ''}${source}${operator === '/%' ? '$' : ''}`;
      const matcher = operator === '//' ? new RegExp(`(?=.|^)${anchored}`, 'gsu') : new RegExp(anchored, 'su');
      return each((text) => text.replace(matcher, () => replacement.text), pattern, replacement);
    }
    case 'Slice': {
      const start = await evaluateArithmetic(bash, operation.offset.text, expand);
      const length = operation.length ? await evaluateArithmetic(bash, operation.length.text, expand) : Infinity;
      if (start === undefined || length === undefined || values.some((value) => value.many)) return undefined;
      const slice = <Item>(items: readonly Item[]) =>
        -start > items.length ? [] : items.slice(start).slice(0, length);
      return all ? slice(values) : each((text) => slice([...text]).join(''));
    }
    case 'CaseModification': {
      if (operation.operand && (await expand(operation.operand)).length > 0) return undefined;
      const convert = (text: string) => (operation.operator.startsWith('^') ? text.toUpperCase() : text.toLowerCase());
      return each((text) => (operation.operator.length > 1 ? convert(text) : text.replace(/^./su, convert)));
    }
    case 'Names':
      return undefined;
    default:
      // `${name@P}` runs the substitutions in the value, and zsh has flags that do the same.
      if (operation.type === 'Unknown' || operation.operand.text === 'P')
        bash.walk.prediction.unknown('expand a parameter in a way that Writ does not follow');
      return undefined;
  }
}

function editingSource(pattern: Data): string | undefined {
  return pattern.text.split('*').length > 3 ? undefined : patternSource(pattern.text);
}

function trimmed(text: string, source: string, operator: '#' | '##' | '%' | '%%'): string {
  const matcher = new RegExp(`^${source}$`, 'su');
  const fromStart = operator.startsWith('#');
  for (let step = 0; step <= text.length; step++) {
    const size = operator.length === 1 ? step : text.length - step;
    const cut = fromStart ? size : text.length - size;
    const [head, tail] = [text.slice(0, cut), text.slice(cut)];
    if (matcher.test(fromStart ? head : tail)) return fromStart ? tail : head;
  }
  return text;
}
