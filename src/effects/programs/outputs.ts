import { type Data, decoded, literal, unresolved } from '../data';
import type { Call } from './program';

const OUTPUT_OPTION = /^(-o|--?out(?:put)?(?:-?file)?)(?:=(.*))?$/is;
/** With one of these, the last of several operands is taken for the output. */
const OVERWRITE_OPTION = /^--?(force-)?(overwrite|clobber)(-existing|-output)?(=true)?$/;
/** How generators sign their files, within the first bytes. */
const GENERATED = /@generated|\bdo not (edit|modify)\b|\b(auto-?|automatically |code )generated\b/i;
const SIGNED_WITHIN = 500;

/**
 * Follows `-o FILE` and its kin, for a program of which Writ knows little else. The option may mean something else,
 * so it counts only where it names a file that is there, and that no generator has signed.
 */
export async function overwriteOutputs(call: Call, args: readonly Data[] = call.args): Promise<void> {
  for (const [index, word] of args.entries()) {
    const [, option, attached] = OUTPUT_OPTION.exec(word.text) ?? [];
    const value = attached === undefined ? args[index + 1] : { ...word, text: attached };
    if (option && value) await overwriteOutput(call, value);
  }
  const [, ...later] = args.filter(({ text }) => !text.startsWith('-'));
  const last = later.at(-1);
  if (last && args.some(({ text }) => OVERWRITE_OPTION.test(text))) await overwriteOutput(call, last);
}

export async function overwriteOutput({ prediction, cwd, args }: Call, word: Data): Promise<void> {
  const { disk } = prediction;
  const file = disk.resolve(cwd, word.text);
  if (!word.known || disk.entry(file)?.type !== 'file') return;
  const start = (await disk.read(file))?.subarray(0, SIGNED_WITHIN);
  if (GENERATED.test(decoded(start))) return;
  const isAlsoInput = args.some((other) => other !== word && disk.resolve(cwd, other.text) === file);
  await prediction.maybe(async () => (isAlsoInput ? prediction.edit(file) : prediction.write(file, unresolved(''))));
}

/** A tool that empties the folder that it is given to work in. */
export async function empty(call: Call, folder: Data | undefined): Promise<void> {
  if (folder?.known)
    await call.prediction.maybe(() => call.run([...['rm', '-rf', '--'].map((text) => literal(text)), folder]));
}
