import type { AndOr, PipelineNode } from 'unbash';
import type { Operation } from '../../model/action';
import { literal, unresolved } from '../data';
import type { Prediction } from '../prediction';
import type { ProgramCall } from '../programs/program';
import { programNamed } from '../programs/registry';
import { Bash } from './bash';
import { BUILTINS } from './builtins';
import { runCommand } from './command';
import { readCommandLine } from './command-line';
import { runAndOr, runArithmeticFor, runCase, runFor, runIf, runPipeline, runWhile } from './compound';
import { evaluateTest } from './conditions';
import { launch } from './launch';
import { redirected } from './redirects';
import { anyWords, type Flow, initialState, statusFrom } from './state';
import { setVariable } from './variables';
import { Capture, type StartShell, terminal, Walk } from './walk';
import { calculate } from './words';
import { BASH, parseIn, ZSH } from './zsh';

/** Follows a command that an agent gives to its shell tool. `isAction` says that it is the whole call, not a part of a tool's input. */
export async function predictShell(
  prediction: Prediction,
  shell: Extract<Operation, { type: 'shell' }>,
  cwd: string,
  { isAction = false, dialect = BASH } = {},
): Promise<void> {
  const parsed = shell.dialect === 'powershell' ? undefined : parseIn(dialect, shell.command);
  const own = parsed && !parsed.error && isAction ? readCommandLine(shell.command, parsed.script) : undefined;
  prediction.commandLine = own?.line;
  const walk = new Walk(prediction, startShell, own?.spans);
  const bash = new Bash(
    walk,
    initialState(cwd, new Map(), [anyWords('$@')]),
    terminal(walk, shell.unseenInput),
    runNode,
  );
  bash.dialect = dialect;
  if (!parsed) {
    const words = ['pwsh', '-Command', shell.command].map((word) => literal(word));
    return await bash.print((await launch(walk, words, bash.process())).stdout);
  }
  await bash.toEnd(() => bash.runParsed(parsed, isAction));
  const { folders, folderUnknown } = bash.state;
  await followLeftovers(bash);
  if (isAction && !folderUnknown && folders.length === 1) prediction.context.onFinalFolder?.(folders[0]);
}

/** Follows shell code that no other shell starts, and that prints to no terminal. */
export function shellFor(prediction: Prediction): ProgramCall['script'] {
  return (source, { machine, cwd = '/', ...script } = {}) => {
    const process = { cwd, folderUnknown: false, env: new Map(), succeeded: [], stdin: {}, stderr: {} };
    return startShell(new Walk(prediction, startShell).on(machine), source, process, script);
  };
}

/** Follows shell code in a new process. */
const startShell: StartShell = async (walk, source, process, { args = [], zero, file, isZsh }) => {
  const stdout = new Capture(walk);
  const streams = new Map([process.stdin, stdout, process.stderr].entries());
  const { cwd, env, folderUnknown, succeeded } = process;
  const bash = new Bash(walk, { ...initialState(cwd, env, args), folderUnknown, succeeded }, streams, runNode);
  bash.dialect = isZsh ? ZSH : BASH;
  bash.source = { file, origins: source.origins };
  setVariable(bash, '0', [zero ?? unresolved('$0')]);
  const status = await bash.toEnd(() => bash.runSource(source));
  return { status, stdout: stdout.data };
};

async function runNode(bash: Bash, node: PipelineNode | AndOr): Promise<Flow> {
  switch (node.type) {
    case 'Command':
      return runCommand(bash, node);
    case 'AndOr':
      return runAndOr(bash, node);
    case 'Pipeline':
      return runPipeline(bash, node);
    case 'Redirected':
      return redirected(bash, node.redirects, () => bash.run(node.command));
    case 'BraceGroup':
      return bash.runList(node.body.commands);
    case 'Subshell':
      return bash.end(await bash.subshell((child) => child.runList(node.body.commands)));
    case 'If':
      return runIf(bash, [node, ...node.elif], node.else);
    case 'Case':
      return runCase(bash, node);
    case 'For':
    case 'Select':
      return runFor(bash, node);
    case 'ArithmeticFor':
      return runArithmeticFor(bash, node);
    case 'While':
      return runWhile(bash, node);
    case 'TestCommand':
      return bash.end(statusFrom(await evaluateTest(bash, node.expression)));
    case 'ArithmeticCommand': {
      const value = await calculate(bash, node.expression);
      return bash.end(statusFrom(value === undefined ? undefined : value !== 0));
    }
    case 'Function':
      bash.state = { ...bash.state, functions: new Map(bash.state.functions).set(node.name.value, [node]) };
      return bash.end('ok');
    default:
      bash.walk.prediction.unknown(`run shell syntax that Writ does not follow (${node.type})`);
      return bash.end();
  }
}

/**
 * Some hosts keep their shell between commands. What a command leaves behind in it (an exported hook, or a function
 * or alias in place of a program) would change what later commands do, where Writ no longer sees it.
 */
async function followLeftovers(bash: Bash): Promise<void> {
  const { walk, state } = bash;
  if (bash.process().env.size > 0) await launch(walk, [literal('true')], bash.process());
  for (const name of [...state.functions.keys(), ...state.aliases.keys()])
    if ((BUILTINS.has(name) || programNamed(name)) && walk.first(`call of ${name}`))
      await bash.branch(state, true, () => bash.runSource(literal(`${name} "$1"`)));
}
