import path from 'node:path';
import type { Command } from 'commander';
import { EditorClient } from '../protocol/editor-client';
import { locations } from '../protocol/locations';
import { ensureService, launchService, stopService } from '../protocol/service-control';
import { runService } from '../service/service';
import { print } from './terminal';

export function addServiceCommands(program: Command): void {
  const command = program.command('service').description('the background process that decides');
  command
    .command('stop')
    .description('stop it; the next hook starts it again')
    .action(async () =>
      print((await stopService(locations())) ? 'The service has stopped.' : 'The service was not running.'),
    );
  command.command('launch', { hidden: true }).action(() => {
    launchService(locations(), path.join(DIST_FOLDER, 'writ.cjs'));
  });
  command.command('run', { hidden: true }).action(() => runService(locations()));
}

/** The service is the only writer of state, so commands that change it go through there. */
export async function service(): Promise<EditorClient> {
  const where = locations();
  await ensureService(where);
  return new EditorClient(where);
}
