// VS Code runs this with plain Node once the extension has been uninstalled, and ends it after five seconds.
import { disconnect } from '../hosts/setup/connect';
import { HostName } from '../model/action';
import { messageOf } from '../model/text';
import { locations } from '../protocol/locations';
import { stopService } from '../protocol/service-control';

const report = (error: unknown) => console.error(`writ: ${messageOf(error)}`);

for (const host of HostName.options) {
  try {
    disconnect(host, locations());
  } catch (error) {
    report(error);
  }
}
stopService(locations()).catch(report);
