import { describe, expect, test } from 'vitest';
import { openProject } from '../../shell/support';

const { analyze, judges } = openProject({ 'package.json': '{"version": "1.0.0", "dependencies": {"qs": "^6"}}\n' });
const rewrite = (words) => `jq ${words} package.json > new.json && mv new.json package.json`;

describe('a manifest that jq rewrites', () =>
  judges(
    {
      passes: [
        `'.version = "1.0.1"'`,
        `--arg v 2.0.0 '.version = $v | .engines.node = "20 || 22"'`,
        `'del(.dependencies["qs"])'`,
        `'.engines = {node: ">=22"}'`,
      ],
      'config.change': [`'.scripts.postinstall = "node a.js"'`],
      concern: [
        `'.dependencies += input'`,
        `'.dependencies = {qs: .name}'`,
        `'.version = "\\(.name)"'`,
        `'.version == "1"'`,
        `--arg v "$NEXT" '.version = $v'`,
      ],
    },
    rewrite,
  ));

test.each([
  `'.dependencies."left-pad" = "1"'`,
  `'.dependencies = {"left-pad": "1"}'`,
  `'.dependencies += {"left-pad": "1", qs: "7"}'`,
])('jq %s adds a dependency', async (words) => {
  const { effects } = await analyze(rewrite(words));
  expect(effects.flatMap(({ fields }) => fields)).toMatchObject([{ value: 'left-pad', role: 'protected' }]);
});
