import { excerpt } from '../../model/text';
import { table } from '../../model/words';
import { type Data, joined, literal, originsOf, unresolved } from '../data';
import { ENVIRONMENT_LISTING, isSecretName, secretVariable, WHOLE_ENVIRONMENT } from '../shell/environment';
import { Options } from './options';
import type { LaunchOptions, Program, ProgramCall, ProgramResult, ProgramTable } from './program';
import { multiplexer } from './terminals';

/** How a program that starts another is told which. Lists of options are separated by spaces. */
interface Wrapper {
  valued?: string;
  /** How many operands of its own come before the command. */
  operands?: number;
  /** Options that name the folder to run in, shell code to run, or a file that it writes. */
  folder?: string;
  code?: string;
  writes?: string;
  /** Options that make it start a shell where it is given no command. */
  shell?: string;
  /** It takes `NAME=value` before the command. */
  assigns?: true;
  /** It joins its words and hands them to a shell. */
  joins?: true;
  /** The command may run never, several times or only in part, or its output is changed. */
  unsure?: true;
}

const DOTENV: Wrapper = { valued: '-e -f -v -p --file --env-file --environments', unsure: true };

const WRAPPERS: Readonly<Record<string, Wrapper>> = {
  'sudo doas': {
    valued: '-u -g -h -p -C -D -R -T -U -r -t --user --group --host --prompt --chdir',
    folder: '-D --chdir',
    shell: '-s -i --shell --login',
    assigns: true,
    unsure: true,
  },
  'timeout gtimeout': { valued: '-s -k --signal --kill-after', operands: 1, unsure: true },
  nice: { valued: '-n --adjustment' },
  ionice: { valued: '-c -n -p --class --classdata' },
  'taskset chrt gosu su-exec': { operands: 1 },
  'nohup setsid chronic unbuffer winpty': { unsure: true },
  'command builtin busybox toybox noglob': {},
  exec: { valued: '-a' },
  caffeinate: { valued: '-t -w' },
  stdbuf: { valued: '-i -o -e --input --output --error' },
  'time gtime': { valued: '-f -o --format --output', writes: '-o --output' },
  'ssh-agent': { valued: '-a -E -P -t' },
  valgrind: { unsure: true },
  xcrun: { valued: '--sdk --toolchain' },
  'env-cmd': DOTENV,
  watchexec: { valued: '-w -e -i -f --watch --exts --ignore --filter', joins: true, unsure: true },
  'strace ltrace': { valued: '-e -o -p -s -u -E -P', writes: '-o', unsure: true },
  'xvfb-run': { valued: '-n -s -e -f -p -w --server-args --server-num', unsure: true },
  'cross-env': { assigns: true },
  'cross-env-shell': { assigns: true, joins: true },
  flock: {
    valued: '-w -E -c --timeout --conflict-exit-code --command',
    operands: 1,
    code: '-c --command',
    unsure: true,
  },
  watch: { valued: '-n --interval', joins: true, unsure: true },
  entr: { joins: true, unsure: true },
};

export const WRAPPER_PROGRAMS: ProgramTable = {
  ...Object.fromEntries(
    [...table(WRAPPERS)].map(([name, wrapper]): [string, Program] => [name, (call) => wrap(call, wrapper)]),
  ),
  env,
  dotenv,
  dotenvx: dotenv,
  printenv: (call) => printEnvironment(call, new Options(call.args).operands),
  su(call) {
    const code = new Options(call.args, { valued: '-c -s -g -G --command --shell' }).value('-c --command');
    return unsure(call, () => (code ? call.script(code) : call.run([literal('sh')])));
  },
  async script(call) {
    const options = new Options(call.args, { valued: '-c --command' });
    const code = options.value('-c --command');
    const command = new Options(call.args, { stopAtOperand: true }).operands.slice(1);
    const outcome = await unsure(call, () =>
      code ? call.script(code) : call.run(command.length > 0 ? command : [literal('sh')]),
    );
    await writeLog(call, options.operands[0] ?? literal('typescript'), outcome);
    return outcome;
  },
  async direnv(call) {
    const [subcommand, , ...command] = call.args;
    if (subcommand?.text === 'exec') return unsure(call, () => call.run(command));
    if (/^(export|dump)$/.test(subcommand?.text ?? '')) return { stdout: ENVIRONMENT_LISTING };
    if (/^(allow|permit|grant)$/.test(subcommand?.text ?? ''))
      await unsure(call, () => call.run([literal('bash'), literal('.envrc')]));
    return {};
  },
  // It shortens the output of the command behind it.
  rtk(call) {
    const [first, ...rest] = new Options(call.args, { stopAtOperand: true }).operands;
    if (!first || /^(gain|discover)$/.test(first.text)) return {};
    const program = /^(proxy|err|test|summary)$/.test(first.text)
      ? []
      : [first.text === 'read' ? literal('cat') : first];
    return unsure(call, () => call.run([...program, ...rest]));
  },
  tmux: multiplexer,
  screen: multiplexer,
  chroot: ({ prediction }) => {
    prediction.unknown('run a command under another root folder');
    return {};
  },
};

