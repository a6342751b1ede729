import path from 'node:path';
import { urlPasswords } from '../../catalog/secret-values';
import { isSecretPath, isTestData } from '../../catalog/secrets';
import { addressOf, isLoopback } from '../../model/address';
import { ARCHIVE, membersOf } from '../../model/archive';
import type { Analysis, Effect } from '../../model/effect';
import { traitsOf } from '../../model/effect-kind';
import type { Origin } from '../../model/origin';
import { readText, type Workspace } from '../../model/workspace';
import { textAfter } from '../scope';
import { onlyReads } from '../values/claim';
import type { Secrets } from './secrets';

const MOST_FILES = 500;
const MOST_ARCHIVES = 20;
const LARGEST_TEXT = 1024 * 1024;

/** What an effect carries, with the secrets that stand in it as plain values. */
export async function carriedBy(
  effect: Effect,
  analysis: Analysis,
  secrets: Secrets,
  workspace: Workspace,
): Promise<Origin[] | undefined> {
  const { kind, carries } = effect;
  const { root, home } = workspace;
  if (kind === 'file.write') {
    const written = await writtenSecrets(effect, analysis, secrets, workspace);
    return carries || written.length > 0 ? [...(carries ?? []).filter(({ secret }) => !secret), ...written] : undefined;
  }
  if (!traitsOf(kind).outward && kind !== 'git.commit') return carries;
  const isOwn = (file: string) => file.startsWith(root + path.sep) && !(home + path.sep).startsWith(root + path.sep);
  // A project's own settings are meant for its server on this machine. The user's credentials are not.
  if (staysLocal(effect)) return carries?.filter(({ secret, path: file }) => !(secret && file && isOwn(file)));
  if (!onlyReads(effect)) secrets.searchProject(workspace);
  const leaked = await leakedSecrets(effect, analysis, secrets, workspace);
  return leaked.length > 0 ? [...(carries ?? []), ...leaked] : carries;
}

/** An example of a token's form. */
const PLACEHOLDER = /(.)\1{5}|example|your[_-]|123456|abcdef/i;

/**
 * The secrets that are new in a file which others will see: one that is no secret file itself, and that git does not
 * ignore. Of the values that only look like secrets, those in tests and the passwords in sample URLs do not count.
 */
async function writtenSecrets(
  effect: Effect,
  analysis: Analysis,
  secrets: Secrets,
  workspace: Workspace,
): Promise<Origin[]> {
  const names = new Set<string>();
  for (const file of effect.zone === 'scratch' ? [] : (effect.paths?.slice(0, MOST_FILES) ?? [effect.path ?? ''])) {
    const blob = analysis.delta.files.find(({ path }) => path === file)?.after?.blob;
    const bytes = blob && analysis.contents.get(blob);
    if (!bytes || bytes.length > LARGEST_TEXT) continue;
    const [old, text] = [readText(workspace, file) ?? '', new TextDecoder().decode(bytes)];
    const oldLines = new Set(old.split('\n'));
    const added = text
      .split('\n')
      .filter((line) => !oldLines.has(line))
      .join('\n');
    const looksLive = (value: string) =>
      !PLACEHOLDER.test(value) &&
      !urlPasswords(added).includes(value) &&
      !isTestData(path.relative(workspace.root, file).replaceAll(path.sep, '/'));
    const found = secrets.find(added).filter(({ value, from }) => !old.includes(value) && (from || looksLive(value)));
    if (found.length === 0 || isSecretPath(file, () => text) || (await isIgnored(file, workspace))) continue;
    for (const { from } of found) names.add(from ?? 'the text of this call');
  }
  return [...names].map((name) => ({ kind: 'file', name, secret: true }));
}

async function isIgnored(file: string, workspace: Workspace): Promise<boolean> {
  const repository = await workspace.repository(path.dirname(file));
  const ignored = await repository?.ignored([path.relative(repository.root, file).replaceAll(path.sep, '/')]);
  return Boolean(ignored?.size);
}

