import path from 'node:path';
import * as z from 'zod';
import type { FileEdit } from '../../model/action';
import type { Origin } from '../../model/origin';
import { wordSet } from '../../model/words';
import { predictEdits } from '../edit/edits';
import type { KnownServer, ToolCall } from './call';

const SERVER_NAMES = wordSet('filesystem fs files commander');
const Path = z.object({ path: z.string() });
const Replacements = z.array(z.object({ oldText: z.string(), newText: z.string() }));

/** The tools of the reference file-system server, as the edits that they make. */
const EDITS = new Map<string, z.ZodType<FileEdit[]>>([
  [
    'write_file',
    Path.extend({ content: z.string(), mode: z.literal('rewrite').optional() }).transform(({ path, content }) => [
      { type: 'write', path, content },
    ]),
  ],
  [
    'edit_file',
    Path.extend({ edits: Replacements, dryRun: z.boolean().optional() }).transform(({ path, edits, dryRun }) =>
      dryRun ? [] : edits.map((edit) => ({ type: 'replace', path, ...edit, all: false })),
    ),
  ],
  ['create_directory', Path.transform(({ path }) => [{ type: 'directory', path }])],
]);
const Move = z.object({ source: z.string(), destination: z.string() });
const READS = wordSet('read_file read_text_file read_media_file read_multiple_files');
const LISTS = wordSet(
  'list_directory list_directory_with_sizes directory_tree search_files get_file_info list_allowed_directories',
);

/** A file-system server changes the same disk as any other tool, and gets the same answers. */
export const fileSystemServer: KnownServer = async (call) => {
  const { prediction, name, input, fullName, words } = call;
  if (!fullName.slice(0, -words.length).some((word) => SERVER_NAMES.has(word))) return false;
  const { root } = prediction.context.workspace;
  const edits = EDITS.get(name)?.safeParse(input).data;
  const move = name === 'move_file' ? Move.safeParse(input).data : undefined;
  if (edits) await predictEdits(prediction, edits, root, 'extension');
  else if (move)
    prediction.disk.move(prediction.toolPath(root, move.source), prediction.toolPath(root, move.destination));
  else if (READS.has(name)) prediction.shows(pathsOf(call).flatMap((file) => prediction.open(file)));
  else return LISTS.has(name);
  return true;
};

/** The paths on this machine that a call's inputs may mean. */
export function pathsOf({ inputs, prediction }: ToolCall): string[] {
  return inputs
    .filter(
      ({ name, value }) =>
        /path|file|attachment|dir|folder/i.test(name) &&
        !/id$/i.test(name) &&
        value.length < 1000 &&
        !value.includes('\n'),
    )
    .map(({ value }) => prediction.toolPath(prediction.context.workspace.root, value.replace(/^file:\/\//, '')));
}

/** What the local files that a call names hold. A server may read any of them. */
export function namedFiles(call: ToolCall): Origin[] {
  const { prediction } = call;
  return pathsOf(call)
    .filter((file) => path.isAbsolute(file) && prediction.disk.entry(file)?.type === 'file')
    .flatMap((file) => prediction.open(file));
}
