import path from 'node:path';
import { type Data, joined, literal, unresolved } from '../../data';
import { Options } from '../../programs/options';
import type { Bash, Builtin, BuiltinTable, Jump } from '../bash';
import { evaluateWords } from '../conditions';
import { type Flow, type ShellState, statusFrom } from '../state';
import { scalarOf, setVariable, valuesOf, withVariable } from '../variables';
import { calculate } from '../words';

const SHORT_OPTIONS = new Map(
  Object.entries({
    e: 'errexit',
    f: 'noglob',
    a: 'allexport',
    C: 'noclobber',
    x: 'xtrace',
    v: 'verbose',
    u: 'nounset',
  }),
);

/** Builtins that only report on the shell, or set what Writ has no use for. */
const INERT = 'bg compgen complete dirs disown fg help history jobs rehash times type ulimit wait';

const inert: Builtin = async (bash) => {
  await bash.print(unresolved(''));
  return bash.end();
};

export const CONTROL_BUILTINS: BuiltinTable = {
  ...Object.fromEntries(INERT.split(' ').map((name) => [name, inert])),
  ':': (bash) => bash.end('ok'),
  true: (bash) => bash.end('ok'),
  false: (bash) => bash.end('failed'),
  test: async (bash, args) => bash.end(statusFrom(await evaluateWords(bash, args))),
  '[': async (bash, args) =>
    bash.end(args.at(-1)?.text === ']' ? statusFrom(await evaluateWords(bash, args.slice(0, -1))) : undefined),
  exit: (bash, [code]) => leave(bash, 'exit', code),
  return: (bash, [code]) =>
    bash.frames.length > 0 || bash.source.sourced ? leave(bash, 'return', code) : bash.end('failed'),
  break: (bash, [levels]) => leaveLoop(bash, 'break', levels),
  continue: (bash, [levels]) => leaveLoop(bash, 'continue', levels),
  builtin: (_, args, run) => run(args),
  noglob: (_, args, run) => run(args),
  command(bash, args, run) {
    const options = new Options(args, { stopAtOperand: true });
    return options.has('-v -V') ? inert(bash, args, run) : run(options.operands);
  },
  async exec(bash, args, run) {
    const { operands } = new Options(args, { valued: '-a', stopAtOperand: true });
    const flow = await run(operands);
    if (operands.length === 0) return flow;
    bash.jumps.push({ kind: 'exit', flow });
    return {};
  },
  hash(bash, args) {
    if (new Options(args).has('-p')) bash.walk.prediction.unknown('make a command name run another program (hash -p)');
    return bash.end();
  },
  enable(bash) {
    bash.walk.prediction.unknown("load or switch off the shell's builtins");
    return bash.end();
  },
  async umask(bash, args, run) {
    if (args.length > 0) bash.walk.prediction.inexact('umask changes the modes of new files');
    return inert(bash, args, run);
  },
  async let(bash, args) {
    let value: number | undefined;
    for (const word of args) value = await calculate(bash, word.text);
    return bash.end(statusFrom(value === undefined ? undefined : value !== 0));
  },
  trap(bash, args) {
    const [code, signal] = new Options(args, { stopAtOperand: true }).operands;
    if (bash.traps.length === 0) bash.trapFunctions = bash.state.functions;
    if (code && signal && code.text !== '-') bash.traps.push(code);
    return bash.end('ok');
  },
  alias(bash, args) {
    const aliases = new Map(bash.state.aliases);
    for (const word of args) {
      const [name = '', text] = word.text.split(/=(.*)/s);
      if (text !== undefined) aliases.set(name, { ...word, text });
    }
    bash.state = { ...bash.state, aliases };
    return bash.end();
  },
  unalias: (bash) => bash.end(),
  shopt(bash, args) {
    const options = new Options(args);
    if (!options.has('-s -u')) return bash.end();
    for (const name of options.operands) setOption(bash, name.text, options.has('-s'));
    return bash.end('ok');
  },
  setopt: changesZshOptions,
  unsetopt: changesZshOptions,
  async set(bash, args, run) {
    if (args.length === 0) return run([literal('env')]);
    const rest = [...args];
    while (rest[0]?.known && /^[-+][a-z]+$/i.test(rest[0].text)) {
      const [sign, ...letters] = rest.shift()?.text ?? '';
      for (const letter of letters)
        setOption(bash, letter === 'o' ? rest.shift()?.text : SHORT_OPTIONS.get(letter), sign === '-');
    }
    if (args.some(({ text }) => /^-\w*[knt]|^\+\w*B|^(posix|noexec|keyword|physical|braceexpand)$/.test(text)))
      bash.walk.prediction.inexact('an option changes how the shell reads commands');
    if (rest.length > 0) setVariable(bash, '@', rest[0]?.text === '--' ? rest.slice(1) : rest);
    return bash.end('ok');
  },
};

