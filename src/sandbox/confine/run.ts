// One program in a sandbox, from its permit to the launcher's last words. The launcher behaves like that program, or
// runs nothing.
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { quoteSh, shellWord } from '../../model/quoting';
import { excerpt, listed, messageOf } from '../../model/text';
import { SYSTEM_FOLDERS, shielded } from '../root';
import type { Caller } from './caller';
import { WorkingCopies } from './copies';
import { INPUT_FILE, type Inherited, inheritedDescriptors } from './descriptors';
import { networkVariables, toolVariables } from './environment';
import { findProgram, makeFolders, privateCaches } from './home';
import { CANNOT_RUN, failureOf, NO_LEASE, type PermittedRun, permitFor } from './launch';
import type { OpenNetwork } from './messages';
import { graphicsDevices, mountArguments } from './mounts';
import { Neighbours } from './neighbours';
import { Connections, type SandboxNetwork } from './network';
import { OutsideSteps } from './outside-steps';
import type { Permits } from './permit';
import { SandboxProcesses, STARTED } from './processes';
import { BUBBLEWRAP_FD, COMMAND_STDIO } from './script';

/** The network is the one that the launcher has entered. */
const ISOLATION = ['--unshare-all', '--share-net', '--unshare-user', '--new-session', '--cap-drop', 'ALL'];
/** A start fails if something that is to be hidden, such as another program's socket, goes away just before it. */
const MOST_STARTS = 3;
/** A signal that dumps core would dump the launcher. Its status then says the same. */
const RAISED_AGAIN = ['SIGINT', 'SIGTERM', 'SIGHUP', 'SIGKILL'] as const;

interface Keeper {
  permits: Permits;
  network: SandboxNetwork;
  bubblewrap: string;
  nsenter: string;
  bash: string;
}

/** Returns once the sandbox is empty, which may be long after the launcher has gone. */
export async function runConfined(caller: Caller, keeper: Keeper): Promise<void> {
  const { permits } = keeper;
  const [key = '', ...words] = caller.words;
  const permit = permitFor({ permits, key, words });
  if (!permit) return caller.order(lastWords(CANNOT_RUN, NO_LEASE));
  const run = new ConfinedRun(caller, keeper, { permits, key, permit }, words);
  const end = await run
    .toItsEnd()
    .catch((error) => lastWords(CANNOT_RUN, failureOf({ permits, key }, messageOf(error))));
  // The host must see the command end, while what it left behind still needs its network and its mounts.
  if (run.lingering) caller.order(end);
  await run.lingering;
  await run.tidyUp();
  if (!run.lingering) caller.order(end);
}

class ConfinedRun {
  /** Where the command has left processes behind: their end. */
  lingering?: Promise<unknown>;
  private readonly ownFiles: string;
  private readonly neighbours: Neighbours;
  private readonly connections: Connections;
  private copies?: WorkingCopies;

  constructor(
    private readonly caller: Caller,
    private readonly keeper: Keeper,
    private readonly launch: PermittedRun,
    private readonly words: readonly string[],
  ) {
    this.ownFiles = path.join(launch.permits.folder, `${process.pid}.files`);
    this.neighbours = new Neighbours(launch.permits.folder, launch.permit.roots[0] ?? '');
    this.connections = new Connections(launch, this.neighbours, keeper.network);
  }

  /** Gives the launcher's last words. Throws where the command did not start. */
  async toItsEnd(): Promise<string> {
    const { caller, keeper, connections } = this;
    const { permit, permits, key } = this.launch;
    // Another process opens it while this one plans the mounts.
    const network = connections.open();
    process.chdir(`/proc/${caller.pid}/cwd`);
    this.neighbours.arrive(permit.placeholders);
    makeFolders(permit);
    this.copies = new WorkingCopies(this.ownFiles, permit.reformattable);

    for (let starts = 1; ; starts++) {
      const { options, words } = await this.plan(network, this.copies);
      const sandbox = new SandboxProcesses(path.join(caller.folder, 'errors'), (pid) =>
        keeper.network.tell({ type: 'sandbox', pid }),
      );
      caller.order(['run', `/proc/${process.pid}/fd/${options}`, ...words].map(shellWord).join(' '));
      const status = await caller.ended((signal) => sandbox.signal(signal));
      fs.closeSync(options);
      await connections.endCommand();
      // When git next rewrites its settings, the mount that protects them is gone.
      const mustEnd = status === undefined || permit.stages;
      if (mustEnd) sandbox.signal('SIGKILL');
      const lingers = await sandbox.lingers();
      if (mustEnd) await sandbox.emptied;
      else if (lingers) this.lingering = sandbox.emptied;
      if (status === undefined) return '';
      if (this.lingering || sandbox.hasStarted) {
        const dropped = this.copies.settle();
        for (const file of dropped) permits.report(key, { type: 'change', value: file });
        if (status && !signalOf(status)) permits.report(key, { type: 'exit', value: String(status) });
        if (dropped.length === 0) return lastWords(status);
        // A hook may have staged what was dropped, so the commit must not go on.
        return lastWords(status || 1, `Writ's sandbox dropped the changes to ${listed(dropped)}.`);
      }
      if (starts === MOST_STARTS) throw new Error(excerpt(sandbox.complaint, 200) || `it ended with ${status}`);
    }
  }

