import path from 'node:path';
import type { Redirect, Redirection } from 'unbash';
import { excerpt } from '../../model/text';
import { type Data, joined, literal, unresolved } from '../data';
import { protectedField } from '../finding';
import type { Bash } from './bash';
import { type Flow, fromUnknownFolder } from './state';
import type { Stream } from './walk';
import { expandHereDoc, expandText, expandWords } from './words';

const DEVICES = new Map([
  ['/dev/stdin', 0],
  ['/dev/stdout', 1],
  ['/dev/stderr', 2],
]);

/** Runs steps with redirections in force. They do not run where a file cannot be opened. */
export async function redirected(
  bash: Bash,
  redirections: readonly Redirection[],
  steps: () => Promise<Flow>,
  { keep = false } = {},
): Promise<Flow> {
  const outer = bash.streams;
  const changed: number[] = [];
  let opened = true;
  for (const redirection of redirections) {
    const stream = await open(bash, redirection);
    opened = stream !== undefined;
    if (!stream) break;
    const descriptors = descriptorsOf(redirection);
    const opens = (descriptor: number) => {
      const earlier = bash.streams.get(descriptor) ?? {};
      const isSecond = changed.includes(descriptor) || earlier.beside === redirections[0];
      return [descriptor, isSecond && bash.dialect.isZsh() ? both(earlier, stream) : stream] as const;
    };
    bash.streams = new Map([...bash.streams, ...descriptors.map(opens)]);
    changed.push(...descriptors);
  }
  if (!opened) await bash.print(unresolved(''), 2);
  const flow = opened ? await steps() : bash.end('failed');
  if (!keep && changed.length > 0)
    bash.streams = new Map([...bash.streams, ...changed.map((number) => [number, outer.get(number) ?? {}] as const)]);
  return flow;
}

/** Where bash keeps the last of several redirections or a pipe, zsh writes to them all and reads one after the other. */
function both(first: Stream, second: Stream): Stream {
  return {
    input: first.input && second.input ? joined([first.input, second.input]) : (first.input ?? second.input),
    async write(data) {
      await first.write?.(data);
      await second.write?.(data);
    },
  };
}

function descriptorsOf(redirection: Redirection): number[] {
  const { descriptor, operator } = redirection;
  if (descriptor) return descriptor.type === 'FileDescriptor' ? [descriptor.value] : [];
  if (operator.startsWith('&') || (operator === '>&' && !/^(\d+-?|-|\$.*)$/.test(redirection.target?.value ?? '')))
    return [1, 2];
  return [operator.startsWith('<') ? 0 : 1];
}

async function open(bash: Bash, redirection: Redirection): Promise<Stream | undefined> {
  if (redirection.type === 'HereDoc') return { input: await expandHereDoc(bash, redirection) };
  if (!redirection.target) return undefined;
  if (redirection.type === 'HereString')
    return { input: joined([await expandText(bash, redirection.target), literal('\n')]) };
  const [target, extra] = await expandWords(bash, [redirection.target]);
  // Bash refuses several targets, but zsh writes to them all.
  if (extra) bash.walk.prediction.unknown(`redirect to several files, ${excerpt(redirection.target.text)}`);
  if (!target || extra) return undefined;
  if (redirection.descriptor?.type === 'FileDescriptorVariable')
    bash.walk.prediction.inexact('a descriptor is opened by name');

  const duplicated = redirection.operator.endsWith('&') ? /^(\d*)-?$/ : /^\/dev\/fd\/(\d+)$/;
  const descriptor = DEVICES.get(target.text) ?? duplicated.exec(target.text)?.[1];
  if (descriptor !== undefined) return descriptor === '' ? {} : (bash.streams.get(Number(descriptor)) ?? {});
  if (target.text === '/dev/null') return { input: literal('') };
  if (target.text === '/dev/tty') return { write: (data) => bash.walk.prediction.shows(data.origins) };
  if (/^\/dev\/(tcp|udp)\//.test(target.text)) return openSocket(bash, target);
  return redirection.operator === '<' ? openToRead(bash, target) : openToWrite(bash, target, redirection.operator);
}

function openSocket(bash: Bash, target: Data): Stream {
  const host = target.text.split('/')[3] ?? '';
  const report = (kind: 'net.read' | 'net.send', summary: string, data: Data) =>
    bash.walk.prediction.report({
      kind,
      summary: `${summary} ${excerpt(host)}`,
      fields: [protectedField('host', host)],
      carries: [...target.origins, ...data.origins],
    });
  report('net.read', 'connect to', target);
  return {
    input: unresolved('', [{ kind: 'download', name: host }]),
    write: (data) =>
      data.text.trim() || data.origins.length > 0 ? report('net.send', 'send data to', data) : undefined,
  };
}

async function openToRead(bash: Bash, target: Data): Promise<Stream | undefined> {
  const { prediction } = bash.walk;
  const { settled } = prediction;
  const word = located(bash, target);
  const input = word.content ?? (await prediction.readWord(bash.cwd, word));
  const missing = word.known && !prediction.disk.entry(prediction.disk.resolve(bash.cwd, word.text));
  return missing && settled ? undefined : { input };
}

async function openToWrite(bash: Bash, target: Data, operator: Redirect['operator']): Promise<Stream | undefined> {
  const { prediction } = bash.walk;
  const { disk } = prediction;
  const file = prediction.locate(bash.cwd, located(bash, target), 'write');
  if (!file) return {};
  if (disk.entry(file)?.type === 'directory' || target.text.endsWith('/')) return undefined;
  if (disk.entry(path.dirname(file))?.type !== 'directory' && bash.walk.prediction.settled) return undefined;
  if (operator === '<>' || bash.state.options.has('noclobber'))
    prediction.inexact('a redirection may not replace its file');
  await prediction.write(file, literal(''), { append: operator.endsWith('>>') });
  return { write: (data) => prediction.write(file, data, { append: true }) };
}

function located(bash: Bash, target: Data): Data {
  return bash.state.folderUnknown ? fromUnknownFolder(target) : target;
}
