import path from 'node:path';
import type { HostName } from '../../model/action';
import { HOOKED_HOSTS, HOST_TRAITS } from '../../model/hosts';
import { managedPolicyFile } from '../../model/managed-policy';
import { quotePowerShell, quoteSh } from '../../model/quoting';
import type { HookAdapter } from '../adapter';
import { type Installation, onWindows, type Role } from './host-setup';
import { PERL_CLIENT, PERL_EXIT, PERL_VARIABLES } from './perl-client';

/** The clients give up after this long without a heartbeat. */
export const SILENCE_SECONDS = 15;
const DEADLINE_SECONDS = 570;

/** When a client gives up in any case: before the host does, which would run the call. */
export function deadlineSeconds(host: HostName): number {
  const limit = HOST_TRAITS[host].hookSeconds;
  return limit ? limit - 4 : DEADLINE_SECONDS;
}

/** Marks the files that are Writ's to replace and to remove. */
export const WRITTEN_BY_WRIT = 'Written by Writ, and replaced when it is upgraded.';

/** Where to look for Node when the recorded runtime has gone, as after an update of the editor. Shell words. */
const OTHER_RUNTIMES = [
  // Not a project's own, which a PATH with "." or node_modules would find.
  '"$(runtime=$(command -v node); case $runtime in (*/node_modules/*) ;; (/*) echo "$runtime" ;; esac)"',
  '"$HOME"/.*-server*/cli/servers/*/server/node',
  '"$HOME"/.*-server*/bin/*/node',
  '/usr/share/code/code',
  '/usr/share/code-insiders/code-insiders',
  '/snap/code/current/usr/share/code/code',
  '/usr/lib/code-server/lib/node',
  '/Applications/"Visual Studio Code"*.app/Contents/MacOS/*',
  '/Applications/Cursor.app/Contents/MacOS/Cursor',
  '/opt/homebrew/bin/node',
  '/usr/local/bin/node',
  '"$HOME"/.nvm/versions/node/*/bin/node',
];

/** What the scripts start. `runtime` is Node, or an editor that can run as Node. */
interface Programs {
  runtime: string;
  perl: string;
}

const escapeBatch = (text: string) => text.replaceAll('%', '%%');

const script = (where: Installation, name: string) => path.join(where.bin, onWindows(where) ? `${name}.cmd` : name);
export const hookScript = (where: Installation) => script(where, 'writ-hook');
/** While this file exists, the hooks let everything through. It needs no runtime and no service. */
export const offSwitch = (where: Pick<Installation, 'writHome'>) => path.join(where.writHome, 'off');

/** A hook that could not deliver a prompt or a result touches this file, and lets the agent go on. */
export const failureMark = ({ writHome }: Pick<Installation, 'writHome'>, host: string) =>
  path.join(writHome, 'run', `hook-failed.${host}`);

export const isHookCommand = (command: string) => /[\\/]writ-hook(\.cmd)?' [a-z-]+ (gate|notice)\b/.test(command);

export const goneMessage = (hooksFile: string) =>
  `Writ is missing. The user can connect it again, or delete its hooks from ${hooksFile}`;

/**
 * What an agent runs. Codex ties its trust in a hook to this text, so no release may change it for Codex.
 * A `joinable` command still works with a here-document after it, or in PowerShell with a pipe before it.
 */
export function hookCommand(
  where: Installation,
  { host, denial, ignoresFailure }: HookAdapter,
  role: Role,
  hooksFile: string,
  joinable = false,
): string {
  const gone = goneMessage(hooksFile);
  const refusal = ignoresFailure && JSON.stringify(denial(gone));
  if (onWindows(where)) {
    const client = quotePowerShell(hookScript(where));
    const block = refusal
      ? `${quotePowerShell(refusal)}; exit 0`
      : `[Console]::Error.WriteLine(${quotePowerShell(gone)}); exit 2`;
    const [run, otherwise] = [`& ${client} ${host} ${role}`, role === 'gate' ? block : 'exit 0'];
    // A client that could not be started leaves no exit code.
    return joinable
      ? `${run}; if ($null -ne $LASTEXITCODE) { exit $LASTEXITCODE }; ${otherwise}`
      : `if (Test-Path -LiteralPath ${client}) { ${run}; exit $LASTEXITCODE }; ${otherwise}`;
  }
  const client = quoteSh(hookScript(where));
  const block = refusal ? `printf %s ${quoteSh(refusal)}` : `echo ${quoteSh(gone)} >&2; exit 2`;
  const commands = `test -s ${client} && exec /bin/sh ${client} ${host} ${role}; ${role === 'gate' ? block : 'exit 0'}`;
  return joinable ? `{ ${commands}; }` : commands;
}

/** What every failure says, so that nobody is locked out. */
export function wayOut(where: Installation): string {
  return [
    'Try once more. If it fails again, tell the user:',
    `"${script(where, 'writ')}" doctor finds the fault, connecting the agent again reinstalls Writ,`,
    `and creating the file "${offSwitch(where)}" switches Writ off.`,
  ].join(' ');
}

/** The hook client, a launcher of the `writ` command, and a denial for each host that ignores a failure, by path. */
export function clientScripts(
  where: Installation,
  programs: Programs,
  adapters: readonly HookAdapter[],
): Map<string, string> {
  const [hook, launcher] = (onWindows(where) ? batchScripts : shellScripts)(where, programs);
  const reason = `Writ could not judge this call. ${wayOut(where)}`;
  const scripts = new Map([
    [hookScript(where), hook],
    [script(where, 'writ'), launcher],
  ]);
  for (const { host, denial, ignoresFailure } of adapters)
    if (ignoresFailure) scripts.set(path.join(where.bin, `${host}-denial.json`), `${JSON.stringify(denial(reason))}\n`);
  return scripts;
}

