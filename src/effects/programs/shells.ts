import { type Data, joined, literal, unresolved } from '../data';
import { readScript, reportScript } from '../shell/script-files';
import { Options } from './options';
import type { LaunchOptions, ProgramCall, ProgramResult, ProgramTable, ScriptContext } from './program';

const STANDARD_INPUT = /^(-|\/dev\/stdin|\/dev\/fd\/0|\/proc\/self\/fd\/0)$/;

/** Every shell but zsh is followed as bash. These are the common things that `sh` reads in another way. */
const BASH_ONLY = /echo -|[,.]\w*\}|&>|\[\[|<<<|<\(|\$'|=\(|\$\{\w+[/:^]|\(\(|\b(source|function|pipefail|pushd)\b/;

export const SHELL_PROGRAMS: ProgramTable = Object.fromEntries(
  'sh bash zsh dash ksh mksh ash fish'.split(' ').map((name) => [name, shell]),
);

/** The code that a shell or an interpreter is given in a file, or without one on its input. */
export async function codeIn(call: ProgramCall, word: Data | undefined): Promise<{ code?: Data; file?: string }> {
  const { prediction } = call;
  if (!word || STANDARD_INPUT.test(word.text)) {
    refuseUnseenInput(call);
    return { code: call.stdin };
  }
  if (word.content) return { code: word.content };
  if (!word.known) return { code: unresolved('', word.origins) };
  const script = await readScript(prediction, prediction.disk.resolve(call.cwd, word.text));
  reportScript(prediction, call.name, script.file);
  if (!script.code) prediction.inexact(`Writ cannot read ${prediction.shown(script.file)}`);
  return script;
}

export function refuseUnseenInput({ unseenInput, name, prediction }: ProgramCall): void {
  if (unseenInput) {
    prediction.report({
      kind: 'unknown',
      summary: `start ${name}, and no hook sees what is then typed into it`,
      interactive: true,
    });
    prediction.inexact(`anything may be typed into ${name}`);
  }
}

async function shell(call: ProgramCall): Promise<ProgramResult> {
  const valued = '-o -O --rcfile --init-file';
  // `+o name` and `+x` switch off what is off already.
  const args = call.args.map((word) =>
    /^\+\w+$/.test(word.text) ? literal(word.text.endsWith('o') ? '--rcfile' : '-h') : word,
  );
  const options = new Options(args, { valued, stopAtOperand: true });
  if (options.has('--version --help') || (options.has('-n') && !options.has('-i'))) return {};
  const [first, ...rest] = options.operands;
  if (options.has('-i'))
    for (const file of call.args.filter((_, index) => /^--(rcfile|init-file)$/.test(call.args[index - 1]?.text ?? '')))
      await call.run([literal('sh'), file]);

  const settings = [
    ...['-e', '-f', '-a', '-C', '-x', '-v'].filter((flag) => options.has(flag)),
    ...options.values('-o').map(({ text }) => `-o ${text}`),
  ];
  const prelude = literal(
    [
      ...settings.map((setting) => `set ${setting}\n`),
      ...options.values('-O').map(({ text }) => `shopt -s ${text}\n`),
    ].join(''),
  );
  const follow = async (code: Data, how: LaunchOptions & ScriptContext) => {
    const outcome = await call.script(joined([prelude, code]), { ...how, isZsh: call.name === 'zsh' });
    if (!/^(ba|z)sh$/.test(call.name) && BASH_ONLY.test(code.text))
      call.prediction.inexact(`${call.name} may differ from bash`);
    return outcome;
  };
  if (options.has('-c')) return first ? follow(first, { args: rest.slice(1), zero: rest[0] }) : {};

  const fromInput = options.has('-s') || !first;
  const { code, file } = await codeIn(call, fromInput ? undefined : first);
  if (!code) return {};
  const stdin = file || first?.content ? undefined : unresolved('', code.origins);
  return follow(code, {
    args: fromInput ? options.operands : rest,
    file,
    stdin,
    zero: file ? first : undefined,
  });
}
