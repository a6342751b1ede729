import { excerpt } from '../../model/text';
import { wordSet } from '../../model/words';
import { type Data, literal, originsOf, unresolved } from '../data';
import type { Call, Launch, Outcome } from '../programs/program';
import { programNamed } from '../programs/registry';
import { dependsOnFolder } from './adrift';
import { followHooks } from './hooks';
import { type Located, locateProgram } from './locate-program';
import { interpreterOf, isOwnScript, readScript } from './script-files';
import { runUnfamiliar } from './unfamiliar';
import { isDownload, isReadable, reportUnreadable } from './unreadable';
import type { Process, Walk } from './walk';

/** Scripts that stand for a tool which the tables know better than its launcher tells. */
const LAUNCHERS = wordSet(
  'gradlew mvnw manage.py artisan console rails rake bundle writ writ.cjs writ-hook writ-confine',
);

/** Follows a program that is not built into the shell. */
export async function launch(
  walk: Walk,
  words: readonly Data[],
  process: Process,
): Promise<Outcome & { stdout: Data }> {
  const { prediction } = walk;
  const [command, ...args] = words;
  if (!command) return { status: 'ok', stdout: literal('') };
  walk.step();
  const located = locateProgram(prediction, command, process);
  const outputs: (Data | undefined)[] = args.map((word) => word.content);
  const { input } = process.stdin;
  const call = callOf(walk, located.name ?? command.text, args, process, outputs);
  await followHooks(walk, call);

  const settled = prediction.settled && !process.adrift;
  const { result, read } = await prediction.watch(async () => {
    if (!process.adrift || !dependsOnFolder(call)) return run(call, command, located);
    prediction.unknown(`run ${excerpt(call.name)} in a folder that is known only when it runs`);
    return {};
  });
  if (process.adrift) prediction.inexact('the folder is not known');
  const stdout = result.stdout ?? unresolved('', [...originsOf(input, ...outputs), ...read]);
  return {
    status: settled ? result.status : undefined,
    proof: result.proof,
    stdout: process.adrift ? unresolved('', stdout.origins) : stdout,
  };
}

function callOf(
  walk: Walk,
  name: string,
  args: readonly Data[],
  process: Process,
  outputs: (Data | undefined)[],
): Call {
  const { prediction } = walk;
  const { input, unseen } = process.stdin;
  const child = ({ cwd = process.cwd, env = new Map(), stdin }: Launch = {}): Process => ({
    ...process,
    cwd,
    env: new Map([...process.env, ...env]),
    stdin: stdin ? { input: stdin } : process.stdin,
  });
  const followed = async (steps: () => Promise<Outcome>) => {
    const outcome = await walk.nested(steps);
    outputs.push(outcome.stdout);
    return outcome;
  };
  return {
    name,
    args,
    get stdin() {
      // A program that looks at its input leaves an unknown rest to the next one.
      if (input?.text || input?.expand) process.stdin.input = unresolved('', input.origins);
      return input;
    },
    unseenInput: unseen,
    cwd: process.cwd,
    env: process.env,
    succeeded: process.succeeded,
    prediction,
    run(words, how) {
      const texts = words.map((word) => word.text);
      return followed(() => prediction.during(texts, () => launch(walk, words, child(how))));
    },
    script(source, how = {}) {
      const steps = () => walk.startShell(walk, source, child(how), how);
      return followed(() => (how.file ? walk.inScript(how.file, how.args ?? [], steps) : steps()));
    },
  };
}

async function run(call: Call, command: Data, { name, file, isNew }: Located): Promise<Outcome> {
  const { prediction } = call;
  if (name === undefined) {
    if (command.origins.some(isDownload)) reportUnreadable(prediction, command, 'shell');
    else prediction.unknown(`run ${excerpt(command.text)}, a program that is known only when it runs`, command.origins);
    // In `$SUDO rm …` the word may be empty, or a wrapper.
    if (programNamed(call.args[0]?.text ?? '')) await prediction.maybe(() => call.run(call.args));
    return {};
  }
  const program = programNamed(name);
  const { code } = file ? await readScript(prediction, file) : {};
  const launcher = file && LAUNCHERS.has(name) && program && isOwnScript(prediction, file);
  if (!file || !code || launcher) return program ? program(call) : runUnfamiliar(call, file);
  // `.venv/bin/pip` is pip, whatever else the file may do.
  if (isNew) await program?.(call);
  if (isReadable(code)) {
    const interpreter = interpreterOf(code.text) ?? [
      literal(/\.ps1$/i.test(file) ? 'pwsh' : /\.(bat|cmd)$/i.test(file) ? 'cmd' : 'bash'),
    ];
    const spelled = /[\\/]/.test(command.text) ? literal(command.text) : literal(file);
    return call.run([
      ...interpreter,
      ...(interpreter[0]?.text === 'cmd' ? [literal('/c')] : []),
      spelled,
      ...call.args,
    ]);
  }
  // What a compiler has just built is a local program like any other.
  const built = !/\.(ba|z)?sh$/.test(file) && code.origins.length <= 1 && !code.origins.some(({ url }) => url);
  if (built) return runUnfamiliar(call, file);
  reportUnreadable(prediction, code, 'shell');
  return {};
}
