import path from 'node:path';

// Writ starts programs by their whole path. For a bare name, Windows looks in the current folder first, and an agent's
// PATH can hold "." or the project's node_modules. Either would run a file of the project.

/** Where an installed program may be, in the order of the PATH. */
export function programPaths(name: string, env: NodeJS.ProcessEnv = process.env): string[] {
  const file = process.platform === 'win32' && !path.extname(name) ? `${name}.exe` : name;
  return (env.PATH ?? '')
    .split(path.delimiter)
    .map((folder) => folder.replaceAll('"', ''))
    .filter((folder) => path.isAbsolute(folder) && !/[\\/]node_modules([\\/]|$)/.test(folder))
    .map((folder) => path.join(folder, file));
}

/** A program that is part of Windows. */
export const windowsProgram = (name: string) =>
  path.win32.join(process.env.SystemRoot ?? 'C:\\Windows', 'System32', name);

export const windowsPowerShell = () => windowsProgram('WindowsPowerShell\\v1.0\\powershell.exe');

/** From the `NAME=value` entries that a process was started with. */
export function variablesIn(entries: readonly string[]): Record<string, string> {
  return Object.fromEntries(entries.filter((entry) => entry.indexOf('=') > 0).map((entry) => entry.split(/=(.*)/s, 2)));
}
