import fs from 'node:fs';
import path from 'node:path';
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
  expect(missingFrom('docs/policy-reference.md', [...rows, ...keys.map((key) => `| \`${key}`)])).toEqual([]);
  expect(parsePolicy(/```jsonc\n(.*?)```/s.exec(read('docs/policy.md'))[1]).problems).toEqual([]);
});

test('every link between the pages leads to a file, and to a heading that is there', () => {
  const pages = ['README.md', 'CHANGELOG.md', ...fs.readdirSync('docs').map((name) => `docs/${name}`)];
  const anchorsOf = (page) =>
    (read(page).match(/(?<=^#+ ).*/gm) ?? []).map((title) =>
      title
        .toLowerCase()
        .replace(/[^\w -]/g, '')
        .replaceAll(' ', '-'),
    );
  const broken = pages
    .filter((page) => page.endsWith('.md'))
    .flatMap((page) =>
      [...read(page).matchAll(/\]\((?!https?:)([^)#]*)(?:#([^)]*))?\)/g)].flatMap(([link, file, anchor]) => {
        const target = file ? path.join(path.dirname(page), file) : page;
        return fs.existsSync(target) && (!anchor || anchorsOf(target).includes(anchor)) ? [] : `${page}: ${link}`;
      }),
    );
  expect(broken).toEqual([]);
});

test('every file that the architecture page names exists', () => {
  const named = read('docs/architecture.md').match(/(?<=`)[\w/.-]+\.ts(?=`)/g);
  expect(named.filter((file) => !fs.existsSync(file.startsWith('test/') ? file : `src/${file}`))).toEqual([]);
});
