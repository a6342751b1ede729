import path from 'node:path';
import { isToolOutput } from '../../catalog/caches';
import { singular, wordsOf } from '../../model/words';
import { unresolved } from '../data';
import { checkoutAt } from '../git/state/checkouts';
import type { Invocation } from './invocation';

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
    .map(({ path: name }) => checkout.files.pathOf(name));
}
