import type { Origin } from '../../model/origin';
import { type Data, literal, originsOf, unresolved } from '../data';
import type { Bash } from './bash';
import { isSecretName, secretVariable } from './environment';
import { anyWords, type ShellState, type Variable } from './state';

/** Variables that every shell exports, so that assigning to one changes what programs see. */
const ALWAYS_EXPORTED = new Set(['HOME', 'PATH', 'TMPDIR']);

/** A variable's value or elements. Where the command line has not set it, that is what the agent's shell holds. */
export function valuesOf(bash: Bash, name: string): readonly Data[] {
  const variable = bash.state.variables.get(name);
  if (variable) return variable.opaque ? [anyWords(`$${name}`, ...variable.values)] : variable.values;
  const { home, temp } = bash.walk.prediction.context.workspace;
  const known = new Map([
    ['HOME', home],
    ['TMPDIR', temp[0]],
    ['PWD', bash.state.folderUnknown ? undefined : bash.cwd],
    ['BASH_SOURCE', bash.source.file],
    ['?', bash.status === 'ok' ? '0' : undefined],
  ]).get(name);
  if (known !== undefined) return [literal(known)];
  const origins: Origin[] = isSecretName(name) ? [secretVariable(name)] : [];
  return [anyWords(`$${name}`, unresolved('', origins))];
}

/** One element, or nothing where it is unset. */
export function elementOf(values: readonly Data[], index: number | undefined, spelling: string): Data | undefined {
  const before = index === undefined || index < 0 ? values : values.slice(0, index + 1);
  if (index !== undefined && !before.some((value) => value.many)) return values.at(index);
  return unresolved(spelling, originsOf(...values));
}

export function scalarOf(bash: Bash, name: string): Data | undefined {
  return elementOf(valuesOf(bash, name), 0, `$${name}`);
}

export function setVariable(bash: Bash, name: string, values: readonly Data[], traits: Partial<Variable> = {}): void {
  const earlier: Partial<Variable> = bash.state.variables.get(name) ?? { exported: ALWAYS_EXPORTED.has(name) };
  const refused = earlier.fixed && values !== earlier.values;
  const stored = refused ? [anyWords(`$${name}`, ...values)] : values;
  bash.state = withVariable(bash.state, name, { ...earlier, ...traits, values: stored });
}

export function withVariable(state: ShellState, name: string, variable: Variable | undefined): ShellState {
  const variables = new Map(state.variables);
  if (variable) variables.set(name, variable);
  else variables.delete(name);
  return { ...state, variables };
}

/** After a step that may have set any variable. */
export function forgetVariables(bash: Bash, cause: Data): void {
  for (const [name, { values }] of bash.state.variables)
    if (/^[a-z_]/i.test(name) && name !== 'IFS') setVariable(bash, name, [anyWords(`$${name}`, cause, ...values)]);
}
