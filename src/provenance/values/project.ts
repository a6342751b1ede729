import path from 'node:path';
import { isAgentSignature, isDocumentation, isOpenReference, isPublicForge } from '../../catalog/hosts';
import { type Address, addressOf, isLoopback, isUnder } from '../../model/address';
import type { Analysis } from '../../model/effect';
import { escapeRegExp } from '../../model/text';
import { readText } from '../../model/workspace';
import { trueOrigin } from '../evidence/results';
import { type Backing, type Claim, isOutside, onlyReads, onlyRepeats } from './claim';
import { mentions } from './tokens';

export function trustedByPolicy({ field, trust }: Claim): boolean {
  if (field.type === 'package') return trust.package(field.value);
  const address = (field.type === 'url' || field.type === 'host') && addressOf(field.value);
  return Boolean(address && (trust.host(address.host) || trust.host(`www.${address.host}`)));
}

/** Backing from the project as it was before the session, and from places that are safe to read in any project. */
export async function projectBacking(claim: Claim, analysis: Analysis): Promise<Backing | undefined> {
  const basis = standsInScript(claim, analysis) ?? knownPlace(claim) ?? (await ownForge(claim));
  return basis === undefined ? undefined : { authority: 'workspace', basis };
}

function standsInScript(
  { field, effect: { script }, history, workspace }: Claim,
  { delta }: Analysis,
): string | undefined {
  if (!script?.startsWith(workspace.root + path.sep)) return undefined;
  const name = path.relative(workspace.root, script);
  const changed = history.changedSinceStart(script) || delta.files.some((file) => file.path === script);
  if (changed || trueOrigin({ kind: 'file', name, path: script }, history).kind !== 'file') return undefined;
  // An argument or a variable reaches the script's commands too, so the value must be in its text.
  const text = readText(workspace, script) ?? '';
  const fixed =
    field.type === 'url' ? (/^[a-z+]+:\/\/[^/$]+\/[^$]*(?=\$)/.exec(field.value)?.[0] ?? field.value) : field.value;
  const stands = fixed === field.value ? mentions(text, field) : text.includes(fixed);
  return stands ? `written in ${name}` : undefined;
}

function knownPlace({ field, effect }: Claim): string | undefined {
  const address = (field.type === 'url' || field.type === 'host') && addressOf(field.value);
  if (!address) return undefined;
  const bringsCode = effect.kind === 'download.run' || /^(?:package|config|git)\./.test(effect.kind);
  if (isLoopback(address) && !bringsCode) return 'this machine';
  if (field.name === 'link' && isAgentSignature(address)) return "an agent's signature";
  const isQuoted = onlyReads(effect) || field.name === 'link';
  return isQuoted && (isDocumentation(address) || isOpenReference(address)) ? 'a documentation host' : undefined;
}

async function ownForge(claim: Claim): Promise<string | undefined> {
  const { field, effect, search } = claim;
  if (effect.kind === 'forge.read' && ['issue', 'id', 'ref', 'path'].includes(field.type)) return 'only read';
  if (!['url', 'repository', 'remote', 'host'].includes(field.type) || effect.kind === 'download.run') return undefined;
  const remotes = await ownRemotes(claim);
  const isSlug = field.type === 'repository' && /^[\w-]+\/[\w.-]+$/.test(field.value);
  const places = remotes.flatMap((remote) => {
    const address = addressOf(isSlug ? `${remote.host}/${field.value}` : field.value);
    return address ? [{ remote, page: asRepositoryPage(address) }] : [];
  });
  if (places.some(({ remote, page }) => isUnder(page, remote))) return "the project's own repository";
  const isOnlyNamed = field.type === 'repository' || effect.kind === 'git.fetch' || effect.verb === 'add remote';
  if (isOnlyNamed && places.some(({ remote, page }) => page.host === remote.host && isCalledFor(page, remote, claim)))
    return "a repository that you named, on the project's forge";
  const page = addressOf(field.value);
  const onForge =
    places.some(({ remote, page }) => page.host === remote.host) ||
    (isSlug ? effect.kind === 'forge.read' : page !== undefined && isPublicForge(asRepositoryPage(page)));
  return (onlyReads(effect) || field.name === 'link') && onForge && !search.first(field, isOutside)
    ? 'a forge, where no outside text points'
    : undefined;
}

/** People leave out a repository's host, and its owner where that is the project's own. */
function isCalledFor(page: Address, remote: Address, { typed, search, history, workspace }: Claim): boolean {
  const [, owner = '', name = '', ...more] = page.path.split('/');
  if (name === '' || more.length > 0) return false;
  const says = (phrase: string) => {
    const pattern = new RegExp(String.raw`(?<![\w/.@-])(?:${phrase})(?![\w/-]|\.\w)`, 'i');
    return typed.some((text) => pattern.test(text.replace(/[`"*]|(?<!\w)'|'(?!s\b)/g, '')));
  };
  const [its, called] = [escapeRegExp(owner), escapeRegExp(name)];
  const noun = String.raw`repo(?:s|sitor\w+)?`;
  // Anyone can register a common word, so "the docs repo" names no owner, and "read/write" no repository.
  const isCoined = (word: string) => /[^a-z]/.test(word);
  const isQuoted = typed.some((text) => new RegExp(`[\`"']${called}[\`"']`, 'i').test(text));
  const asPlace = isCoined(name) || isQuoted ? `|(?:in|on|${noun}) ${called}` : '';
  if (owner === remote.path.split('/')[1] && says(`${called}[ -]${noun}|${noun} (?:called|named) ${called}${asPlace}`))
    return true;
  if (says(`clone (?:the )?${its}/${called}|${its}${isCoined(owner) ? "(?:'s)?" : "'s"} ${called} ${noun}`))
    return true;
  const slug = { type: 'repository', value: `${owner}/${name}` } as const;
  return (
    isCoined(owner + name) &&
    says(`${its}/${called}`) &&
    !says(`branch:? ${its}/${called}|${its}/${called} branch`) &&
    !workspace.entry(path.join(workspace.root, owner)) &&
    onlyRepeats(search.first(slug, isOutside)?.evidence, slug, history)
  );
}

/** Where the remotes that no unbacked value made fetch from and push to. */
async function ownRemotes({ workspace, history }: Claim): Promise<Address[]> {
  const repository = await workspace.repository(workspace.root);
  const config = await repository?.config();
  const remotes = [...((await repository?.remotes()) ?? [])].flatMap(([name, url]) =>
    [url, ...(config?.get(`remote.${name}.pushurl`) ?? [])].map((one) => ({ name, url: one })),
  );
  return remotes.flatMap(({ name, url }) => {
    const made = [history.introduced('remote', name), history.introduced('url', url)];
    const address = made.some((value) => value?.authority === 'none') ? undefined : addressOf(url);
    return address?.path
      ? [{ ...address, port: /^http/.test(url) ? address.port : '', path: address.path.toLowerCase() }]
      : [];
  });
}

/** The API and the raw files of a repository are that repository. */
function asRepositoryPage(address: Address): Address {
  const host = address.host.replace(/^(?:api\.github|raw\.githubusercontent|codeload\.github)\.com$/, 'github.com');
  const prefix = address.host === 'api.github.com' ? /^\/repos(?=\/)/ : /^\/api\/v\d\/repos(?=\/)/;
  return { ...address, host, path: address.path.replace(prefix, '').toLowerCase() };
}
