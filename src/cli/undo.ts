import path from 'node:path';
import type { Command } from 'commander';
import { Activity, type UndoableChange } from '../ledger/activity';
import { excerpt, listed } from '../model/text';
import { locations } from '../protocol/locations';
import { placesFor } from '../workspace/places';
import { readRecords } from './records';
import { service } from './service';
import { pathFrom, print, printJson, remark, timeOf } from './terminal';

interface UndoOptions {
  request?: true;
  list?: true;
  json?: true;
}

/** What can be undone, and the words of the prompts that led to it, by their ids. */
interface UndoList {
  changes: UndoableChange[];
  prompts: Map<string | null, string>;
}

export function addUndoCommand(program: Command): void {
  program
    .command('undo')
    .description("take back an agent's change to files and refs; later work is never overwritten")
    .argument('[id]', 'an action or an earlier undo (default: the newest change in this workspace)')
    .option('--request', 'take back all that was done for the same prompt')
    .option('--list', 'list what can be undone in this workspace, oldest first')
    .option('--json', 'print {id, restored, skipped}, or with --list one JSON object a line')
    .action(async (id: string | undefined, options: UndoOptions) => {
      const where = locations();
      const { root } = placesFor(process.cwd(), where);
      const { changes, prompts } = readUndoList();
      const here = changes.filter(({ workspace, undone }) => workspace === root && !undone);
      if (options.list) return list({ changes: here, prompts }, root, options);

      const chosen = id ? changes.find((change) => change.id === id) : here.findLast(({ isUndo }) => !isUndo);
      const request = options.request ? chosen?.prompt : undefined;
      const target = request ?? chosen?.id ?? id;
      if (!target) throw new Error(`there is nothing to undo in ${root}`);
      const report = await (await service()).call('undo', { id: target });
      if (report.skipped.length > 0) process.exitCode = 1;
      if (options.json) return printJson(report);
      if (request) print(`Taking back the work for "${prompts.get(request) ?? request}"`);
      else if (chosen?.command) print(`Taking back: ${excerpt(chosen.command)}`);
      print(
        ...report.restored.map((name) => `undone: ${pathFrom(root, name)}`),
        ...report.skipped.map((why) => `left alone: ${why.replace(root + path.sep, '')}`),
        report.id
          ? `To take this back: writ undo ${report.id}`
          : 'Nothing was changed. `writ undo --list` shows the other changes.',
      );
    });
}

function readUndoList(): UndoList {
  const activity = new Activity();
  const prompts: UndoList['prompts'] = new Map();
  for (const entry of readRecords()) {
    activity.apply(entry);
    if (entry.record.type === 'prompt') prompts.set(entry.record.prompt.id, excerpt(entry.record.prompt.text));
  }
  return { changes: activity.changes(), prompts };
}

/** Each prompt heads its changes, which shows what `--request` would take back. */
function list({ changes, prompts }: UndoList, root: string, { json }: UndoOptions): void {
  if (changes.length === 0 && !json) remark(`There is nothing to undo in ${root}.`);
  for (const [index, { id, at, command, prompt, isUndo, delta }] of changes.entries()) {
    const files = delta.files.map((file) => pathFrom(root, file.path));
    const refs = delta.refs.map(({ name }) => name);
    if (json) {
      printJson({ id, time: new Date(at).toISOString(), command: command ?? null, isUndo, files, refs });
      continue;
    }
    if (prompts.has(prompt) && prompt !== changes[index - 1]?.prompt) print(`> ${prompts.get(prompt)}`);
    const what = `${isUndo ? 'undo of ' : ''}${listed([...files, ...refs])}`;
    print(`${timeOf(at)}  ${id}  ${what}${command ? `  (${excerpt(command, 60)})` : ''}`);
  }
}
