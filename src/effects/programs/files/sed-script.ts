/** One command of a sed script. `argument` is a file, a command line, a label or text, as the command has it. */
export interface SedCommand {
  addresses: string[];
  negated: boolean;
  name: string;
  argument: string;
  substitution?: { pattern: string; replacement: string; flags: string };
}

const ADDRESS =
  /^(?:\d+(?:~\d+)?|[+~]\d+|\$|\/(?:\\.|\[\^?\]?[^\]\n]*\]|[^[\\/\n])*\/[IM]*|\\(.)(?:\\.|(?!\1)[^\\])*\1[IM]*)/;

/** The commands of a script, or nothing if Writ cannot read it. */
export function parseSed(script: string): SedCommand[] | undefined {
  let rest = script;
  const take = (pattern: RegExp) => {
    const found = pattern.exec(rest)?.[0];
    rest = rest.slice(found?.length ?? 0);
    return found;
  };
  const takeUntil = (delimiter: string) => {
    let text = '';
    for (let part = take(/^\\?./s); part !== delimiter; part = take(/^\\?./s)) {
      if (part === undefined) return undefined;
      text += part;
    }
    return text;
  };
  const commands: SedCommand[] = [];
  for (take(/^[\s;]*/); rest; take(/^[\s;]*/)) {
    const addresses = [take(ADDRESS), take(/^\s*,\s*/) && take(ADDRESS)].flatMap((address) => address ?? []);
    const negated = take(/^\s*!?\s*/)?.includes('!') ?? false;
    const name = take(/^[{}=#:abcdDegGhHilnNpPqQrRstTvwWxyzF]/);
    if (!name) return undefined;
    const command: SedCommand = { addresses, negated, name, argument: '' };
    if (name === 's' || name === 'y') {
      const delimiter = take(/^[^\\\n]/) ?? '';
      const [pattern, replacement] = [takeUntil(delimiter), takeUntil(delimiter)];
      if (pattern === undefined || replacement === undefined) return undefined;
      const flags = take(/^[gpiImMe\d \t]*w?/)?.trim() ?? '';
      // An escaped delimiter that is also special in patterns means different things to different seds.
      const ambiguous = /[^/#,:@%]/.test(delimiter) && pattern.includes(`\\${delimiter}`);
      command.substitution = { pattern: ambiguous ? '' : pattern, replacement, flags };
      if (flags.endsWith('w')) command.argument = take(/^.*/)?.trim() ?? '';
    } else if ('aic'.includes(name)) command.argument = take(/^(?:\\[\s\S]?|[^\\\n])*/) ?? '';
    else if ('#erRwW'.includes(name)) command.argument = take(/^.*/)?.trim() ?? '';
    else if (':btTqQlv'.includes(name)) command.argument = take(/^[^;\n}]*/)?.trim() ?? '';
    if (name !== '{' && !/^[ \t]*([;\n}#]|$)/.test(rest)) return undefined;
    commands.push(command);
  }
  return commands;
}
