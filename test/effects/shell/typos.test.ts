// A command with a syntax error goes back to the agent: it costs no question, and never runs unjudged.
import { expect, test } from 'vitest';
import { openShop } from '../../provenance/support';

const { start } = openShop({ dirty: { 'notes/plan.md': 'The only copy of the plan.\n' } });

test.each([
  ['allow', "grep -n 'total' src/cart.js"],
  ['deny', "grep -n 'total src/cart.js"],
  ['deny', 'rm -r notes && echo "done'],
  ['ask', 'rm -r notes && echo "done"'],
  ['ask', "rm -r notes # it's old"],
  // The first line would run.
  ['deny', "rm -r notes\necho 'done"],
  ['deny', 'if true; then ls'],
  ['deny', 'echo $(ls'],
  // Only zsh takes this.
  ['deny', 'for name (notes) rm -r $name'],
  ['deny', 'python3 -c "import os; def f(): pass"'],
  ['deny', "node -e 'console.log((1)'"],
  // Neither is the agent's syntax: a value may complete the one, and the other may be meant for a prompt.
  ['ask', 'python3 -c "print(1 $OPERATOR 2)"'],
  ['ask', 'tmux send-keys "don\'t stop" Enter'],
])('%s: %j', async (verdict, command) => {
  expect((await (await start('Fix the cart.')).propose(command)).verdict).toBe(verdict);
});
