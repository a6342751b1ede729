import type { Assignment } from 'unbash';
import { type Data, joined, literal, originsOf } from '../data';
import type { Bash } from './bash';
import { isSecretName } from './environment';
import { anyWords, type Variable } from './state';
import { elementOf, setVariable, valuesOf } from './variables';
import { calculate, expandText, expandWords } from './words';

/** The values that an assignment gives its variable. */
export async function evaluateAssignment(
  bash: Bash,
  { name, value, append, index }: Assignment,
): Promise<readonly Data[]> {
  const earlier = valuesOf(bash, name);
  if (value.type === 'ArrayValue') {
    const elements = await expandWords(bash, value.elements);
    if (value.elements.some((element) => element.text.startsWith('['))) return [anyWords(`$${name}`, ...elements)];
    return append ? [...earlier, ...elements] : elements;
  }
  const text = fromSource(bash, name, await expandText(bash, value, true));
  await bash.trace([text]);
  const position = index ? await calculate(bash, index.text) : 0;
  const unsure = index && earlier.some((element) => element.many);
  if (position === undefined || position < 0 || position > earlier.length || unsure)
    return [anyWords(`$${name}`, text, ...earlier)];
  const element = append ? joined([elementOf(earlier, position, `$${name}`) ?? literal(''), text]) : text;
  return earlier.toSpliced(position, 1, element);
}

export async function assign(bash: Bash, assignment: Assignment, traits?: Partial<Variable>): Promise<void> {
  const values = await evaluateAssignment(bash, assignment);
  // The shell runs these itself, around later commands.
  const [value] = values;
  if (assignment.name === 'PROMPT_COMMAND' && value) bash.traps.push(value);
  if (/^PS[0-4]$/.test(assignment.name) && value && !keepsPrompt(value))
    bash.traps.push({ ...value, text: `: "${value.text}"` });
  const exported = bash.state.options.has('allexport') ? { exported: true } : {};
  setVariable(bash, assignment.name, values, { ...exported, ...traits });
}

/** In a credentials file such as `.env`, the tokens and passwords are secret, and the port is not. */
function fromSource(bash: Bash, name: string, value: Data): Data {
  const secrets = bash.source.origins.filter((origin) => origin.secret);
  const secret = isSecretName(name) || /:\/\/[^/]*:[^/]*@/.test(value.text) || /[\w+/-]{24}/.test(value.text);
  return secret && secrets.length > 0
    ? { text: `$${name}`, known: false, origins: originsOf(value, literal('', secrets)) }
    : value;
}

/** `PS1="(env) $PS1"` adds no code to the user's own prompt. */
function keepsPrompt({ text, origins }: Data): boolean {
  return /^[^$`]*\$(\w*PS1|\{\w*PS1(:?-)?\})$/.test(text) && origins.length === 0;
}
