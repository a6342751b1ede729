import fs from 'node:fs';
import path from 'node:path';

/** What each source file imports, types included: other source files by their path below `src/`, packages by name. */
export function importsOfSource() {
  const files = fs.readdirSync('src', { recursive: true }).filter((file) => file.endsWith('.ts'));
  const names = new Set(files.map((file) => file.replaceAll(path.sep, '/')));
  const resolve = (file, specifier) => {
    const base = path.posix.join(path.posix.dirname(file), specifier);
    return specifier.startsWith('.')
      ? ([`${base}.ts`, `${base}/index.ts`].find((name) => names.has(name)) ?? base)
      : specifier;
  };
  const importsOf = (file) =>
    [
      ...fs
        .readFileSync(path.join('src', file), 'utf8')
        .matchAll(/(?:^(?:import|export)\b[^;']*\bfrom |\bimport\(|^import )'([^']+)'/gm),
    ].map(([, specifier]) => resolve(file, specifier));
  return new Map([...names].map((file) => [file, importsOf(file)]));
}

/** The groups of files in which each leads to every other by its imports. */
export function circlesIn(imports) {
  const reached = new Map();
  for (const file of imports.keys()) {
    const seen = new Set(imports.get(file));
    for (const next of seen) for (const further of imports.get(next) ?? []) seen.add(further);
    reached.set(file, seen);
  }
  const circles = [...reached].map(([file, seen]) => [...seen].filter((other) => reached.get(other)?.has(file)).sort());
  return [...new Map(circles.filter((circle) => circle.length > 0).map((circle) => [circle[0], circle])).values()];
}
