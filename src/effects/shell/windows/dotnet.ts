import type { Node } from 'web-tree-sitter';
import { childrenOf } from '../../code/grammars';
import { type Data, joined, literal, unresolved } from '../../data';
import { WHOLE_ENVIRONMENT } from '../environment';
import { anyWords } from '../state';
import { runCmdlet } from './cmdlets';
import type { Objects, PowerShell } from './session';

/** Methods by the cmdlet that does the same, with the parameters that the object and the arguments fill. */
const LIKE: readonly [method: RegExp, cmdlet: string, parameters: string][] = [
  [/^(io\.(file|directory)::|\.)delete$/, 'remove-item', '-LiteralPath'],
  [/^(io\.(file|directory)::move|\.moveto)$/, 'move-item', '-LiteralPath -Destination'],
  [/^(io\.file::copy|\.copyto)$/, 'copy-item', '-LiteralPath -Destination'],
  [/^io\.directory::createdirectory$/, 'mkdir', '-LiteralPath'],
  [/^io\.file::readall/, 'get-content', '-LiteralPath'],
  [/^io\.file::writeall/, 'set-content', '-LiteralPath -Value'],
  [/^io\.file::appendall/, 'add-content', '-LiteralPath -Value'],
  [/^\.download(string|data)$/, 'invoke-webrequest', '- -Uri'],
  [/^\.downloadfile$/, 'invoke-webrequest', '- -Uri -OutFile'],
];
const HARMLESS_TYPES =
  /^(math|string|char|int\d*|double|datetime|timespan|regex|guid|convert|console|array|uri|version|io\.path|text\.[\w.]+|collections\..*)::|::(exists|get\w+)$/;
const HARMLESS_METHODS =
  /^\.(to\w+|get\w+|trim\w*|pad\w+|add\w*|(last)?indexof|(starts|ends)with|contains\w*|split|replace|substring|equals|compareto|(is)?match(es)?|insert|append\w*|where|foreach)$/;

/** `[Type]::Method(…)` or `$object.Method(…)`. */
export async function invokeMethod(shell: PowerShell, [target, member, list]: readonly Node[]): Promise<Objects> {
  const isStatic = target?.type === 'type_literal';
  const type = shell
    .textOf(target)
    .toLowerCase()
    .replace(/^\[(system\.)?|\]$/g, '');
  const method = `${isStatic ? `${type}::` : '.'}${shell.textOf(member).toLowerCase()}`;
  const values: Data[] = isStatic ? [] : [joined(await shell.evaluate(target), '\n')];
  for (const argument of childrenOf(childrenOf(list)[0])) values.push(joined(await shell.evaluate(argument), '\n'));

  const [, cmdlet, parameters = ''] = LIKE.find(([pattern]) => pattern.test(method)) ?? [];
  if (cmdlet) {
    const args = parameters
      .split(' ')
      .flatMap((name, index) =>
        name === '-'
          ? []
          : [{ objects: [literal(name)], bare: true }, { objects: [values[index] ?? unresolved('$path')] }],
      );
    return runCmdlet(shell, literal(cmdlet), args, undefined);
  }
  if (method === 'environment::getenvironmentvariable' && values[0]?.known)
    return shell.variable(`$env:${values[0].text}`);
  if (method.startsWith('environment::getenvironment')) return [unresolved('', [WHOLE_ENVIRONMENT])];
  if (HARMLESS_TYPES.test(method) || HARMLESS_METHODS.test(method)) return [anyWords('$(…)', ...values)];
  return shell.unknown(`the .NET method ${method}, which Writ does not know`);
}
