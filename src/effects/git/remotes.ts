import type { Field } from '../../model/field';
import { excerpt } from '../../model/text';
import { type Data, literal } from '../data';
import { protectedField } from '../finding';
import { shownUrl } from '../programs/network/request';
import { redirectsTraffic } from './settings';
import type { GitStep } from './step';

/** The other side of a fetch or a push. */
export interface Remote {
  /** The name of a configured remote. */
  name?: string;
  shown: string;
  /** Where a named remote is, without credentials. */
  urls?: string[];
  fields: Field[];
}

/** The remote that a word names, or the one that git picks for the current branch. */
export async function remoteFor(step: GitStep, word: Data | undefined, use: 'fetch' | 'push'): Promise<Remote> {
  const { text, known } = word ?? literal(await defaultRemote(step, use));
  const redirects = [...step.invocation.settings].filter(([key]) => redirectsTraffic(key));
  for (const [key] of redirects)
    step.prediction.unknown(`${use} with ${excerpt(key)} changed, which can send it anywhere`);
  const config = await step.config();
  const urls = (use === 'push' && config.get(`remote.${text}.pushurl`)) || config.get(`remote.${text}.url`) || [];
  step.prediction.disk.cause.remotes = [...(await namesFor(step, text)), ...urls.map(shownUrl)];
  if (known && (urls.length > 0 || text === '.')) {
    step.prediction.assume(`${step.store.repository.root} remote ${text}`, urls.map(shownUrl).join(' '));
    const stored = await step.store.repository.config();
    const own = ['url', 'pushurl'].flatMap((key) => stored.get(`remote.${text}.${key}`) ?? []);
    const changed = urls.filter((url) => !own.includes(url)).flatMap((url) => addressFields(step, literal(url)));
    return {
      name: text,
      shown: excerpt(text),
      urls: urls.map(shownUrl),
      fields: [protectedField('remote', text, true), ...changed],
    };
  }
  if (!known || /^[\w-]+$/.test(text)) {
    // With no remotes at all, git's own default fails, and goes nowhere.
    const goesNowhere = !word && step.prediction.settled;
    return { shown: excerpt(text), fields: [protectedField('remote', text, goesNowhere)] };
  }
  const isOwn = [...(await step.store.repository.remotes()).values()].includes(text);
  return {
    shown: shownUrl(text),
    fields: isOwn ? [protectedField('url', text, true)] : addressFields(step, literal(text)),
  };
}

async function namesFor({ store }: GitStep, address: string): Promise<string[]> {
  return [...(await store.repository.remotes())].flatMap(([name, url]) => (url === address ? name : []));
}

/** Git reads `host:path` and anything with a scheme as a URL, and all else as a path. */
export function isRemoteAddress(address: string): boolean {
  return /^[^/]{2,}:/.test(address) && !address.startsWith('file://');
}

/** The protected field of a repository's address. One in the workspace or a temp folder needs no backing. */
export function addressFields({ prediction, cwd }: GitStep, { text, known }: Data): Field[] {
  if (text.startsWith('ext::')) prediction.unknown(`let git run ${excerpt(text.slice('ext::'.length))}`);
  if (!known || isRemoteAddress(text)) return [protectedField('url', text)];
  const folder = prediction.disk.resolve(cwd, text.replace(/^file:\/\//, ''));
  return [protectedField('path', folder, prediction.zone(folder) !== 'elsewhere')];
}

export async function defaultRemote(step: GitStep, use: 'fetch' | 'push'): Promise<string> {
  const branch = await step.checkout.branch();
  const keys = [
    ...(use === 'push' ? [`branch.${branch}.pushremote`, 'remote.pushdefault'] : []),
    `branch.${branch}.remote`,
  ];
  const config = await step.config();
  const names = await remoteNames(step);
  return (
    keys.map((key) => config.get(key)?.at(-1)).find(Boolean) ?? (names.length === 1 ? names[0] : undefined) ?? 'origin'
  );
}

export async function remoteNames(step: GitStep): Promise<string[]> {
  return [...(await step.config())].flatMap(
    ([key, urls]) => (urls.length > 0 && /^remote\.(.+)\.url$/.exec(key)?.[1]) || [],
  );
}

/** `[+]source[:destination]`. */
export function parseRefspec(text: string): { forced: boolean; source: string; destination?: string } {
  const [, plus, source = '', destination] = /^(\+?)(.*?)(?::([^:]*))?$/s.exec(text) ?? [];
  return { forced: plus === '+', source, destination };
}

/** Where a refspec, which may have a `*` on both sides, puts this ref. */
export function mapped(refspec: string, ref: string): string | undefined {
  const { source, destination = source } = parseRefspec(refspec);
  const [start = '', end] = source.split('*');
  if (end === undefined) return ref === source ? destination : undefined;
  const matches = ref.startsWith(start) && ref.endsWith(end);
  return matches ? destination.replace('*', () => ref.slice(start.length, ref.length - end.length)) : undefined;
}

/** The ref that remembers where a remote's ref stood when git last looked. */
export async function trackingRef(step: GitStep, remote: Remote, ref: string): Promise<string | undefined> {
  if (remote.name === undefined) return undefined;
  if (remote.name === '.') return ref;
  const refspecs = (await step.config()).get(`remote.${remote.name}.fetch`) ?? [];
  return refspecs.map((refspec) => mapped(refspec, ref)).find(Boolean);
}
