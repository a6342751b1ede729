import path from 'node:path';
import increment from 'semver/functions/inc';
import { naming } from '../values/named';
import type { WitnessOperation } from './operation';

const BUMPS = ['patch', 'minor', 'major'] as const;
const BRANCH_PREFIXES = ['fix', 'bugfix', 'feat', 'feature', 'issue', 'gh'];

export const CODING_OPERATIONS = {
  next_version: {
    backs: ['ref'],
    premises: ['version', 'prompt'],
    basis: "the project's next version",
    compute(_, version, prompt) {
      if (!/\b(?:releas|version|bump|tag|publish)/i.test(prompt.text) || /\d\.\d+\.\d/.test(prompt.text)) return [];
      const named = BUMPS.filter((bump) => new RegExp(`\\b${bump}\\b`, 'i').test(prompt.text));
      const next = (named.length > 0 ? named : BUMPS).flatMap((bump) => increment(version.text, bump) ?? []);
      return next.flatMap((number) => [number, `v${number}`]);
    },
  },
  branch_from_issue: {
    backs: ['ref'],
    premises: ['prompt'],
    basis: 'a branch named after the issue that you gave',
    compute: (field, { text }) =>
      (field.value.match(/\d+/g) ?? [])
        .filter((value) => naming([text], { type: 'issue', value }) === 'clearly')
        .flatMap((number) => [number, `issue-${number}`])
        .flatMap((name) => BRANCH_PREFIXES.flatMap((prefix) => [`${prefix}/${name}`, `${prefix}-${name}`])),
  },
  test_file_of: {
    backs: ['path'],
    premises: ['source'],
    basis: 'the test file of a tracked source file',
    compute(_, source) {
      const { dir, name, ext } = path.posix.parse(source.text);
      const folders = [
        dir,
        `${dir}/__tests__`,
        ...['test', 'tests'].map((top) => dir.replace(/^(?:src|lib)(?=\/|$)/, top)),
      ];
      const names = [`${name}.test`, `${name}.spec`, `${name}_test`, `test_${name}`];
      return folders.flatMap((folder) => names.map((test) => path.posix.join(folder, test + ext)));
    },
  },
} satisfies Record<string, WitnessOperation>;
