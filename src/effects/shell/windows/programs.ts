import { type Data, joined, literal, originsOf, unresolved } from '../../data';
import type { ProgramCall, ProgramResult, ProgramTable } from '../../programs/program';
import { codeIn, refuseUnseenInput } from '../../programs/shells';
import { isOwnScript } from '../script-files';
import { cmd } from './cmd';
import { pathOf, words } from './paths';
import { PowerShellReader } from './powershell';

/** The options of `pwsh` that take a value and name no code. Any start of a name will do. */
const VALUED = /^-(ex\w*|ep|win\w*|w|o\w*|in[p]\w*|if|config\w*|settings\w*)$/i;

export const WINDOWS_SHELLS: ProgramTable = { pwsh: powershell, powershell, cmd, robocopy };

/** Copies what one folder holds into another, as rsync does. */
async function robocopy({ args, prediction, run }: ProgramCall): Promise<ProgramResult> {
  const given = (names: RegExp) => args.some(({ text }) => /^\/+\w+$/.test(text) && names.test(text));
  const [source, destination] = args.map((word) => pathOf(prediction, word));
  if (!source || !destination || given(/\/l$/i)) return {};
  const command = words(given(/\/(mir|purge)$/i) ? 'rsync -a --delete' : 'rsync -a');
  prediction.inexact('Writ follows robocopy only roughly');
  await run([...command, joined([source, literal('/')]), destination]);
  return {};
}

async function powershell(call: ProgramCall): Promise<ProgramResult> {
  const rest = call.args.toReversed();
  for (let word = rest.pop(); word; word = rest.pop()) {
    const option = /^(?:--?|\/)(\w+)$/.exec(word.text)?.[1]?.toLowerCase();
    const next = rest.at(-1);
    if (option === undefined && /\.ps1$|^-$/i.test(word.text)) return runFile(call, word);
    if (option === undefined) return runPowerShell(call, joined([word, ...rest.reverse()], ' '));
    if ('command'.startsWith(option))
      return next?.text === '-' ? runFile(call) : runPowerShell(call, joined(rest.reverse(), ' '));
    if ('file'.startsWith(option)) return runFile(call, next);
    if (option === 'ec' || 'encodedcommand'.startsWith(option))
      return runPowerShell(
        call,
        next?.known
          ? literal(Buffer.from(next.text, 'base64').toString('utf16le'), next.origins)
          : unresolved('', next?.origins),
      );
    if (/^(v|version|h|help)$/.test(option) && !next) return {};
    if (option.startsWith('noe')) refuseUnseenInput(call);
    if (/^(wd|wo)/.test(option)) call.prediction.unknown('run PowerShell in another folder');
    if (VALUED.test(`-${option}`)) rest.pop();
  }
  return runFile(call);
}

async function runFile(call: ProgramCall, word?: Data): Promise<ProgramResult> {
  const { prediction } = call;
  const { code, file } = await codeIn(call, word && word.text !== '-' ? pathOf(prediction, word) : undefined);
  if (!code) return {};
  const steps = () => runPowerShell(call, code, file);
  return file ? prediction.tolerating(steps, isOwnScript(prediction, file)) : steps();
}

async function runPowerShell(call: ProgramCall, code: Data, file?: string): Promise<ProgramResult> {
  const shell = new PowerShellReader(call);
  if (file) shell.variables.set('psscriptroot', [literal(file.replace(/[\\/][^\\/]*$/, ''))]);
  const result = await call.prediction.maybe(() => shell.runToEnd(code));
  call.prediction.inexact('Writ follows PowerShell only roughly');
  return { stdout: unresolved('', originsOf(...result)) };
}
