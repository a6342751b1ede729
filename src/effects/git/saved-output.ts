import type { Content } from '../disk/entry';
import type { GitInvocation } from './invocation';
import { Pathspec } from './pathspec';
import type { Checkout } from './state/checkout';
import { commitNamed } from './state/revisions';
import { differing } from './state/trees';
import { Step } from './step';
import { readOptions } from './syntax';

/** What a file holds after `git show REVISION:PATH > FILE` or `git diff > FILE`. Nothing where Writ cannot tell. */
export async function savedOutput(invocation: GitInvocation, checkout: Checkout): Promise<Content | undefined> {
  if (invocation.skewed) return undefined;
  if (invocation.name === 'diff') return { from: 'unknown', holds: await editsInPatch(invocation, checkout) };
  const [word, extra] = invocation.args;
  const [, revision, name = ''] = /^(\w[^:]*):(.+)$/.exec(word?.text ?? '') ?? [];
  if (invocation.name !== 'show' || !word?.known || extra || !revision) return undefined;
  const commit = await commitNamed(checkout, revision);
  const entry = commit ? (await checkout.store.tree(commit)).get(name) : undefined;
  return entry && entry.mode !== '160000' ? checkout.store.contentOf(entry.id) : undefined;
}

/** The files whose uncommitted changes are all in what `git diff` prints, so that a saved patch is a copy of them. */
async function editsInPatch(invocation: GitInvocation, checkout: Checkout): Promise<Content[]> {
  const { options, unlisted } = readOptions(invocation.args, '--binary --no-color --no-ext-diff');
  const fromHead = options.operands[0]?.text === 'HEAD';
  const paths = options.operands.slice(fromHead ? 1 : 0);
  const step = new Step(invocation, options, checkout);
  const { disk } = step.prediction;
  if (unlisted.length > 0 || paths.some(({ known, text }) => !known || !disk.entry(disk.resolve(step.cwd, text))))
    return [];
  const index = await checkout.index();
  const staged = differing(await checkout.headTree(), index);
  const edited = await checkout.files.edited(index);
  const names = fromHead ? [...staged, ...edited] : [...edited].filter((name) => !staged.includes(name));
  const contents: Content[] = [];
  for (const name of new Pathspec(step, paths).among(names)) {
    const file = checkout.files.pathOf(name);
    const entry = disk.entry(file);
    const isText = (await disk.read(file))?.includes(0) === false;
    if (entry?.type === 'file' && index.has(name) && (isText || options.has('--binary'))) contents.push(entry.content);
  }
  return contents;
}
