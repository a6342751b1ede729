import { literal } from '../data';
import { table } from '../table';
import * as forms from './forms';
import { childrenOf } from './grammars';
import { javascriptConstant, javascriptRule, moduleNamed } from './javascript-library';
import type { Dialect, Form } from './script';
import { concatenated, type Value } from './value';

const string: Form = async (script, node) => {
  const parts: Value[] = [];
  for (const part of childrenOf(node))
    parts.push(
      part.type === 'template_substitution'
        ? await script.evaluate(childrenOf(part)[0])
        : script.string(forms.unescaped(part.text, false)),
    );
  return concatenated(parts);
};

const call: Form = async (script, node) => {
  const target = node.childForFieldName('function') ?? node.childForFieldName('constructor');
  const callee = await script.evaluate(target);
  const list = node.childForFieldName('arguments');
  // A tagged template is a call with the template as its argument.
  const args = await script.evaluateAll(list?.type === 'template_string' ? [list] : childrenOf(list));
  if (forms.MUTATORS.test(target?.childForFieldName('property')?.text ?? ''))
    script.change(target?.childForFieldName('object'), ...args);
  return script.apply(callee, args, args.findLast((argument) => argument.fields)?.fields);
};

const imports: Form = async (script, node) => {
  const module = await moduleNamed(script, await script.field(node, 'source'));
  for (const part of childrenOf(childrenOf(node).find(({ type }) => type === 'import_clause'))) {
    if (part.type !== 'named_imports') await script.bind(part, module);
    for (const specifier of part.type === 'named_imports' ? childrenOf(part) : []) {
      const name = specifier.childForFieldName('name');
      await script.bind(specifier.childForFieldName('alias') ?? name, script.member(module, literal(name?.text ?? '')));
    }
  }
  return undefined;
};

export const JAVASCRIPT: Dialect = {
  grammar: 'javascript',
  typedGrammar: 'typescript',
  constant: javascriptConstant,
  rule: javascriptRule,
  forms: table<Form>({
    'identifier shorthand_property_identifier import': forms.variable,
    'number true false': forms.spelled,
    'string template_string': string,
    'parenthesized_expression await_expression spread_element': forms.inner,
    'as_expression satisfies_expression non_null_expression': forms.inner,
    'type_annotation type_alias_declaration interface_declaration': () => undefined,
    sequence_expression: async (script, node) => (await script.evaluateAll(childrenOf(node))).at(-1),
    array: forms.sequence,
    object: forms.record,
    'call_expression new_expression': call,
    member_expression: async (script, node) =>
      script.member(await script.field(node, 'object'), literal(node.childForFieldName('property')?.text ?? '')),
    subscript_expression: async (script, node) =>
      script.member(await script.field(node, 'object'), (await script.field(node, 'index')).data),
    'variable_declarator assignment_expression': forms.assigns,
    'binary_expression augmented_assignment_expression': forms.operates,
    update_expression: async (script, node) => void script.change(childrenOf(node)[0]),
    import_statement: imports,
    if_statement: forms.decides,
    'try_statement switch_body ternary_expression': forms.branches,
    for_in_statement: forms.iterates,
    'for_statement while_statement do_statement': forms.repeats,
    'function_declaration function_expression arrow_function method_definition generator_function_declaration':
      forms.defines,
    return_statement: forms.returns,
  }),
};
