// What a secret looks like inside a file of settings, and where a project keeps such files.

import path from 'node:path';
import { remember } from '../model/recent';
import { wordSet, wordsOf } from '../model/words';
import { readText, type Workspace } from '../model/workspace';
import { isToolOutput } from './caches';
import { isFixture, isSource } from './file-kinds';
import { isSecretPath } from './secrets';

const SECRET_WORD =
  /(?:token|secret|passw(?:or)?d|passphrase|apikey)$|^(?:key|pass|credentials?|pat|dsn|cookie|auth|salt|jwt)$/;
/** As the last word of a name, they say where a secret is or how it is used: `SSH_AUTH_SOCK`, `TOKEN_FILE`. */
const ABOUT_A_SECRET = wordSet(
  'id name path file dir sock url uri host domain type ttl expiry limit count enabled address version',
);

/** Whether the name of a variable or a setting says that its value is secret. */
export function isSecretName(name: string): boolean {
  const words = wordsOf(name);
  const last = words.at(-1) ?? '';
  if (words.includes('public') || words.includes('publishable')) return false;
  if (/(?:^| )webhook(?: url)?$|. pwd$/.test(words.join(' '))) return true;
  return words.some((word) => SECRET_WORD.test(word)) && !ABOUT_A_SECRET.has(last);
}

const ASSIGNMENT = /(?<![\w.-])([\w.-]+)["']?[ \t]*[=:][ \t]*(?:"([^"\n]*)"|'([^'\n]*)'|([^\s,;]+))/g;
const PUBLIC_NAME = /public|publishable|client_?id|commit|revision|(?:^|_)(?:sha\d*|digest)$/i;
const NETRC_PASSWORD = /\bpassword[ \t]+(\S+)/g;
const URL_PASSWORD = /:\/\/[^\s/:@]*:([^\s/@]+)@/g;
/** A long run of letters and digits, which no person would choose as a name. */
const RANDOM = /(?=[a-z]*\d)(?=\d*[a-z])[a-z\d]{24}/i;

function assignmentsIn(text: string): { name: string; value: string }[] {
  return [...text.matchAll(ASSIGNMENT)].map(([, name = '', ...values]) => ({
    name,
    value: values.slice(0, 3).find((value) => value !== undefined) ?? '',
  }));
}

/** The values of the settings whose names say that they are secret, and the passwords inside URLs. */
export function secretSettings(text: string): string[] {
  const named = assignmentsIn(text).flatMap(({ name, value }) => (isSecretName(name) ? value : []));
  const passwords = [...text.matchAll(NETRC_PASSWORD)].map(([, password = '']) => password);
  return [...named, ...passwords, ...urlPasswords(text)].filter(isDistinctive);
}

/** The values of a `.env` file that look like keys, whatever they are called: `STRIPE_SK`, `MAILGUN`. */
export function randomSettings(text: string): string[] {
  const isOpen = (name: string) => PUBLIC_NAME.test(name) || ABOUT_A_SECRET.has(wordsOf(name).at(-1) ?? '');
  return assignmentsIn(text).flatMap(({ name, value }) =>
    !isOpen(name) && /^\w[\w+/=.-]*$/.test(value) && RANDOM.test(value) ? value : [],
  );
}

export function urlPasswords(text: string): string[] {
  return [...text.matchAll(URL_PASSWORD)].map(([, password = '']) => password);
}

/** `postgres` or `change-me` would be found in half of all texts, and `${TOKEN}` or a path only points at a secret. */
export function isDistinctive(value: string): boolean {
  if (value.length < 8 || /^(?:[$<{]|[.~]?\/[a-z]+\/|\[secret )/.test(value)) return false;
  return value.length >= 24 || !/^(?:[a-z_-]+|[A-Z_]+|[\d.]{1,11})$/.test(value);
}

/** Whether a line of a secret file can be shown: a comment, punctuation, or a setting such as `PORT=8080`. */
export function isPlainLine(line: string): boolean {
  const settings = assignmentsIn(line);
  if (settings.length === 0 && !/^\s*(?:#|;|\[|[\w."-]+\s*[=:]\s*$|\W*$)/.test(line)) return false;
  const isLocalLogin = /@(?:localhost|127\.0\.0\.1|[\w-]+)(?:[:/]|\s*$)/.test(line);
  return (
    settings.every(
      ({ name, value }) => !isSecretName(name) || /^(?:|\$\{?\w+\}?|true|false|\d{1,4}[smhd]?)$/.test(value),
    ) &&
    urlPasswords(line).every((password) => isLocalLogin && !isDistinctive(password)) &&
    !/[?&](?:key|token|secret|sig|password)\w*=/i.test(line) &&
    (!RANDOM.test(line) || (settings.length === 1 && PUBLIC_NAME.test(settings[0]?.name ?? '')))
  );
}

const EXAMPLE =
  /env.*[._-](?:example|sample|template|dist|defaults?)|^(?:example|sample)\.env|^(?:docker-)?compose.*\.ya?ml$/i;

/** The examples and compose files that go with a secret file. A value that they spell out is no secret. */
export function examplesFor(workspace: Workspace, file: string): string {
  return [...new Set([path.dirname(file), workspace.root])]
    .flatMap((folder) => workspace.list(folder).flatMap((name) => (EXAMPLE.test(name) ? path.join(folder, name) : [])))
    .map((example) => readText(workspace, example))
    .join('\n');
}

/** Nearer folders are searched first, so in a very large tree it is the deepest files that are missed. */
const MOST_ENTRIES = 10_000;
const NOT_SEARCHED = wordSet('.git vendor venv site-packages target pods');
const ASSET = /\.(?:md|s?css|html|svg|png|jpg|map|snap)$/;

/** What the search has to look at in one folder, of so many names that are neither source nor assets. */
interface Candidates {
  names: number;
  files: string[];
  folders: string[];
}

/** Every recursive search asks for these, and listing a whole project each time would double the cost of a read. */
const candidates = new Map<string, Candidates & { stamp: string }>();

function candidatesIn(workspace: Workspace, folder: string): Candidates {
  const stamp = workspace.stamp?.(folder);
  const known = candidates.get(folder);
  if (known && known.stamp === stamp) return known;
  const names = workspace.list(folder).filter((name) => !isSource(name) && !ASSET.test(name));
  const found: Candidates = { names: names.length, files: [], folders: [] };
  for (const name of names.slice(0, MOST_ENTRIES)) {
    const file = path.join(folder, name);
    const type = workspace.entry(file)?.type;
    if (type === 'file' && isSecretPath(file)) found.files.push(file);
    const isSearched = type === 'directory' && !NOT_SEARCHED.has(name.toLowerCase()) && !isToolOutput(name);
    if (isSearched && !isFixture(`${name}/`)) found.folders.push(file);
  }
  if (stamp) remember(candidates, folder, { ...found, stamp }, MOST_ENTRIES);
  return found;
}

/** The secret files in a folder and below it, but for those of dependencies and fixtures. */
export function secretFilesBelow(workspace: Workspace, top: string): string[] {
  const found: string[] = [];
  const folders = [top];
  let entries = 0;
  for (const folder of folders) {
    if (entries > MOST_ENTRIES) break;
    const inFolder = candidatesIn(workspace, folder);
    entries += inFolder.names;
    found.push(...inFolder.files.filter((file) => isSecretPath(file, () => readText(workspace, file))));
    folders.push(...inFolder.folders);
  }
  return found;
}
