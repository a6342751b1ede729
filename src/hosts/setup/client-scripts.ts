import path from 'node:path';
import type { HostName } from '../../model/action';
import { quotePowerShell, quoteSh } from '../../model/quoting';
import { denial } from '../replies';
import { type Installation, onWindows, type Role } from './host-setup';

/** The clients give up after this long without a heartbeat, and after this long in all. */
export const SILENCE_SECONDS = 15;
export const DEADLINE_SECONDS = 570;

/** Where to look for Node when the recorded runtime has gone, as after an update of the editor. Shell words. */
const OTHER_RUNTIMES = [
  '"$(command -v node)"',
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

/** After exit 2 it shows nobody the message, which would leave its user locked out. So it is given a denial instead. */
const HIDES_STDERR: HostName = 'copilot';

/** What the scripts start. `runtime` is Node, or an editor that can run as Node. */
interface Programs {
  runtime: string;
  curl: string;
}

const escapeBatch = (text: string) => text.replaceAll('%', '%%');

const script = (where: Installation, name: string) => path.join(where.bin, onWindows(where) ? `${name}.cmd` : name);
export const hookScript = (where: Installation) => script(where, 'writ-hook');
/** While this file exists, the hooks let everything through. It needs no runtime and no service. */
export const offSwitch = (where: Pick<Installation, 'writHome'>) => path.join(where.writHome, 'off');

export const isHookCommand = (command: string) => /[\\/]writ-hook(\.cmd)?' [a-z-]+ (gate|notice)\b/.test(command);

/** What an agent's settings run. Agents tie their trust in a hook to this text, so no release may change it. */
export function hookCommand(where: Installation, host: HostName, role: Role, settingsFile: string): string {
  const gone = `Writ is missing. The user can connect it again, or delete its hooks from ${settingsFile}`;
  const refusal = host === HIDES_STDERR && JSON.stringify(denial(gone));
  if (onWindows(where)) {
    const client = quotePowerShell(hookScript(where));
    const block = refusal
      ? `${quotePowerShell(refusal)}; exit 0`
      : `[Console]::Error.WriteLine(${quotePowerShell(gone)}); exit 2`;
    return `if (Test-Path -LiteralPath ${client}) { & ${client} ${host} ${role}; exit $LASTEXITCODE }; ${role === 'gate' ? block : 'exit 0'}`;
  }
  const client = quoteSh(hookScript(where));
  const block = refusal ? `printf %s ${quoteSh(refusal)}` : `echo ${quoteSh(gone)} >&2; exit 2`;
  return `test -s ${client} && exec /bin/sh ${client} ${host} ${role}; ${role === 'gate' ? block : 'exit 0'}`;
}

/** What every failure says, so that nobody is locked out. */
export function wayOut(where: Installation): string {
  return [
    'Try once more. If it fails again, tell the user:',
    `"${script(where, 'writ')}" doctor finds the fault, connecting the agent again reinstalls Writ,`,
    `and creating the file "${offSwitch(where)}" switches Writ off.`,
  ].join(' ');
}

/** The hook client, the denial that it can fall back on, and a launcher of the `writ` command, by path. */
export function clientScripts(where: Installation, programs: Programs): Map<string, string> {
  const [hook, launcher] = (onWindows(where) ? batchScripts : shellScripts)(where, programs);
  return new Map([
    [hookScript(where), hook],
    [script(where, 'writ'), launcher],
    [
      path.join(where.bin, 'denial.json'),
      `${JSON.stringify(denial(`Writ could not judge this call. ${wayOut(where)}`))}\n`,
    ],
  ]);
}

function shellScripts(where: Installation, { runtime, curl }: Programs): [string, string] {
  const dist = (name: string) => quoteSh(path.join(where.bin, 'dist', name));
  const header = `#!/bin/sh
# Written by Writ, and replaced when it is upgraded.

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
  const hook = `${header}
# Arguments: the agent, and "gate" if a failure must block the call.
[ -e ${quoteSh(offSwitch(where))} ] && exit 0

# With -T, curl reads its input only once it has connected, which leaves the input to the Node client otherwise.
# With -N, the next heartbeat ends curl if this shell has been killed.
reply=$(exec ${quoteSh(curl)} -q -sN --noproxy '*' --unix-socket ${quoteSh(where.socket)} -X POST -T - -H Expect: -H "Writ-Agent-Pid: $PPID" \\
  --speed-limit 1 --speed-time ${SILENCE_SECONDS} --max-time ${DEADLINE_SECONDS} -w '%{http_code}' "http://localhost/hook/$1" 2>/dev/null) 2>/dev/null
case $?:$reply in
  0:*200) reply=\${reply%200} fault= ;;
  0:*) fault="Writ failed: \${reply%???}" ;;
  2:* | 7:* | 12[67]:*) reply=$(node_run ${dist('hook.cjs')} "$1") && fault= || fault='Writ could not judge this call.' ;;
  28:*) fault="Writ's service does not answer." ;;
  *) fault="Writ's service went away before it answered." ;;
esac

if [ -z "$fault" ]; then
  reply=\${reply#"\${reply%%[! ]*}"}
  [ -z "$reply" ] || printf '%s\\n' "$reply"
  exit 0
fi
printf '%s %s\\n' "$fault" ${quoteSh(wayOut(where))} >&2
[ "$2" = notice ] && exit 0
[ "$1" = ${HIDES_STDERR} ] && read -r reply <${quoteSh(path.join(where.bin, 'denial.json'))} && printf '%s\\n' "$reply" && exit 0
exit 2
`;
  return [hook, `${header}\nnode_run ${dist('writ.cjs')} "$@"\n`];
}

function batchScripts(where: Installation, { runtime }: Programs): [string, string] {
  const header = `@echo off
rem Written by Writ, and replaced when it is upgraded.
setlocal DisableDelayedExpansion
chcp 65001 <nul >nul
set "WRIT_HOME=${escapeBatch(where.writHome)}"
set "ELECTRON_RUN_AS_NODE=1"
set "NODE_OPTIONS="
set "runtime=${escapeBatch(runtime)}"
if not exist "%runtime%" set "runtime=%LOCALAPPDATA%\\Programs\\Microsoft VS Code\\Code.exe"
if not exist "%runtime%" set "runtime=%ProgramFiles%\\Microsoft VS Code\\Code.exe"
if not exist "%runtime%" for %%n in (node.exe) do set "runtime=%%~$PATH:n"
`;
  const hook = `${header}if exist "%WRIT_HOME%\\off" exit /b 0
"%runtime%" "%~dp0dist\\hook.cjs" %1
if "%errorlevel%"=="0" exit /b 0
>&2 echo Writ could not judge this call. ${escapeBatch(wayOut(where))}
if "%2"=="notice" exit /b 0
if "%1"=="${HIDES_STDERR}" type "%~dp0denial.json" && exit /b 0
exit /b 2
`;
  const launcher = `${header}"%runtime%" "%~dp0dist\\writ.cjs" %*\n`;
  return [hook.replaceAll('\n', '\r\n'), launcher.replaceAll('\n', '\r\n')];
}
