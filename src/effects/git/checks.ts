import path from 'node:path';
import type { GitStep } from './step';

/** These hooks are where a project runs its tests, and so whatever code an agent has written. */
export async function reportChecks({ prediction, options }: GitStep, hook: string): Promise<void> {
  const name = path.basename(hook);
  if (!/^pre-(commit|push)$/.test(name) || options.has('--no-verify')) return;
  // Husky has a stub for every hook, which runs the file of that name in the folder above.
  const file = path.basename(path.dirname(hook)) === '_' ? path.resolve(hook, '../..', name) : hook;
  if (!prediction.disk.entry(file)) return;
  const commands = (await prediction.disk.readText(file))?.split('\n').filter((line) => /^\s*[^#\s]/.test(line));
  if (commands?.every((line) => /\bgit[ -]lfs\b/.test(line))) return;
  prediction.report({ kind: 'code.run', summary: `run the ${name} hook`, target: name });
}
