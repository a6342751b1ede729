import path from 'node:path';
import picomatch from 'picomatch';
import { type CmdletCall, namesIn } from './parameters';
import type { Objects } from './powershell';

const BLOCK = /^\s*\$_\.(\w+)\s+(-\w+)\s+(?:@?\()?((?:['"][\w.*?-]+['"][\s,]*)+)\)?\s*$/;

/**
 * The files that `Where-Object` lets through, where it only compares their name or extension with plain strings.
 * After `Test-Path` all are kept: a file that is missing comes to no harm.
 */
export async function filesWhere({ shell, args, input = [] }: CmdletCall): Promise<Objects | undefined> {
  const block = args.length === 1 ? args[0]?.block : undefined;
  if (/^\s*Test-Path\s+\$_\s*$/i.test(shell.textOf(block))) return input;
  const objects = args.flatMap((argument) => argument.objects);
  const words = block
    ? BLOCK.exec(shell.textOf(block))
        ?.slice(1)
        .join(' ')
        .match(/[\w.*?-]+/g)
    : objects.map(({ text, known }) => (known ? text : ''));
  const [property = '', operator = '', ...values] = words ?? [];
  const isPlain = values.length > 0 && values.every((value) => /^[\w.*?][\w.*?-]*$/.test(value));
  if (!isPlain || !/^(name|extension) -(eq|like|in)$/i.test(`${property} ${operator}`)) return undefined;
  const files = await namesIn(shell, input);
  if (files.some(({ known }) => !known)) return undefined;
  const matches = picomatch(values, { dot: true, nocase: true });
  const partOf = /^name$/i.test(property) ? path.basename : (file: string) => /\.[^./]*$/.exec(file)?.[0] ?? '';
  return files.filter(({ text }) => matches(partOf(text)));
}
