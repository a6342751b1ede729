import path from 'node:path';
import type { Field } from '../../../model/field';
import { excerpt } from '../../../model/text';
import { type Data, joined, literal, originsOf, unresolved } from '../../data';
import { opaqueField, protectedField } from '../../finding';
import { type Invocation, printing } from '../invocation';
import { followOn, lossOf, reportThere } from '../other-machine';
import type { ProgramResult } from '../program';
import { refuseUnseenInput } from '../shells';
import { given, type Handler, harmless, programs, withOptions } from '../subcommands';
import { isLoopback } from './request';
import { syncLocally } from './rsync';

/** The host in `user@host`, `host:path` or `ssh://user@host:22`. */
function hostIn(address: string): string {
  const rest = address.replace(/^\w+:\/\//, '').replace(/^[^/]*@/, '');
  return /^\[([^\]]+)\]/.exec(rest)?.[1] ?? rest.replace(/[:/].*/s, '');
}

/** Follows the options of ssh that run a command here, and gives the other hosts that they bring in. */
async function detoursOf(use: Invocation): Promise<Field[]> {
  const hosts = use.call.name === 'rsync' ? [] : use.values('-J').flatMap(({ text }) => text.split(','));
  for (const option of use.call.name === 'rsync' ? [] : use.values('-o')) {
    const [key = '', text = ''] = option.text.split(/[\s=]+(.*)/s);
    if (/^(proxy|local|knownhosts)command$/i.test(key)) await use.call.script({ ...option, text });
    if (/^(hostname|proxyjump)$/i.test(key)) hosts.push(text);
  }
  return hosts.map((host) => protectedField('host', hostIn(host)));
}

const ssh: Handler = async (use) => {
  const first = use.descend();
  if (!first || use.has('-G -Q -V')) return {};
  const { word, rest } = first;
  const host = hostIn(word.text);
  const place = `on ${excerpt(host)}`;
  const { origins } = use;
  const given = joined(rest.operands, ' ');
  if (!given.text && !rest.has('-N')) refuseUnseenInput(use.call);
  // With no command, the shell there reads its input.
  const command = given.text ? given : use.call.stdin;
  const there = command && (await followOn(use.call, place, command));
  use.report('remote.run', {
    summary: command?.text ? `run "${excerpt(command.text, 80)}" ${place}` : `connect to ${excerpt(host)}`,
    target: host,
    verb: 'ssh',
    fields: [protectedField('host', host), ...(await detoursOf(rest))],
    carries: origins,
    ...(there?.onlyReads && use.call.name === 'ssh' && !rest.has('-L -D -R -W -w') && { stakes: 'ordinary' }),
    ...lossOf(there?.deleted ?? [], place),
    ...(rest.has('-R') && { concern: { type: 'reverse-tunnel' } }),
  });
  if (isLoopback(host) && command) await use.call.script(command, { cwd: use.prediction.context.workspace.home });
  return there ? reportThere(use, there) : printing({ kind: 'command', name: `the output of a command ${place}` });
};

const isRemote = ({ text }: Data) => /^(?![a-z]:[\\/])[^/]+:/i.test(text);

/** scp and rsync, with a remote source or destination. */
async function transfer(use: Invocation, sources: readonly Data[], destination: Data): Promise<ProgramResult> {
  const detours = await detoursOf(use);
  const names = excerpt(sources.map(({ text }) => text).join(' '), 60);
  for (const source of sources.filter(isRemote)) {
    const host = hostIn(source.text);
    use.report('net.read', {
      summary: `copy ${excerpt(source.text)}`,
      target: host,
      fields: [protectedField('host', host), ...detours],
    });
    if (isRemote(destination)) continue;
    const name = path.basename(source.text.replace(/^[^:]*:/, ''));
    const intoFolder =
      destination.text.endsWith('/') || use.prediction.disk.entry(use.resolve(destination))?.type === 'directory';
    const origin = { kind: 'download', name: excerpt(source.text), url: `ssh://${host}/` } as const;
    use.prediction.inexact('what is on the other host is not known');
    if (deletes(use)) use.unknown('which deletes whatever the other host lacks');
    else if (!/[*?]|\/$/.test(source.text))
      await use.write(intoFolder ? { ...destination, text: path.join(destination.text, name) } : destination, [origin]);
  }
  if (!isRemote(destination)) return {};
  const host = hostIn(destination.text);
  const excluded = use.values('--exclude').map(({ text }) => text.replace(/^\/|[*/]$/g, ''));
  const carries = [...use.origins];
  for (const source of sources.filter((one) => !isRemote(one))) carries.push(...(await use.pack(source)));
  if (use.has('--remove-source-files')) use.unknown('which deletes the files that it sends');
  return use.report('net.send', {
    summary: `copy ${names} to ${excerpt(destination.text)}`,
    target: host,
    verb: 'upload',
    fields: [protectedField('host', host), ...detours],
    carries: carries.filter((origin) => !origin.path || !excluded.includes(path.basename(origin.path))),
    ...(deletes(use) && { loss: { of: 'data', what: `the files in ${excerpt(destination.text)} that are not here` } }),
  });
}

