// Tools that take code: a shell command, or a program in Python, JavaScript or the like.
import { quoteSh } from '../../model/quoting';
import { excerpt } from '../../model/text';
import { table, wordSet, wordsOf } from '../../model/words';
import { parseWith } from '../code/grammars';
import { literal, withoutSecrets } from '../data';
import type { Finding } from '../finding';
import { followOn, lossOf, reportThere } from '../programs/other-machine';
import { predictShell, shellFor } from '../shell/shell';
import { type Input, inputNamed, inputsNamed, type ToolCall } from './call';
import { acts } from './verbs';

const SHELL_WORDS = wordSet('shell bash terminal process ssh pod container');
/** A tool with one of these in its name may take the commands of a database or a game as well. */
const RUN_WORDS = wordSet('command commands exec execute');
const CODE_WORDS = wordSet('run exec execute eval evaluate repl interpreter');
/** By the last word of their names: the code, where it runs, and what it is for. */
const PLAIN_INPUTS = wordSet(`
  code script command cmd language lang runtime path file cwd workdir directory intent description title label`);
const SHELL_LANGUAGE = /^(?:shell|sh|bash|zsh)$/i;
const OTHER_MACHINES = wordSet('ssh remote docker container pod pods kubernetes kubectl k8s');
const MACHINE_INPUT = /^(?:host|server|connection|container|pod|instance)(?:_?(?:name|id|alias))?$/i;

interface CodeRunner {
  /** The command that runs code in the same way. */
  command: string;
  /** Only for a language that Writ follows name by name. */
  grammar?: 'python' | 'typescript';
  /** Spells a variable that holds the text of a file. */
  loads?(variable: string, file: string): string;
}

const PYTHON: CodeRunner = {
  command: 'python3 -c',
  grammar: 'python',
  loads: (variable, file) => `${variable} = open(${JSON.stringify(file)}).read()\n`,
};
const NODE: CodeRunner = {
  command: 'node -e',
  grammar: 'typescript',
  loads: (variable, file) => `const ${variable} = require('fs').readFileSync(${JSON.stringify(file)});\n`,
};
const INTERPRETERS = table<CodeRunner>({
  'python python3 py ipython jupyter': PYTHON,
  'javascript js typescript ts node nodejs deno bun': NODE,
  ruby: { command: 'ruby -e' },
  perl: { command: 'perl -e' },
  php: { command: 'php -r' },
});

/** The code in a call's input, as shell commands. */
interface GivenCode {
  commands: string[];
  /**
   * - `shell`, `program`: the call says that it is shell code, or in a language that Writ follows
   * - `commands`: they look like a shell's, and may be those of anything else
   * - `unsure`: what Writ sees in it counts, and it may do more
   */
  language: 'shell' | 'program' | 'commands' | 'unsure';
}

async function codeOf(call: ToolCall): Promise<GivenCode> {
  const language = inputNamed(call, 'language', 'lang', 'runtime');
  const sources = inputsNamed(call, 'code', 'script', 'command', 'cmd');
  if (language !== undefined && SHELL_LANGUAGE.test(language)) return { commands: sources, language: 'shell' };
  // A tool that stores or checks code is told its language as well.
  const isNamedForLanguage = call.words.some((word) => INTERPRETERS.has(word)) && !call.words.some(acts);
  const runsCode = isNamedForLanguage || call.words.some((word) => CODE_WORDS.has(word));
  const names = language === undefined ? call.fullName : [language.toLowerCase()];
  const interpreter = runsCode ? names.map((name) => INTERPRETERS.get(name)).findLast(Boolean) : undefined;
  const programs = language === undefined ? inputsNamed(call, 'code', 'script') : sources;
  const shell = language === undefined ? shellCommandsOf(call) : [];
  if (interpreter && programs.length > 0) {
    const commands = [...shell, ...programs.map((code) => commandFor(call, interpreter, code))];
    return { commands, language: interpreter.grammar ? 'program' : 'unsure' };
  }
  const guessed = runsCode && language === undefined ? await guessedCommands(call) : [];
  return { commands: [...shell, ...guessed], language: guessed.length > 0 ? 'unsure' : 'commands' };
}

function shellCommandsOf(call: ToolCall): string[] {
  const isShell = call.fullName.some((word) => SHELL_WORDS.has(word));
  if (!isShell && !call.words.some((word) => RUN_WORDS.has(word))) return [];
  const isInterpreted = call.fullName.some((word) => INTERPRETERS.has(word));
  const given = inputsNamed(call, 'command', 'commands', 'cmd', 'cmdString', isShell && !isInterpreted ? 'script' : '');
  const quoted = (words: string[]) => words.map(quoteSh).join(' ');
  if (Array.isArray((call.input as { command?: unknown }).command)) return [quoted(given)];
  return given.map((code) => `${code} ${quoted(inputsNamed(call, 'args', 'arguments'))}`);
}

