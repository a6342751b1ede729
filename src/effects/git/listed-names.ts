import path from 'node:path';
import { literal } from '../data';
import { expanded } from '../programs/files/filters';
import type { GitInvocation } from './invocation';
import { Pathspec } from './pathspec';
import type { Checkout } from './state/checkout';
import { commitNamed } from './state/revisions';
import { differing } from './state/trees';
import { Step } from './step';
import { readOptions } from './syntax';

type Lister = { options: string; names(step: Step): Promise<string[] | undefined> };

const LISTERS = new Map<string, Lister>([
  ['ls-files', { options: '-z -c|--cached -m|--modified -o|--others --exclude-standard', names: trackedFiles }],
  ['diff', { options: '-z --name-only --staged|--cached --diff-filter=', names: changedFiles }],
  ['grep', { options: '-z|--null -l|--files-with-matches -i -w -F -E -I', names: matchingFiles }],
]);

/** What a command that lists files would print, for `git ls-files | xargs sed -i`. Nothing where Writ cannot tell. */
export async function namesListed(invocation: GitInvocation, checkout: Checkout): Promise<string | undefined> {
  const lister = LISTERS.get(invocation.name);
  if (!lister || invocation.args.some((word) => !word.known)) return undefined;
  const { options, unlisted } = readOptions(invocation.args, lister.options);
  const step = new Step(invocation, options, checkout);
  const names = unlisted.length > 0 ? undefined : await lister.names(step);
  // Git quotes unusual names, sees renames and skips binary files. The list is close enough to judge, not to commit to.
  if (names) step.doubt(`Writ estimates what git ${step.name} lists`);
  return names?.map((name) => name + (options.has('-z --null') ? '\0' : '\n')).join('');
}

function below(step: Step, words: Step['options']['operands'], names: Iterable<string>): string[] {
  const matching = new Pathspec(step, words.length > 0 ? words : [literal('.')]).among(names);
  return matching.map((name) => path.posix.relative(`/${step.checkout.files.nameOf(step.cwd)}`, `/${name}`));
}

async function trackedFiles(step: Step): Promise<string[]> {
  const { options, checkout } = step;
  const index = await checkout.index();
  const others = options.has('--others') ? await checkout.files.others(index) : { untracked: [], ignored: [] };
  return below(step, options.operands, [
    ...(options.has('--cached') || !options.has('--modified --others') ? index.keys() : []),
    ...(options.has('--modified') ? await checkout.files.edited(index) : []),
    ...others.untracked,
    ...(options.has('--exclude-standard') ? [] : others.ignored.flatMap((name) => checkout.files.filesAt(name))),
  ]);
}

async function changedFiles(step: Step): Promise<string[] | undefined> {
  const { options, checkout, store } = step;
  const [first, ...rest] = options.operands;
  const base = first && options.separator !== 0 ? await commitNamed(checkout, first.text) : undefined;
  const paths = base ? rest : options.operands;
  const isPathKnown = options.separator !== undefined && options.separator <= Number(Boolean(base));
  if (!options.has('--name-only') || (paths.length > 0 && !isPathKnown)) return undefined;
  const index = await checkout.index();
  const staged =
    base || options.has('--cached') ? differing(await store.tree(base ?? (await checkout.commit())), index) : [];
  const names = new Pathspec(step, paths).among(
    staged,
    options.has('--cached') ? [] : await checkout.files.edited(index),
  );
  const filter = options.value('--diff-filter')?.text;
  if (filter === undefined) return names;
  return /^(d|[ACMRTUXB]*M[ACMRTUXB]*)$/.test(filter) ? names.filter((name) => checkout.files.typeOf(name)) : undefined;
}

async function matchingFiles(step: Step): Promise<string[] | undefined> {
  const { options, checkout, call } = step;
  const [pattern, ...paths] = options.operands;
  if (!pattern || !options.has('--files-with-matches') || (options.separator ?? 1) !== 1) return undefined;
  const tracked = below(step, paths, (await checkout.index()).keys()).map((name) => literal(name));
  const flags = ['-l', '-i', '-w', '-F', '-E'].filter((flag) => flag === '-l' || options.has(flag));
  const grep = [...['grep', ...flags, '--'].map((word) => literal(word)), pattern, ...tracked];
  const { stdout } = await call.run(grep, { cwd: step.cwd });
  return (stdout && (await expanded(stdout)))?.split('\n').filter(Boolean);
}
