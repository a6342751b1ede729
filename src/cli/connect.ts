import fs from 'node:fs';
import { type Command, Option } from 'commander';
import { HOSTS } from '../hosts/hosts';
import { offSwitch } from '../hosts/setup/client-scripts';
import { connect, disconnect } from '../hosts/setup/connect';
import { inspect, isPresent } from '../hosts/setup/status';
import { HostName } from '../model/action';
import { messageOf } from '../model/text';
import { locations } from '../protocol/locations';
import { ensureService, serviceInfo } from '../protocol/service-control';
import { doctor } from './doctor';
import { print, remark } from './terminal';

const hostOption = (description: string) => new Option('--host <agents...>', description).choices(HostName.options);

export function addConnectCommands(program: Command): void {
  program
    .command('init')
    .description("add Writ's hooks to your agents' user settings")
    .addOption(hostOption('the agents to connect, instead of all that are installed'))
    .action(({ host }: { host?: HostName[] }) => init(host));
  program
    .command('uninstall')
    .description("remove Writ's hooks from your agents' user settings")
    .addOption(hostOption('the agents to disconnect, instead of all'))
    .action(({ host }: { host?: HostName[] }) => uninstall(host ?? HostName.options));
  program
    .command('doctor')
    .description("check that each agent's hooks are live; exits 1 if not")
    .option('--json', 'print JSON')
    .action(async ({ json = false }: { json?: boolean }) => {
      if (!(await doctor(locations(), json))) process.exitCode = 1;
    });
}

async function init(chosen?: readonly HostName[]): Promise<void> {
  const where = locations();
  const hosts = chosen ?? HostName.options.filter((host) => isPresent(host, where));
  if (hosts.length === 0) throw new Error(`found no agent here. Name one with --host: ${HostName.options.join(', ')}.`);
  const wasOff = fs.existsSync(offSwitch(where));
  forEach(hosts, (host) => {
    const { file, changed, nextStep } = connect(host, where);
    const { label } = HOSTS[host];
    const done = changed ? `Connected ${label} in ${file}. ${nextStep}` : `${label} is already connected in ${file}.`;
    return [done, ...inspect(host, where, []).problems.map((problem) => `  Not guarded yet: ${problem}`)];
  });
  if (wasOff && !fs.existsSync(offSwitch(where))) print('Writ was switched off, and is on again.');
  // A service of an older version would otherwise go on answering.
  if (await serviceInfo(where)) await ensureService(where);
}

function uninstall(hosts: readonly HostName[]): void {
  const where = locations();
  const removed = forEach(hosts, (host) => {
    const { file, changed } = disconnect(host, where);
    return changed ? [`Removed Writ's hooks for ${HOSTS[host].label} from ${file}.`] : [];
  });
  if (removed) print(`Writ's records and snapshots stay in ${where.writHome}.`);
  else if (!process.exitCode) print("Found none of Writ's hooks.");
}

/** One agent's broken settings do not hold up the others. Returns whether any step had something to report. */
function forEach(hosts: readonly HostName[], step: (host: HostName) => string[]): boolean {
  let reported = false;
  for (const host of hosts) {
    try {
      const report = step(host);
      print(...report);
      reported ||= report.length > 0;
    } catch (error) {
      remark(`writ: ${messageOf(error)}`);
      process.exitCode = 2;
    }
  }
  return reported;
}
