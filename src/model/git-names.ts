// Paths as git names them: from the top of the work tree, with forward slashes.

/** The folders around a path, from the top (the empty name) down. */
export function foldersOf(name: string): string[] {
  const folders = [''];
  for (let end = name.indexOf('/'); end >= 0; end = name.indexOf('/', end + 1)) folders.push(name.slice(0, end));
  return folders;
}

/** The folder that holds a path. */
export function parentOf(name: string): string {
  return name.slice(0, Math.max(0, name.lastIndexOf('/')));
}

/** Git lists a folder that it does not look into with a slash at its end. */
export function withoutSlash(name: string): string {
  return name.endsWith('/') ? name.slice(0, -1) : name;
}

export function isAtOrBelow(names: ReadonlySet<string>, name: string): boolean {
  return names.size > 0 && (names.has(name) || foldersOf(name).some((folder) => names.has(folder)));
}
