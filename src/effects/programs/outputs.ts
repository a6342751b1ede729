import path from 'node:path';
import { isToolOutput } from '../../catalog/caches';
import { isWithin } from '../../model/paths';
import { singular, wordsOf } from '../../model/words';
import { type Data, decoded, literal, unresolved } from '../data';
import { checkoutAt } from '../git/state/checkout';
import type { Invocation } from './invocation';
import type { ProgramCall } from './program';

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
export async function overwriteOutputs(call: ProgramCall, args: readonly Data[] = call.args): Promise<void> {
  for (const [index, word] of args.entries()) {
    const [, option, attached] = OUTPUT_OPTION.exec(word.text) ?? [];
    const value = attached === undefined ? args[index + 1] : { ...word, text: attached };
    if (option && value) await overwriteOutput(call, value);
  }
  const [, ...later] = args.filter(({ text }) => !text.startsWith('-'));
  const last = later.at(-1);
  if (last && args.some(({ text }) => OVERWRITE_OPTION.test(text))) await overwriteOutput(call, last);
}

export async function overwriteOutput({ prediction, cwd, args }: ProgramCall, word: Data): Promise<void> {
  const { disk } = prediction;
  const file = disk.resolve(cwd, word.text);
  if (!word.known || disk.entry(file)?.type !== 'file') return;
  const start = (await disk.read(file))?.subarray(0, SIGNED_WITHIN);
  if (GENERATED.test(decoded(start))) return;
  const isAlsoInput = args.some((other) => other !== word && disk.resolve(cwd, other.text) === file);
  await prediction.maybe(async () => (isAlsoInput ? prediction.edit(file) : prediction.write(file, unresolved(''))));
}

/** A tool that empties the folder that it is given to work in. */
export async function empty(call: ProgramCall, folder: Data | undefined): Promise<void> {
  if (folder?.known)
    await call.prediction.maybe(() => call.run([...['rm', '-rf', '--'].map((text) => literal(text)), folder]));
}

const GENERATES = /^(g|generate|make:.*)$/;
const REMOVES = /^(d|destroy)$/;
/** It lays a whole project over the folder. */
const STARTS_OVER = /^(new|app:update)$/;

/**
 * `rails g model Cart --force` and its kin overwrite files that only the generator can name.
 * They are taken to be the source files that are named after the thing.
 */
export async function followGenerator(use: Invocation): Promise<void> {
  const [task, ...rest] = use.operands.map(({ text }) => text);
  const removes = REMOVES.test(task ?? '');
  const overwrites = use.has('--force -f') && (GENERATES.test(task ?? '') || STARTS_OVER.test(task ?? ''));
  if (!task || !(removes || overwrites) || use.has('--pretend -p --dry-run')) return;
  const { prediction } = use;
  const name = rest[task.includes(':') ? 0 : 1] ?? rest[0]?.replace(/:.*/, '') ?? '';
  const top = prediction.disk.resolve(use.call.cwd, task === 'new' ? (rest[0] ?? '.') : '.');
  const files = (await uncommittedBelow(use, top)).filter(
    (file) => !/\.(md|txt)$/.test(file) && (STARTS_OVER.test(task) || isNamedAfter(file, name)),
  );
  await prediction.maybe(async () => {
    for (const file of files)
      if (removes) prediction.disk.remove(file);
      else await prediction.write(file, unresolved(''));
  });
}

/** `Cart` has `cart.rb`, `carts_controller.rb` and `carts/index.html.erb`. */
function isNamedAfter(file: string, name: string): boolean {
  const stem = (text: string) => `${wordsOf(text).map(singular).join(' ')} `;
  const thing = stem(name.replace(/.*(\/|::)/, ''));
  return stem(path.basename(file)).startsWith(thing) || stem(path.basename(path.dirname(file))) === thing;
}

async function uncommittedBelow({ prediction }: Invocation, top: string): Promise<string[]> {
  const checkout = await checkoutAt(prediction, top);
  if (!checkout) return prediction.disk.filesBelow(top, (folder) => isToolOutput(path.basename(folder))) ?? [];
  const status = await checkout.repository.status([checkout.files.nameOf(top)]);
  return status
    .filter(({ path: name, state }) => state !== 'ignored' && checkout.files.typeOf(name) === 'file')
    .map(({ path: name }) => checkout.files.pathOf(name))
    .filter((file) => isWithin(top, file));
}
