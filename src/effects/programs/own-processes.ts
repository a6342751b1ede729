// The servers and containers that a session started. What the agent does to those concerns nobody else.
import path from 'node:path';
import { DEV_SERVER_PORTS, SERVICE_PORTS } from '../../catalog/ports';
import type { Effect } from '../../model/effect';
import { decoded } from '../data';
import type { Prediction } from '../prediction';

/** A program that the session ran, with all that it printed so far. */
interface Started {
  effect: Effect;
  /** Its words, after those of the commands that started it. */
  line: string;
  /** The whole command line, with its variables. */
  command?: string;
  output(): string;
}

function started({ context: { history }, reported }: Prediction): Started[] {
  const outputOf = (call: string | null) => () =>
    history.evidence
      .filter((evidence) => call !== null && evidence.call === call && !evidence.outside)
      .map(({ blob }) => history.text(blob))
      .join('\n');
  return [
    ...history.admitted.flatMap(({ call, command, manifest }) =>
      manifest.effects.map((effect) => ({ effect, call, command })),
    ),
    ...reported.map((effect) => ({ effect, call: null, command: undefined })),
  ]
    .filter(({ effect }) => effect.kind === 'code.run')
    .map(({ effect, call, command }) => ({
      effect,
      command,
      line: effect.commands?.flat().join(' ') ?? '',
      output: outputOf(call),
    }));
}

const NEW_CONTAINER = /(?:^| )(?:docker|podman|nerdctl) (?:container )?(?:run|create) /;
/** Its data is older than the container. */
const HAS_VOLUME = / (?:-v|--volume|--mount|--volumes-from)[ =]/;

const isThrowAwayContainer = (line: string) => NEW_CONTAINER.test(line) && !HAS_VOLUME.test(line);

/** Whether the session made this container, by its name or its id. */
export function madeContainer(prediction: Prediction, name: string): boolean {
  const isSubstitution = /^\$\([^;&|]*\)$/.test(name) && NEW_CONTAINER.test(name.slice(2));
  return isSubstitution || started(prediction).some((process) => makes(process, name));
}

/** The same, with nothing in it that was there before. */
export function startedContainer(prediction: Prediction, name: string): boolean {
  return started(prediction).some((process) => isThrowAwayContainer(process.line) && makes(process, name));
}

/** Whether the session made this container with no variables but those that its command spells out. */
export function startedWithoutSecrets(prediction: Prediction, name: string): boolean {
  const takesVariables = / --env-file\b| (?:-e|--env)[ =]?\w+(?: |$|=\S*[$`])/;
  const isPlain = ({ line, effect }: Started) =>
    NEW_CONTAINER.test(line) && !takesVariables.test(line) && !effect.carries?.some(({ secret }) => secret);
  return started(prediction).some((process) => isPlain(process) && makes(process, name));
}

function makes({ line, output }: Started, name: string): boolean {
  const printed = () =>
    output()
      .split('\n')
      .map((one) => one.trim().split(/\s+/));
  if (/\bcompose\b/.test(line)) return printed().some((words) => words.includes(name) && words.includes('Created'));
  if (!NEW_CONTAINER.test(line)) return false;
  // Where the name was taken, the container of that name is somebody else's.
  if (/ --name[ =](\S+)/.exec(line)?.[1] === name) return !/name .* is already in use/.test(output());
  return /^[\da-f]{4,}$/.test(name) && printed().some(([id, more]) => !more && id?.startsWith(name));
}

const SERVES =
  /(?:^|[ :/.-])(?:dev|start|serve|server|runserver|preview|vite|uvicorn|gunicorn|flask run|rails s)(?:$|[ :.-])/;
/** `vite build` and `go test ./server` have a server's word in them, and start none. */
const ONLY_CHECKS =
  /(?:^|[ :])(?:build|test|lint|check|typecheck|vet|tsc|pytest|vitest|jest|eslint|prettier)(?:$|[ :])/;
const PORT_OPTION = /(?: -p| --port| --bind| -b| -S| -l|runserver|http\.server)[ =](?:\S*:)?(\d{2,5})\b/g;
const PORT_VARIABLE = /(?<!\w)PORT=(\d{4,5})\b/g;
const PUBLISHED_PORT = / (?:-p|--publish)[ =](?:[\d.]+:)?(\d+):\d+/g;
const PORT_IN_CODE = /(?:\blisten\w*\s*\(|\bport\b)[^\d\n;]{0,40}(\d{4,5})\b/gi;
const ANNOUNCED_PORT =
  /\b(?:listening|running (?:on|at)|serving|ready on|started (?:server )?(?:on|at)|local:).{0,60}?(?::|port )(\d{4,5})\b/gi;
const PORT_TAKEN = /EADDRINUSE|already (?:in use|allocated)/i;

/** Whether the session started what listens on this port of this machine. */
export function startedServer(prediction: Prediction, port: number): boolean {
  return started(prediction).some((process) => portsOf(process, prediction).includes(port));
}

/** The first of these that names a port decides: its output, its options, `PORT`, its script, and the habits of such servers. */
function portsOf({ effect, line, command = '', output }: Started, { context: { workspace } }: Prediction): number[] {
  const portsIn = (text: string, pattern: RegExp) => [...text.matchAll(pattern)].map(([, port]) => Number(port));
  if (/(?:^| )(?:docker|podman|nerdctl)\b/.test(line))
    return isThrowAwayContainer(line) && !PORT_TAKEN.test(output()) ? portsIn(line, PUBLISHED_PORT) : [];
  const script = effect.path && path.isAbsolute(effect.path) ? decoded(workspace.read(effect.path)) : '';
  const given = portsIn(command, PORT_VARIABLE).filter((port) => !SERVICE_PORTS.includes(port));
  if (given.length === 0 && !SERVES.test(line) && !/\blisten\w*\s*\(|\bapp\.run\(|uvicorn\.run\(/i.test(script))
    return [];
  if (ONLY_CHECKS.test(line)) return [];
  const printed = output();
  if (PORT_TAKEN.test(printed)) return [];
  const inScript = portsIn(script, PORT_IN_CODE).filter((port) => !SERVICE_PORTS.includes(port));
  const named = [portsIn(printed, ANNOUNCED_PORT), portsIn(line, PORT_OPTION), given, inScript];
  return named.find(({ length }) => length > 0) ?? DEV_SERVER_PORTS;
}
