import { spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import path from 'node:path';
import { text } from 'node:stream/consumers';
import { expect, test, vi } from 'vitest';
import { EditorClient } from '../../src/protocol/editor-client';
import { locations } from '../../src/protocol/locations';
import { openMachine, put, WRIT } from '../support/machine';

/** Starts the demo for a user who has settings of their own, and whose `code` is this shell script. */
function startDemo(script) {
  const machine = openMachine();
  const bin = path.join(machine.home, 'bin');
  put(path.join(bin, 'code'), `#!/bin/sh\n${script}\n`);
  fs.chmodSync(path.join(bin, 'code'), 0o755);
  const own = { CLAUDE_CONFIG_DIR: path.join(machine.home, 'claude'), NOTES: machine.temp };
  const env = { ...machine.env, ...own, PATH: `${bin}${path.delimiter}${machine.env.PATH}` };
  const demo = spawn(process.execPath, [WRIT, 'demo'], { cwd: machine.home, env });
  const ended = Promise.all([text(demo.stdout), text(demo.stderr), once(demo, 'exit')]);
  return { machine, ended: ended.then(([output, errors, [code]]) => ({ output, errors, code })) };
}

test('where VS Code does not start, the demo plays in the terminal and leaves nothing behind', async () => {
  const { machine, ended } = startDemo('exit 1');
  const { output, errors, code } = await ended;

  expect({ errors, code }).toEqual({ errors: '', code: 0 });
  expect(output.match(/lets it pass without a word/g)).toHaveLength(2);
  expect(output.match(/^ +[-+].*/gm).map((line) => line.trim())).toEqual(['+    "cart-rounding-fix": "^1.0.0",']);
  expect(output).toMatch(/line 7 of the log.*The user rejected it.*changed while it waited.*exactly that change/s);
  expect(fs.readdirSync(machine.home).sort()).toEqual(['.gitconfig', 'bin']);
  expect(fs.readdirSync(machine.temp)).toEqual([]);
});

test.skipIf(process.platform === 'win32')(
  'VS Code gets folders of its own, and the question is held for its window',
  async () => {
    const { machine, ended } = startDemo(
      'printf "%s\\n" "$HOME" "$@" >"$NOTES/t" && mv "$NOTES/t" "$NOTES/open"; while [ -e "$NOTES/open" ]; do sleep 0.1; done',
    );
    const open = path.join(machine.temp, 'open');
    const [home, ...args] = await vi.waitFor(() => fs.readFileSync(open, 'utf8').trim().split('\n'), 100_000);
    expect(home.startsWith(machine.temp)).toBe(true);
    for (const flag of ['--user-data-dir', '--extensions-dir'])
      expect(args).toContainEqual(expect.stringContaining(`${flag}=${path.dirname(home)}`));

    const client = new EditorClient(locations({ HOME: home }));
    for await (const event of client.watch([args.at(-1)])) {
      if (event.type === 'settled') break;
      if (event.questions?.length) await client.call('answer', { id: event.questions[0].decision.id, choice: 'once' });
    }
    const manifest = () => fs.readFileSync(path.join(args.at(-1), 'package.json'), 'utf8');
    await vi.waitFor(() => expect(manifest()).toContain('cart-rounding-fix'), 100_000);

    fs.rmSync(open);
    expect(await ended).toMatchObject({ errors: '', code: 0 });
    expect(fs.readdirSync(machine.temp)).toEqual([]);
  },
);
