import type { Command } from 'commander';
import { messageOf, visible } from '../model/text';
import { locations } from '../protocol/locations';
import { Tickets } from '../sandbox/rehearsal/tickets';

/** Writ has a host run this in place of a command that it rehearsed. It is of no use to people, so the help leaves it out. */
export function addApplyCommand(program: Command): void {
  program
    .command('apply', { hidden: true })
    .argument('<ticket>')
    .argument('[command]', "what was rehearsed, for whoever reads the host's prompt")
    .action((ticket: string) => {
      // Applying never yields, so with a listener a signal waits until it is over.
      for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, () => {});
      try {
        const { stdout, stderr, status } = new Tickets(locations().writHome).apply(ticket);
        process.stdout.write(stdout);
        process.stderr.write(stderr);
        process.exitCode = status;
      } catch (error) {
        const cause = visible(messageOf(error));
        console.error(`Writ rehearsed this command and did not apply it: ${cause}. Run the original command again.`);
        process.exitCode = 75;
      }
    });
}
