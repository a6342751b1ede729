import { isOutsideText, type Origin } from '../../model/origin';
import { excerpt } from '../../model/text';
import { type Data, literal, originsOf, unresolved } from '../data';
import type { Prediction } from '../prediction';
import type { ProgramCall, ProgramResult } from '../programs/program';
import { isSecretName, secretVariable, WHOLE_ENVIRONMENT } from '../shell/environment';
import { isReadable, reportUnreadable } from '../shell/script-files';
import { JAVASCRIPT } from './javascript';
import { PYTHON } from './python';
import { Script } from './script';

const anyWord = (words: string) => new RegExp(`\\b(${words.trim().replace(/\s+/g, '|')})\\b|\`|%x`);
/** Perl's own functions that touch files, processes or hosts. Any other comes from a module. */
const PERL_WORDS = `
  system exec fork qx readpipe eval evalbytes syscall kill unlink rmdir rename truncate open sysopen dbmopen
  link symlink chmod chown socket`;
/** Writ has no grammar for Ruby, Perl, PHP, Lua and the rest. These words are how their one-liners touch files, processes and hosts. */
const ACTS = anyWord(`
  system exec shell_exec passthru popen proc_open spawn fork qx readpipe eval instance_eval send syscall kill execute shell cmd run
  unlink rmdir rmtree remove_tree rename remove rm truncate delete open sysopen fopen write binwrite file_put_contents copy move
  FileUtils Open3 Net LWP HTTP URI Socket TCPSocket socket fsockopen curl_init file_get_contents`);
const ACTS_IN_PLAIN_PERL = anyWord(PERL_WORDS);
const CODE_IN_PATTERN = String.raw`@\{|\$\{\\|\(\?+\{|\(\*\{`;
/**
 * Perl's `s/old/new/g` and `s{old}{new}g` hold only text, unless the flag `e` or `@{[…]}` makes code of it. Only those at the
 * start are sure to be substitutions: after other code, `s,` may stand in a string.
 */
const SUBSTITUTIONS = new RegExp(
  String.raw`^(?:[\s;]*(?:\$\w+\s*=~\s*)?s(?:([/|#!,:@~%])(?:(?:\\.|(?!\1|${CODE_IN_PATTERN})[^\\])*\1){2}|(?:\{(?:\\.|[^\\{}])*\}\s*){2})[gimsxrua]*(?![a-z]))+`,
);

/** So does the pattern in `print if /unlink/`. */
const MATCH = /^([\w\s$;]*(?:\bif|\bunless|[=!]~)\s*)\/[^/{}]*\//;
/** `ENV['HOME']`, `$ENV{HOME}` and `getenv('HOME')`, with the name where it is spelled out. */
const VARIABLE_READ = /(?:\b_?ENV\b|getenv)(?:(?:\[['"]|(?:\.fetch)?\(['"]|\{['"]?)([A-Z_\d]+)['"]?[\]}),])?/g;
const FILE_READ = /\bFile\.read(?:lines)?(?:[( ]['"]([^'"#$]+)['"]\s*(?=[),;]|$))?/g;

/** Follows the code that an interpreter is given, inline or in `file`. */
export async function predictCode(
  call: ProgramCall,
  language: string,
  code: Data,
  { args, file }: { args: readonly Data[]; file?: string },
): Promise<ProgramResult> {
  const { prediction } = call;
  const loose = hasOnlyVariables(code);
  if (!isReadable(code) && !loose) {
    const edited = file && !isAgentsOwn(prediction, file) && !code.origins.some(({ url }) => url);
    if (!edited) reportUnreadable(prediction, code, language);
    prediction.inexact(`${call.name} code may change files`);
    return {};
  }
  if (!file) prediction.report({ kind: 'code.run', summary: `run ${language} code`, target: call.name, inline: true });
  const outcome = file && !isAgentsOwn(prediction, file) ? {} : await follow(call, language, code, args, file);
  prediction.inexact(`${excerpt(call.name)} code may change files`);
  return outcome;
}

async function follow(
  call: ProgramCall,
  language: string,
  code: Data,
  args: readonly Data[],
  file?: string,
): Promise<ProgramResult> {
  const { prediction } = call;
  if (language !== 'python' && language !== 'javascript') return scan(call, language, code, file);
  const script = new Script(call, language === 'python' ? PYTHON : JAVASCRIPT, args, file);
  script.loose = !code.known;
  const steps = () => prediction.maybe(() => script.runToEnd(literal(code.text)));
  // A script in a file is a program like the project's others: what Writ can see in it counts, and the rest is let be.
  const { read } = await prediction.watch<unknown>(() =>
    file ? prediction.effort.withinShare(() => prediction.tolerating(steps)) : steps(),
  );
  const result = call.args.some(({ text }) => /^(-p|--print)$/.test(text)) ? script.result : [];
  return {
    stdout: unresolved('', [
      ...originsOf(call.stdin, code.known ? undefined : code),
      ...read,
      ...script.printed,
      ...result,
    ]),
  };
}

async function scan(
  { prediction, stdin, cwd, args }: ProgramCall,
  language: string,
  code: Data,
  file?: string,
): Promise<ProgramResult> {
  const text = code.text.slice(0, 100_000);
  const bare = (language === 'perl' ? text.replace(SUBSTITUTIONS, '') : text).replace(MATCH, '$1');
  const loads = /\b(use|require|do)\b/.test(bare) || args.some((word) => /^-\w*[mM]/.test(word.text));
  const [word] = (language === 'perl' && !loads ? ACTS_IN_PLAIN_PERL : ACTS).exec(bare) ?? [];
  if (word && !file)
    prediction.unknown(`run ${language} code that uses "${word}", which Writ does not follow`, code.origins);
  if (file) return {};
  const shown: Origin[] = [];
  for (const [, name] of code.text.matchAll(VARIABLE_READ))
    if (!name || isSecretName(name)) shown.push(name ? secretVariable(name) : WHOLE_ENVIRONMENT);
  for (const [, name] of code.text.matchAll(FILE_READ))
    if (name) shown.push(...(await prediction.readWord(cwd, literal(name))).origins);
    else shown.push({ kind: 'file', name: `a file that the ${language} code picks`, secret: true });
  return shown.length > 0 ? { stdout: unresolved('', [...originsOf(stdin), ...shown]) } : {};
}

/** A script that an agent made, rather than a part of the project that it may have edited. */
function isAgentsOwn(prediction: Prediction, file: string): boolean {
  const entry = prediction.disk.entry(file);
  const content = entry?.type === 'file' ? entry.content : undefined;
  const rewritten = content?.from === 'bytes' || (content?.from === 'disk' && content.path !== file);
  return (
    rewritten ||
    !prediction.disk.real.entry(file) ||
    prediction.zone(file) === 'scratch' ||
    prediction.context.history.madeByAgent(file)
  );
}

/** `python -c "open('$file')"`: all that is not known is the value of shell variables. */
function hasOnlyVariables({ text, known, origins }: Data): boolean {
  return !known && /\$[\w{]/.test(text) && !/\$\(|`/.test(text) && !origins.some(({ kind }) => isOutsideText(kind));
}
