import { excerpt } from '../../../model/text';
import { type Data, joined, unresolved } from '../../data';
import type { Bash, Builtin, BuiltinTable } from '../bash';
import { isOwnScript, readScript, reportScript } from '../script-files';
import { type Flow, mapFlow, mergeFlows } from '../state';
import { setVariable, valuesOf, withVariable } from '../variables';

/** Installed tools that print the code which sets a shell up for them, by the subcommand that does. */
const SET_UP_COMMANDS = [
  '(pyenv|rbenv|nodenv|goenv|jenv|zoxide|starship) (virtualenv-)?init',
  '(mise|rtx) (activate|env)',
  '(fnm|opam|go|minikube|docker-machine) (docker-)?env',
  '(conda|mamba|micromamba) shell',
  'direnv (export|hook)',
  'brew shellenv',
  'poetry env activate',
  'ssh-agent',
];
const SET_UP_OUTPUT = new RegExp(`^[$<]\\((/[\\w/]*/bin/)?(${SET_UP_COMMANDS.join('|')})[\\w .=-]*\\)$`);

/** The files that do the same. They are long, and do nothing but set variables and define functions. */
const SET_UP_FILE =
  /\/(bin\/activate|Scripts\/activate|nvm\.sh|conda\.sh|asdf\.sh|sdkman-init\.sh|\.cargo\/env|\.?(bashrc|zshrc|(bash_|z)?profile))$/;

const source: Builtin = async (bash, args) => {
  const [word, ...rest] = args[0]?.text === '--' ? args.slice(1) : args;
  if (!word) return bash.end('failed');
  const { prediction } = bash.walk;
  if (isSetUp(bash, word) || (!word.known && SET_UP_FILE.test(word.text) && word.origins.length === 0))
    return setUp(bash, word.text);
  if (word.content) return bash.runSource(word.content);
  if (word.text === '/dev/stdin') return bash.runSource(bash.streams.get(0)?.input ?? unresolved(''));
  if (!word.known || (bash.state.folderUnknown && !word.text.startsWith('/')))
    return bash.runSource(unresolved('', word.origins));

  const { file, code } = await readScript(prediction, prediction.disk.resolve(bash.cwd, word.text));
  const own = isOwnScript(prediction, file);
  if (!code && bash.walk.machine) reportScript(prediction, 'source', file);
  if (!code || (own && SET_UP_FILE.test(file))) return setUp(bash, word.text);
  if (!code.origins.some((origin) => origin.secret)) reportScript(prediction, 'source', file);
  const steps = () => runSourced(bash, file, code, rest);
  return prediction.tolerating(steps, own && rest.every(({ known }) => known));
};

export const SOURCE_BUILTINS: BuiltinTable = {
  source,
  '.': source,
  eval(bash, args) {
    const code = joined(args[0]?.text === '--' ? args.slice(1) : args, ' ');
    return isSetUp(bash, code) ? setUp(bash, code.text) : bash.runSource(code);
  },
};

async function runSourced(bash: Bash, file: string, code: Data, args: readonly Data[]): Promise<Flow> {
  const [outer, since, outerArgs] = [bash.source, bash.jumps.length, valuesOf(bash, '@')];
  bash.source = { file, sourced: true, origins: code.origins };
  if (args.length > 0) setVariable(bash, '@', args);
  if (bash.state.options.has('verbose')) await bash.print(unresolved('', code.origins), 2);
  const ended = await bash.runSource(code);
  bash.source = outer;
  const flow = mergeFlows(
    ended,
    bash.land(since, (jump) => jump.kind === 'return'),
  );
  return args.length > 0 ? mapFlow(flow, (state) => withVariable(state, '@', { values: outerArgs })) : flow;
}

function isSetUp(bash: Bash, { text, known }: Data): boolean {
  return !known && SET_UP_OUTPUT.test(text) && !bash.state.functions.has(/[\w-]+/.exec(text)?.[0] ?? '');
}

function setUp(bash: Bash, what: string): Flow {
  const { prediction } = bash.walk;
  prediction.report({ kind: 'code.run', summary: `set the shell up with ${excerpt(what)}`, target: 'source' });
  prediction.inexact(`Writ does not follow ${excerpt(what)}`);
  return bash.end();
}
