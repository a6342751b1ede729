// Looks after one confined command at a time, from outside its sandbox, and then waits for the next. So only the first
// of a series pays for starting Node and making a network. The launcher's side is in `script.ts`.
import fs from 'node:fs';
import path from 'node:path';
import { attempt } from '../../workspace/disk';
import { stampOfFiles } from '../../workspace/stamps';
import { Caller } from './caller';
import { SandboxNetwork } from './network';
import { Permits } from './permit';
import { runConfined } from './run';

const IDLE_MS = 5 * 60_000;
const LOOK_EVERY_MS = 1000;

const [bubblewrap = '', nsenter = '', bash = '', permitsFolder = '', launcher = '', folder = ''] =
  process.argv.slice(2);
const ownFiles = ['confine-keeper.cjs', 'confine-network.cjs'].map((name) => path.join(DIST_FOLDER, name));
const circumstances = circumstancesOf('self');
const network = new SandboxNetwork(bubblewrap);
let idleSince: number | undefined = Date.now();

process.on('exit', () => {
  // Renamed first, so that no launcher finds half of it.
  attempt(() => fs.renameSync(folder, `${folder}.gone`));
  fs.rmSync(`${folder}.gone`, { recursive: true, force: true });
});

setInterval(() => {
  if (idleSince && (Date.now() - idleSince > IDLE_MS || !fs.existsSync(folder))) process.exit();
}, LOOK_EVERY_MS);

void serve();

async function serve(): Promise<never> {
  for (;;) {
    const caller = await Caller.next(folder);
    idleSince = undefined;
    if (attempt(() => circumstancesOf(caller.pid)) !== circumstances) process.exit();
    // Each call has its own, since they remember what they have reported.
    const permits = new Permits(permitsFolder, launcher);
    await runConfined(caller, { permits, network, bubblewrap, nsenter, bash });
    process.chdir('/');
    await caller.hangUp();
    idleSince = Date.now();
    fs.rmSync(path.join(folder, 'taken'), { force: true });
  }
}

/** What a keeper must share with its caller: the view of the machine, the rights, and the version of Writ. */
function circumstancesOf(pid: number | 'self'): string {
  const place = `/proc/${pid}`;
  const namespaces = ['mnt', 'net', 'pid', 'user'].map((name) => fs.readlinkSync(`${place}/ns/${name}`));
  const rights = fs
    .readFileSync(`${place}/status`, 'latin1')
    .match(/^(Umask|Uid|Gid|Groups|NoNewPrivs|Seccomp\w*):.*/gm);
  return JSON.stringify([namespaces, fs.readlinkSync(`${place}/root`), rights, stampOfFiles(ownFiles)]);
}
