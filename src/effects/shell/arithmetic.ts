import type { ArithmeticExpression, ArithmeticWord, WordPart } from 'unbash';
import { type Data, joined, literal, unresolved } from '../data';
import type { Bash } from './bash';
import type { Expand } from './fields';
import { merge } from './state';
import { parseBash } from './syntax';
import { elementOf, setVariable, valuesOf } from './variables';

type Integer = number | undefined;

const BINARY = new Map<string, (left: number, right: number) => number | boolean>([
  ['+', (left, right) => left + right],
  ['-', (left, right) => left - right],
  ['*', (left, right) => left * right],
  ['/', (left, right) => Math.trunc(left / right)],
  ['%', (left, right) => left % right],
  ['**', (left, right) => left ** right],
  ['<', (left, right) => left < right],
  ['<=', (left, right) => left <= right],
  ['>', (left, right) => left > right],
  ['>=', (left, right) => left >= right],
  ['==', (left, right) => left === right],
  ['!=', (left, right) => left !== right],
  [',', (_, right) => right],
]);

/** The value of an expression, where it is known. Its assignments and substitutions are followed either way. */
export async function evaluateArithmetic(
  bash: Bash,
  expression: ArithmeticExpression | string | undefined,
  expand: Expand,
): Promise<Integer> {
  async function evaluate(node: ArithmeticExpression | undefined): Promise<Integer> {
    switch (node?.type) {
      case undefined:
        return 0;
      case 'ArithmeticGroup':
        return evaluate(node.expression);
      case 'ArithmeticWord':
        return evaluateWord(node);
      case 'ArithmeticCommandExpansion':
        // The parser's `script` is a getter, which spreading leaves behind.
        return evaluateParts([{ ...node, type: 'CommandExpansion', script: node.script }]);
      case 'ArithmeticTernary':
        return choose(await evaluate(node.test), node.consequent, node.alternate);
      case 'ArithmeticUnary': {
        const value = await evaluate(node.operand);
        if (node.operator === '!') return combine('==', value, 0);
        if (node.operator.length === 1) return combine(node.operator, 0, value);
        const stepped = assign(node.operand, combine(node.operator.slice(1), value, 1));
        return node.prefix ? stepped : value;
      }
      case 'ArithmeticBinary': {
        const { operator } = node;
        if (operator === '=') {
          await subscriptOf(node.left);
          return assign(node.left, await evaluate(node.right));
        }
        const left = await evaluate(node.left);
        if (operator === '&&') return combine('!=', await choose(left, node.right, undefined), 0);
        if (operator === '||') return left ? 1 : combine('!=', await choose(left, undefined, node.right), 0);
        const right = await evaluate(node.right);
        const assigns = operator.endsWith('=') && !BINARY.has(operator);
        return assigns
          ? assign(node.left, combine(operator.slice(0, -1), left, right))
          : combine(operator, left, right);
      }
    }
  }

  async function choose(test: Integer, ...branches: (ArithmeticExpression | undefined)[]): Promise<Integer> {
    if (test !== undefined) return evaluate(branches[test ? 0 : 1]);
    for (const branch of branches) {
      const before = bash.state;
      await bash.walk.maybe(() => evaluate(branch));
      bash.state = merge(before, bash.state) ?? before;
    }
    return undefined;
  }

  async function subscriptOf(node: ArithmeticExpression): Promise<Integer> {
    const subscript = node.type === 'ArithmeticWord' && /^\w+\[(.*)\]$/s.exec(node.value)?.[1];
    return subscript ? evaluateText(subscript) : 0;
  }

  async function evaluateWord(word: ArithmeticWord): Promise<Integer> {
    if (/^(0x[\da-f]+|[1-9]\d*|0)$/i.test(word.value)) return combine('+', Number(word.value), 0);
    const [, name] = /^\$?([a-z_]\w*)(?:\[.*\])?$/is.exec(word.value) ?? [];
    if (name) return evaluateValue(elementOf(valuesOf(bash, name), await subscriptOf(word), name) ?? literal('0'));
    if (/^\$[\d#?]$/.test(word.value)) return evaluateParts([{ ...word, type: 'SimpleExpansion', text: word.value }]);
    return word.parts && evaluateParts(word.parts);
  }

  async function evaluateParts(parts: readonly WordPart[]): Promise<Integer> {
    return evaluateValue(joined(await expand({ text: '', value: '', parts }, true)));
  }

  /** Bash evaluates a variable's text as an expression in its turn, and runs substitutions in its subscripts. */
  function evaluateValue(value: Data): Promise<Integer> | undefined {
    if (value.known) return evaluateText(value.text);
    if (/\[.*(\$\(|`)/s.test(value.text) && !value.text.startsWith('$'))
      bash.walk.prediction.unknown('calculate with text that holds a command');
    return undefined;
  }

  async function evaluateText(text: string): Promise<Integer> {
    if (/^\s*-?([1-9]\d{0,14}|0)\s*$/.test(text)) return Number(text);
    bash.walk.step();
    const { script, error } = parseBash(`((${text}))`);
    const [statement, extra] = script.commands;
    const node = statement?.command;
    if (!error && !extra && node?.type === 'ArithmeticCommand')
      return bash.walk.nested(() => evaluate(node.expression));
    if (/\$\(|`/.test(text)) bash.walk.prediction.unknown('calculate with text that holds a command');
    return undefined;
  }

  function assign(target: ArithmeticExpression, value: Integer): Integer {
    const name = target.type === 'ArithmeticWord' ? /^\w+/.exec(target.value)?.[0] : undefined;
    if (!name || target.type !== 'ArithmeticWord')
      bash.walk.prediction.unknown('assign to a variable that Writ cannot name');
    else if (target.value !== name) setVariable(bash, name, [{ ...unresolved(`$${name}`), many: true }]);
    else setVariable(bash, name, [value === undefined ? unresolved(`$${name}`) : literal(String(value))]);
    return value;
  }

  return typeof expression === 'string' ? evaluateText(expression) : evaluate(expression);
}

function combine(operator: string, left: Integer, right: Integer): Integer {
  const value = left === undefined || right === undefined ? Number.NaN : Number(BINARY.get(operator)?.(left, right));
  return Number.isSafeInteger(value) ? value : undefined;
}
