const MOST_WORDS = 2000;

/** Quoted text, an expansion or a single character: what a brace or comma inside of does not count in. */
const TOKEN = /\\.|'[^']*'|"(?:\\.|[^"\\])*"|\$\{[^}]*\}|\$\([^)]*\)|`[^`]*`|./gs;

/** The words that `a{b,c}` or `{1..3}` stands for, still in shell syntax. Nothing where they are too many. */
export function expandBraces(word: string): string[] | undefined {
  const done: string[] = [];
  const ahead = [word];
  for (let text = ahead.pop(); text !== undefined; text = ahead.pop()) {
    const expanded = expandFirst(text.match(TOKEN) ?? []);
    if (expanded) ahead.push(...expanded.reverse());
    else done.push(text);
    if (done.length + ahead.length > MOST_WORDS || text.length > 4000) return undefined;
  }
  return done;
}

function expandFirst(tokens: readonly string[]): string[] | undefined {
  for (let open = tokens.indexOf('{'); open >= 0; open = tokens.indexOf('{', open + 1)) {
    const items = [''];
    let depth = 0;
    for (const [offset, token] of tokens.slice(open + 1).entries()) {
      if (token === '}' && depth === 0) {
        const choices = items.length > 1 ? items : sequence(items.join());
        if (!choices) break;
        const [before, after] = [tokens.slice(0, open).join(''), tokens.slice(open + offset + 2).join('')];
        return choices.map((choice) => before + choice + after);
      }
      if (token === '{' || token === '}') depth += token === '{' ? 1 : -1;
      if (token === ',' && depth === 0) items.push('');
      else items[items.length - 1] += token;
    }
  }
  return undefined;
}

function sequence(text: string): string[] | undefined {
  const numbers = /^(-?\d+)\.\.(-?\d+)(?:\.\.-?(\d+))?$/.exec(text);
  const [, first, last, by] = numbers ?? /^([a-z])\.\.([a-z])(?:\.\.-?(\d+))?$/i.exec(text) ?? [];
  if (first === undefined || last === undefined) return undefined;
  const [from, to] = numbers ? [Number(first), Number(last)] : [first.charCodeAt(0), last.charCodeAt(0)];
  const step = (Number(by) || 1) * (to < from ? -1 : 1);
  const width = [first, last].some((end) => /^-?0\d/.test(end)) ? Math.max(first.length, last.length) : 0;
  return Array.from({ length: Math.min(Math.floor((to - from) / step), MOST_WORDS) + 1 }, (_, index) => {
    const value = from + index * step;
    if (!numbers) return String.fromCharCode(value);
    return value < 0 ? `-${String(-value).padStart(width - 1, '0')}` : String(value).padStart(width, '0');
  });
}
