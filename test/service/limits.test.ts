import { spawn } from 'node:child_process';
import path from 'node:path';
import { text } from 'node:stream/consumers';
import { afterAll, beforeAll, expect, test, vi } from 'vitest';
import { locations } from '../../src/protocol/locations';
import { serviceInfo } from '../../src/protocol/service-control';
import { post } from '../../src/protocol/transport';
import { openMachine, WRIT } from '../support/machine';
import { openScene, SHOP } from './scene';

const HEAP_MIB = 256;

const machine = openMachine(afterAll);
const root = machine.repository(SHOP);
const where = locations(machine.env);
let service;
let calls = 0;

beforeAll(async () => {
  const args = [`--max-old-space-size=${HEAP_MIB}`, WRIT, 'service', 'run'];
  service = spawn(process.execPath, args, { env: machine.env, stdio: 'ignore' });
  await vi.waitUntil(() => serviceInfo(where), 60_000);
});

/** `fields` is JSON text, since some of it is too deep for JSON.stringify. */
async function send(event, fields) {
  const envelope = { session_id: `s-${++calls}`, cwd: root, hook_event_name: event, tool_use_id: 'call' };
  const body = `${JSON.stringify(envelope).slice(0, -1)},${fields}}`;
  const reply = (await text(await post({ socket: where.socket, route: '/hook/claude-code', body }))).trim();
  expect((await serviceInfo(where)).pid).toBe(service.pid);
  return reply;
}

const tool = (name, input) => `"tool_name":"${name}","tool_input":${input}`;
const bash = (command) => tool('Bash', JSON.stringify({ command }));
const write = (file, content) => tool('Write', JSON.stringify({ file_path: path.join(root, file), content }));
const lines = (count, line) => Array.from({ length: count }, (_, n) => line(n)).join('\n');
const nested = (depth, open, core, close) => open.repeat(depth) + core + close.repeat(depth);
const aliases = lines(30, (n) => `a${n + 1}: &a${n + 1} [*a${n}, *a${n}, *a${n}]`);

test.each([
  [
    'a file of 5 MB',
    () =>
      write(
        'data.csv',
        lines(250_000, (n) => `${n},item ${n},9.99`),
      ),
  ],
  ['a heredoc of 500 KB', () => bash(`cat > rows.txt <<'END'\n${lines(50_000, (n) => `row ${n}`)}\nEND`)],
  ['300 commands on a line', () => bash(lines(300, (n) => `echo ${n} >> log.txt`))],
  ['substitutions 10 deep', () => bash(nested(10, 'echo $(', 'pwd', ')'))],
  ['1,000 words from braces', () => bash('touch out-{1..1000}.txt')],
  ['3,000 files by name', () => bash(`rm -f ${lines(3000, (n) => `tmp/f${n}.o`).replaceAll('\n', ' ')}`)],
  ['an input 30 deep', () => tool('mcp__docs__search', nested(30, '{"and":', '{}', '}'))],
])('%s passes', async (_, call) => {
  expect(await send('PreToolUse', call())).toBe('');
});

