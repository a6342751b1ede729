import fs from 'node:fs';
import { Argument, type Command, Option } from 'commander';
import { offSwitch } from '../hosts/setup/client-scripts';
import { connect } from '../hosts/setup/connect';
import { HostName } from '../model/action';
import { locations } from '../protocol/locations';
import { relayHook } from './relay';

export function addConnectCommands(program: Command): void {
  program
    .command('init')
    .addOption(new Option('--host <agents...>').choices(HostName.options))
    .action(({ host = [] }: { host?: HostName[] }) => {
      for (const name of host) console.log(`Connected ${name} in ${connect(name, locations()).file}`);
    });
  program
    .command('hook')
    .addArgument(new Argument('<host>').choices(HostName.options))
    .action((host: HostName) => (fs.existsSync(offSwitch(locations())) ? undefined : relayHook(host, locations())));
}