/** Writ does not keep zsh's options, so it no longer knows what a glob matches. */
function changesZshOptions(bash: Bash): Flow {
  bash.state = { ...bash.state, options: new Map(bash.state.options).set('dotglob', 'maybe') };
  return bash.end();
}

function setOption(bash: Bash, name: string | undefined, on: boolean): void {
  if (!name) return;
  const options = new Map(bash.state.options);
  if (on) options.set(name, 'on');
  else options.delete(name);
  bash.state = { ...bash.state, options };
}

function leave(bash: Bash, kind: Jump['kind'], code: Data | undefined): Flow {
  const status = code && statusFrom(code.known ? Number(code.text) % 256 === 0 : undefined);
  bash.jumps.push({ kind, flow: bash.end(status) });
  return {};
}

function leaveLoop(bash: Bash, kind: Jump['kind'], count: Data = literal('1')): Flow {
  if (bash.loops === 0) return bash.end('ok');
  const levels = Math.min(Number(count.text), bash.loops);
  if (!(levels >= 1)) bash.walk.prediction.unknown(`${kind} out of a number of loops that is not known`);
  bash.jumps.push({ kind, levels: levels || 1, flow: bash.end('ok') });
  return {};
}

export const FOLDER_BUILTINS: BuiltinTable = {
  cd(bash, args) {
    const options = new Options(args);
    const [target = scalarOf(bash, 'HOME')] = options.operands;
    if (target?.text === '-' && (bash.state.folderUnknown || bash.walk.doubt > 0))
      bash.walk.prediction.inexact('cd - may lead to a folder from before the command');
    return changeFolder(bash, target?.text === '-' ? scalarOf(bash, 'OLDPWD') : target, options.has('-P'));
  },
  async pushd(bash, [target]) {
    const stack = [here(bash), ...valuesOf(bash, 'DIRSTACK')];
    await bash.print(unresolved(''));
    const { ok, failed } = changeFolder(bash, target && !/^[-+]/.test(target.text) ? target : undefined);
    const pushed = (state?: ShellState) => state && withVariable(state, 'DIRSTACK', { values: stack });
    // On an empty stack, `popd` stays where a failed `pushd` left the shell.
    return { ok: pushed(ok), failed: ok && !bash.state.variables.has('DIRSTACK') ? pushed(failed) : failed };
  },
  async popd(bash, args) {
    const [top, ...stack] = valuesOf(bash, 'DIRSTACK');
    if (!top?.many) setVariable(bash, 'DIRSTACK', stack);
    await bash.print(unresolved(''));
    return changeFolder(bash, args.length > 0 ? undefined : top);
  },
  async pwd(bash, args) {
    const physical = new Options(args).has('-P') && !bash.state.folderUnknown;
    await bash.print(joined([physical ? literal(bash.cwd) : here(bash), literal('\n')]));
    return bash.end('ok');
  },
};

function here(bash: Bash): Data {
  return scalarOf(bash, 'PWD') ?? unresolved('$PWD');
}

function changeFolder(bash: Bash, target: Data | undefined, physical = false): Flow {
  const { state, walk } = bash;
  const { disk } = walk.prediction;
  const from = here(bash);
  const left = withVariable(state, 'OLDPWD', { values: [from] });
  const anchored = !state.folderUnknown && !state.variables.has('CDPATH');
  if (!target?.known || !(anchored || path.isAbsolute(target.text)))
    return { ok: withVariable({ ...left, folderUnknown: true }, 'PWD', undefined), failed: state };

  // The shell takes `..` from the path by which it came, not from where a link led.
  const start = from.known && disk.resolve('/', from.text) === bash.cwd ? from.text : bash.cwd;
  const spelled = physical ? disk.resolve(bash.cwd, target.text) : path.resolve(start, target.text);
  const folder = disk.resolve('/', spelled);
  const shown = spelled === folder ? undefined : { values: [literal(spelled)] };
  const ok = withVariable({ ...left, folders: [folder], folderUnknown: false }, 'PWD', shown);
  if (disk.entry(folder)?.type === 'directory') return { ok };
  return { ok: walk.prediction.settled ? undefined : ok, failed: state };
}
