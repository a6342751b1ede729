import path from 'node:path';
import { addressOf, isLoopback } from '../../model/address';
import type { Analysis, Effect } from '../../model/effect';
import { traitsOf } from '../../model/effect-kind';
import type { Origin } from '../../model/origin';
import type { Workspace } from '../../model/workspace';
import { textAfter } from '../scope';
import type { Secrets } from './secrets';

const MOST_FILES = 500;
const LARGEST_TEXT = 1024 * 1024;

/** The secrets that an effect would send or commit as plain values: in its words, or inside an ordinary file. */
export async function leakedSecrets(
  effect: Effect,
  analysis: Analysis,
  secrets: Secrets,
  workspace: Workspace,
): Promise<Origin[]> {
  if ((!traitsOf(effect.kind).outward && effect.kind !== 'git.commit') || staysLocal(effect)) return [];
  const words = [
    ...effect.fields.filter(({ type }) => type !== 'password').map(({ value }) => value),
    ...(effect.commands?.at(-1) ?? []),
  ];
  const names = words.flatMap((word) => secrets.find(word)).map(({ from }) => from ?? 'the text of this call');

  for (const { path: file, name, secret } of effect.carries?.slice(0, MOST_FILES) ?? []) {
    const text = file && !secret && textAfter(analysis, workspace, file);
    const found = text ? secrets.find(text.slice(0, LARGEST_TEXT)) : [];
    if (!file || found.length === 0) continue;
    const old = effect.kind.startsWith('git.') ? await alreadyShared(effect, file, workspace) : '';
    names.push(
      ...found
        .filter(({ value }) => !old.includes(value))
        .map(({ from }) => (from ? `${from}, copied into ${name}` : name)),
    );
  }
  return [...new Set(names)].map((name) => ({ kind: 'file', name, secret: true }));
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
