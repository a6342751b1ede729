import path from 'node:path';
import { PYTHON_MODULES } from '../../catalog/programs';
import { excerpt } from '../../model/text';
import { predictCode } from '../code/code';
import { type Data, joined, literal, unresolved } from '../data';
import { foldersUp } from '../formats/declared';
import { Options } from './options';
import type { ProgramCall, ProgramResult, ProgramTable } from './program';
import { codeIn, refuseUnseenInput } from './shells';
import { TOOLCHAIN_PROGRAMS } from './toolchain';

/** How an interpreter is given its code. Lists of options are separated by spaces. */
interface InterpreterSyntax {
  language: string;
  /** Options whose value is code, and the others that take a value. */
  inline: string;
  valued: string;
  /** Options with which it runs no script that it is given. */
  informs: string;
  /** Options that name a file to run first. */
  preloads?: string;
}

const PYTHON: InterpreterSyntax = {
  language: 'python',
  inline: '-c',
  valued: '-m -W -X --check-hash-based-pycs',
  informs: '-V --version -h --help',
};
const NODE: InterpreterSyntax = {
  language: 'javascript',
  inline: '-e -p --eval --print',
  valued: '-C --conditions --env-file --input-type --title --test-name-pattern --test-reporter --tsconfig -P --project',
  informs: '-v --version -h --help -c --check',
  preloads: '-r --require --import --loader --experimental-loader --preload',
};
const RUBY: InterpreterSyntax = { language: 'ruby', inline: '-e', valued: '-I -r -C -E', informs: '--version -h -c' };
const PERL: InterpreterSyntax = { language: 'perl', inline: '-e -E', valued: '-I -M -m -F', informs: '-v -V -h' };
const PHP: InterpreterSyntax = {
  language: 'php',
  inline: '-r',
  valued: '-d -c -S -t',
  informs: '-v --version -h -l -m -i',
};

/** Scripts that the tables know as programs. */
const KNOWN_SCRIPTS = new Set(['manage.py', 'setup.py', 'artisan', 'console', 'writ.cjs']);

/** Python modules that the tables know under another name. */
const MODULE_PROGRAMS = new Map([
  ['django', 'django-admin'],
  ['venv', 'virtualenv'],
]);

/** Interpreters of which Writ knows only the options that give them code. */
const OTHERS = {
  lua: '-e',
  luajit: '-e',
  Rscript: '-e',
  julia: '-e -E',
  elixir: '-e',
  groovy: '-e',
  osascript: '-e',
  expect: '-c',
};

export const INTERPRETER_PROGRAMS: ProgramTable = {
  ...Object.fromEntries(
    Object.entries(OTHERS).map(([language, inline]) => [
      language,
      (call: ProgramCall) => interpret(call, { language, inline, valued: '', informs: '--version' }),
    ]),
  ),
  vi: editor,
  vim: editor,
  nvim: editor,
  ex: editor,
  ed: editor,
  python,
  pypy: python,
  py: (call) => python({ ...call, args: call.args.filter(({ text }, index) => index > 0 || !/^-\d/.test(text)) }),
  node,
  nodejs: node,
  tsx: (call) => node(call.args[0]?.text === 'watch' ? { ...call, args: call.args.slice(1) } : call),
  'ts-node': node,
  'vite-node': node,
  bun: (call) =>
    /^(-e|-p|--eval|--print|-|[^-].*\.[cm]?[jt]sx?)$/.test(call.args[0]?.text ?? '') ? node(call) : toolchain(call),
  deno(call) {
    const [subcommand, ...args] = call.args;
    const { operands } = new Options(args, { stopAtOperand: true });
    if (subcommand?.text === 'eval') return node({ ...call, args: [literal('-e'), ...operands] });
    if (subcommand?.text === 'run' && /^(-|[^:]*\.[cm]?[jt]sx?)$/.test(operands[0]?.text ?? ''))
      return node({ ...call, args: operands });
    return !subcommand || subcommand.text === 'repl' ? node({ ...call, args: [] }) : toolchain(call);
  },
  ruby: (call) => editsInPlace(call, RUBY),
  irb: (call) => interpret(call, RUBY),
  ipython: python,
  // A check of the syntax runs `use` and `BEGIN`.
  perl: (call) => (/^-w?cw?$/.test(call.args[0]?.text ?? '') ? runsCode(call, 'perl -c') : editsInPlace(call, PERL)),
  php: (call) => (optionsOf(call.args, PHP).has('-S') ? runsCode(call, "PHP's server") : interpret(call, PHP)),
};

