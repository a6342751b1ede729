import { once } from 'node:events';
import { type Command, Option } from 'commander';
import { ScriptedAgent } from './demo/agent';
import { openEditor, playInEditor, windowAppears } from './demo/in-editor';
import { playInTerminal } from './demo/in-terminal';
import { DemoMachine } from './demo/machine';

interface DemoOptions {
  terminal?: true;
  attached?: true;
}

/** For a window that is already open: it learns of the machine from the first line, and ends the demo by closing stdin. */
async function playAttached(machine: DemoMachine, agent: ScriptedAgent): Promise<void> {
  console.log(JSON.stringify({ home: machine.home, folder: machine.root }));
  const ended = once(process.stdin.resume(), 'end');
  if (await windowAppears(machine, ended)) await Promise.race([playInEditor(agent).then(() => ended), ended]);
}

async function play(machine: DemoMachine, options: DemoOptions, signal: AbortSignal): Promise<void> {
  await machine.build();
  const agent = new ScriptedAgent(machine, signal);
  if (options.attached) return playAttached(machine, agent);

  console.log(
    'A scripted agent works in a throw-away repository and home folder. The hook and the service are real.\n',
  );
  const closed = options.terminal ? undefined : openEditor(machine, signal);
  if (closed && (await windowAppears(machine, closed))) {
    const played = playInEditor(agent).then(() =>
      console.log("Look around in Writ's sidebar, and close the window to end the demo."),
    );
    await Promise.race([played.then(() => closed), closed]);
  } else {
    await playInTerminal(machine, agent);
    console.log(
      'In VS Code the question is a comment on that line of the diff. With `code` on the PATH, the demo opens there.',
    );
  }
}

export function addDemoCommand(program: Command): void {
  program
    .command('demo')
    .description('show Writ stopping a scripted agent, in a throw-away repository and home folder')
    .option('--terminal', 'stay in the terminal even where VS Code is on the PATH')
    .addOption(new Option('--attached').hideHelp())
    .action(async (options: DemoOptions) => {
      const machine = new DemoMachine();
      const children = new AbortController();
      // A reader that has gone, such as a closed window, must not keep the machine from being removed.
      process.stdout.on('error', () => {});
      try {
        await Promise.race([
          play(machine, options, children.signal),
          once(process, 'SIGINT'),
          once(process, 'SIGTERM'),
        ]);
      } finally {
        children.abort();
        await machine.remove();
      }
    });
}
