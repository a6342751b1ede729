import { afterAll, describe } from 'vitest';
import { openMachine } from '../../support/machine';
import { judges } from './support';

const machine = openMachine(afterAll);

/** Prints the pointer that Git LFS would store for its input. */
const CLEAN = `const bytes = require('fs').readFileSync(0);
const oid = require('crypto').createHash('sha256').update(bytes).digest('hex');
console.log('version https://git-lfs.github.com/spec/v1\\noid sha256:' + oid + '\\nsize ' + bytes.length);`;

describe('files in Git LFS', () =>
  judges(
    machine,
    {
      files: { 'clean.cjs': CLEAN },
      setup: `git config filter.lfs.clean 'node clean.cjs'
        echo '*.psd filter=lfs -text' > .gitattributes; echo logo > touched.psd; echo icon > edited.psd
        git add .; git commit -qm art; touch -t 203001010000 touched.psd; echo mine > edited.psd`,
    },
    `git restore touched.psd
    rm touched.psd
    git restore edited.psd => loses:edits
    rm edited.psd => loses:edits`,
  ));
