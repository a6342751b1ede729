import { createHash } from 'node:crypto';
import { readdirSync, readFileSync } from 'node:fs';

const sources = readdirSync('src', { recursive: true }).filter((file) => /\.\w+$/.test(file));
const hash = createHash('sha256');
for (const file of ['package.json', ...sources.sort().map((name) => `src/${name}`)]) hash.update(readFileSync(file));

/** The values of src/build-constants.d.ts that the bundles and the tests share, as source text. */
export const BUILD_CONSTANTS = {
  WRIT_VERSION: JSON.stringify(JSON.parse(readFileSync('package.json', 'utf8')).version),
  WRIT_BUILD: JSON.stringify(hash.digest('hex').slice(0, 12)),
};
