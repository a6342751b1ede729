import type { Node } from 'web-tree-sitter';
import { literal } from '../data';
import { table } from '../table';
import * as forms from './forms';
import { childrenOf } from './grammars';
import { pythonConstant, pythonRule } from './python-library';
import type { Dialect, Form } from './script';
import { concatenated, derived, list, type Value } from './value';

/** `from os import *` brings in the names that have rules. */
const STARRED =
  'remove unlink rmdir rename replace system popen chdir rmtree move copy run call Popen check_output Path';

const PLAIN_STRING = /^(["'])[^"'\\]+\1$/;

const string: Form = async (script, node) => {
  const spelled = node.text;
  if (PLAIN_STRING.test(spelled)) return script.string(spelled.slice(1, -1));
  const prefix = /^\w*/.exec(spelled)?.[0].toLowerCase() ?? '';
  const parts: Value[] = [];
  for (const part of childrenOf(node)) {
    const content = prefix.includes('f') ? part.text.replace(/([{}])\1/g, '$1') : part.text;
    if (part.type === 'string_content')
      parts.push(script.string(prefix.includes('r') ? content : forms.unescaped(content, true)));
    if (part.type !== 'interpolation') continue;
    const values = await script.evaluateAll(childrenOf(part));
    parts.push(values.length === 1 && values[0] ? values[0] : derived(...values));
  }
  return concatenated(parts);
};

const call: Form = async (script, node) => {
  const target = node.childForFieldName('function');
  const callee = await script.evaluate(target);
  const given = node.childForFieldName('arguments');
  const args: Value[] = [];
  const options = new Map<string, Value>();
  for (const part of given?.type === 'argument_list' ? childrenOf(given) : given ? [given] : [])
    if (part.type === 'keyword_argument')
      options.set(part.childForFieldName('name')?.text ?? '', await script.field(part, 'value'));
    else args.push(await script.evaluate(part));
  if (forms.MUTATORS.test(target?.childForFieldName('attribute')?.text ?? ''))
    script.change(target?.childForFieldName('object'), ...args);
  return script.apply(callee, args, options);
};

const imports: Form = (script, node) => {
  const from = node.childForFieldName('module_name')?.text;
  for (const part of node.childrenForFieldName('name')) {
    const name = (part.childForFieldName('name') ?? part).text;
    const alias = part.childForFieldName('alias')?.text;
    const bound = alias || from ? name : name.replace(/\..*/, '');
    script.variables.set(alias ?? bound, script.global(from ? `${from}.${bound}` : bound));
  }
  if (childrenOf(node).some((part) => part.type === 'wildcard_import'))
    for (const name of STARRED.split(' '))
      if (pythonRule(`${from}.${name}`)) script.variables.set(name, script.global(`${from}.${name}`));
  return undefined;
};

/** A list of its items, where every loop and test in it is known. */
const comprehension: Form = async (script, node) => {
  const values: Value[] = [];
  let isKnown = node.type !== 'dictionary_comprehension';
  async function follow([clause, ...rest]: readonly Node[]): Promise<unknown> {
    if (!clause) return values.push(await script.field(node, 'body'));
    if (clause.type !== 'for_in_clause') {
      const { truth } = await script.evaluate(childrenOf(clause)[0]);
      isKnown &&= truth !== undefined;
      return truth === false || follow(rest);
    }
    const over = await script.field(clause, 'right');
    return script.loop(over, async (item) => {
      isKnown &&= over.items?.includes(item) === true;
      await script.bind(clause.childForFieldName('left'), item);
      await follow(rest);
    });
  }
  await follow(childrenOf(node).slice(1));
  return isKnown ? list(values) : derived(...values);
};

export const PYTHON: Dialect = {
  grammar: 'python',
  constant: pythonConstant,
  rule: pythonRule,
  forms: table<Form>({
    identifier: forms.variable,
    'integer true false': forms.spelled,
    string,
    concatenated_string: async (script, node) => concatenated(await script.evaluateAll(childrenOf(node))),
    'parenthesized_expression await': forms.inner,
    'list tuple set expression_list': forms.sequence,
    dictionary: forms.record,
    call,
    attribute: async (script, node) =>
      script.member(await script.field(node, 'object'), literal(node.childForFieldName('attribute')?.text ?? '')),
    async subscript(script, node) {
      const object = await script.field(node, 'value');
      const { data } = await script.field(node, 'subscript');
      const from = /^(\d+):$/.exec(node.childForFieldName('subscript')?.text ?? '')?.[1];
      return from && object.items
        ? { ...object, items: object.items.slice(Number(from)) }
        : script.member(object, data);
    },
    'assignment named_expression': forms.assigns,
    'binary_operator augmented_assignment': forms.operates,
    async as_pattern(script, node) {
      await script.bind(node.childForFieldName('alias'), await script.evaluate(childrenOf(node)[0]));
      return undefined;
    },
    'import_statement import_from_statement': imports,
    if_statement: forms.decides,
    'try_statement match_statement conditional_expression boolean_operator': forms.branches,
    comparison_operator: async (script, node) => void (await script.evaluateAll(childrenOf(node))),
    for_statement: forms.iterates,
    while_statement: forms.repeats,
    'list_comprehension set_comprehension dictionary_comprehension generator_expression': comprehension,
    async not_operator(script, node) {
      const value = await script.field(node, 'argument');
      return { ...derived(value), truth: value.truth === undefined ? undefined : !value.truth };
    },
    'function_definition lambda': forms.defines,
    return_statement: forms.returns,
  }),
};