test.each([
  ['a command of 2 MB', () => bash(`rm ${'a '.repeat(1_000_000)}`)],
  ['a word of 900 KB', () => bash(`git push ${'a/'.repeat(450_000)}`)],
  ['400,000 words', () => bash(`rm ${'a '.repeat(400_000)} -r src ci.log`)],
  ['substitutions 20,000 deep', () => bash(nested(20_000, 'echo $(', 'pwd', ')'))],
  ['subshells 20,000 deep', () => bash(nested(20_000, '( ', 'pwd', ' )'))],
  ['a billion words from braces', () => bash(`rm ${'{a,b}'.repeat(30)}`)],
  ['a range of a billion', () => bash('rm {1..1000000000}')],
  ['a glob that backtracks', () => bash(`rm ${'*a'.repeat(60)}b`)],
  ['a variable that doubles', () => bash(`x=ab; ${'x=$x$x; '.repeat(60)} rm $x`)],
  ['a file that doubles', () => bash(`cp package.json x; ${'cat x x > y; mv y x; '.repeat(30)}`)],
  ['a file that is appended to its copy', () => bash(`cp package.json x; ${'cp x y; cat y >> x; '.repeat(30)}`)],
  ['a file whose lines double', () => bash(`cp package.json x; ${'sed -i p x; '.repeat(30)}`)],
  ['a file that tee multiplies', () => bash(`cp package.json x; ${'cat x | tee -a y y y y; mv y x; '.repeat(30)}`)],
  [
    'a long text appended again and again',
    () => bash(`x=ab; ${'x=$x$x; '.repeat(20)} ${'echo "$x" >> y; '.repeat(300)}`),
  ],
  ['a folder that doubles', () => bash(`mkdir d; touch d/a; ${lines(30, (n) => `cp -r d e; mv e d/${n}`)}`)],
  [
    'a file that Python doubles',
    () =>
      bash(
        `cp package.json x; ${`python3 -c "s = open('x').read(); open('x', 'w').write(s + s)"; `.repeat(30)} rm $(cat x)`,
      ),
  ],
  ['a function that calls itself', () => bash('f() { f; f; }; f')],
  ['loops within loops', () => bash(nested(8, 'for i in {1..99}; do ', 'rm $i', '; done'))],
  ['Python 20,000 deep', () => bash(`python3 -c 'import os; os.remove(${nested(20_000, '(', '"a"', ')')})'`)],
  ['SQL 20,000 deep', () => bash(`psql -c 'delete from t where ${nested(20_000, '(', '1', ')')}'`)],
  ['an input 200,000 deep', () => tool('mcp__docs__search', nested(200_000, '{"and":', '{}', '}'))],
  [
    'an input of 500,000 links',
    () =>
      tool(
        'mcp__chat__send',
        JSON.stringify({ urls: Array.from({ length: 500_000 }, (_, n) => `https://h${n}.example`) }),
      ),
  ],
  ['a manifest 100,000 deep', () => write('package.json', nested(100_000, '{"a":', '1', '}'))],
  [
    'a manifest with 20,000 dependencies',
    () => write('package.json', `{"dependencies":{${lines(20_000, (n) => `"p${n}":"1",`)}"z":"1"}}`),
  ],
  ['a workflow whose aliases multiply', () => write('.github/workflows/ci.yml', `a0: &a0 x\n${aliases}`)],
])('%s is stopped with a reason', async (_, call) => {
  const { permissionDecision, permissionDecisionReason } = JSON.parse(
    await send('PreToolUse', call()),
  ).hookSpecificOutput;
  expect(permissionDecision).toMatch(/ask|deny/);
  expect(permissionDecisionReason.length).toBeLessThan(3000);
});

test('a very long prompt and a very long result are taken in', async () => {
  const log = lines(700_000, (n) => `step ${n}: compiled file${n}.js`);
  expect(await send('UserPromptSubmit', `"prompt":${JSON.stringify(`Fix this:\n${log.slice(0, 5_000_000)}`)}`)).toBe(
    '',
  );
  const result = `${bash('gh run view 7 --log')},"tool_response":${JSON.stringify({ stdout: log, stderr: '' })}`;
  expect(await send('PostToolUse', result)).toBe('');
});

test('at most 100 actions wait for an answer', async () => {
  const { agent, waiting } = await openScene({ holdMs: 1, recheckMs: 600_000 });
  const install = (n) =>
    agent.send('PreToolUse', { tool_name: 'Bash', tool_input: { command: `npm install p${n}` }, tool_use_id: `c${n}` });
  for (let n = 0; n < 100; n++) await install(n);
  await expect(install(100)).rejects.toThrow('100 actions already wait');
  expect(waiting()).toHaveLength(100);
});
