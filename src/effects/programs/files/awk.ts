import { type Data, literal, originsOf, unresolved, withoutSecrets } from '../../data';
import { isSecretName, WHOLE_ENVIRONMENT } from '../../shell/environment';
import { gnuOptions } from '../options';
import type { Program, ProgramCall } from '../program';
import { inputsOf, writeTo } from './io';
import { type LineSearch, mayMatch, searchIn } from './secret-lines';

/** A string, a comment, a pattern (a slash where no value ends), `||` and its like, a name, or any one character. */
const TOKEN = /"(?:\\.|[^"\\])*"|#.*|(?<![\w)\]$]\s*)\/(?:\\.|\[[^\]]*\]|[^[/\\\n])*\/|\|\||>>|>=|\w+|\S|\n/g;

export const awk: Program = async (call) => {
  const { prediction } = call;
  const options = gnuOptions(call.args, { valued: '-F -v -f -e -i -l -E --file --source --include --assign --load' });
  const programFirst = !options.has('-f -E -e --file --source');
  const programFiles = options.values('-f -E --file');
  const programs = [
    ...(programFirst ? options.operands.slice(0, 1) : options.values('-e --source')),
    ...(programFiles.length > 0 ? await inputsOf(call, programFiles) : []),
  ];
  const files = options.operands.slice(programFirst ? 1 : 0).filter((word) => !/^\w+=/.test(word.text));
  // The names of the settings, without their values.
  const onlyNames =
    options.value('-F')?.text === '=' && programs.every(({ text }) => /^\s*\{\s*print \$1;?\s*\}\s*$/.test(text));
  const search = files.length > 0 && files.every(({ known }) => known) ? searchOf(programs, call.args) : undefined;
  const read = search ? [] : originsOf(...(await inputsOf(call, files, { text: false })));
  for (const { text } of search ? files : [])
    read.push(
      ...(text === '-'
        ? originsOf(call.stdin)
        : await searchIn(prediction, prediction.disk.resolve(call.cwd, text), search, false)),
    );
  const origins = [...(onlyNames ? withoutSecrets(read) : read), ...originsOf(...call.args)];
  const includes = options.values('-i --include -l --load').map((word) => word.text);
  if (
    includes.some((name) => name !== 'inplace') ||
    programs.some(({ known, text }) => !known && !/[{}/]|NR/.test(text))
  )
    prediction.unknown('run an awk program that Writ cannot read', origins);
  for (const { text } of programs)
    origins.push(...(await sideEffectsOf(text.match(TOKEN) ?? [], call, unresolved('', [...origins]))));
  if (!includes.includes('inplace')) return { stdout: unresolved('', origins) };
  const keepsLines = programs.some(({ text }) => rulesOf(text.match(TOKEN) ?? []).some(printsMostLines));
  for (const word of files) {
    const file = prediction.locate(call.cwd, word, 'write');
    // As with `sed -n`, only what the program prints is left.
    if (file && keepsLines) prediction.edit(file);
    else if (file) await prediction.write(file, unresolved(''));
  }
  return { stdout: literal('') };
};

interface AwkRule {
  pattern: string;
  action?: string[];
}

function rulesOf(tokens: readonly string[]): AwkRule[] {
  let rule: AwkRule = { pattern: '' };
  const rules = [rule];
  let depth = 0;
  for (const token of tokens.filter((each) => !each.startsWith('#'))) {
    if (token === '{' || token === '}') depth += token === '{' ? 1 : -1;
    if (depth > 0) {
      rule.action ??= [];
      rule.action.push(token);
    } else if (!/^[};\n]$/.test(token)) rule.pattern += token;
    else {
      rule = { pattern: '' };
      rules.push(rule);
    }
  }
  return rules.filter(({ pattern, action }) => pattern || action);
}

/** A program whose rules all start with a `/pattern/` sees no other lines, as grep does. */
function searchOf(programs: readonly Data[], args: readonly Data[]): LineSearch | undefined {
  const rules = programs.flatMap(({ text }) => rulesOf(text.match(TOKEN) ?? []));
  const patterns = rules.flatMap(({ pattern }) => /^\/((?:\\.|[^/\\])+)\/$/.exec(pattern)?.[1] ?? []);
  const readsOtherwise = [...programs, ...args].some(
    ({ text, known }) => !known || /getline|\bRS\b|IGNORECASE|ARG[CV]|\/dev\/|inplace/.test(text),
  );
  if (patterns.length === 0 || patterns.length < rules.length || readsOtherwise) return undefined;
  const tests = patterns.map((pattern) => mayMatch(pattern.replaceAll('\\/', '/'), {}));
  const matches = (line: string) => tests.some((test) => test(line));
  return { matches, context: 0, globs: [], skipsHidden: false, skipsIgnored: false };
}

/** A rule for every line, or for all but some: `1`, `{ print }`, `!/debug/`, `NF`, `NR > 1`. */
function printsMostLines({ pattern, action }: AwkRule): boolean {
  const prints = !action || action.some((token) => /^printf?$/.test(token));
  return prints && /^([1-9]\d*|NF|)$|^\(?!|![=~]|^(F?NR|NF)>/.test(pattern);
}

/** Follows `system(...)`, pipes, `print > file` and `getline < file`. Gives the origins of what they bring in. */
async function sideEffectsOf(tokens: readonly string[], call: ProgramCall, data: Data) {
  const brought: (Data | undefined)[] = [];
  /** The string at this place, if it is the whole expression. */
  const stringAt = (index: number, neighbour: number): Data => {
    const whole = /^"[^\\]*"$/.test(tokens[index] ?? '') && /^([;(){}\n>]|)$/.test(tokens[neighbour] ?? '');
    return whole ? literal(tokens[index]?.slice(1, -1) ?? '') : unresolved('$(awk)', data.origins);
  };
  let printing = false;
  let depth = 0;
  for (const [index, token] of tokens.entries()) {
    const next = stringAt(index + 1, index + 2);
    if (/^printf?$/.test(token)) [printing, depth] = [true, 0];
    else if (/^[;}]$/.test(token) || (token === '\n' && !/^[,\\]$/.test(tokens[index - 1] ?? ''))) printing = false;
    else if (token === '(' || token === ')') depth += token === '(' ? 1 : -1;
    else if (token === 'system' && tokens[index + 1] === '(')
      brought.push((await call.script(stringAt(index + 2, index + 3))).stdout);
    else if (token === '|') {
      const command = tokens[index + 1] === 'getline' ? stringAt(index - 1, index - 2) : next;
      brought.push((await call.script(command, { stdin: data })).stdout);
    } else if (/^>>?$/.test(token) && printing && depth <= 0) await writeTo(call, next, data, token === '>>');
    else if (token === '<' && tokens.slice(Math.max(0, index - 2), index).includes('getline'))
      brought.push(...(await inputsOf(call, [next])));
    else if (token === 'ENVIRON' && isSecretName(/^"(\w+)"$/.exec(tokens[index + 2] ?? '')?.[1] ?? 'SECRET'))
      brought.push(unresolved('', [WHOLE_ENVIRONMENT]));
  }
  return originsOf(...brought);
}
