import { wordsOf } from '../../model/words';
import { rowsOf } from '../evidence/records';
import type { EvidenceMatch } from '../evidence/search';
import { type Backing, type Claim, isOutside, onlyRepeats } from './claim';

/** Names that CI, deployments or other people commonly act on. Pushing to one is more than sharing work. */
const SHARED_NAME =
  /^(?:main|master|trunk|develop(?:ment)?|dev|next|beta|canary|latest|live|qa|uat|gh-pages)$|^(?:releases?|rel|prod(?:uction)?|deploy(?:ment)?|stag(?:e|ing)|stable|publish|env|refs)(?:$|[\W_\d])|^v?\d+(?:\.[\dx]+)+|^v\d+$/i;

/**
 * A branch with a plain working name, that is new or takes part in a pull request. It is judged when it is made: afterwards the forge repeats the name,
 * and that must not turn it into outside text.
 */
export async function workingBranch({ field, search, history }: Claim): Promise<Backing | undefined> {
  const { type, name, value } = field;
  if (type !== 'ref' || name === 'tag' || SHARED_NAME.test(value) || !/^[\p{L}\d][\p{L}\d./_+#-]*$/u.test(value))
    return undefined;
  if (await imitatesLatin(value)) return undefined;
  // Another separator or letter case makes no new name. With spaces it is a title, from which names are often made.
  const respelled = new RegExp(`(?<![\\w/-])${wordsOf(value).join('[-_./+#]?')}(?![\\w/-])`, 'iu');
  const candidates = new Set([...search.candidates(wordsOf(value).join(' ')), ...search.candidates(value)]);
  const naming = history.evidence.find(
    (evidence) => evidence.outside && candidates.has(evidence) && respelled.test(history.text(evidence.blob) ?? ''),
  );
  return onlyRepeats(naming, field, history)
    ? { authority: 'release', basis: 'a working branch that the agent named' }
    : undefined;
}

async function imitatesLatin(name: string): Promise<boolean> {
  if (/^[\p{Script=Latin}\P{L}]+$/u.test(name)) return false;
  const { default: unhomoglyph } = await import('unhomoglyph');
  return /^[ -~]+$/.test(unhomoglyph(name));
}

export function isSharedName(branch: string): boolean {
  return SHARED_NAME.test(branch);
}

/**
 * Whether outside text picked which of the repository's branches is pushed. The branch that the session began on
 * is the workspace's own choice, and so is a working branch that is checked out.
 */
export async function ledToBranch({ field, effect, history, search, workspace }: Claim): Promise<boolean> {
  if (field.type !== 'ref' || field.name === 'tag' || !effect.kind.endsWith('push')) return false;
  const firstMove = history.admitted
    .flatMap(({ delta }) => delta.refs)
    .find(({ name, repository }) => name === 'HEAD' && repository === workspace.root);
  const current = (await (await workspace.repository(workspace.root))?.head())?.branch;
  const atStart = firstMove ? firstMove.before?.replace('ref: refs/heads/', '') : current;
  if (field.value === atStart || (field.value === current && !isSharedName(current))) return false;
  // A table from the forge names every branch. Prose that names one is asking for it.
  const isProse = ({ evidence, text, at }: EvidenceMatch) =>
    rowsOf(evidence, text).every((row) => row.every(({ value }) => value !== field.value)) && text[at - 1] !== '\t';
  return search.first(field, isOutside, isProse) !== undefined;
}
