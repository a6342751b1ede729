import path from 'node:path';
import { excerpt } from '../../model/text';
import { type Data, literal, unresolved } from '../data';
import { Options } from '../programs/options';
import type { ProgramCall } from '../programs/program';
import { hidesSettings, isInertCommand, namesCommand, normalKey } from './settings';

/** A git command line, with its global options and its environment taken into account. */
export interface GitInvocation {
  call: ProgramCall;
  /** The subcommand, and the words before and after it. */
  name: string;
  globals: readonly Data[];
  args: readonly Data[];
  /** The flags before the subcommand, but for the one that only names the folder. */
  flags: string[][];
  cwd: string;
  settings: ReadonlyMap<string, Data>;
  /** Why Writ cannot tell which repository, or which part of it, the command works on. */
  outOfSight?: string;
  /** Why the command may match other paths or refs than it seems to. */
  skewed?: string;
}

const VALUED = '-C -c --git-dir --work-tree --namespace --config-env --super-prefix --attr-source';
const HARMLESS = '-C -c --config-env --git-dir --work-tree -p --paginate -P --no-pager --no-optional-locks --no-advice';
const COMMAND_VARIABLES =
  /^(GIT_(SSH(_COMMAND)?|(SEQUENCE_)?EDITOR|PAGER|EXTERNAL_DIFF|ASKPASS|PROXY_COMMAND)|EDITOR|VISUAL|PAGER|SSH_ASKPASS)$/;
const SKEWING_VARIABLES =
  /^(GIT_(\w+_PATHSPECS|NAMESPACE|INDEX_FILE|OBJECT_DIRECTORY|COMMON_DIR)|HOME|XDG_CONFIG_HOME)$/;

/** Nothing where git would only print help, or where Writ has said that it cannot tell. */
export function readInvocation(call: ProgramCall): GitInvocation | undefined {
  const { prediction, env } = call;
  const options = new Options(call.args, { valued: VALUED, stopAtOperand: true });
  const [subcommand, ...args] = options.operands;
  if (!subcommand || options.has('-h --help -v --version')) return undefined;
  const settings = settingsOf(options, env);
  const hidden = hiddenSource(options, env, settings);
  if (hidden || !subcommand.known) {
    prediction.unknown(`run git with ${excerpt(hidden ?? subcommand.text)}, which Writ cannot see into`);
    return undefined;
  }

  const folders = options.values('-C');
  let cwd = folders.reduce((folder, { text }) => prediction.disk.resolve(folder, text), call.cwd);
  let outOfSight = folders.find((folder) => !folder.known)?.text;
  const gitFolder = options.value('--git-dir') ?? env.get('GIT_DIR');
  const workTree = options.value('--work-tree') ?? env.get('GIT_WORK_TREE');
  if (gitFolder || workTree) {
    const top = prediction.disk.resolve(cwd, workTree?.text ?? '.');
    const own = gitFolder ? prediction.disk.resolve(cwd, gitFolder.text) : path.join(cwd, '.git');
    if (own !== path.join(top, '.git')) outOfSight = 'a work tree apart from its git folder';
    else if (!cwd.startsWith(top + path.sep)) cwd = top;
  }
  const skewed = options.others(HARMLESS)[0] ?? [...env.keys()].find((name) => SKEWING_VARIABLES.test(name));
  if (options.has('--bare') || env.has('GIT_INDEX_FILE')) outOfSight = 'an index or a repository of its own';
  const globals = call.args.slice(0, -options.operands.length);
  return {
    call,
    name: subcommand.text,
    globals,
    args,
    flags: options.others('-C').map((flag) => [flag]),
    cwd,
    settings,
    outOfSight,
    skewed,
  };
}

/** Follows the commands that the line itself hands to git, as a pager, an editor or the like. */
export async function followHelpers({ call, settings, cwd }: GitInvocation): Promise<void> {
  const fromSettings = [...settings].filter(([key]) => namesCommand(key));
  const fromEnvironment = [...call.env].filter(([name]) => COMMAND_VARIABLES.test(name));
  // A git that a helper starts must not find the same helper again.
  const env = new Map(
    [...call.env].filter(([name]) => !COMMAND_VARIABLES.test(name) && !name.startsWith('GIT_CONFIG')),
  );
  for (const [, command] of [...fromSettings, ...fromEnvironment]) {
    if (command.known && (isInertCommand(command.text) || isPlainSsh(command.text))) continue;
    await call.prediction.maybe(() => call.script({ ...command, text: command.text.replace(/^!/, '') }, { cwd, env }));
  }
}

/** Ssh with a key, a port or options that start no command. */
function isPlainSsh(command: string): boolean {
  return (
    /^ssh( +(-[46Tqv]+|-[ip] *[\w~./-]+|-o *\w+=[\w~./-]+))* *$/.test(command) &&
    !/command|proxy|hostname|provider/i.test(command)
  );
}

function settingsOf(options: Options, env: ProgramCall['env']): Map<string, Data> {
  const settings = new Map<string, Data>();
  for (const [name, key] of env) {
    const value = env.get(name.replace(/^GIT_CONFIG_KEY_/, 'GIT_CONFIG_VALUE_'));
    if (name.startsWith('GIT_CONFIG_KEY_') && value) settings.set(normalKey(key.text), value);
  }
  for (const { name, value: word } of options.given) {
    const [key = '', text = 'true'] = word?.text.split(/=(.*)/s) ?? [];
    if (word && name === '-c') settings.set(normalKey(key), { ...word, text });
    if (name === '--config-env') settings.set(normalKey(key), env.get(text) ?? unresolved(`$${text}`));
  }
  return settings;
}

/** Something that can make any git command run any program. */
function hiddenSource(
  options: Options,
  env: ProgramCall['env'],
  settings: ReadonlyMap<string, Data>,
): string | undefined {
  const isSet = (name: string) => !['', '/dev/null'].includes((env.get(name) ?? literal('')).text);
  return (
    ['GIT_CONFIG_PARAMETERS', 'GIT_CONFIG_GLOBAL', 'GIT_CONFIG_SYSTEM', 'GIT_EXEC_PATH'].find(isSet) ??
    (options.value('--exec-path') && '--exec-path') ??
    [...settings.keys()].find((key) => hidesSettings(key) || /[$`]/.test(key))
  );
}