function shellScripts(where: Installation, { runtime, perl }: Programs): [string, string] {
  const dist = (name: string) => quoteSh(path.join(where.bin, 'dist', name));
  const header = `#!/bin/sh
# ${WRITTEN_BY_WRIT}

node_run() {
  export HOME=${quoteSh(where.home)} WRIT_HOME=${quoteSh(where.writHome)} ELECTRON_RUN_AS_NODE=1
  unset NODE_OPTIONS
  runtime=${quoteSh(runtime)}
  [ -x "$runtime" ] && exec "$runtime" "$@"
  for runtime in ${OTHER_RUNTIMES.join(' \\\n    ')}; do
    [ -x "$runtime" ] && "$runtime" -e 'process.exit(+(parseInt(process.versions.node) < 20))' </dev/null >/dev/null 2>&1 &&
      exec "$runtime" "$@"
  done
  echo 'Writ found neither VS Code nor Node 20 or later to run on. Opening VS Code, or installing Node, repairs that.' >&2
  exit 2
}
`;
  const impatient = HOOKED_HOSTS.filter((host) => HOST_TRAITS[host].hookSeconds);
  const hook = `${header}
# Arguments: the agent, and "gate" if a failure must block the call.
may_be_locked() {
  [ -e "$1" ] || return 1
  [ -r "$1" ] || return 0
  while read -r line || [ -n "$line" ]; do case $line in *locked*) return 0 ;; esac; done <"$1"
  return 1
}
[ -e ${quoteSh(offSwitch(where))} ] && ! may_be_locked ${quoteSh(managedPolicyFile(where.platform))} && exit 0
case $1 in
${impatient.map((host) => `  ${host}) deadline=${deadlineSeconds(host)} ;;`).join('\n')}
  *) deadline=${DEADLINE_SECONDS} ;;
esac

client=${quoteSh(PERL_CLIENT)}
# Perl reads its input only once it has connected, which leaves the input to the Node client otherwise.
reply=$(unset ${PERL_VARIABLES}; LC_ALL=C exec ${quoteSh(perl)} -f -e "$client" \\
  ${quoteSh(where.hookSocket)} "$1" "$PPID" $$ ${SILENCE_SECONDS} $deadline 2>/dev/null) 2>/dev/null
case $?:$reply in
  0:*200) reply=\${reply%200} fault= ;;
  0:?*) fault="Writ failed: \${reply%???}" ;;
  ${PERL_EXIT.silent}:*) fault="Writ's service does not answer." ;;
  ${PERL_EXIT.cutOff}:* | 129:* | 1[3-9]?:* | *:?*) fault="Writ's service went away before it answered." ;;
  *) reply=$(node_run ${dist('hook.cjs')} "$1") && fault= || fault='Writ could not judge this call.' ;;
esac

if [ -z "$fault" ]; then
  reply=\${reply#"\${reply%%[! ]*}"}
  [ -z "$reply" ] || printf '%s\\n' "$reply"
  exit 0
fi
printf '%s %s\\n' "$fault" ${quoteSh(wayOut(where))} >&2
[ "$2" = notice ] && { true >${quoteSh(failureMark(where, ''))}"$1"; exit 0; } 2>/dev/null
denial=${quoteSh(where.bin)}/$1-denial.json
[ -e "$denial" ] && read -r reply <"$denial" && printf '%s\\n' "$reply" && exit 0
exit 2
`;
  return [hook, `${header}\nnode_run ${dist('writ.cjs')} "$@"\n`];
}

function batchScripts(where: Installation, { runtime }: Programs): [string, string] {
  const header = `@echo off
rem ${WRITTEN_BY_WRIT}
setlocal DisableDelayedExpansion
"%SystemRoot%\\System32\\chcp.com" 65001 <nul >nul
set "WRIT_HOME=${escapeBatch(where.writHome)}"
set "ELECTRON_RUN_AS_NODE=1"
set "NODE_OPTIONS="
set "runtime=${escapeBatch(runtime)}"
if not exist "%runtime%" set "runtime=%LOCALAPPDATA%\\Programs\\Microsoft VS Code\\Code.exe"
if not exist "%runtime%" set "runtime=%ProgramFiles%\\Microsoft VS Code\\Code.exe"
if not exist "%runtime%" for %%n in (node.exe) do set "runtime=%%~$PATH:n"
`;
  const hook = `${header}if exist "%WRIT_HOME%\\off" ("%SystemRoot%\\System32\\findstr.exe" locked "${managedPolicyFile('win32')}" <nul >nul 2>&1 || exit /b 0)
"%runtime%" "%~dp0dist\\hook.cjs" %1
if "%errorlevel%"=="0" exit /b 0
>&2 echo Writ could not judge this call. ${escapeBatch(wayOut(where))}
if "%2"=="notice" type nul >"${escapeBatch(failureMark(where, ''))}%1"
if "%2"=="notice" exit /b 0
if exist "%~dp0%1-denial.json" type "%~dp0%1-denial.json" && exit /b 0
exit /b 2
`;
  const launcher = `${header}"%runtime%" "%~dp0dist\\writ.cjs" %*\n`;
  return [hook.replaceAll('\n', '\r\n'), launcher.replaceAll('\n', '\r\n')];
}