/** Code of no stated language is read in each in which it parses. */
async function guessedCommands(call: ToolCall): Promise<string[]> {
  const commands: string[] = [];
  for (const code of inputsNamed(call, 'code').filter((text) => text.includes('(')))
    for (const interpreter of [PYTHON, NODE]) {
      const tree = interpreter.grammar && (await parseWith(interpreter.grammar, code));
      if (tree && !tree.rootNode.hasError) commands.push(commandFor(call, interpreter, code));
      tree?.delete();
    }
  return commands;
}

/** A tool that is given a file as well hands the code its text, in a variable that is named for that. */
function commandFor(call: ToolCall, { command, loads }: CodeRunner, code: string): string {
  const file = namedFile(call);
  const variable = /\bfile_?contents?\b/i.exec(code)?.[0];
  const prelude = file && variable ? loads?.(variable, call.prediction.toolPath(folderOf(call), file)) : undefined;
  return `${command} ${quoteSh((prelude ?? '') + code)}`;
}

const namedFile = (call: ToolCall) => inputNamed(call, 'path', 'file', 'file_path', 'filePath');

const namedFolder = (call: ToolCall) =>
  inputNamed(call, 'cwd', 'workdir', 'workingDirectory', 'working_directory', 'directory');

function folderOf(call: ToolCall): string {
  return call.prediction.toolPath(call.prediction.context.workspace.root, namedFolder(call) ?? '.');
}

/** What following a tool's code adds to the call's own effect. */
export interface FollowedCode extends Pick<Finding, 'stakes' | 'loss' | 'verb'> {
  /** The tool answers with what the code prints, and Writ knows where that comes from. */
  printsOnly?: true;
}

/** Follows the code that a tool is given, here or on the machine that its name or its input points to. */
export async function followCode(call: ToolCall): Promise<FollowedCode> {
  const { prediction, name, fullName, inputs } = call;
  const { commands, language } = await codeOf(call);
  if (commands.length === 0) return {};
  const place = `where ${excerpt(name, 60)} runs`;
  const command = commands.length > 1 ? commands.map((code) => `(\n${code}\n)`).join('\n') : commands.join('');
  const start = { prediction, script: shellFor(prediction) };
  const there = await followOn(start, place, literal(command), namedFolder(call));

  if (fullName.some((word) => OTHER_MACHINES.has(word)) || inputs.some((input) => MACHINE_INPUT.test(input.name))) {
    prediction.shows(reportThere({ prediction }, there).stdout?.origins ?? []);
    const loss = lossOf(there.deleted, place);
    if (!there.onlyReads)
      prediction.report({ kind: 'remote.run', summary: `run "${excerpt(command, 80)}" ${place}`, ...loss });
    return there.onlyReads ? { stakes: 'ordinary' } : {};
  }

  const { effects } = await prediction.watch(() =>
    predictShell(prediction, { type: 'shell', dialect: 'bash', command }, folderOf(call)),
  );
  // Where nothing here answers to what it deletes, the tool's shell may be in another folder or on another machine.
  if (there.deleted.length > 0 && prediction.disk.hasNoSteps) return lossOf(there.deleted, place);
  if (language === 'unsure' || effects.some(({ unfamiliar }) => unfamiliar)) return {};
  // A server may hand code a browser, a database or an account, under any name.
  if (language === 'program' && prediction.usesForeignNames) return {};
  // Nothing says that its files are this machine's, where Writ sees what a write replaces.
  if (language === 'program' && !prediction.disk.hasNoSteps) return {};
  // The server may hand the code the file, in a way that Writ does not follow.
  const file = namedFile(call);
  if (file) prediction.shows(withoutSecrets(prediction.open(prediction.toolPath(folderOf(call), file))));
  if (language === 'commands') return { stakes: 'ordinary' };
  return onlyRunsCode(call) ? { stakes: 'ordinary', printsOnly: true } : {};
}

/** Harmless code makes a harmless call only if the tool does nothing else with it, and is given nothing else to act on. */
function onlyRunsCode({ words, inputs }: ToolCall): boolean {
  const isPlain = ({ name, value }: Input) =>
    /^(?:\d+|true|false)$/.test(value) || PLAIN_INPUTS.has(wordsOf(name).at(-1) ?? '');
  return words.every((word) => CODE_WORDS.has(word) || !acts(word)) && inputs.every(isPlain);
}
