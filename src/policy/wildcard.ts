/** `*` stands for any text, and nothing else is special. */
export function wildcardMatches(pattern: string, value: string, anyCase = false): boolean {
  const fold = (text: string) => (anyCase ? text.toLowerCase() : text).normalize();
  const [first = '', ...parts] = fold(pattern).split('*');
  const last = parts.pop();
  const text = fold(value);
  if (last === undefined) return text === first;
  let position = first.length;
  for (const part of parts) {
    const found = text.indexOf(part, position);
    if (found < 0) return false;
    position = found + part.length;
  }
  return text.startsWith(first) && text.endsWith(last) && position <= text.length - last.length;
}
