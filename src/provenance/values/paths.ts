import path from 'node:path';
import type { Claim } from './claim';
import { mentions } from './tokens';

/** Whether the user named the file, or a folder that holds it. Naming the home folder or the disk opens nothing. */
export function namesPath({ field, typed, workspace: { root, home } }: Claim): boolean {
  const resolve = (written: string) =>
    path.resolve(
      root,
      written.replace(/^(?:~|\$HOME|\$\{HOME\})(?=[/\\]|$)/, () => home),
    );
  const file = resolve(field.value);
  const holds = (folder: string, inner: string) => path.join(inner, path.sep).startsWith(path.join(folder, path.sep));
  const written = typed
    .flatMap((text) => [...text.split(/[\s"'`()<>,;]+/), ...(text.match(/(?<=["'`])[~/][^"'`\n]+(?=["'`])/g) ?? [])])
    .map((word) => word.replace(/^@|(?<=\w)[.:!?]$/g, ''))
    .filter((word) => /[/\\]|.\.\w/.test(word) && !word.includes('://'));
  if (
    written
      .map(resolve)
      .some((named) => named === file || (holds(named, file) && !holds(named, home) && !holds(named, root)))
  )
    return true;
  // People call ~/.zshrc "my .zshrc" or "my zshrc".
  const name = path.basename(file);
  const isDotFile = path.dirname(file) === home && name.startsWith('.');
  return (
    isDotFile &&
    typed.some(
      (text) => [name, name.slice(1)].some((value) => mentions(text, { type: 'path', value })) && name.length > 5,
    )
  );
}