/** An editor that is given commands, or a terminal to take them from, can write any file and run anything. */
function editor(call: ProgramCall): ProgramResult {
  const scripted = call.stdin || call.args.some(({ text }) => /^(\+\D|-[cSsl]$|--cmd)/.test(text));
  if (scripted) call.prediction.unknown(`run commands in ${call.name}, which Writ does not follow`);
  else if (!call.args.some(({ text }) => text === '--version')) refuseUnseenInput(call);
  return {};
}

function toolchain(call: ProgramCall): ProgramResult | Promise<ProgramResult> {
  return TOOLCHAIN_PROGRAMS[call.name]?.(call) ?? runsCode(call, call.name);
}

function runsCode({ prediction, name }: ProgramCall, what: string): ProgramResult {
  prediction.report({ kind: 'code.run', summary: `run ${excerpt(what)}`, target: name });
  prediction.inexact(`${excerpt(what)} may change files`);
  return {};
}

async function python(call: ProgramCall): Promise<ProgramResult> {
  // All that follows the value of `-m` or `-c` belongs to the code.
  const at = call.args.findIndex(({ text }) => /^-[a-zA-Z]*?[mc]/.test(text) && !/^-[WX]/.test(text));
  const end = at < 0 ? call.args.length : at + (/^-[^mc]*[mc]$/.test(call.args[at]?.text ?? '') ? 2 : 1);
  const leading = optionsOf(call.args.slice(0, end), PYTHON);
  const module = leading.value('-m');
  const args = call.args.slice(end);
  if (leading.has('-i')) refuseUnseenInput(call);
  if (!module)
    return interpret(
      leading.has('-c') ? { ...call, args: [...call.args.slice(0, end), literal('--'), ...args] } : call,
      PYTHON,
    );
  if (/^(pdb|cProfile|profile|trace)$/.test(module.text))
    return python({ ...call, args: new Options(args, { valued: '-o -s', stopAtOperand: true }).operands });
  if (module.text === 'json.tool') {
    const [input, output] = new Options(args, { valued: '--indent' }).operands;
    await call.run([literal('cat'), ...(input ? [input] : [])]);
    const file = output && call.prediction.locate(call.cwd, output, 'write');
    if (file && output.text === input?.text) call.prediction.edit(file);
    else if (file) await call.prediction.write(file, unresolved(''));
    return {};
  }
  const tool = MODULE_PROGRAMS.get(module.text) ?? module.text;
  const isLocal = module.known && !Object.hasOwn(TOOLCHAIN_PROGRAMS, tool) && isLocalModule(call, module.text);
  if (isLocal) return runsCode(call, `the Python module ${module.text}`);
  // An installed module is a program like any other: `python -m celery purge`.
  return call.run([{ ...module, text: tool }, ...args]);
}

function isLocalModule({ prediction, cwd }: ProgramCall, module: string): boolean {
  const [top = ''] = module.split('.');
  const places = foldersUp(prediction, cwd).flatMap((folder) => [folder, path.join(folder, 'src')]);
  const isOwn = places.some((place) =>
    [top, `${top}.py`].some((name) => prediction.disk.entry(path.join(place, name))),
  );
  return isOwn || PYTHON_MODULES.includes(module);
}

