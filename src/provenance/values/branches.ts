import unhomoglyph from 'unhomoglyph';
import { wordsOf } from '../../model/words';
import { type Backing, type Claim, isOutside } from './claim';

/** Names that CI, deployments or other people commonly act on. Pushing to one is more than sharing work. */
const SHARED_NAME =
  /^(?:main|master|trunk|develop(?:ment)?|dev|next|beta|canary|latest|live|qa|uat|gh-pages)$|^(?:releases?|rel|prod(?:uction)?|deploy(?:ment)?|stag(?:e|ing)|stable|publish|env|refs)(?:$|[\W_\d])|^v?\d+(?:\.[\dx]+)+|^v\d+$/i;

/**
 * A new branch with a plain working name. It is judged when it is made: afterwards the forge repeats the name,
 * and that must not turn it into outside text.
 */
export function workingBranch({ field, search }: Claim): Backing | undefined {
  const { type, name, value } = field;
  if (type !== 'ref' || name === 'tag' || SHARED_NAME.test(value) || !/^[\p{L}\d][\p{L}\d./_+#-]*$/u.test(value))
    return undefined;
  if (!/^[\p{Script=Latin}\P{L}]+$/u.test(value) && /^[ -~]+$/.test(unhomoglyph(value))) return undefined;
  // Another separator or letter case makes no new name. With spaces it is a title, from which names are often made.
  const respelled = new RegExp(`(?<![\\w/-])${wordsOf(value).join('[-_./+#]?')}(?![\\w/-])`, 'iu');
  const named = search
    .candidates(wordsOf(value).join(' '))
    .concat(search.candidates(value))
    .some((evidence) => evidence.outside && respelled.test(search.history.text(evidence.blob) ?? ''));
  return named ? undefined : { authority: 'release', basis: 'a working branch that the agent named' };
}

export function isSharedName(branch: string): boolean {
  return SHARED_NAME.test(branch);
}

/** Switching to a shared branch that outside text names does not make it the workspace's own choice for a push. */
export async function ledToSharedBranch({ field, effect, history, search, workspace }: Claim): Promise<boolean> {
  if (field.type !== 'ref' || !effect.kind.endsWith('push') || !isSharedName(field.value)) return false;
  const firstMove = history.admitted.flatMap(({ delta }) => delta.refs).find(({ name }) => name === 'HEAD');
  const current = (await (await workspace.repository(workspace.root))?.head())?.branch;
  const atStart = firstMove ? firstMove.before?.replace('ref: refs/heads/', '') : current;
  return field.value !== atStart && search.first(field, isOutside) !== undefined;
}
