import { HOOKED_HOSTS } from '../model/hosts';
import { messageOf, visible } from '../model/text';
import { locations } from '../protocol/locations';
import { relayHook } from './relay';

async function main(name = ''): Promise<void> {
  const host = HOOKED_HOSTS.find((known) => known === name);
  if (!host) throw new Error(`it knows no agent named "${name}"`);
  await relayHook(host, locations());
}

// The installed script calls this where Perl is missing or no service runs, and says how to go on if it fails.
main(process.argv[2]).catch((error: unknown) => {
  console.error(`Writ failed: ${visible(messageOf(error))}.`);
  process.exit(2);
});