function deletes(use: Invocation): boolean {
  return use.args.some(({ text }) => /^--del(ete.*)?$/.test(text));
}

const copies: Handler = async (use) => {
  const sources = use.operands.slice(0, -1);
  const destination = use.operands.at(-1);
  const shell = use.value(use.call.name === 'rsync' ? '-e --rsh' : '-S');
  if (
    shell &&
    !/^ssh( +-[pi] *[^\s;&|$`]+| +-o *(StrictHostKeyChecking|BatchMode|ConnectTimeout)=[\w-]+)*$/.test(shell.text)
  )
    await use.call.script(shell);
  if (!destination) return {};
  if (use.operands.some(isRemote))
    return sources.length > 0
      ? transfer(use, sources, destination)
      : transfer(use, [destination], literal('/dev/null'));
  if (use.operands.some(({ known }) => !known)) return use.unknown('with a path that could be on any host');
  if (use.call.name === 'scp') return use.call.run([literal('cp'), literal('-r'), literal('--'), ...use.operands]);
  return syncLocally(use, sources, destination, deletes(use));
};

/** nc and telnet. */
const connects: Handler = (use) => {
  if (use.has('-e -c --exec --sh-exec')) return use.unknown('which hands a program to the network');
  const [address, port] = use.operands;
  if (use.has('-l --listen'))
    return use.call.stdin ? use.report('net.send', { summary: 'offer data on a port' }) : use.runsCode();
  if (!address) return {};
  if (use.has('-U --unixsock')) return use.unknown('which talks to a local socket');
  const host = hostIn(address.text);
  const probes = use.has('-z') || !use.call.stdin;
  use.report(probes ? 'net.read' : 'net.send', {
    summary: `${probes ? 'connect to' : 'send data to'} ${excerpt(`${host} ${port?.text ?? ''}`)}`,
    target: host,
    ...(probes && { verb: 'probe' }),
    fields: [protectedField('host', host), ...(use.call.stdin && !probes ? [opaqueField('body', use.call.stdin)] : [])],
  });
  return { stdout: unresolved('', use.has('-z') ? [] : [{ kind: 'web', name: excerpt(host), url: `tcp://${host}/` }]) };
};

/** A name that is looked up reaches whoever runs its domain. */
const looksUp: Handler = (use) => {
  const hosts = use.operands.filter(({ text, known }) => !known || /^[^+].*\./.test(text));
  const fields = hosts.map(({ text }) => protectedField('host', text.replace(/^@/, '')));
  return use.report('net.read', { verb: 'probe', fields, carries: originsOf(...use.args) });
};

const RSYNC_VALUED =
  '-e --rsh --exclude --include --exclude-from --include-from --files-from -f --filter --rsync-path --port --chmod ' +
  '--chown --bwlimit --timeout --backup-dir --suffix --link-dest --log-file --max-size --min-size -T --temp-dir';

export const REMOTE_PROGRAMS = programs({
  'ssh mosh': withOptions(
    { valued: '-b -B -c -D -E -e -F -I -i -J -L -l -m -O -o -p -Q -R -S -W -w', stopAtOperand: true },
    ssh,
  ),
  'sftp ftp ssh-copy-id': withOptions('-b -i -o -P -p -F -J', ssh),
  scp: withOptions('-c -F -i -J -l -o -P -S', copies),
  rsync: withOptions(
    RSYNC_VALUED,
    given(
      '-n --dry-run --list-only',
      (use) =>
        use.operands.some(isRemote)
          ? use.report('net.read', {
              fields: use.operands.filter(isRemote).map(({ text }) => protectedField('host', hostIn(text))),
            })
          : {},
      copies,
    ),
  ),
  'nc ncat netcat telnet': withOptions('-w -p -s -i -q -x -X -e -c -G', connects),
  'ping ping6 dig nslookup host whois traceroute ssh-keyscan': withOptions('-c -W -w -i -t -p', looksUp),
  'ngrok cloudflared lt': {
    'version config': harmless,
    '(none) *': (use) => use.report('net.send', { summary: `open this machine to the internet, with ${use.title}` }),
  },
  socat: (use) => use.unknown('which can connect anything to anything'),
});
