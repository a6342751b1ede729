import { type ParseError, parse } from 'jsonc-parser';

/** The JSON object in a model's answer, less the reasoning, fence or prose around it. Undefined if there is none. */
export function objectIn(answer: string): object | undefined {
  const said = answer.split('</think>').at(-1) ?? '';
  const fenced = said.split(/^```\w*\s*$/m).at(-2) ?? '';
  const braced = (text: string) => text.slice(text.indexOf('{'), text.lastIndexOf('}') + 1);
  for (const text of [answer, braced(said), braced(fenced)]) {
    const value = parsed(text);
    if (typeof value === 'object' && value !== null) return value;
  }
  return undefined;
}

function parsed(text: string): unknown {
  const errors: ParseError[] = [];
  try {
    const value = parse(text, errors, { allowTrailingComma: true });
    // The parser assigns `__proto__` like any key. A copy holds only what the gate will see.
    return errors.length === 0 ? JSON.parse(JSON.stringify(value)) : undefined;
  } catch {
    // It is nested too deeply.
    return undefined;
  }
}
