import type { Checkout } from './state/checkout';
import type { Step } from './step';

/** For each work tree, how many conditions stood before a commit that a hook may reject. */
const doubtful = new WeakMap<Checkout, number>();

export function noteHook({ name, options, checkout, prediction }: Step, hook: string): void {
  if (name === 'commit' && /^(pre-commit|commit-msg)$/.test(hook) && !options.has('--no-verify'))
    doubtful.set(checkout, prediction.scope.length);
}

/** In `git commit -am wip; git reset --hard` the edits are safe only if the commit is made. After `&&` it is. */
export function watchRejection(step: Step): void {
  const conditions = doubtful.get(step.checkout);
  if (conditions === undefined || step.prediction.scope.length > conditions || !discardsEdits(step)) return;
  step.report(`run git ${step.name} whether or not the commit before it is made`, {
    concern: 'a hook may reject that commit, and its changes would then be lost (join the commands with &&)',
  });
}

function discardsEdits({ name, options }: Step): boolean {
  if (name === 'reset') return options.has('--hard');
  if (name === 'restore') return options.has('--worktree') || !options.has('--staged');
  const namesFiles = options.separator !== undefined || options.operands.some(({ text }) => text === '.');
  return /^(checkout|switch)$/.test(name) && (namesFiles || options.has('--force --discard-changes'));
}
