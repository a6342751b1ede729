import { childrenOf } from './grammars';
import type { Form } from './script';
import { type CodeValue, concatenated, derived, list, text } from './value';

const ESCAPES = new Map(Object.entries({ n: '\n', t: '\t', r: '\r', b: '\b', f: '\f', v: '\v', '\n': '' }));
/** The methods that change a list or an object in place. */
export const MUTATORS =
  /^(append|extend|insert|push|unshift|pop|shift|splice|add|update|remove|reverse|sort|clear|set|setdefault)$/;

/** Both languages' escapes. Python keeps the backslash before a character that has no special meaning. */
export function unescaped(source: string, keepsBackslash: boolean): string {
  return source.replace(
    /\\(x[\da-fA-F]{2}|u[\da-fA-F]{4}|U000[\da-fA-F]{5}|u\{[\da-fA-F]{1,5}\}|[0-7]{1,3}|.)/gs,
    (whole, code: string) => {
      if (/^[0-7]/.test(code)) return String.fromCharCode(Number.parseInt(code, 8));
      if (code.length > 1) return String.fromCodePoint(Number.parseInt(code.slice(1).replace(/[{}]/g, ''), 16));
      return ESCAPES.get(code) ?? (keepsBackslash && !/['"\\]/.test(code) ? whole : code);
    },
  );
}

export const inner: Form = (script, node) => script.evaluate(childrenOf(node)[0]);

export const spelled: Form = (_, node) => text(node.text);

export const variable: Form = (script, node) => script.lookUp(node.text);

export const sequence: Form = async (script, node) => {
  const parts = childrenOf(node);
  const values = await script.evaluateAll(parts);
  const spread = parts.map((part, index) =>
    /spread|splat/.test(part.type) ? values[index]?.items : values.slice(index, index + 1),
  );
  return spread.every((items) => items !== undefined) ? list(spread.flat()) : derived(...values);
};

export const record: Form = async (script, node) => {
  const fields = new Map<string, CodeValue>();
  const entries: CodeValue[][] = [];
  for (const part of childrenOf(node)) {
    const key = part.childForFieldName('key');
    const value = await script.evaluate(part.childForFieldName('value') ?? part);
    const name = key && key.type !== 'property_identifier' ? await script.evaluate(key) : text((key ?? part).text);
    fields.set(name.data.text, value);
    if (key) entries.push([name, value]);
  }
  return { ...derived(...fields.values()), fields, ...(entries.length === childrenOf(node).length && { entries }) };
};

export const branches: Form = async (script, node) => {
  const values: CodeValue[] = [];
  for (const part of childrenOf(node)) await script.maybe(async () => values.push(await script.evaluate(part)));
  const callable = values.find((value) => value.definition || (value.name && script.dialect.rule(value.name)));
  return callable ?? derived(...values);
};

/** A branch whose test is known to fail is left out, so that `if name.endswith('.pyc')` picks its files. */
export const decides: Form = async (script, node) => {
  const [condition, consequence] = [node.childForFieldName('condition'), node.childForFieldName('consequence')];
  const { truth } = await script.evaluate(condition);
  for (const part of childrenOf(node)) {
    const isLeftOut = part.id === consequence?.id ? truth === false : truth === true;
    if (part.id !== condition?.id && !isLeftOut) await script.maybe(() => script.evaluate(part));
  }
  return undefined;
};

export const repeats: Form = (script, node) => script.loop(derived(), () => script.evaluateAll(childrenOf(node)));

export const iterates: Form = async (script, node) =>
  script.loop(await script.field(node, 'right'), async (item) => {
    await script.bind(node.childForFieldName('left'), item);
    await script.field(node, 'body');
    await script.field(node, 'alternative');
  });

export const assigns: Form = async (script, node) => {
  const value = await script.evaluate(node.childForFieldName('right') ?? node.childForFieldName('value'));
  await script.bind(node.childForFieldName('left') ?? node.childForFieldName('name'), value);
  return value;
};

export const operates: Form = async (script, node) => {
  const [left, right] = [await script.field(node, 'left'), await script.field(node, 'right')];
  const operator = node.childForFieldName('operator')?.text ?? '';
  const value = operated(operator.replace(/=$/, ''), left, right);
  if (node.type.startsWith('augmented')) await script.bind(node.childForFieldName('left'), value);
  return value;
};

export const defines: Form = (script, node) => {
  const value = script.define(node);
  const name = node.childForFieldName('name');
  if (name?.type === 'identifier') script.variables.set(name.text, value);
  return value;
};

export const returns: Form = async (script, node) => {
  const value = await script.evaluate(childrenOf(node)[0]);
  script.returned.push(value);
  return value;
};

export function joinedPath(parts: readonly CodeValue[], restarts: boolean): CodeValue {
  const start = restarts ? parts.findLastIndex(({ data }) => data.text.startsWith('/')) : 0;
  return concatenated(parts.slice(Math.max(start, 0)), '/');
}

function operated(operator: string, left: CodeValue, right: CodeValue): CodeValue {
  if (operator === '/' && [left.name, right.name].includes('Path'))
    return { ...joinedPath([left, right], true), name: 'Path' };
  if (operator === '+' && left.items && right.items) return list([...left.items, ...right.items]);
  const numbers = [left, right].every(({ data }) => /^\d+$/.test(data.text));
  return operator === '+' && !numbers ? concatenated([left, right]) : derived(left, right);
}
