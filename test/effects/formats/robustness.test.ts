import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Effect } from '../../../src/model/effect';
import { meaningsIn } from './support';

const { findings } = meaningsIn();

const SAMPLES = Object.entries({
  'package.json': '{\n"scripts": {"a": "b"},\n"dependencies": {"c": "npm:d@1"},\n"overrides": {"e": {"f": "g/h"}}\n}\n',
  'pyproject.toml': '[project]\ndependencies = [\n"a[b]>=1",\n]\n[[tool.uv.index]]\nurl = "https://r.example"\n',
  'requirements.txt': '-i https://r.example\na==1 \\\n  --hash=b\n-e git+https://git.example/c\n',
  'go.mod': 'require (\na.example/b v1\n)\nreplace a.example/b => c.example/d v1\n',
  '.npmrc': 'registry = "https://r.example"\nignore-scripts=true\n',
  '.github/workflows/a.yml':
    'on: [push]\njobs:\n  a: &a\n    steps:\n      - run: b\n      - uses: c/d@e\n  f:\n    <<: *a\n',
  '.vscode/tasks.json': '// Tasks\n{"tasks": [{"label": "a", "command": "b",},]}\n',
  '.mcp.json': '{"mcpServers": {"a": {"command": "npx", "args": ["b"]}},\n"permissions": {"deny": ["c"]}}\n',
  '.git/config': '[remote "a"]\n\turl = https://git.example/b\n[core]\n\thooksPath = c\n',
  'AGENTS.md': '# Rules\n\nRun the tests.\n',
});

test.each(SAMPLES)('%s means the same with a byte order mark and CRLF', async (file, text) => {
  const saved = `\uFEFF${text.replaceAll('\n', '\r\n')}`;
  const clean = await findings(file, null, text);
  expect(clean).not.toEqual([]);
  expect(await findings(file, null, saved)).toEqual(clean);
  expect(await findings(file, text, saved)).toEqual([]);
});

test('any damage to a file gives valid effects, in both directions', () =>
  fc.assert(
    fc.asyncProperty(
      fc.constantFrom(...SAMPLES),
      fc.nat(120),
      fc.nat(20),
      fc.string({ unit: fc.constantFrom(...'{}[]"\':,=&*#\\\n -a\0') }),
      async ([file, text], at, length, junk) => {
        const damaged = text.slice(0, at) + junk + text.slice(at + length);
        for (const finding of [...(await findings(file, text, damaged)), ...(await findings(file, damaged, text))])
          Effect.parse({ fields: [], ...finding });
      },
    ),
    { seed: 7, numRuns: 300 },
  ));

test('a workflow whose aliases expand without end is called unreadable', async () => {
  const levels = Array.from({ length: 12 }, (_, at) => `a${at + 1}: &a${at + 1} [${`*a${at},`.repeat(9)}]`);
  expect(await findings('.github/workflows/a.yml', null, `a0: &a0 x\n${levels.join('\n')}`)).toMatchObject([
    { summary: expect.stringContaining('its aliases expand too far') },
  ]);
});
