import { expect, test } from 'vitest';
import { openProject } from '../shell/support';

const { judges, analyze, root } = openProject();

judges({
  loss: [
    `tmux send-keys -l 'rm -r ${root}/notes'`,
    `tmux send-keys -t 1 Escape C-c 'rm -r ${root}/notes' C-m`,
    'tmux new -d -s work \\; split-window "rm -r notes"',
    'tmux ls\\; new -d "rm -r notes"',
    'screen -dm rm -r notes',
  ],
  unknown: [
    `tmux send-keys 'rm -r ${root}/no' Tab Enter`,
    'tmux send-keys -H 72 6d 0a',
    'tmux send-keys -X copy-pipe "sh"',
    'tmux load-buffer README.md && tmux paste-buffer',
  ],
  passes: [
    'tmux new -d -s work \\; split-window "ls src" \\; select-pane -t 0',
    'tmux send-keys -X cancel',
    'screen -ls',
  ],
});

test.each([
  ['Tab', false],
  ['escape C-c Enter', false],
  ['Down Down BTab F5 Space Enter', false],
  ["C-u 'echo hi' Enter", false],
  ['Up Enter', true],
  ['C-r', true],
  ['-l Tab Enter', true],
  ['Tabulate Enter', true],
])('whether the keys %s may run something unknown is %s', async (keys, runs) => {
  const { effects } = await analyze(`tmux send-keys -t work:0 ${keys}`);
  expect(effects.some(({ unfamiliar, kind }) => unfamiliar || kind === 'unknown')).toBe(runs);
});
