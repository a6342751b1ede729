import fs from 'node:fs';
import { expect, test } from 'vitest';

test('every file that the map of the papers names exists', () => {
  const named = fs.readFileSync('docs/papers.md', 'utf8').match(/(?<=`)[\w/.-]+\.ts(?=`)/g);
  const missing = named.filter((file) => !fs.existsSync(`${file.endsWith('.test.ts') ? 'test' : 'src'}/${file}`));
  expect(missing).toEqual([]);
});
