import { Argument, type Command } from 'commander';
import { wayOut } from '../hosts/setup/client-scripts';
import { HostName } from '../model/action';
import { messageOf } from '../model/text';
import { Policies } from '../pipeline/policy-files';
import { locations } from '../protocol/locations';
import { relayHook } from './relay';

export function addHookCommand(program: Command): void {
  program
    .command('hook')
    .description("answer one hook's payload, given on stdin")
    .addArgument(new Argument('<host>').choices(HostName.options))
    .action(async (host: HostName) => {
      const where = locations();
      if (new Policies(where).isSwitchedOff()) return;
      await relayHook(host, where).catch((error: unknown) => {
        throw new Error(`${messageOf(error)}. ${wayOut(where)}`);
      });
    });
}
