import fs from 'node:fs';
import path from 'node:path';
import { type Command, InvalidArgumentError } from 'commander';
import { isWithin } from '../model/paths';
import { Marks } from '../pipeline/confinement/marks';
import { locations } from '../protocol/locations';
import { Openings, readOpenings, saveOpenings } from '../sandbox/confine/openings';
import { Sandbox } from '../sandbox/confine/sandbox';
import { openWorkspace } from '../workspace/disk';
import { placesFor, realPath } from '../workspace/places';
import { print } from './terminal';

interface AllowOptions {
  port?: number[];
  host?: string[];
  read?: string[];
  write?: string[];
  command?: string[];
}

export function addConfineCommands(program: Command): void {
  const confine = program.command('confine').description("see and change what this project's sandbox lets through");
  const places = () => placesFor(process.cwd(), locations());

  confine
    .command('status', { isDefault: true })
    .description('say whether the sandbox works here, and list what is open and what is marked')
    .action(async () => {
      const sandbox = new Sandbox(locations());
      print(`Confinement: ${await sandbox.describe()}`);
      printOpenings(readOpenings(places()));
      const workspace = openWorkspace(places());
      const marked = await new Marks(workspace.writHome).in([workspace.root], workspace);
      print(...marked.map(({ about }) => `Marked: ${about}`));
      process.exitCode = (await sandbox.fault()) ? 1 : 0;
    });

  confine
    .command('allow')
    .description('open the sandbox for this project')
    .option('--port <number...>', "a port of this machine's loopback", repeated(port))
    .option('--host <name...>', 'a host, or *.example for its subdomains', repeated(host))
    .option('--read <path...>', 'a file or folder in the home folder', repeated(place))
    .option('--write <path...>', 'a file or folder, which is made if it is missing', repeated(place))
    .option('--command <text...>', 'a command that runs with no sandbox', repeated(command))
    .action((options: AllowOptions) => {
      if (Object.keys(options).length === 0)
        throw new Error('Name what to open, with --port, --host, --read, --write or --command.');
      const { ports, hosts, reads, writes, commands } = readOpenings(places());
      const joined = <Value>(old: Value[], added: Value[] = []) => [...new Set([...old, ...added])];
      const openings = {
        ports: joined(ports, options.port),
        hosts: joined(hosts, options.host),
        reads: joined(reads, options.read),
        writes: joined(writes, options.write),
        commands: joined(commands, options.command),
      };
      for (const file of options.write ?? []) makeIfMissing(file);
      saveOpenings(places(), openings);
      printOpenings(openings);
    });

  confine
    .command('clear')
    .description("take the marks off this project's code, once you have reviewed it")
    .action(async () => {
      await new Marks(places().writHome, { saves: true }).clear(openWorkspace(places()));
      print('No code in this project is marked.');
    });

  confine
    .command('reset')
    .description('close all that was opened for this project')
    .action(() => {
      saveOpenings(places(), Openings.parse({}));
      printOpenings(readOpenings(places()));
    });
}

function printOpenings({ ports, hosts, reads, writes, commands }: Openings): void {
  const lines = [
    ...ports.map((value) => `Open port: ${value}`),
    ...hosts.map((value) => `Open host: ${value}`),
    ...reads.map((value) => `Readable: ${value}`),
    ...writes.map((value) => `Writable: ${value}`),
    ...commands.map((value) => `Runs with no sandbox: ${value}`),
  ];
  print(...(lines.length > 0 ? lines : ['Nothing is opened for this project.']));
}

function repeated<Value>(parse: (text: string) => Value) {
  return (text: string, earlier: Value[] = []) => [...earlier, parse(text)];
}

function port(text: string): number {
  if (!/^\d+$/.test(text) || Number(text) < 1 || Number(text) > 65535)
    throw new InvalidArgumentError('A port is a number from 1 to 65535.');
  return Number(text);
}

function host(text: string): string {
  if (!/^(\*\.)?[\w-]+(\.[\w-]+)+$/.test(text) || text.startsWith('127.'))
    throw new InvalidArgumentError(
      'Give a name such as api.example, with no scheme or port. For this machine, use --port.',
    );
  return text.toLowerCase();
}

function place(text: string): string {
  const file = realPath(text.replace(/^~(?=\/|$)/, locations().home));
  if (isWithin(file, realPath(locations().home)))
    throw new InvalidArgumentError('Name something within the home folder, not all of it.');
  return file;
}

/** A sandbox can open only what exists. */
function makeIfMissing(file: string): void {
  if (fs.existsSync(file)) return;
  const isFile = path.extname(file) !== '';
  fs.mkdirSync(isFile ? path.dirname(file) : file, { recursive: true });
  if (isFile) fs.writeFileSync(file, '');
}

function command(text: string): string {
  if (!text.trim()) throw new InvalidArgumentError('Give the first words of a command, such as "npm run dev".');
  return text.trim().replace(/\s+/g, ' ');
}