  async tidyUp(): Promise<void> {
    await this.connections.close();
    this.copies?.remove();
    this.neighbours.leave();
  }

  /** The words that start the sandbox, and the descriptor of a file with bubblewrap's options. */
  private async plan(
    opening: Promise<OpenNetwork>,
    copies: WorkingCopies,
  ): Promise<{ words: string[]; options: number }> {
    const { bubblewrap, nsenter, bash } = this.keeper;
    const { permit, permits } = this.launch;
    const { env, pid } = this.caller;
    const client = path.join(DIST_FOLDER, 'confined-step.cjs');
    const standIns = path.join(this.ownFiles, 'bin');
    const inner = {
      ...toolVariables(permit, env),
      ...env,
      ...(permit.steps.length > 0 && { PATH: `${standIns}:${env.PATH}` }),
    };
    const steps = new OutsideSteps(this.launch, env, inner);
    if (permit.steps.length > 0) steps.writeStandIns(standIns, [process.execPath, client]);
    this.connections.steps = steps;

    const mounts = mountArguments(permit, {
      env,
      programs: [process.execPath, ...findProgram(this.words[0] ?? '', env)],
      needed: [client, process.execPath, standIns, bash],
      copies: new Map([...copies.of, ...privateCaches(permit.home, path.join(permits.folder, '../fetched-programs'))]),
      scratch: permits.folder,
    });
    const { devices, input } = inheritedDescriptors(pid);
    if (input) mounts.push('--ro-bind', input.file, INPUT_FILE);
    const network = await opening;
    const variables = Object.entries({ ...inner, ...networkVariables(permit, inner, network) });
    const options = permit.stages ? ['--die-with-parent'] : [];
    const sandbox = [
      ...[bubblewrap, ...options, '--info-fd', String(BUBBLEWRAP_FD.info), '--args', String(BUBBLEWRAP_FD.options)],
      ...[bash, '--norc', '-pc', firstProgram(input, env.PWD), 'writ-confine'],
    ];
    return {
      words: [
        ...[nsenter, '--target', String(network.pid), '--user', '--net', '--preserve-credentials'],
        ...shielded(sandbox, {
          devices: [...graphicsDevices(), ...devices],
          descriptors: [0, 1, ...COMMAND_STDIO],
          namespaces: 1,
          options,
        }),
      ],
      // The variables may hold secrets, and any user can read a process's arguments.
      options: namelessFile(`${this.ownFiles}.options`, [
        ...[...ISOLATION, ...mounts, '--chdir', process.cwd()],
        ...variables.flatMap((variable) => ['--setenv', ...variable]),
      ]),
    };
  }
}

/** It runs in the sandbox, and becomes the command. */
function firstProgram(input: Inherited['input'], folder: string | undefined): string {
  const seek = input?.position ? `PATH=${SYSTEM_FOLDERS.join(':')} dd bs=1 skip=${input.position} count=0 <&4` : '';
  return [
    // Opened outside, the file could be opened again for writing through /proc/self/fd.
    input && `exec 4<${INPUT_FILE} || exit; ${seek}`,
    // Bubblewrap has set it to the path without links.
    folder && `[[ ${quoteSh(folder)} -ef . ]] && PWD=${quoteSh(folder)}`,
    `echo ${STARTED} >&2`,
    'exec <&4 >&5 2>&6 4<&- 5>&- 6>&-',
    '[[ $1 == */* ]] || type -P -- "$1" >/dev/null || { echo "$1: command not found" >&2; exit 127; }',
    'exec -- "$@"',
  ]
    .filter(Boolean)
    .join('\n');
}

function namelessFile(draft: string, words: readonly string[]): number {
  const descriptor = fs.openSync(draft, 'w', 0o600);
  fs.rmSync(draft);
  fs.writeFileSync(descriptor, words.map((word) => `${word}\0`).join(''));
  return descriptor;
}

/** Bubblewrap tells of a death by signal as shells do. */
function signalOf(status: number): string | undefined {
  return RAISED_AGAIN.find((signal) => 128 + os.constants.signals[signal] === status);
}

function lastWords(status: number, message?: string): string {
  const signal = signalOf(status);
  return [
    message && `printf '%s\\n' ${quoteSh(message)} >&6`,
    signal && `trap - ${signal}; kill -s ${signal} $$`,
    `exit ${status}`,
  ]
    .filter(Boolean)
    .join('; ');
}
