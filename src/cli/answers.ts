import type { Command } from 'commander';
import { excerpt } from '../model/text';
import { service } from './service';
import { print, printJson, timeOf } from './terminal';

export function addAnswersCommands(program: Command): void {
  const answers = program.command('answers').description('list or revoke the answers that Writ remembers here');
  answers
    .command('list', { isDefault: true })
    .description('list those for this project and its recent sessions, newest first')
    .option('--json', 'print one JSON object a line')
    .action(async ({ json }: { json?: true }) => {
      const remembered = await listAnswers();
      for (const { id, at, about, session } of remembered) {
        if (json) printJson({ id, time: new Date(at).toISOString(), covers: about, session });
        else print(`${id}  ${timeOf(at)}  ${session === null ? 'always ' : 'session'}  ${about}`);
      }
      if (!json && remembered.length === 0) print('Writ remembers no answer for this project.');
    });
  answers
    .command('revoke')
    .description('have Writ ask about that again')
    .argument('<id>', 'as "writ answers" shows it')
    .action(async (id: string) => {
      const answer = (await listAnswers()).find((one) => one.id === id);
      if (!answer) throw new Error(`no answer for this project has the id ${excerpt(id)}. "writ answers" lists them.`);
      await (await service()).call('revoke', { id, session: answer.session });
      print(`Writ will ask again before ${answer.about}.`);
    });
}

async function listAnswers() {
  return (await service()).call('answers', { folders: [process.cwd()] });
}
