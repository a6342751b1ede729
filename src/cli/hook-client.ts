import { messageOf, visible } from '../model/text';
import { locations } from '../protocol/locations';
import { relayHook } from './relay';

// The installed script calls this where curl is missing or no service runs, and says how to go on if it fails.
relayHook(process.argv[2] ?? '', locations()).catch((error: unknown) => {
  console.error(`Writ failed: ${visible(messageOf(error))}.`);
  process.exitCode = 2;
});
