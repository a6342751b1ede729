// A command with a syntax error costs no question, and never runs unjudged.
import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { neverRuns } from '../../../src/effects/shell/syntax';
import { openShop } from '../../provenance/support';
import { analyzeIn } from '../../support/analysis';
import { propertyRuns } from '../../support/property';

const { machine, root, start } = openShop({ dirty: { 'notes/plan.md': 'The only copy of the plan.\n' } });
const verdictOf = async (command) => (await (await start('Fix the cart.')).propose(command)).verdict;

describe('the verdict', () => {
  test.each([
    ['allow', "grep -n 'total src/cart.js"],
    ['allow', 'grep "a `b` c `d" src'],
    ['allow', "sort -t$'\\t' a | awk '{ print $1 }"],
    ['allow', 'rm -r notes && echo "done'],
    ['ask', 'rm -r notes && echo "done"'],
    ['ask', "rm -r notes # it's old"],
    // The first line would run.
    ['deny', "rm -r notes\necho 'done"],
    ['deny', "ls\necho 'done"],
    ['deny', 'if true; then ls'],
    ['deny', 'echo $(ls'],
    // Only zsh takes this.
    ['deny', 'for name (notes) rm -r $name'],
    ['deny', 'python3 -c "import os; def f(): pass"'],
    ['deny', "node -e 'console.log((1)'"],
    // Neither is the agent's syntax: a value may complete the one, and the other may be meant for a prompt.
    ['ask', 'python3 -c "print(1 $OPERATOR 2)"'],
    ['ask', 'tmux send-keys "don\'t stop" Enter'],
  ])('is %s for %j', async (verdict, command) => expect(await verdictOf(command)).toBe(verdict));

  test('stops an open quote in a terminal that stays, where the next command could close it', async () => {
    const { effects } = await analyzeIn(machine, root, "rm -r notes '", { host: 'vscode-local' });
    expect(effects.some(({ unparsed }) => unparsed)).toBe(true);
  });
});

const SHELLS = ['bash', 'dash', 'zsh'].filter((shell) => spawnSync(shell, ['-c', 'true']).status === 0);
const QUOTES = [`'`, '"', '`', `$'`, '$"', '\\', `\\'`, '\\"', '\\`', '\\\\', '\\c', '\\\n'];
const OTHERS = '$ $$ $x ${x} ${ $( $(( $[ ( ) (( [ ] [[ ]] { } # ! << <<- < ; ;; && | & = a é if fi case'.split(' ');
const piece = fc.oneof(fc.constantFrom(...QUOTES), fc.constantFrom(...OTHERS), fc.constantFrom(' ', 'a', '\n', '\r'));
const typos = fc
  .array(piece, { minLength: 1, maxLength: 12 })
  .map((pieces) => `: >ran; : ${pieces.join('')}`)
  .filter(neverRuns);

test.each(SHELLS)('%s runs nothing of what Writ says that no shell runs', (shell) => {
  const cwd = fs.mkdtempSync(path.join(machine.home, 'typos-'));
  fc.assert(
    fc.property(typos, fc.boolean(), (text, evaluated) => {
      const args = evaluated ? ['-c', 'eval "$1"', shell, text] : ['-c', text];
      const { status } = spawnSync(shell, args, { cwd, env: machine.env, stdio: 'ignore' });
      expect({ failed: status !== 0, made: fs.readdirSync(cwd) }).toEqual({ failed: true, made: [] });
    }),
    propertyRuns(200),
  );
});
