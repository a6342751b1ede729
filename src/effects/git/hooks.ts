import path from 'node:path';
import { PROGRAM_NEEDS } from '../../catalog/programs';
import type { Prediction } from '../prediction';
import type { Checkout } from './state/checkout';
import type { GitStep } from './step';

/** A hook may run any of the project's code. */
export async function reportChecks(step: GitStep, hook: string): Promise<void> {
  const { prediction, options, invocation } = step;
  const name = path.basename(hook);
  if ((CHECKS.test(name) && options.has('--no-verify')) || !(await checksSomething(step, hook))) return;
  const commands = (await prediction.disk.readText(scriptOf(hook)))?.replace(/^\s*#.*/gm, '') ?? '';
  const starts = [...commands.matchAll(/(?:^|[;&|(])\s*(?:exec )?([\w-]+)/gm)].map(([, program = '']) => program);
  // Git LFS uploads in its pre-push hook. And a folder of hooks that the command names wins over Writ's.
  const staysOutside =
    starts.some((program) => PROGRAM_NEEDS.get(program) === 'machine') ||
    (name === 'pre-push' && GIT_LFS.test(commands)) ||
    invocation.settings.has('core.hookspath');
  const needs = [...(prediction.disk.cause.needs ?? []), ...(staysOutside ? (['machine'] as const) : HOOK_NEEDS)];
  prediction.report({ kind: 'code.run', summary: `run the ${name} hook`, target: name, needs });
}

/** Where hooks lie in the work tree, a checkout of somebody else's work can bring one, which git then runs at once. */
export async function reportIncomingHook(prediction: Prediction, cwd: string): Promise<void> {
  const repository = await prediction.context.workspace.repository(cwd);
  if (!repository) return;
  const folder = (await repository.config()).get('core.hookspath')?.at(-1);
  const mayRun = folder ?? prediction.disk.entry(path.join(repository.commonFolder, 'hooks/post-checkout'));
  if (mayRun)
    prediction.report({
      kind: 'code.run',
      summary: 'run the post-checkout hook',
      target: 'post-checkout',
      needs: [...HOOK_NEEDS],
    });
}

const HOOK_NEEDS = ['hook', 'staging'] as const;
const GIT_LFS = /\bgit[ -]lfs\b/;

/** The hooks that can refuse a commit or a push. */
const CHECKS = /^(pre-(commit|merge-commit|push)|commit-msg)$/;
/** With these the common hook managers do nothing, or leave some checks out. */
const SWITCHES: Record<string, RegExp> = {
  HUSKY: /^0$/,
  HUSKY_SKIP_HOOKS: /./,
  LEFTHOOK: /^(0|false)$/,
  LEFTHOOK_EXCLUDE: /./,
  SKIP: /./,
  SKIP_SIMPLE_GIT_HOOKS: /./,
};

/** Reports that the command goes past the checks in the repository's `own` folder of hooks, if it has any. */
export async function reportSkipped(step: GitStep, hooks: readonly string[], own: string, used: string): Promise<void> {
  const isSwitchedOff = [...step.call.env].some(
    ([name, { text }]) => Object.hasOwn(SWITCHES, name) && SWITCHES[name]?.test(text),
  );
  if (!step.options.has('--no-verify') && own === used && !isSwitchedOff) return;
  step.implies('--no-verify');
  for (const name of hooks.filter((hook) => CHECKS.test(hook)))
    if (await checksSomething(step, path.join(own, name)))
      return step.report(`skip the ${name} hook`, { verb: 'skip hooks', target: name, stakes: 'routine' });
}

/** Husky has a stub for every hook, which runs the file of that name in the folder above. */
function scriptOf(hook: string): string {
  return path.basename(path.dirname(hook)) === '_' ? path.resolve(hook, '../..', path.basename(hook)) : hook;
}

async function checksSomething({ prediction: { disk } }: GitStep, hook: string): Promise<boolean> {
  const file = scriptOf(hook);
  if (!disk.entry(file)) return false;
  const commands = (await disk.readText(file))?.split('\n').filter((line) => /^\s*[^#\s]/.test(line));
  return !commands?.every((line) => GIT_LFS.test(line));
}

/** For each work tree, the proof of its last commit that may be rejected. */
const doubtful = new WeakMap<Checkout, symbol>();

export function noteHook(step: GitStep, hook: string): void {
  if (step.name !== 'commit' || !/^(pre-commit|commit-msg)$/.test(hook) || step.options.has('--no-verify')) return;
  step.proof = Symbol('commit');
  doubtful.set(step.checkout, step.proof);
}

/** In `git commit -am wip; git reset --hard` the edits are safe only if the commit is made. After `&&` it is. */
export function watchRejection(step: GitStep): void {
  const proof = doubtful.get(step.checkout);
  if (!proof || step.call.succeeded.includes(proof) || !discardsEdits(step)) return;
  step.report(`run git ${step.name} whether or not the commit before it is made`, {
    concern: { type: 'commit-may-fail' },
  });
}

function discardsEdits({ name, options, cwd, prediction: { disk } }: GitStep): boolean {
  if (name === 'reset') return options.has('--hard');
  if (name === 'restore') return options.has('--worktree') || !options.has('--staged');
  if (!/^(checkout|switch)$/.test(name)) return false;
  const namesFiles =
    options.separator !== undefined || options.operands.some(({ text }) => disk.entry(disk.resolve(cwd, text)));
  return (name === 'checkout' && namesFiles) || options.has('--force --discard-changes');
}
