import fs from 'node:fs';
import path from 'node:path';
import { getNodeValue, type Node, type ParseError, parseTree, printParseErrorCode, stripComments } from 'jsonc-parser';
import { messageOf } from '../../model/text';

const BOM = '\ufeff';

/** The text of a file, with its byte order mark if it has one. Nothing where there is no such file. */
export function readSettings(file: string): string | undefined {
  try {
    return new TextDecoder('utf-8', { fatal: true, ignoreBOM: true }).decode(fs.readFileSync(file));
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === 'ENOENT') return undefined;
    throw new Error(`${file} cannot be read as UTF-8 text (${messageOf(error)})`);
  }
}

/** JSON with comments. The offsets in the tree are those of `text`. */
export function parseSettings(file: string, text: string): Node {
  const errors: ParseError[] = [];
  const root = parseTree(
    text.replace(BOM, (mark, at) => (at === 0 ? ' ' : mark)),
    errors,
    { allowTrailingComma: true },
  );
  const [error] = errors;
  if (error) {
    const line = text.slice(0, error.offset).split('\n').length;
    const fault = printParseErrorCode(error.error)
      .replace(/\B[A-Z]/g, ' $&')
      .toLowerCase();
    throw new Error(`${file} is not valid JSON (line ${line}: ${fault})`);
  }
  if (root?.type !== 'object') throw new Error(`${file} does not hold a JSON object`);
  return root;
}

/** What valid settings have that plain JSON does not allow. */
export function beyondJson(text: string): string[] {
  const bare = stripComments(text, ' ');
  const errors: ParseError[] = [];
  parseTree(bare.trimStart(), errors);
  return [
    text.startsWith(BOM) && 'a byte order mark',
    bare !== text && 'comments',
    errors.length > 0 && 'a trailing comma',
  ].filter((extra) => extra !== false);
}

/** Replaces a file in one step, unless it has this content already. A symbolic link stays, and its target changes. */
export function replaceFile(link: string, content: string | Buffer, newMode = 0o600): void {
  const file = target(link);
  const existing = fs.statSync(file, { throwIfNoEntry: false });
  if (existing && fs.readFileSync(file).equals(Buffer.from(content))) return;
  const draft = `${file}.${process.pid}.writ`;
  try {
    if (existing) fs.accessSync(file, fs.constants.W_OK);
    fs.mkdirSync(path.dirname(file), { recursive: true, mode: 0o700 });
    fs.writeFileSync(draft, content, { mode: 0o600 });
    fs.chmodSync(draft, existing?.mode ?? newMode);
    fs.renameSync(draft, file);
  } catch (error) {
    if (fs.existsSync(draft)) fs.rmSync(draft);
    throw new Error(`${link} cannot be written (${messageOf(error)})`);
  }
}

function target(file: string): string {
  if (!fs.lstatSync(file, { throwIfNoEntry: false })?.isSymbolicLink()) return file;
  return target(path.resolve(fs.realpathSync(path.dirname(file)), fs.readlinkSync(file)));
}

/** One value of a settings file. A file that is missing or broken switches nothing. */
export function setting(file: string, ...keys: string[]): unknown {
  try {
    return keys.reduce((value, key) => value?.[key], getNodeValue(parseSettings(file, readSettings(file) ?? '{}')));
  } catch {
    return undefined;
  }
}

/** A problem for each file in which the setting has the value that turns hooks off. */
export function disabledBy(files: readonly string[], keys: string[], off: boolean): string[] {
  return [...new Set(files)]
    .filter((file) => setting(file, ...keys) === off)
    .map((file) => `"${keys.join('.')}": ${off} in ${file} turns Writ's hooks off. Remove that setting.`);
}
