import { isOutsideText } from '../../../model/origin';
import { listed } from '../../../model/text';
import { type Data, literal, unresolved } from '../../data';
import { overwrite } from '../moves';
import { judgeStagedPatch } from '../staged-meaning';
import { type Step, type SubcommandTable, spelled } from '../step';
import { endsSequence } from './merging';

const PATCH_OPTIONS = '-p= -C= --directory= --include= --exclude= --whitespace=';

export const PATCHES: SubcommandTable = {
  apply: {
    options: `${PATCH_OPTIONS} -R|--reverse --cached --index --check --stat --numstat --summary --apply --unsafe-paths`,
    reads: (options) => options.has('--check --stat --numstat --summary') && !options.has('--apply'),
    async predict(step) {
      step.report(
        `apply ${listed(spelled(step.options.operands)) || 'a patch'}${step.options.has('--cached') ? ' to the index' : ''}`,
      );
      await applyPatches(step);
    },
  },
  am: {
    options: `${PATCH_OPTIONS} --continue --abort --skip --quit --patch-format= --show-current-patch`,
    reads: (options) => options.has('--show-current-patch'),
    async predict(step) {
      if (await endsSequence(step)) return;
      step.report(`commit ${listed(spelled(step.options.operands)) || 'a patch'}`, {
        kind: 'git.commit',
        target: await step.checkout.branch(),
      });
      await applyPatches(step);
    },
  },
};

/** A patch whose text is known changes files as the `patch` program would. */
async function applyPatches(step: Step): Promise<void> {
  const { options, prediction, checkout, call } = step;
  step.doubt(`Writ does not model all of git ${step.name}`);

  for (const word of options.operands.length > 0 ? options.operands : [literal('-')]) {
    const patch: Data = word.text === '-' ? (call.stdin ?? unresolved('')) : await prediction.readWord(step.cwd, word);
    if (patch.known && options.has('--cached')) await judgeStagedPatch(step, patch.text);
    else if (patch.known) {
      const cwd = prediction.disk.resolve(checkout.repository.root, options.value('--directory')?.text ?? '.');
      const flags = [`-p${options.value('-p')?.text ?? 1}`, ...(options.has('--reverse') ? ['-R'] : [])];
      await call.run(
        ['patch', ...flags].map((text) => literal(text)),
        { cwd, stdin: patch },
      );
    } else if (options.has('--unsafe-paths') || patch.origins.some(({ kind }) => isOutsideText(kind))) {
      prediction.unknown('apply a patch from outside that Writ cannot read first', patch.origins);
    } else if (options.has('--reverse') && !options.has('--cached')) {
      // As in `git diff | git apply -R`.
      const index = await checkout.index();
      await overwrite(step, index, await checkout.files.edited(index));
    }
  }
}
