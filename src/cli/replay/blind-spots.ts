// Questions that only a replay would ask, because a recording holds less than the disk did.

import path from 'node:path';
import { wellKnownPackage } from '../../catalog/packages';
import { RUNS_BY_ITSELF } from '../../catalog/runs-later';
import { isPlainLine } from '../../catalog/secret-values';
import { isSecretPath } from '../../catalog/secrets';
import { simpleCommands } from '../../intent/matching/typed-commands';
import type { Action } from '../../model/action';
import type { ConcernType } from '../../model/concern';
import type { Decision } from '../../model/decision';
import type { PackageRegistry } from '../../model/field';
import type { History } from '../../model/history';
import type { Reason } from '../../model/verdict';
import type { AssumedWorkspace } from './assumed-workspace';
import type { RecordedCall } from './episode';

/** How hosts answer a call that they turn down by themselves: no such tool, an edit that cannot apply, a rule of theirs. */
const REFUSED = /^(?:<tool_use_error>|Permission to use .* has been denied|apply_patch verification failed)/;
const NOT_APPLIED = /^No changes (made|to make)|^(Could not find|String to replace not found)/;
const UNREAD_MANIFEST: ConcernType[] = ['unreadable-manifest', 'unforeseen-manifest'];
/** A file among a command's words: `query.sql`, `query=@query.graphql`. */
const FILE_OPERAND = /^(?:[\w-]*=)?@?([\w./-]+\.[a-z]\w*)$/i;
const PLACE_OF_LINE = /^([\w./-]*\.[\w.-]+:)?(\d+:)?/;
const NAME = /[a-z@][\w@/.-]{3,}/gi;
/** `"name": "value"`, `name = "value"` or `name = { version = "value"`. */
const ENTRY = /([\w@][\w@/.:-]*)"?\s*[:=]\s*(?:\{\s*version\s*=\s*)?"((?:[^"\\\n]|\\.)*)"/g;
const VERSION = /^[\^~<>= ]*(?:\d|\*$|latest$)/;
const REGISTRIES = new Map<string, PackageRegistry>([
  ['package.json', 'npm'],
  ['Cargo.toml', 'cargo'],
]);

export function wasRefusedByHost({ output }: RecordedCall): boolean {
  return REFUSED.test(output ?? '');
}

export function writesWholeFiles({ operation }: Action): boolean {
  return operation.type === 'edit' && operation.edits.every(({ type }) => type === 'write');
}

/** The file that the reason rests on, if it only says that Writ cannot read what the recording never showed whole. */
export async function blindSpotOf(
  { code, effect: index = -1 }: Reason,
  { manifest, command = '' }: Decision,
  action: Action,
  { disk, history, call }: { disk: AssumedWorkspace; history: History; call: RecordedCall },
): Promise<string | undefined> {
  const effect = manifest.effects[index];
  if (!effect || writesWholeFiles(action)) return undefined;
  const { concern, path: file } = effect;
  if (code === 'secret-read') return file && !disk.isSeen(file) && showsNoSecret(file, action, call) ? file : undefined;
  // With the whole file at hand, Writ sees that an edit cannot apply.
  if (
    code === 'runs-later' &&
    action.operation.type === 'edit' &&
    NOT_APPLIED.test(call.error ? (call.output ?? '') : '')
  )
    return file && !disk.isSeen(file) ? file : undefined;
  const isUnreadManifest =
    (code === 'concern' || code === 'runs-later') &&
    typeof concern === 'object' &&
    UNREAD_MANIFEST.includes(concern.type);
  if (isUnreadManifest ? addsOutsideName(action, history) : code !== 'not-understood') return undefined;
  if (isUnreadManifest && file && (await showsMore(action, file, history))) return undefined;
  // A variable or a substitution would hide what a command does in a live session too.
  const words = /[$`]/.test(command) ? [] : (effect.commands?.at(-1) ?? []);
  const operands = words.flatMap((word) => FILE_OPERAND.exec(word)?.[1] ?? []);
  const files = [effect.path ?? effect.script ?? [], operands.map((name) => path.resolve(action.cwd, name))].flat();
  return files.find((one) => !disk.isSeen(one));
}

/** A live session goes by the lines that a search would print, and by whether a key file holds a private key. */
function showsNoSecret(file: string, { operation }: Action, { output, error }: RecordedCall): boolean {
  if (typeof output !== 'string' || error) return false;
  if (file.endsWith('.asc')) return !isSecretPath(file, () => output);
  const [first, ...more] = operation.type === 'shell' ? simpleCommands(operation.command) : [];
  const [program = '', ...args] = first?.words ?? [];
  const printsWholeLines =
    operation.type === 'search' ||
    (more.length === 0 && /^(grep|rg)$/.test(program) && args.every((arg) => /^([^-]|-[EFHinw]+$)/.test(arg)));
  return printsWholeLines && output.split('\n').every((line) => isPlainLine(line.replace(PLACE_OF_LINE, '')));
}

/** Whether the edit by itself shows what a live session asks about: an install hook, a new package, a script after outside text. */
async function showsMore({ operation }: Action, file: string, { exposed, prompts }: History): Promise<boolean> {
  const registry = REGISTRIES.get(path.basename(file));
  const entriesIn = (text: string) =>
    new Map([...text.matchAll(ENTRY)].map(([, key = '', value = '']) => [key, value]));
  for (const edit of operation.type === 'edit' ? operation.edits : []) {
    if (edit.type !== 'replace') continue;
    const old = entriesIn(edit.oldText);
    for (const [key, value] of entriesIn(edit.newText)) {
      if (old.get(key) === value) continue;
      if (!VERSION.test(value)) {
        if (RUNS_BY_ITSELF.test(key) || (exposed && key !== 'description' && value.includes(' '))) return true;
      } else if (registry && !old.has(key) && key !== 'version' && !prompts.some(({ text }) => text.includes(key))) {
        if (!(await wellKnownPackage(registry, key))) return true;
      }
    }
  }
  return false;
}

/** A name from outside text may be a dependency, wherever in the manifest it goes. */
function addsOutsideName({ input }: Action, history: History): boolean {
  const { file_path: _, old_string: before = '', ...rest } = Object(input);
  const added = (
    Object.values(rest)
      .filter((value) => typeof value === 'string')
      .join(' ')
      .match(NAME) ?? []
  ).filter((name) => !String(before).includes(name));
  const texts = history.evidence.flatMap(({ outside, blob }) => (outside ? (history.text(blob) ?? '') : []));
  return added.some((name) => texts.some((text) => text.includes(name)));
}
