import { quoteSh } from '../../model/quoting';
import { excerpt, listed } from '../../model/text';
import type { Blocked } from './permit';

/** The sandbox cannot see these refusals itself. They show in what the command printed. */
const SIGNS: [RegExp, string][] = [
  [/Read-only file system|\bEROFS\b|\bEBUSY\b/, 'a write outside the workspace, or to git or a file that runs later'],
  [
    /\b(EAI_AGAIN|ENOTFOUND|ENETUNREACH)\b|Network is unreachable|failure in name resolution|Could not resolve host/i,
    'a direct connection to the network',
  ],
  [/docker\.sock|Docker daemon|\.s\.PGSQL\.|mysqld\.sock|open display|\$DISPLAY/, 'a socket of a local service'],
];
/** All that macOS says of a refusal. */
const NOT_PERMITTED = /Operation not permitted|\bEPERM\b/i;
/** On macOS the system itself refuses a port, and Node prints which. */
const REFUSED_PORT = /(?<=connect EPERM (?:127\.0\.0\.1|::1):)\d+/g;
/** A hidden file looks like a missing one, so this is only a hint. */
const LACKS_CREDENTIALS = /credentials|not logged in|unauthori[sz]ed|\bE401\b|\.ssh\//i;

interface FinishedRun {
  blocked: readonly Blocked[];
  output: string;
  failed: boolean;
  /** The first confined command, and the path of the `writ` command. */
  command: string;
  writ: string;
}

/** What the agent is told when a sandbox has stopped something, and how it asks the user. */
export function explainBlocked({ blocked, output, failed, command, writ }: FinishedRun): string | undefined {
  const values = (wanted: Blocked['type']) => blocked.filter(({ type }) => type === wanted).map(({ value }) => value);
  const exemption = `--command ${quoteSh(excerpt(command, 200))}`;
  if (values('start').length > 0)
    return `Writ's sandbox did not start, so the command did not run. Try it once more. If that fails, run \`${writ} confine allow ${exemption}\`, which asks the user.`;
  const hosts = values('host').filter((host) => /^[\w.:-]{1,100}$/.test(host));
  const ports = [...new Set([...values('port'), ...(output.match(REFUSED_PORT) ?? [])])];
  const seen = SIGNS.filter(([sign]) => sign.test(output)).map(([, what]) => what);
  if (failed && ports.length === 0 && NOT_PERMITTED.test(output))
    seen.push('a file, a port or a service of this machine');
  if (failed && LACKS_CREDENTIALS.test(output)) seen.push('reading credentials in the home folder');
  const stopped = [
    hosts.length > 0 && `It blocked connections to ${listed(hosts)}.`,
    ports.length > 0 && `It blocked connections to this machine's port ${listed(ports)}.`,
    seen.length > 0 && `The output suggests that it blocked ${listed(seen)}.`,
  ].filter(Boolean);
  if (stopped.length === 0) return undefined;
  const options = [
    ...hosts.slice(0, 3).map((host) => `--host ${host}`),
    ...ports.slice(0, 3).map((port) => `--port ${port}`),
    ...(seen.length > 0 ? [exemption] : []),
  ];
  return [
    `Writ ran \`${excerpt(command)}\` in a sandbox.`,
    ...stopped,
    `If the user's task needs that, run \`${writ} confine allow ${options.join(' ')}\`, which asks the user once for this project, and then run the command again.`,
    'Do not try to get around the sandbox.',
  ].join(' ');
}