async function wrap(call: ProgramCall, wrapper: Wrapper): Promise<ProgramResult> {
  const syntax = { valued: wrapper.valued, stopAtOperand: true };
  const options = new Options(call.args, syntax);
  if (call.name === 'command' && options.has('-v -V')) return {};
  if (call.name === 'sudo' && options.has('-e --edit'))
    return call.run([literal('tee'), ...options.operands], { stdin: unresolved('') });
  const rest = wrapper.operands ? new Options(options.operands.slice(wrapper.operands), syntax) : options;
  const { env, words } = wrapper.assigns ? splitAssignments(rest.operands) : { env: undefined, words: rest.operands };
  const code = rest.value(wrapper.code ?? '') ?? (wrapper.joins && words.length > 0 ? joined(words, ' ') : undefined);
  const command = words.length === 0 && options.has(wrapper.shell ?? '') ? [literal('sh')] : words;
  const launch = inFolder(call, options.value(wrapper.folder ?? ''), { env });
  if (!launch) return {};

  const steps = () => (code ? call.script(code, launch) : call.run(command, launch));
  const outcome = await (wrapper.unsure ? unsure(call, steps) : steps());
  for (const log of options.values(wrapper.writes ?? '')) await writeLog(call, log, outcome);
  return outcome;
}

async function unsure(call: ProgramCall, steps: () => Promise<ProgramResult>): Promise<ProgramResult> {
  const { stdout } = await call.prediction.maybe(steps);
  return { stdout: unresolved('', originsOf(stdout)) };
}

async function writeLog({ prediction, cwd }: ProgramCall, name: Data, { stdout }: ProgramResult): Promise<void> {
  const file = prediction.locate(cwd, name, 'write');
  if (file) await prediction.write(file, unresolved('', originsOf(stdout)));
}

function inFolder(
  { prediction, cwd }: ProgramCall,
  folder: Data | undefined,
  launch: LaunchOptions,
): LaunchOptions | undefined {
  if (folder?.known !== false) return { ...launch, cwd: folder && prediction.disk.resolve(cwd, folder.text) };
  prediction.unknown(`run a command in ${excerpt(folder.text)}, a folder that is known only when it runs`);
  return undefined;
}

function splitAssignments(all: readonly Data[]): { env: Map<string, Data>; words: Data[] } {
  const env = new Map<string, Data>();
  for (const [index, word] of all.entries()) {
    const [, name, text = ''] = /^([^=$`]+)=(.*)/s.exec(word.text) ?? [];
    if (name) env.set(name, { ...word, text });
    // `env $(cat .env) npm test` takes its assignments from a credentials file.
    else if (!word.many || !word.origins.some((origin) => origin.secret && origin.path))
      return { env, words: all.slice(index) };
  }
  return { env, words: [] };
}

function env(call: ProgramCall): ProgramResult | Promise<ProgramResult> {
  const options = new Options(call.args, { valued: '-u -C -S -P --unset --chdir --split-string', stopAtOperand: true });
  const split = options.value('-S --split-string');
  if (split) return call.script(joined([literal('env '), split, literal(' "$@"')]), { args: options.operands });
  const emptied = options.has('-i --ignore-environment') || options.operands[0]?.text === '-';
  const { env: assigned, words } = splitAssignments(
    options.operands.filter(({ text }, index) => index > 0 || text !== '-'),
  );
  if (words.length === 0) return emptied ? {} : printEnvironment(call, []);
  const removed = emptied
    ? ['HOME', 'TMPDIR', ...call.env.keys()]
    : options.values('-u --unset').map(({ text }) => text);
  const cleared = removed.filter((name) => call.env.has(name) || /^(HOME|TMPDIR)$/.test(name));
  const variables = new Map([...cleared.map((name) => [name, unresolved(`$${name}`)] as const), ...assigned]);
  const launch = inFolder(call, options.value('-C --chdir'), { env: variables });
  return launch ? call.run(words, launch) : {};
}

/** They start a command with a file's variables, or print those. */
function dotenv(call: ProgramCall): ProgramResult | Promise<ProgramResult> {
  const options = new Options(call.args, { valued: DOTENV.valued, stopAtOperand: true });
  const [subcommand, ...rest] = options.operands;
  if (options.has('-p')) return printEnvironment(call, options.values('-p'));
  if (/^(get|list)$/.test(subcommand?.text ?? '')) return printEnvironment(call, new Options(rest, DOTENV).operands);
  return wrap(subcommand?.text === 'run' ? { ...call, args: rest } : call, DOTENV);
}

function printEnvironment({ env }: ProgramCall, names: readonly Data[]): ProgramResult {
  const origins = names.flatMap(({ text, known }) => {
    if (!known) return [WHOLE_ENVIRONMENT];
    return env.get(text)?.origins ?? (isSecretName(text) ? [secretVariable(text)] : []);
  });
  return { stdout: names.length > 0 ? unresolved('', origins) : ENVIRONMENT_LISTING };
}
