// No BSD program runs here. The cases follow the manual pages of macOS.
import { afterAll, expect, test } from 'vitest';
import { openWorkspace } from '../../../../src/workspace/disk';
import { analyzeIn } from '../../../support/analysis';
import { openMachine } from '../../../support/machine';

const machine = openMachine(afterAll);
const root = machine.repository({
  files: { 'a.txt': 'one\n', 'kept/b.txt': 'two\n', 'docs/plan.md': 'Old.\n' },
  dirty: { 'notes/plan.md': 'A week of planning.\n' },
});
const on = (platform, command) =>
  analyzeIn(machine, root, command, { workspace: { ...openWorkspace(machine.places(root)), platform } });

test.each([
  'sed -i s/one/1/ a.txt',
  "sed -i.bak 's/o\\+/1/' a.txt",
  'cp -t kept a.txt',
  'cp -r docs saved',
  'rm a.txt -f',
  'mkdir --parents x/y && touch x/y/z',
])('`%s` is exact only where the programs are known to be GNU', async (command) => {
  expect((await on('linux', command)).delta.gaps).toEqual([]);
  expect((await on('darwin', command)).delta.exact).toBe(false);
});

test.each([
  'sed -i.bak s/one/1/g a.txt',
  "gsed -i 's/o\\+/1/' a.txt",
  'cp -R docs saved',
  'rm -f -- a.txt',
  'mv a.txt kept',
])('`%s` is exact on a Mac too', async (command) => expect((await on('darwin', command)).delta.gaps).toEqual([]));

test.each(['mv -t kept notes/plan.md; rm -r notes', 'cp -R docs/ notes'])(
  '`%s` loses work only on a Mac',
  async (command) => {
    const loses = async (platform) => (await on(platform, command)).effects.some(({ loss }) => loss);
    expect([await loses('linux'), await loses('darwin')]).toEqual([false, true]);
  },
);

test("sed -I '' edits in place", async () => {
  expect((await on('darwin', "sed -I '' s/one/1/ a.txt")).delta.files).toMatchObject([{ path: `${root}/a.txt` }]);
});
