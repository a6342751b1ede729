import path from 'node:path';
import { wordSet } from '../../model/words';
import type { ProgramCall } from '../programs/program';

const CHANGE_FILES = wordSet(
  'rm rmdir unlink shred rimraf del-cli srm mv rename cp ln install truncate tee sponge dd rsync patch tar unzip 7z 7za 7zz',
);
const CHANGING_OPTIONS = /^(-delete|-exec(dir)?|-ok|-[a-zA-Z]*i[\w.]*|--in-place.*|-o|--output.*)$/;
const GIT_READS = wordSet(
  'status log diff show branch remote rev-parse rev-list ls-files describe blame grep shortlog fetch',
);

/**
 * After a `cd` to a folder that is not known, programs are followed in the last known one.
 * That will do for tests and reads, but not for a program whose effect depends on what the folder holds.
 */
export function dependsOnFolder({ name, args }: Pick<ProgramCall, 'name' | 'args'>): boolean {
  const operands = args.filter((word) => !word.text.startsWith('-'));
  if (name === 'git')
    return (
      !GIT_READS.has(operands[0]?.text ?? 'status') ||
      args.some((word) => /^(-[dDmMCf]|--(delete|move|force|output.*))$/.test(word.text))
    );
  const changes =
    CHANGE_FILES.has(name) ||
    (/^(find|g?sed|g?awk|perl|ruby|sort)$/.test(name) && args.some((word) => CHANGING_OPTIONS.test(word.text)));
  return changes && (name === 'find' || operands.length === 0 || operands.some((word) => !path.isAbsolute(word.text)));
}
