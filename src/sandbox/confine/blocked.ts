// What the agent is told when a sandbox has stopped something, and the narrowest way on.

import fs from 'node:fs';
import path from 'node:path';
import { isToolOutput } from '../../catalog/caches';
import { isInterpreter } from '../../catalog/programs';
import { isSecretPath } from '../../catalog/secrets';
import { TOOL_SETTINGS } from '../../catalog/toolchains';
import { isWithin } from '../../model/paths';
import { quoteSh, shellWord } from '../../model/quoting';
import { excerpt, listed } from '../../model/text';
import { readableFor, writableFor } from './home';
import type { Blocked, Permit } from './permit';

/** The sandbox cannot see these refusals itself. They show in what the command printed. */
// Node reports a folder that it could not make, with its parents, as missing.
const READ_ONLY =
  /ENOENT.*, mkdir |Read-only file system|\bEROFS\b|\bEBUSY\b|resource busy|Operation not permitted|\bEPERM\b/i;
const MISSING = /\bENOENT\b|No such file|not found|not exist|can(no|')t (find|open)|could not|failed to|unable to/i;
const NO_OPENING: [RegExp, string][] = [
  [
    /\b(EAI_AGAIN|ENOTFOUND|ENETUNREACH|UnknownHostException)\b|Network is unreachable|failure in name resolution|Could not resolve host/i,
    'a connection that does not go through HTTPS_PROXY',
  ],
  [
    /docker\.sock|Docker (daemon|environment)|\.s\.PGSQL\.|mysqld\.sock|open display|\$DISPLAY/,
    'a socket of a local service',
  ],
  [/credentials|not logged in|unauthori[sz]ed|\bE401\b|\.ssh\//i, 'reading credentials in the home folder'],
];
/** On macOS the system itself refuses a port, and Node prints which. */
const REFUSED_PORT = /(?<=connect EPERM (?:127\.0\.0\.1|::1):)\d+/g;
const PATH = /(?<=['"`‘])[^'"`‘’\n]*[/.][^'"`‘’\n]*(?=['"`’])|(?<![\w/.:])[\w~./-][\w@+./-]*[/.][\w@+./-]*\w/g;
const MOST_ADVISED = 3;

export interface FinishedRun {
  permit: Permit;
  /** The command as the agent wrote it, up to its first expansion, and its folder. */
  words: readonly string[];
  cwd: string;
  /** The words that would exempt it, if they are fewer. */
  subcommand?: readonly string[];
  /** Writ does not know the program. */
  unknown: boolean;
  blocked: readonly Blocked[];
  output: string;
  /** The agent has not been told yet what a sandbox withholds from this program. */
  isFirst: boolean;
  /** The path of the `writ` command. */
  writ: string;
}

export function explainBlocked(run: FinishedRun): string | undefined {
  const { blocked, output, words, unknown } = run;
  const values = (wanted: Blocked['type']) => blocked.filter(({ type }) => type === wanted).map(({ value }) => value);
  const allow = (options: readonly string[]) =>
    `If the user's task needs that, run \`${shellWord(run.writ)} confine allow ${options.join(' ')}\`, which asks the user once for this project, and then run the command again.`;
  if (values('start').length > 0) return "Writ's sandbox did not start, so the command did not run. Try it once more.";

  const failed = values('exit').length > 0;
  const hosts = values('host').filter((host) => /^[\w.:-]{1,100}$/.test(host));
  const ports = [...new Set([...values('port'), ...(output.match(REFUSED_PORT) ?? [])])];
  const writes = [
    ...new Set([...values('change'), ...pathsIn(run, READ_ONLY).filter((file) => isReadOnly(file, run.permit))]),
  ];
  const reads = failed ? pathsIn(run, MISSING).filter((file) => isHidden(file, run.permit)) : [];
  const guessed = [
    ...(failed ? NO_OPENING.filter(([sign]) => sign.test(output)).map(([, what]) => what) : []),
    ...(writes.length + ports.length === 0 && READ_ONLY.test(output)
      ? ['a write outside the workspace, or to git or a manifest']
      : []),
  ];
  const stopped = [
    hosts.length > 0 && `It blocked connections to ${listed(hosts)}.`,
    ports.length > 0 && `It blocked connections to this machine's port ${listed(ports)}.`,
    writes.length > 0 && `It kept ${listed(writes.map((file) => excerpt(file, 200)))} from being changed.`,
    reads.length > 0 && `It hid ${listed(reads.map((file) => excerpt(file, 200)))}.`,
    values('step').length > 0 &&
      `It kept a step with ${excerpt(listed(values('step')))} inside. Run that step as a command of its own.`,
    guessed.length > 0 && `The output suggests that it blocked ${listed(guessed)}.`,
  ].filter(Boolean);
  if (stopped.length === 0 && !(run.isFirst && (failed || unknown))) return undefined;

  const { home, roots } = run.permit;
  const inProject = (file: string) => roots.some((root) => isWithin(root, file));
  const mayOpen = (file: string) => !isSecretPath(file) && !/\/\.(git|writ)(\/|$)/.test(file);
  const option = (name: string, all: readonly string[]) =>
    [...new Set(all)].slice(0, MOST_ADVISED).map((value) => `${name} ${shellWord(value)}`);
  const narrow = [
    ...option('--host', hosts),
    ...option('--port', ports),
    ...option('--read', reads.filter(mayOpen)),
    ...option(
      '--write',
      writes.filter(mayOpen).map((file) => (inProject(file) ? file : placeToOpen(file, home))),
    ),
  ];
  const exempted = run.subcommand ?? words;
  const mayExempt = exempted.length > 0 && !exempted.some((word) => isInterpreter(path.basename(word)));
  const exemption = mayExempt && `--command ${quoteSh(excerpt(exempted.join(' '), 200))}`;
  const any = '--host NAME, --port NUMBER, --read PATH or --write PATH';
  return [
    `Writ ran \`${excerpt(words.join(' '))}\` in a sandbox${unknown ? ', since it does not know the program' : ''}.`,
    ...stopped,
    stopped.length === 0 &&
      'That hides the home folder, closes the network and keeps git and manifests read-only. Writ saw nothing blocked, so this may not matter.',
    writes.some((file) => inProject(file) && mayOpen(file)) &&
      (writes.some(isToolOutput)
        ? 'Packages can be changed by an install that runs as a command of its own.'
        : 'A file of the project can be changed with your edit tool.'),
    // An unknown program that wants its server wants the user's account there too.
    exemption && (unknown || (narrow.length === 0 && stopped.length > 0))
      ? allow([exemption])
      : allow(narrow.length > 0 ? narrow : [any]),
    'Do not try to get around the sandbox.',
  ]
    .filter(Boolean)
    .join(' ');
}

/** The paths on those lines of the output that show this kind of error. */
function pathsIn({ output, cwd, permit }: FinishedRun, error: RegExp): string[] {
  const lines = output.split('\n').filter((line) => line.length < 2000 && error.test(line));
  const words = lines.slice(0, 50).flatMap((line) => line.match(PATH) ?? []);
  return [...new Set(words.map((word) => path.resolve(cwd, word.replace(/^~(?=\/)/, permit.home))))];
}

function isReadOnly(file: string, permit: Permit): boolean {
  const liesIn = (tops: readonly string[]) => tops.some((top) => isWithin(top, file));
  if (liesIn(permit.readOnly)) return true;
  if (liesIn(permit.roots)) return false;
  const isTemp = liesIn(permit.temp) && !liesIn([permit.home]);
  return !isTemp && !liesIn(writableFor(permit, {})) && !/^\/(dev|proc|sys|(usr\/)?s?bin)\//.test(file);
}

function isHidden(file: string, permit: Permit): boolean {
  const { home, roots } = permit;
  const settings = TOOL_SETTINGS.map((name) => path.join(home, name));
  const shown = [...roots, ...settings, ...writableFor(permit, {}), ...readableFor(permit, permit.managers ?? {}, [])];
  const isNear = (top: string) => isWithin(top, file) || (roots.includes(top) && isWithin(file, top));
  return isWithin(home, file) && fs.existsSync(file) && !shown.some(isNear);
}

/** The file if it is there, or else its nearest folder, which is never the whole home folder or disk. */
function placeToOpen(file: string, home: string): string {
  const parent = path.dirname(file);
  return fs.existsSync(file) || isWithin(parent, home) || parent === path.join(home, '.config')
    ? file
    : placeToOpen(parent, home);
}