async function node(call: ProgramCall): Promise<ProgramResult> {
  const args = call.args
    .map((word) => (/^-(pe|ep)$/.test(word.text) ? literal('-p') : word))
    .filter(({ text }, index, all) => text !== '-p' || all[index + 1]?.text !== '-e');
  const options = optionsOf(args, NODE);
  for (const module of options.values(NODE.preloads ?? '')) {
    const [, encoded] = /^data:[^,;]*,(.*)/s.exec(module.text) ?? [];
    if (encoded !== undefined)
      await predictCode(call, 'javascript', { ...module, text: unescape(encoded) }, { args: [] });
    else if (/^[./]|^data:/.test(module.text))
      await node({ ...call, args: [{ ...module, known: module.known && !module.text.startsWith('data:') }] });
  }
  if (options.has('-i --interactive')) refuseUnseenInput(call);
  if (options.has('--run')) return call.run([literal('npm'), literal('run'), ...options.operands]);
  return options.has('--test') ? runsCode(call, 'the tests') : interpret({ ...call, args }, NODE);
}

/** `-i` makes a one-liner edit the files after it, and `-n` or `-p` read them. */
async function editsInPlace(call: ProgramCall, interpreter: InterpreterSyntax): Promise<ProgramResult> {
  const inPlace = /^(-[\dalnpw]*)i(.*)$/;
  const split = call.args.findIndex(({ text }) => !text.startsWith('-'));
  const switches = split < 0 ? call.args : call.args.slice(0, split);
  const [, , backup] = switches.map(({ text }) => inPlace.exec(text)).find(Boolean) ?? [];
  const args = call.args.map((word) =>
    switches.includes(word) && inPlace.test(word.text) ? literal(word.text.replace(inPlace, '$1w')) : word,
  );
  const options = optionsOf(args, interpreter);
  const outcome = await interpret({ ...call, args }, interpreter);
  if (!options.has('-n -p') && backup === undefined) return outcome;
  // Without `-p`, the file keeps only what the code prints.
  const code = joined(options.values(interpreter.inline)).text;
  const empties = options.has('-n') && !options.has('-p') && code !== '' && !/print|say|puts/.test(code);
  const { prediction, cwd } = call;
  for (const word of options.operands.slice(options.has(interpreter.inline) ? 0 : 1)) {
    const file = backup === undefined ? undefined : prediction.locate(cwd, word, 'write');
    if (backup === undefined) await prediction.readWord(cwd, word);
    if (!file || !prediction.disk.entry(file)) continue;
    if (backup) prediction.disk.copy(file, file + backup);
    prediction.edit(file, empties ? new Uint8Array() : undefined);
  }
  return outcome;
}

function optionsOf(args: readonly Data[], { inline, valued, preloads = '' }: InterpreterSyntax): Options {
  return new Options(args, { valued: `${inline} ${valued} ${preloads}`, stopAtOperand: true });
}

async function interpret(call: ProgramCall, interpreter: InterpreterSyntax): Promise<ProgramResult> {
  const options = optionsOf(call.args, interpreter);
  const inline = options.values(interpreter.inline);
  if (inline.length > 0)
    return predictCode(call, interpreter.language, joined(inline, '\n'), { args: options.operands });
  if (options.has(interpreter.informs)) return {};
  const [script, ...args] = options.operands;
  const name = path.basename(script?.text ?? '');
  if (KNOWN_SCRIPTS.has(name) && (name === 'writ.cjs' || Object.hasOwn(TOOLCHAIN_PROGRAMS, name)))
    return call.run([literal(name), ...args]);
  // Which of the project's files runs makes no difference: `for test in $(ls tests); do python "$test"; done`.
  if (script && !script.known && !script.content && script.origins.every(({ kind }) => kind === 'file'))
    return runsCode(call, script.text);
  const { code, file } = await codeIn(call, script);
  return code ? predictCode(call, interpreter.language, code, { args, file }) : {};
}
