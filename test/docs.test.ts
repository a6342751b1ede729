import fs from 'node:fs';
import { expect, test } from 'vitest';
import { EFFECT_KINDS } from '../src/model/effect-kind';
import { REASON_CODES } from '../src/model/verdict';
import { parsePolicy } from '../src/policy/parse';
import { PolicyFile } from '../src/policy/schema';

const read = (file) => fs.readFileSync(file, 'utf8');
const missingFrom = (file, texts) => texts.filter((text) => !read(file).includes(text));

test('every reason code is documented as the source says it', () => {
  const rows = Object.entries(REASON_CODES).map(([code, meaning]) => `| \`${code}\` | ${meaning} |`);
  expect(missingFrom('docs/commands.md', rows)).toEqual([]);
});

test('every kind of effect and every key of a policy is documented, and the example is valid', () => {
  const rows = Object.entries(EFFECT_KINDS).map(([kind, { about }]) => `| \`${kind}\` | ${about} |`);
  const keys = Object.keys(PolicyFile.shape).filter((key) => !['$schema', 'version'].includes(key));
  expect(missingFrom('docs/policy.md', [...rows, ...keys.map((key) => `| \`${key}`)])).toEqual([]);
  expect(parsePolicy(/```jsonc\n(.*?)```/s.exec(read('docs/policy.md'))[1]).problems).toEqual([]);
});
