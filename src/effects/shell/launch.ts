import path from 'node:path';
import { excerpt } from '../../model/text';
import { type Data, originsOf, unresolved } from '../data';
import type { Call, Launch, Outcome } from '../programs/program';
import { programNamed } from '../programs/registry';
import type { Process, Walk } from './walk';

/** Follows a program that is not built into the shell. */
export async function launch(
  walk: Walk,
  words: readonly Data[],
  process: Process,
): Promise<Outcome & { stdout: Data }> {
  const { prediction } = walk;
  const [command = unresolved(''), ...args] = words;
  const { input } = process.stdin;
  const inner: (Data | undefined)[] = [];
  const child = ({ cwd, env = new Map(), stdin }: Launch = {}): Process => ({
    ...process,
    cwd: cwd ?? process.cwd,
    env: new Map([...process.env, ...env]),
    stdin: stdin ? { input: stdin } : process.stdin,
  });
  const noted = (outcome: Outcome) => {
    inner.push(outcome.stdout);
    return outcome;
  };
  const call: Call = {
    name: path.basename(command.text).replace(/\.exe$/i, ''),
    args,
    stdin: input,
    cwd: process.cwd,
    env: process.env,
    prediction,
    run: async (started, how) =>
      noted(
        await walk.nested(() =>
          prediction.during(
            started.map((word) => word.text),
            () => launch(walk, started, child(how)),
          ),
        ),
      ),
    script: async (source, how = {}) => noted(await walk.startShell(walk, source, child(how), how)),
  };
  walk.step();
  const program = command.known ? programNamed(call.name) : undefined;
  if (!program) prediction.unknown(`run ${excerpt(command.text)}`);
  const certain = walk.certain && !process.lost;
  const result: Outcome = (await program?.(call)) ?? {};
  return {
    status: certain ? result.status : undefined,
    stdout: result.stdout ?? unresolved('', originsOf(input, ...inner, ...args.map((word) => word.content))),
  };
}
