import type { Command } from 'commander';
import { locations } from '../protocol/locations';
import { stopService } from '../protocol/service-control';
import { runService } from '../service/service';
import { print } from './terminal';

export function addServiceCommands(program: Command): void {
  const service = program.command('service').description('the background process that decides');
  service
    .command('stop')
    .description('stop it; the next hook starts it again')
    .action(async () =>
      print((await stopService(locations())) ? 'The service has stopped.' : 'The service was not running.'),
    );
  service.command('run', { hidden: true }).action(() => runService(locations()));
}
