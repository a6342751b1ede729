import path from 'node:path';
import type { Command } from 'commander';
import { formatPatch, OMIT_HEADERS, structuredPatch } from 'diff';
import { Activity, type UndoableChange } from '../ledger/activity';
import { type FileChange, isStaged, isUndoable, nameOf, partsOf } from '../model/delta';
import { count, excerpt, listed } from '../model/text';
import type { EditorClient } from '../protocol/editor-client';
import { locations } from '../protocol/locations';
import type { UndoReport } from '../protocol/undo';
import { namesIn } from '../workspace/disk';
import { placesFor, realPath } from '../workspace/places';
import { openCallsFolder } from '../workspace/snapshots';
import { readRecords } from './records';
import { service } from './service';
import { pathFrom, print, printJson, remark, timeOf } from './terminal';

interface UndoFlags {
  request?: true;
  list?: true;
  json?: true;
  dryRun?: true;
  only?: string[];
  all?: true;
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
    .option('--dry-run', 'change nothing, and show as one diff what would be taken back')
    .option('--only <names...>', 'take back only these files, folders or refs, even if they may be your work')
    .option('--all', 'also take back what changed while a command ran and may be your work')
    .option('--list', 'list what can be undone in this workspace, oldest first')
    .option('--json', 'print {id, restored, skipped, items}, or with --list one JSON object a line')
    .action(undo);
}

async function undo(id: string | undefined, flags: UndoFlags): Promise<void> {
  const where = locations();
  const { root } = placesFor(process.cwd(), where);
  if (namesIn(openCallsFolder(where.blobs)).length > 0) await (await service()).call('catchUp', {});
  const { changes, prompts } = readUndoList();
  const here = changes.filter(({ workspace, delta }) => workspace === root && partsOf(delta).length > 0);
  if (flags.list) return list({ changes: here, prompts }, root, flags);

  const chosen = id ? changes.find((change) => change.id === id) : newestOf(here);
  const request = flags.request ? chosen?.prompt : undefined;
  const target = request ?? chosen?.id ?? id;
  if (!target) throw new Error(`there is nothing to undo in ${root}`);
  // A name is a ref's, or else a path from here.
  const only = flags.only?.flatMap((name) => [name, path.join(realPath(path.dirname(name)), path.basename(name))]);
  const client = await service();
  const report = await client.call('undo', { id: target, dryRun: flags.dryRun, only, pick: flags.all ? 'all' : only });
  if (report.items.length === 0)
    throw new Error(only ? `${target} has no such file or ref to take back` : `${target} is already undone`);
  if (report.skipped.length > 0) process.exitCode = 1;
  if (flags.json) return printJson(report);

  const taking = flags.dryRun ? 'Would take back' : 'Taking back';
  if (request) print(`${taking} the work for "${prompts.get(request) ?? request}"`);
  else if (chosen?.command) print(`${taking}: ${excerpt(chosen.command)}`);
  print(...linesOf(report, root, flags));
  if (report.items.some(({ mayBeYours }) => mayBeYours))
    print(`To take back what may be your work too: writ undo ${target} --all, or --only FILE...`);
  if (flags.dryRun)
    for (const { change, built } of report.items) if (change && !built) print(...(await diffOf(change, root, client)));
  if (report.id) print(`To take this back: writ undo ${report.id}`);
  else
    print(flags.dryRun ? 'Nothing was changed.' : 'Nothing was changed. `writ undo --list` shows the other changes.');
}

/** An action of which only the user's own saves are left is passed over, once it has been undone. */
function newestOf(changes: readonly UndoableChange[]): UndoableChange | undefined {
  return changes.findLast(({ isUndo, undone }) => !isUndo && !undone);
}

function linesOf({ items }: UndoReport, root: string, { dryRun }: UndoFlags): string[] {
  const words = dryRun
    ? { restored: 'would restore', removed: 'would remove', left: 'would leave', built: 'would also take back' }
    : { restored: 'restored', removed: 'removed', left: 'left alone', built: 'also taken back' };
  const built = items.filter((item) => item.built).map(({ name }) => pathFrom(root, name));
  const places = listed([...new Set(built.map((name) => name.replace(/(?<=.)\/.*/, '/')))]);
  return [
    ...items
      .filter((item) => !item.built)
      .map(({ name, outcome, why }) => `${words[outcome]}: ${pathFrom(root, name)}${why ? ` ${why}` : ''}`),
    ...(built.length > 0
      ? [`${words.built}: ${count(built.length, 'file')} of caches and build output (${places})`]
      : []),
  ];
}

/** What the agent changed: from the content that undo would bring back to the present one. */
async function diffOf({ path: file, before: now, after: old }: FileChange, root: string, client: EditorClient) {
  const textOf = async (blob?: string | null) => (blob ? (await client.call('text', { blob })).text : '');
  const [from, to] = [await textOf(old?.blob), await textOf(now?.blob)];
  const name = pathFrom(root, file);
  const patch =
    from !== null && to !== null && structuredPatch('', '', from, to, '', '', { context: 3, timeout: 2000 });
  const hunks = patch
    ? formatPatch(patch, OMIT_HEADERS).split(/\r?\n/).filter(Boolean)
    : ['(binary, or too large to show)'];
  return ['', `--- ${old ? name : '/dev/null'}`, `+++ ${now ? name : '/dev/null'}`, ...hunks];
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
function list({ changes, prompts }: UndoList, root: string, { json }: UndoFlags): void {
  if (changes.length === 0 && !json) remark(`There is nothing to undo in ${root}.`);
  for (const [index, { id, at, command, prompt, isUndo, delta }] of changes.entries()) {
    const changed = delta.files.length > 0 ? delta.files : (delta.folders ?? []);
    const inOrder = changed.toSorted((one, other) => Number(one.writer === 'build') - Number(other.writer === 'build'));
    const files = [...new Set(inOrder.map((file) => pathFrom(root, file.path)))];
    const names = delta.refs.filter(isUndoable).map(nameOf);
    const [refs, staged] = [names.filter((name) => !isStaged(name)), names.filter(isStaged)];
    if (json) {
      printJson({ id, time: new Date(at).toISOString(), command: command ?? null, isUndo, files, refs });
      continue;
    }
    if (prompts.has(prompt) && prompt !== changes[index - 1]?.prompt) print(`> ${prompts.get(prompt)}`);
    const what = `${isUndo ? 'undo of ' : ''}${listed([...files, ...refs, ...staged])}`;
    print(`${timeOf(at)}  ${id}  ${what}${command ? `  (${excerpt(command, 60)})` : ''}`);
  }
}
