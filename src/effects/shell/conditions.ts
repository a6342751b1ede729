import type { TestExpression, Word } from 'unbash';
import { type Data, literal } from '../data';
import type { Entry } from '../disk/entry';
import type { Bash } from './bash';
import { matchesPattern } from './patterns';
import { anyWords, merge } from './state';
import { setVariable } from './variables';
import { calculate, expandPattern, expandText } from './words';

/** Undefined where Writ cannot tell. */
type Truth = boolean | undefined;

const FILE_TESTS = new Map<string, (entry: Entry) => Truth>([
  ['-e', () => true],
  ['-f', (entry) => entry.type === 'file'],
  ['-d', (entry) => entry.type === 'directory'],
  ['-L', (entry) => entry.type === 'symlink'],
  ['-h', (entry) => entry.type === 'symlink'],
  ['-x', (entry) => (entry.type === 'file' ? entry.executable : undefined)],
  ['-r', () => undefined],
  ['-w', () => undefined],
  ['-s', () => undefined],
]);

const COMPARISONS = new Map<string, (left: number, right: number) => boolean>([
  ['-eq', (left, right) => left === right],
  ['-ne', (left, right) => left !== right],
  ['-lt', (left, right) => left < right],
  ['-le', (left, right) => left <= right],
  ['-gt', (left, right) => left > right],
  ['-ge', (left, right) => left >= right],
]);

/** `[[ … ]]` */
export async function evaluateTest(bash: Bash, node: TestExpression): Promise<Truth> {
  switch (node.type) {
    case 'TestGroup':
      return evaluateTest(bash, node.expression);
    case 'TestNot': {
      const truth = await evaluateTest(bash, node.operand);
      return node.negations.length % 2 === 1 ? not(truth) : truth;
    }
    case 'TestUnary':
      return testOne(bash, node.operator, await expandText(bash, node.operand));
    case 'TestBinary':
      return testTwo(bash, node.operator, await expandText(bash, node.left), node.right);
    case 'TestLogical': {
      const decisive = node.operator === '||';
      let doubtful = false;
      for (const operand of node.operands) {
        const before = bash.state;
        const truth: Truth = await bash.walk.maybe(() => evaluateTest(bash, operand), doubtful);
        if (doubtful) bash.state = merge(before, bash.state) ?? before;
        if (truth === decisive) return decisive;
        doubtful ||= truth === undefined;
      }
      return doubtful ? undefined : !decisive;
    }
  }
}

/** `test …` and `[ … ]`, whose grammar goes by the number of words. */
export async function evaluateWords(bash: Bash, words: readonly Data[]): Promise<Truth> {
  const [first, second, third] = words;
  if (words.some((word) => word.many)) return undefined;
  if (!first || !second) return testOne(bash, '-n', first ?? literal(''));
  if (third && words.length === 3 && second.text !== '!' && /^(!?==?|-(eq|ne|[lg][te]))$/.test(second.text)) {
    if (!first.known || !third.known) return undefined;
    const compare = COMPARISONS.get(second.text);
    if (!compare) return (first.text === third.text) === (second.text !== '!=');
    const numbers = [first, third].every((word) => /^-?\d{1,15}$/.test(word.text));
    return numbers ? compare(Number(first.text), Number(third.text)) : undefined;
  }
  if (first.text === '!' && words.length <= 4) return not(await evaluateWords(bash, words.slice(1)));
  return third || !first.known ? undefined : testOne(bash, first.text, second);
}

export async function matchesWord(bash: Bash, subject: Data, word: Word): Promise<Truth> {
  const pattern = await expandPattern(bash, word);
  if (pattern.text === '*') return true;
  const sure = subject.known && pattern.known && !bash.state.options.has('nocasematch');
  return sure ? matchesPattern(subject.text, pattern.text) : undefined;
}

async function testOne(bash: Bash, operator: string, operand: Data): Promise<Truth> {
  if (!operand.known) return undefined;
  if (operator === '-n' || operator === '-z') return (operand.text === '') === (operator === '-z');
  if (operator === '-v' && operand.text.includes('[')) await calculate(bash, operand.text);
  const test = FILE_TESTS.get(operator);
  if (!test || !bash.walk.prediction.settled || bash.state.folderUnknown) return undefined;
  const { disk } = bash.walk.prediction;
  const entry = operand.text
    ? disk.entry(disk.resolve(bash.cwd, operand.text, !['-L', '-h'].includes(operator)))
    : undefined;
  return entry && (entry.type === 'directory' || !operand.text.endsWith('/')) ? test(entry) : false;
}

async function testTwo(bash: Bash, operator: string, left: Data, word: Word): Promise<Truth> {
  if (operator === '=' || operator === '==') return matchesWord(bash, left, word);
  if (operator === '!=') return not(await matchesWord(bash, left, word));
  const right = await expandText(bash, word);
  if (operator === '=~') setVariable(bash, 'BASH_REMATCH', [anyWords('$BASH_REMATCH', left)]);
  const compare = COMPARISONS.get(operator);
  if (!compare) return undefined;
  const one = left.known ? await calculate(bash, left.text) : undefined;
  const other = right.known ? await calculate(bash, right.text) : undefined;
  return one === undefined || other === undefined ? undefined : compare(one, other);
}

function not(truth: Truth): Truth {
  return truth === undefined ? undefined : !truth;
}
