import { type Data, linesIn, literal, unresolved } from '../../data';
import { Options } from '../../programs/options';
import { echo, printf } from '../../programs/utilities';
import type { Bash, Builtin, BuiltinTable } from '../bash';
import { separatorPattern } from '../fields';
import { anyWords } from '../state';
import { forgetVariables, scalarOf, setVariable } from '../variables';
import { resolved } from '../walk';

const mapfile: Builtin = async (bash, args) => {
  const options = new Options(args, { valued: '-d -n -O -s -u -C -c' });
  const [name = literal('MAPFILE')] = options.operands;
  if (options.has('-C')) bash.walk.prediction.unknown('run a callback for the lines that mapfile reads');
  const stream = bash.streams.get(0) ?? {};
  const input = await resolved(stream.input ?? unresolved(''), bash.walk.prediction);
  const values = linesIn(input.text).map((line) =>
    literal(options.has('-t') ? line.replace(/\n$/, '') : line, input.origins),
  );
  const known = input.known && options.others('-t').length === 0;
  store(bash, name, known ? values : [anyWords(`$${name.text}`, input)]);
  stream.input = { text: '', known, origins: input.origins };
  return bash.end('ok');
};

export const TEXT_BUILTINS: BuiltinTable = {
  async echo(bash, args) {
    await bash.print(echo(args));
    return bash.end('ok');
  },
  async printf(bash, args) {
    const options = new Options(args, { valued: '-v', stopAtOperand: true });
    const [name, text] = [options.value('-v'), printf(options.operands)];
    const understood = options.others('-v').length === 0;
    if (name) store(bash, name, [text]);
    else await bash.print(understood ? text : unresolved('', text.origins));
    return bash.end(text.known && understood ? 'ok' : undefined);
  },
  mapfile,
  readarray: mapfile,
  async read(bash, args) {
    const options = new Options(args, { valued: '-a -d -i -n -N -p -t -u' });
    const array = options.value('-a');
    const names = array ? [array] : options.operands;
    const stream = bash.streams.get(Number(options.value('-u')?.text ?? 0)) ?? {};
    const input = await resolved(stream.input ?? unresolved(''), bash.walk.prediction);
    const separators = names.length > 0 ? (scalarOf(bash, 'IFS') ?? literal(' \t\n')) : literal('');
    const delimiter = options.value('-d') ?? literal('\n');
    const end = input.text.indexOf(delimiter.text[0] ?? '\0');
    const line = end < 0 ? input.text : input.text.slice(0, end);
    const plain = options.others('-r -a -d -p -s -u').length === 0 && (options.has('-r') || !line.includes('\\'));
    const known = input.known && separators.known && delimiter.known && plain;
    stream.input &&= { origins: input.origins, known, text: known && end >= 0 ? input.text.slice(end + 1) : '' };

    const fields = splitLine(line, separators.text, array ? Infinity : names.length);
    for (const [index, name] of (names.length > 0 ? names : [literal('REPLY')]).entries()) {
      const texts = array ? fields : [fields[index] ?? ''];
      store(bash, name, known ? texts.map((text) => literal(text, input.origins)) : [anyWords(`$${name.text}`, input)]);
    }
    if (!known) return bash.end();
    return bash.end(end < 0 ? 'failed' : 'ok');
  },
};

/** At most `most` fields, of which the last takes the rest of the line. */
function splitLine(line: string, separators: string, most: number): string[] {
  const tokens = line.split(separatorPattern(separators));
  if (tokens[0] === '' && tokens[1]?.trim() === '') tokens.splice(0, 2);
  if (tokens.at(-1) === '' && (tokens.at(-2)?.trim() === '' || tokens.length <= most * 2 + 1)) tokens.splice(-2);
  const cut = Math.max(most - 1, 0) * 2;
  const fields = tokens.slice(0, cut).filter((_, index) => index % 2 === 0);
  return tokens.length > cut ? [...fields, tokens.slice(cut).join('')] : fields;
}

function store(bash: Bash, name: Data, values: readonly Data[]): void {
  if (name.known && /^\w+$/.test(name.text)) setVariable(bash, name.text, values);
  else if (/\[.*(\$\(|`)/s.test(name.text)) bash.walk.prediction.unknown('assign to a name that holds a command');
  else forgetVariables(bash, name);
}
