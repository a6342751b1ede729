import { isOutsideText } from '../../../model/origin';
import { excerpt } from '../../../model/text';
import { type Data, literal, originsOf, unresolved } from '../../data';
import { gnuOptions } from '../options';
import type { Program, ProgramCall } from '../program';
import { onDemand } from './filters';
import { asksForHelp, asOneInput, exitStatus, inputsOf, mayBeBsd, onEach, writeTo } from './io';
import { parseSed, runSed, type SedCommand } from './sed-script';

const QUIET = '-n --quiet --silent';
const EXTENDED = '-E -r --regexp-extended';
const SYNTAX = { flags: `${QUIET} ${EXTENDED} --in-place`, valued: '-e --expression -f --file -l' };
/** What BSD and GNU sed read alike: one `d`, `p` or `s`, with no flag but `g` and no escape such as `\w` or `\+`. */
const PORTABLE =
  /^(?!.*\\[a-zA-Z+?|<>`'0])(?:[1-9]\d*(?:,\d+|,\$)?|\$|\/[^/]*\/)?(?:[dp]|s(\W)(?:(?:(?!\1)[^\\]|\\.)*\1){2}g?)$/;

export const sed: Program = async (call) => {
  const { prediction } = call;
  const { args, bsdStyle } = withLongInPlace(call.args);
  const options = gnuOptions(args, SYNTAX);
  if (asksForHelp(call)) return {};
  const scriptFirst = !options.has('-e --expression -f --file');
  const scriptFiles = options.values('-f --file');
  const scripts = [
    ...(scriptFirst ? options.operands.slice(0, 1) : options.values('-e --expression')),
    ...(scriptFiles.length > 0 ? await inputsOf(call, scriptFiles) : []),
  ];
  const files = options.operands.slice(scriptFirst ? 1 : 0);
  const commands = commandsOf(scripts, call);
  const inputs = await inputsOf(call, files);
  const added = [...originsOf(...scripts), ...(await sideEffectsOf(commands ?? [], call, asOneInput(inputs)))];

  const isGnu = !mayBeBsd(call);
  const followed = isGnu ? !bsdStyle : scripts.every(({ text }) => text.length < 2000 && PORTABLE.test(text));
  const computable =
    followed &&
    scripts.every((script) => script.known) &&
    options.others(`${SYNTAX.flags} -e --expression`).length === 0;
  const run = (input: Data) =>
    commands && computable && input.known && (isGnu || input.text.endsWith('\n'))
      ? runSed(commands, input.text, { quiet: options.has(QUIET), extended: options.has(EXTENDED) })
      : undefined;

  if (!options.has('--in-place')) {
    const [input] = inputs;
    const masks = commands?.length === 1 && masksValues(commands[0]);
    const origins = [...originsOf(...inputs).filter((origin) => !(masks && origin.secret)), ...added];
    // Most output is only looked at, so it is worked out only if it becomes words.
    return { stdout: onDemand(async () => (input && inputs.length === 1 ? run(input) : undefined), origins) };
  }
  const suffix = options.value('--in-place')?.text;
  if (!isGnu && (bsdStyle || !suffix)) prediction.inexact('BSD and GNU sed read -i in different ways');
  const names = files.map((word) => word.text).sort();
  const repeated = new Set(names.filter((name, index) => name === names[index - 1]));
  const succeeds = await onEach([...files.entries()], async ([index, word]) => {
    const file = prediction.locate(call.cwd, word, 'write', { follow: options.has('--follow-symlinks') });
    if (file === undefined) return undefined;
    const entry = prediction.disk.entry(prediction.disk.resolve('/', file));
    if (entry?.type !== 'file' && prediction.settled) return false;
    if (suffix && /[*/]/.test(suffix)) prediction.unknown(`let sed keep backups at ${excerpt(suffix)}`);
    else if (suffix) prediction.disk.copy(file, file + suffix);
    // A link becomes a file of its own.
    if (entry?.type === 'file' && prediction.disk.entry(file)?.type === 'symlink') prediction.disk.put(file, entry);
    const text = repeated.has(word.text) ? undefined : run(inputs[index] ?? unresolved(''));
    // With `-n`, only what the script prints is left.
    if (text === undefined && options.has(QUIET)) await prediction.write(file, unresolved('', added));
    else prediction.edit(file, text === undefined ? undefined : Buffer.from(text), added);
    return text === undefined ? undefined : true;
  });
  return { stdout: literal(''), status: exitStatus(call, succeeds) };
};

/** GNU sed takes the backup suffix attached to `-i`, and BSD sed as the next word: `-i ''`. `-I` is BSD's too. */
function withLongInPlace(given: readonly Data[]): { args: Data[]; bsdStyle: boolean } {
  const at = given.findIndex((word) => /^-[nErsuz]*[iI]/.test(word.text));
  const [, others = '', attached = ''] = /^-(\w*?)[iI](.*)/s.exec(given[at]?.text ?? '') ?? [];
  if (at < 0) return { args: [...given], bsdStyle: false };
  const next = given[at + 1];
  const bsdStyle = attached === '' && !!next?.known && /^(\.\w+)?$/.test(next.text);
  // With `-I` the lines are counted across the files, which Writ does not work out.
  const across = given[at]?.text[others.length + 1] === 'I' ? ['-I'] : [];
  const words = [...across, ...(others ? [`-${others}`] : []), `--in-place=${bsdStyle ? next?.text : attached}`];
  return { args: given.toSpliced(at, bsdStyle ? 2 : 1, ...words.map((text) => literal(text))), bsdStyle };
}

/** An unresolved part is taken for a number or a word, as in `"${start},${end}p"`, unless outside text supplies it. */
function commandsOf(scripts: readonly Data[], call: ProgramCall): SedCommand[] | undefined {
  const text = scripts
    .map((script) => (script.known ? script.text : script.text.replace(EXPANSION, '1') || '1'))
    .join('\n');
  const steered = scripts.some((script) => !script.known && script.origins.some(({ kind }) => isOutsideText(kind)));
  const commands = parseSed(text);
  if (!commands || steered) call.prediction.unknown('run a sed script that Writ cannot read', originsOf(...scripts));
  return commands;
}

const EXPANSION = /\$\(\(.*?\)\)|\$\([^)]*\)|\$\{[^}]*\}|\$[A-Za-z_\d]\w*|`[^`]*`/g;

/** The commands that read, write or run. Gives the origins of what they bring in. */
async function sideEffectsOf(commands: readonly SedCommand[], call: ProgramCall, input: Data) {
  const brought: Data[] = [];
  for (const { name, argument, substitution } of commands) {
    if (name === 'r' || name === 'R') brought.push(...(await inputsOf(call, [literal(argument)])));
    if (name === 'w' || name === 'W' || substitution?.flags.endsWith('w'))
      await writeTo(call, literal(argument), unresolved('', input.origins));
    if (name === 'e' && argument) brought.push((await call.script(literal(argument))).stdout ?? unresolved(''));
    else if (name === 'e' || substitution?.flags.includes('e'))
      call.prediction.unknown('let sed run its input as commands', input.origins);
  }
  return originsOf(...brought);
}

/** `s/=.*\/=***\/` shows the names of settings without their values. */
function masksValues(command: SedCommand | undefined): boolean {
  const { pattern = '', replacement = '' } = command?.substitution ?? {};
  return command?.addresses.length === 0 && /^=\.\*\$?$/.test(pattern) && !/[&\\]/.test(replacement);
}