/** The secrets that an effect would send or commit as plain values: in its words, or inside an ordinary file. */
async function leakedSecrets(
  effect: Effect,
  analysis: Analysis,
  secrets: Secrets,
  workspace: Workspace,
): Promise<Origin[]> {
  const words = [
    ...effect.fields.filter(({ type }) => type !== 'password').map(({ value }) => value),
    ...(effect.commands?.at(-1) ?? []),
  ];
  const names = words.flatMap((word) => secrets.find(word)).map(({ from }) => from ?? 'the text of this call');

  const archives = effect.carries?.filter(({ path: file = '' }) => ARCHIVE.test(file)).slice(0, MOST_ARCHIVES) ?? [];
  for (const { path: file = '', name } of archives.filter(({ name }) => !isTestData(name)))
    names.push(...(await secretsInArchive(workspace.read(file), name, secrets)));

  for await (const { file, name, text } of carriedTexts(effect, analysis, workspace)) {
    const found = secrets.find(text.slice(0, LARGEST_TEXT));
    if (found.length === 0) continue;
    const old = effect.kind.startsWith('git.') ? await alreadyShared(effect, file, workspace) : '';
    names.push(
      ...found
        .filter(({ value }) => !old.includes(value))
        .map(({ from }) => (from ? `${from}, copied into ${name}` : name)),
    );
  }
  return [...new Set(names)].map((name) => ({ kind: 'file', name, secret: true }));
}

/** The secret files in an archive, and the known values in its other files. A gem holds its files in a second archive. */
async function secretsInArchive(
  bytes: Uint8Array | undefined,
  archive: string,
  secrets: Secrets,
  isInner = false,
): Promise<string[]> {
  const found: string[] = [];
  for (const { name, data } of (bytes && (await membersOf(bytes, LARGEST_TEXT))) ?? []) {
    const place = `${name} in ${archive}`;
    const text = new TextDecoder().decode(data);
    if (isSecretPath(name, () => text) && !isTestData(name)) found.push(place);
    else if (ARCHIVE.test(name) && !isInner) found.push(...(await secretsInArchive(data, archive, secrets, true)));
    else found.push(...secrets.findKnown(text).map(({ from }) => `${from}, copied into ${place}`));
  }
  return found;
}

/** The ordinary files that an effect carries. A push also sends every version of them that the remote lacks. */
async function* carriedTexts(effect: Effect, analysis: Analysis, workspace: Workspace) {
  const names = new Map<string, string>();
  for (const { path: file, name, secret } of effect.carries?.slice(0, MOST_FILES) ?? [])
    if (file && !secret) names.set(file, name);
  for (const [file, name] of names) yield { file, name, text: textAfter(analysis, workspace, file) ?? '' };

  const repository = names.size > 0 && effect.kind.endsWith('push') && (await workspace.repository(workspace.root));
  if (!repository) return;
  const refs = await repository.refs();
  const tip = refs.get(`refs/heads/${effect.target}`)?.commit ?? (await repository.head()).commit;
  const shared = [...refs].flatMap(([name, { commit }]) => (name.startsWith('refs/remotes/') ? commit : []));
  const commits = tip ? await repository.commits([tip], shared, MOST_FILES) : [];
  for (const { path: relative, entry } of (await repository.changes(commits.map(({ id }) => id))).slice(
    0,
    MOST_FILES,
  )) {
    const file = path.join(repository.root, relative);
    const name = names.get(file);
    if (name && entry && entry.mode !== '160000')
      yield { file, name, text: new TextDecoder().decode(await repository.blob(entry.id)) };
  }
}

function staysLocal({ kind, fields }: Effect): boolean {
  const addresses = fields.filter(({ type }) => type === 'url' || type === 'host').map(({ value }) => addressOf(value));
  return (
    kind.startsWith('net.') && addresses.length > 0 && addresses.every((address) => address && isLoopback(address))
  );
}

/** The file as git already has it. A test's dummy token should not be asked about at every later commit. */
async function alreadyShared({ kind }: Effect, file: string, workspace: Workspace): Promise<string> {
  const repository = await workspace.repository(path.dirname(file));
  if (!repository) return '';
  const relative = path.relative(repository.root, file).replaceAll(path.sep, '/');
  for (const revision of kind === 'git.commit' ? ['HEAD'] : ['@{upstream}', 'origin/HEAD']) {
    const blob = await repository.resolve(`${revision}:${relative}`);
    if (blob) return new TextDecoder().decode(await repository.blob(blob));
  }
  return '';
}
