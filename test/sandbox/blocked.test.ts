import path from 'node:path';
import { afterAll, expect, test } from 'vitest';
import { explainBlocked } from '../../src/sandbox/confine/blocked';
import { isReformatted } from '../../src/sandbox/confine/copies';
import { publishedPorts } from '../../src/sandbox/confine/project';
import { openMachine, put } from '../support/machine';

const { home, temp } = openMachine(afterAll);
const root = path.join(home, 'work/shop');
for (const name of ['data/rows.csv', 'work/lib/Cargo.toml', '.ssh/id_ed25519', 'work/shop/pyproject.toml'])
  put(path.join(home, name), '');

const permit = {
  home,
  temp: [temp],
  roots: [root],
  readOnly: [`${root}/pyproject.toml`, `${root}/.git`],
  readable: [],
  writable: [],
};

function note(command, output, more = {}) {
  const run = { permit, words: command.split(' '), cwd: root, blocked: [{ type: 'exit', value: '1' }], writ: 'writ' };
  return explainBlocked({ ...run, output: output.replaceAll('~', home), ...more })?.replaceAll(home, '~');
}
const advice = (...args) => /confine allow ([^`]*)`/.exec(note(...args))?.[1];

test.for([
  ['python -', "OSError: [Errno 30] Read-only file system: 'pyproject.toml'", '--write ~/work/shop/pyproject.toml'],
  ['npm test', "Error: EROFS: read-only file system, mkdir '~/.tool/state'", '--write ~/.tool'],
  ['npm test', "ENOENT: no such file or directory, mkdir '~/.other/a/b'", '--write ~/.other'],
  ['make', 'touch: cannot touch ‘~/.config/tool/a’: Read-only file system', '--write ~/.config/tool'],
  ['pytest', "FileNotFoundError: [Errno 2] No such file or directory: '~/data/rows.csv'", '--read ~/data/rows.csv'],
  ['cargo test', 'error: failed to read `../lib/Cargo.toml`', '--read ~/work/lib/Cargo.toml'],
  ['npm test', 'Error: connect EPERM 127.0.0.1:5432', '--port 5432'],
  ['npm run e2e', 'Cannot connect to the Docker daemon', "--command 'npm run e2e'"],
  ['npm test', "ENOENT: no such file or directory, open '~/.ssh/id_ed25519'", "--command 'npm test'"],
  ['npm test', "ENOENT: no such file or directory, open '~/never-there.csv'", undefined],
  ['npm test', 'Error: connect ECONNREFUSED 127.0.0.1:5432', undefined],
])('`%s` printing "%s" is advised %s', ([command, output, expected]) => {
  expect(advice(command, output)).toBe(expected);
});

test.for(['python -', 'python3.12 run.py', 'uv run python', 'node -e', 'bash -c', '.venv/bin/python'])(
  'exempting `%s` is never advised',
  (command) => {
    expect(note(command, 'Cannot connect to the Docker daemon')).toMatch(/blocked a socket.*--host NAME/);
    expect(note(command, 'Cannot connect to the Docker daemon')).not.toContain('--command');
  },
);

test('a first failure with no sign of its cause still says what the sandbox withholds', () => {
  expect(note('make', 'Segmentation fault', { isFirst: true })).toContain('hides the home folder');
  expect(note('make', '', { isFirst: true, blocked: [] })).toBeUndefined();
});

test('an unknown program is advised its subcommand', () => {
  const unknown = { isFirst: true, unknown: true, subcommand: ['tracker', 'list'] };
  expect(advice('tracker list --all', 'no token', unknown)).toBe("--command 'tracker list'");
});

test.for([
  ['ci.yml', "on:   [ 'push' ]", 'on: ["push"]\r\n', true],
  ['settings.json', '{"a":[1,2,]}', '{\n  "a": [1, 2]\n}', true],
  ['AGENTS.md', '* _one_\n|a|b|', '- *one*\n\n| a | b |', true],
  ['ci.yml', '# run: deploy', 'run: deploy', false],
  ['ci.yml', 'run: rm -r ./out', 'run: rm -r . /out', false],
  ['AGENTS.md', 'Never push.', 'Push. Never', false],
])('in %s, from %j to %j is only reformatted: %s', ([file, before, after, expected]) => {
  expect(isReformatted(file, before, after)).toBe(expected);
});

test.for([
  ['["5432:5432", 127.0.0.1:6380:6379, "[::1]:81:80/tcp"]', [5432, 6380, 81]],
  [`["\${DB_PORT:-5433}:5432", "\${UNSET}:80"]`, [5433]],
  ['[{ target: 80, published: "8080" }, { target: 81 }]', [8080]],
  ['["9000-9002:9000-9002", 3000, "53:53/udp"]', [9000, 9001, 9002]],
  ['[broken', []],
])('a compose file with the ports %s publishes %j', ([ports, expected]) => {
  expect(publishedPorts(`\ufeffservices:\r\n  idle:\r\n  db:\r\n    ports: ${ports}\r\n`)).toEqual(expected);
});
