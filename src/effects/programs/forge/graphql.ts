/** The names of the mutations in a GraphQL document. None means that it only reads, and `...` is a fragment. */
export function mutationsIn(document: string): string[] {
  const tokens =
    document.replace(/"""[\s\S]*?"""|"(?:\\.|[^"\\\n])*"|#.*/g, ' ').match(/[$@]?\w+\s*:?|\.\.\.|[{}()]/g) ?? [];
  const names: string[] = [];
  let depth = 0;
  let mutating = false;
  for (const token of tokens.map((spaced) => spaced.trim())) {
    if (token === '{' || token === '(') depth++;
    else if (token === '}' || token === ')') {
      depth--;
      if (depth === 0 && token === '}') mutating = false;
    } else if (depth === 0 && token === 'mutation') mutating = true;
    // A word with a colon is an alias or an argument, and one in the operation's own brackets is a type.
    else if (depth === 1 && mutating && /^([a-z]\w*|\.\.\.)$/.test(token)) names.push(token);
  }
  return names.length === 0 && mutating ? ['mutation'] : names;
}
