import type { Assignment, CommandArgument } from 'unbash';
import { type Data, literal, unresolved } from '../../data';
import { Options } from '../../programs/options';
import { evaluateAssignment } from '../assignments';
import type { Bash, Builtin, BuiltinTable } from '../bash';
import { WHOLE_ENVIRONMENT } from '../environment';
import { anyWords, type Flow, type Variable } from '../state';
import { forgetVariables, setVariable, valuesOf } from '../variables';
import { calculate, expandAssignmentWord, expandWords } from '../words';

export const DECLARATIONS: ReadonlySet<string> = new Set(['export', 'declare', 'typeset', 'local', 'readonly']);

interface Declared {
  name: string;
  values?: readonly Data[];
}

export const VARIABLE_BUILTINS: BuiltinTable = {
  ...Object.fromEntries(
    [...DECLARATIONS].map((name): [string, Builtin] => [name, (bash, args) => apply(bash, name, args, [])]),
  ),
  async unset(bash, args) {
    const options = new Options(args);
    for (const word of options.operands) {
      const [name = '', subscript] = word.text.split('[');
      if (subscript) await calculate(bash, word.text);
      if (!word.known && !subscript) forgetVariables(bash, word);
      else if (!options.has('-f'))
        setVariable(bash, name, subscript ? [anyWords(`$${name}`, ...valuesOf(bash, name))] : []);
      const definitions = options.has('-v') ? undefined : bash.state.functions.get(name);
      if (!definitions) continue;
      const functions = new Map(bash.state.functions).set(
        name,
        options.has('-f') ? [undefined] : [...definitions, undefined],
      );
      bash.state = { ...bash.state, functions };
    }
    return bash.end('ok');
  },
  shift(bash, [count = literal('1')]) {
    const values = valuesOf(bash, '@');
    if (!count.known || values.some((value) => value.many)) {
      setVariable(bash, '@', [anyWords('$@', ...values)]);
      return bash.end();
    }
    if (!(Number(count.text) <= values.length)) return bash.end('failed');
    setVariable(bash, '@', values.slice(Number(count.text)));
    return bash.end('ok');
  },
  getopts(bash, [, name, ...args]) {
    const words = args.length > 0 ? args : valuesOf(bash, '@');
    if (words.length === 0 || (words[0]?.known && !words[0].text.startsWith('-'))) {
      setVariable(bash, 'OPTIND', [literal('1')]);
      return bash.end('failed');
    }
    for (const variable of [name?.text ?? '', 'OPTARG', 'OPTIND'])
      setVariable(bash, variable, [anyWords(`$${variable}`, ...words)]);
    return bash.end();
  },
};

/** `export`, `local` and their kin, whose assignments are not split into words. */
export async function declare(bash: Bash, command: string, args: readonly CommandArgument[]): Promise<Flow> {
  const words: Data[] = [];
  const declared: Declared[] = [];
  const evaluate = async (assignment: Assignment) => ({
    name: assignment.name,
    values: await evaluateAssignment(bash, assignment),
  });
  for (const argument of args)
    if (argument.type === 'Word') words.push(...(await expandWords(bash, [argument])));
    else if (
      argument.value.type === 'Word' &&
      argument.value.parts?.some(({ type }) => type === 'BraceExpansion') &&
      !bash.dialect.isZsh()
    )
      words.push(...(await expandAssignmentWord(bash, argument)));
    else declared.push(await evaluate(argument));
  return apply(bash, command, words, declared);
}

async function apply(
  bash: Bash,
  command: string,
  words: readonly Data[],
  assigned: readonly Declared[],
): Promise<Flow> {
  const options = new Options(words);
  if (options.has('-f -F')) return bash.end();
  if (options.has('-p') || options.operands.length + assigned.length === 0) {
    const shown = options.operands.flatMap((word) => valuesOf(bash, word.text)).flatMap((value) => value.origins);
    await bash.print(unresolved('', options.operands.length > 0 ? shown : [WHOLE_ENVIRONMENT]));
    return bash.end();
  }
  if (options.has('-n') && command !== 'export') bash.walk.prediction.unknown('make one variable stand for another');

  const traits: Partial<Variable> = {};
  if (command === 'export' || options.has('-x')) traits.exported = !options.has('-n');
  if (options.has('-A -i -l -u')) traits.opaque = true;
  if (command === 'readonly' || options.has('-r')) traits.fixed = true;
  const locals = command === 'export' || command === 'readonly' || options.has('-g') ? undefined : bash.frames.at(-1);
  if (command === 'local' && !locals) return bash.end('failed');

  const declared = [...assigned];
  for (const word of options.operands) {
    const [name = '', text] = word.text.split(/=(.*)/s);
    if (/^\w+$/.test(name)) declared.push({ name, values: text === undefined ? undefined : [{ ...word, text }] });
    else if (word.known && /\$\(|`/.test(name)) bash.walk.prediction.unknown('declare a name that holds a command');
    else forgetVariables(bash, word);
  }
  for (const { name, values } of declared) {
    const fresh = locals && !locals.has(name);
    if (fresh) locals.set(name, bash.state.variables);
    if (options.has('-i') && values?.[0]?.known) await calculate(bash, values[0].text);
    setVariable(bash, name, values ?? (fresh ? [] : valuesOf(bash, name)), traits);
  }
  return bash.end('ok');
}
