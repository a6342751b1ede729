import path from 'node:path';
import type { Command } from 'commander';
import { Activity, type Change } from '../ledger/activity';
import { readLedger } from '../ledger/segments';
import { excerpt, listed } from '../model/text';
import { locations } from '../protocol/locations';
import { placesFor } from '../workspace/places';
import { print, printJson, service, timeOf } from './terminal';

interface Options {
  request?: true;
  list?: true;
  json?: true;
}

export function addUndoCommand(program: Command): void {
  program
    .command('undo')
    .description("take back an agent's change to files and refs; later work is never overwritten")
    .argument('[id]', 'an action or an earlier undo (default: the newest change in this workspace)')
    .option('--request', 'take back all that was done for the same prompt')
    .option('--list', 'list what can be undone in this workspace')
    .option('--json', 'print {id, restored, skipped}')
    .action(async (id: string | undefined, options: Options) => {
      const where = locations();
      const { root } = placesFor(process.cwd(), where);
      const changes = new Activity(readLedger(where.ledger)).changes();
      const here = changes.filter(({ workspace, undone }) => workspace === root && !undone);
      if (options.list) return print(...here.map((change) => describe(change, root)));

      const chosen = id ? changes.find((change) => change.id === id) : here.findLast(({ isUndo }) => !isUndo);
      const target = (options.request && chosen?.prompt) || chosen?.id || id;
      if (!target) throw new Error(`there is nothing to undo in ${root}`);
      const report = await (await service()).call('undo', { id: target });
      if (report.skipped.length > 0) process.exitCode = 1;
      if (options.json) return printJson(report);
      const lines = [
        ...report.restored.map((name) => `undone: ${name}`),
        ...report.skipped.map((why) => `left alone: ${why}`),
      ];
      print(...lines.map((line) => line.replace(root + path.sep, '')));
      print(report.id ? `To take this back: writ undo ${report.id}` : 'Nothing was changed.');
    });
}

function describe({ id, at, command, isUndo, delta }: Change, root: string): string {
  const names = [...delta.files.map((file) => path.relative(root, file.path)), ...delta.refs.map(({ name }) => name)];
  return `${timeOf(at)}  ${id}  ${isUndo ? 'undo of ' : ''}${listed(names)}${command ? `  (${excerpt(command, 60)})` : ''}`;
}
