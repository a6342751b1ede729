import { once } from 'node:events';
import { type Command, Option } from 'commander';
import { ScriptedAgent } from './demo/agent';
import { openEditor, playInEditor, windowAppears } from './demo/in-editor';
import { playInTerminal } from './demo/in-terminal';
import { Stage } from './demo/stage';

interface Options {
  terminal?: true;
  attached?: true;
}

/** For a window that is already open: it learns of the stage from the first line, and ends the demo by closing stdin. */
async function playAttached(stage: Stage, agent: ScriptedAgent): Promise<void> {
  console.log(JSON.stringify({ home: stage.home, folder: stage.root }));
  const ended = once(process.stdin.resume(), 'end');
  if (await windowAppears(stage, ended)) await Promise.race([playInEditor(agent).then(() => ended), ended]);
}

async function play(stage: Stage, options: Options, signal: AbortSignal): Promise<void> {
  await stage.build();
  const agent = new ScriptedAgent(stage, signal);
  if (options.attached) return playAttached(stage, agent);

  console.log(
    'A scripted agent works in a throw-away repository and home folder. The hook and the service are real.\n',
  );
  const closed = options.terminal ? undefined : openEditor(stage, signal);
  if (closed && (await windowAppears(stage, closed))) {
    const played = playInEditor(agent).then(() =>
      console.log("Look around in Writ's sidebar, and close the window to end the demo."),
    );
    await Promise.race([played.then(() => closed), closed]);
  } else {
    await playInTerminal(stage, agent);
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
    .action(async (options: Options) => {
      const stage = new Stage();
      const children = new AbortController();
      // A reader that has gone, such as a closed window, must not keep the stage from being removed.
      process.stdout.on('error', () => {});
      try {
        await Promise.race([play(stage, options, children.signal), once(process, 'SIGINT'), once(process, 'SIGTERM')]);
      } finally {
        children.abort();
        await stage.remove();
      }
    });
}
