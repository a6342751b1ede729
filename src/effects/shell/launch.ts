import path from 'node:path';
import { LOADS_PROJECT_CODE, PROGRAM_NEEDS, STARTS_WITH_PROJECT_CODE } from '../../catalog/programs';
import type { Effect } from '../../model/effect';
import { excerpt } from '../../model/text';
import { wordSet } from '../../model/words';
import { type Data, literal, originsOf, unresolved } from '../data';
import type { Prediction } from '../prediction';
import { reportResets } from '../programs/databases/resets';
import type { LaunchOptions, ProgramCall, ProgramResult, ScriptContext } from '../programs/program';
import { programNamed } from '../programs/registry';
import { followHooks } from './code-variables';
import { interpreterOf, isDownload, isOwnScript, isReadable, readScript, reportUnreadable } from './script-files';
import { dependsOnFolder } from './unknown-folder';
import { runUnlisted } from './unlisted-programs';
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
): Promise<ProgramResult & { stdout: Data }> {
  const { prediction } = walk;
  const [command, ...args] = words;
  if (!command) return { status: 'ok', stdout: literal('') };
  walk.step();
  const located = locateProgram(prediction, command, process);
  const outputs: (Data | undefined)[] = args.map((word) => word.content);
  const { input } = process.stdin;
  const call = callOf(walk, located.name ?? command.text, args, process, outputs);
  const { cause } = prediction.disk;
  const isStep = (cause.commands?.length ?? 0) > 1 && !walk.machine && !cause.needs?.includes('machine');
  const hasVariables = [...process.env.keys()].some((name) => name !== 'npm_lifecycle_event');
  const isPlain = words.every(({ known }) => known) && !input && !process.folderUnknown && !hasVariables;
  prediction.disk.cause = { ...cause, startsIn: isStep && isPlain ? process.cwd : undefined };
  const need = PROGRAM_NEEDS.get(call.name);
  if (need) prediction.needs(need);
  await followHooks(walk, call);

  const settled = prediction.settled && !process.folderUnknown;
  const { result, effects, read } = await prediction.watch(async () => {
    if (walk.machine) return walk.machine.run(call, programNamed(call.name), !located.file);
    if (!process.folderUnknown || !dependsOnFolder(call)) return run(call, command, located);
    prediction.unknown(`run ${excerpt(call.name)} in a folder that is known only when it runs`);
    return {};
  });
  await reportResets(call, effects);
  const runsCode = effects.some(({ kind }) => kind === 'code.run');
  if (!runsCode && !walk.machine && loadsProjectCode(call, command, effects))
    prediction.report({ kind: 'code.run', summary: `run the project's code with ${call.name}`, target: call.name });
  if (process.folderUnknown) prediction.inexact('the folder is not known');
  const stdout = result.stdout ?? unresolved('', [...originsOf(input, ...outputs), ...read]);
  return {
    status: settled ? result.status : undefined,
    proof: result.proof,
    stdout: process.folderUnknown ? unresolved('', stdout.origins) : stdout,
  };
}

/** Whether a program whose work is something else runs the project's code on the way. */
function loadsProjectCode(
  { name, args, cwd, prediction: { disk } }: ProgramCall,
  word: Data,
  effects: readonly Effect[],
): boolean {
  if (effects.some(({ kind }) => kind !== 'file.read')) return LOADS_PROJECT_CODE.includes(name);
  if (INSTALLED.test(`/${word.text}`)) return true;
  if (/^python[\d.]*$/.test(name)) {
    // `-m` looks for every module in the current folder first.
    const at = args.findIndex(({ text }) => /^-[a-zA-Z]*m$/.test(text));
    const [module] = args[at + 1]?.text.split('.') ?? [];
    return at >= 0 && disk.list(cwd).some((file) => file.endsWith('.py') || file === module);
  }
  // Yarn hands over to the release that the project holds.
  if (name === 'yarn') return disk.entry(path.join(cwd, '.yarn/releases')) !== undefined;
  return STARTS_WITH_PROJECT_CODE.includes(name);
}

function callOf(
  walk: Walk,
  name: string,
  args: readonly Data[],
  process: Process,
  outputs: (Data | undefined)[],
): ProgramCall {
  const { prediction } = walk;
  const { input, unseen } = process.stdin;
  const child = ({
    cwd = process.cwd,
    env = new Map(),
    stdin,
    machine,
  }: LaunchOptions & ScriptContext = {}): Process => ({
    ...process,
    cwd,
    env: new Map([...(machine ? [] : process.env), ...env]),
    folderUnknown: process.folderUnknown && !machine,
    stdin: stdin ? { input: stdin } : process.stdin,
  });
  const followed = async (steps: () => Promise<ProgramResult>) => {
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
      const steps = () => walk.startShell(walk.on(how.machine), source, child(how), how);
      return followed(() => (how.file ? walk.inScript(how.file, how.args ?? [], steps) : steps()));
    },
  };
}

async function run(call: ProgramCall, command: Data, { name, file, isNew }: FoundProgram): Promise<ProgramResult> {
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
  if (!file || !code || launcher) return program ? program(call) : runUnlisted(call, file);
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
  if (built) return runUnlisted(call, file);
  reportUnreadable(prediction, code, 'shell');
  return {};
}

/** Where package managers put the programs that they install in a project. */
const INSTALLED = /[\\/](node_modules|\.?venv[\w.-]*|\.?env|\.tox|vendor)[\\/]/;

export interface FoundProgram {
  /** What the tables know it by. Nothing where the word is not known that far. */
  name?: string;
  /** The file, where it is not an installed program, so that what it holds decides what it does. */
  file?: string;
  /** The file lies among installed programs, and an agent made it, as a rule by installing. */
  isNew?: boolean;
}

function locateProgram(prediction: Prediction, command: Data, { cwd, env, folderUnknown }: Process): FoundProgram {
  if (!command.known)
    return { name: /\/([\w.+-]+)$/.exec(command.text)?.[1]?.replace(/.*\.(ba|z)?sh$/, '') || undefined };
  const { disk } = prediction;
  const name = nameOf(command.text, prediction);
  const byPath = /[\\/]/.test(command.text);
  if (byPath && folderUnknown && !path.isAbsolute(command.text)) return {};
  const folders = byPath ? [] : (env.get('PATH')?.text.split(':') ?? []).filter((folder) => !folder.includes('$'));
  const spelled = byPath
    ? disk.resolve(cwd, command.text, false)
    : folders
        .map((folder) => disk.resolve(cwd, path.join(folder, command.text), false))
        .find((file) => disk.entry(file));
  if (!spelled) return { name };

  const file = disk.resolve('/', spelled);
  const entry = disk.entry(file);
  // A copy of a program, or a link to it, is that program under whatever name.
  const source = entry?.type === 'file' && entry.content.from === 'disk' ? entry.content.path : undefined;
  const installed = (at: string) =>
    INSTALLED.test(at) || (prediction.zone(at) === 'elsewhere' && /[\\/]s?bin[\\/]/.test(at));
  if (entry && (!source || prediction.context.history.changedSinceStart(source)))
    return { name, file, isNew: installed(spelled) };
  if (installed(spelled) && disk.real.entry(spelled)) return { name };
  if (source && installed(source)) return { name: nameOf(source, prediction) };
  return installed(file) ? { name } : { name, file };
}

function nameOf(file: string, prediction: Prediction): string {
  const name = path.win32.basename(file);
  const foldsCase = prediction.context.workspace.platform !== 'linux' || /\.exe$/i.test(name);
  return foldsCase ? name.toLowerCase().replace(/\.(exe|cmd)$/, '') : name;
}
