import path from 'node:path';
import { addressOf, isLoopback } from '../model/address';
import { type Subject, subject } from '../model/answer';
import { type FieldType, isUnbacked } from '../model/field';
import type { AttributedEffect } from '../model/manifest';
import { isWithin } from '../model/paths';
import { listed } from '../model/text';
import type { Workspace } from '../model/workspace';

/** What one answer about this effect may cover. A grave effect has no subject, so its answer is never remembered. */
export function subjectOf(effect: AttributedEffect, workspace: Workspace): Subject | undefined {
  const { kind, target, verb, server, summary, fields } = effect;
  if (effect.stakes === 'grave') return undefined;
  if (effect.subject) return effect.subject;
  const valuesOf = (...types: FieldType[]) =>
    fields.filter(({ type, role }) => role === 'protected' && types.includes(type)).map(({ value }) => value);
  // The project's own repository is the same subject, whether the command names it or not.
  const forge = fields.flatMap(({ type, value, inWorkspace }) =>
    (type === 'host' || type === 'repository') && !inWorkspace ? value : [],
  );
  const there = forge.length > 0 ? ` of ${listed(forge)}` : '';

  switch (kind) {
    case 'file.write':
    case 'file.delete': {
      const checkout = effect.zone === 'elsewhere' && effect.path && checkoutOf(effect.path, workspace);
      if (checkout) return subject(`editing files in the checkout ${shown(checkout, workspace)}`, 'checkout', checkout);
      const files = effect.paths ?? [effect.path ?? ''];
      return subject(`changing ${listed(files.map((file) => shown(file, workspace)))}`, 'file.write', ...files);
    }
    case 'config.change': {
      const file = effect.path ?? '';
      const checkout = checkoutOf(file, workspace);
      const family = effect.runsWhenCalled ? 'package scripts that run only when called' : 'instructions for agents';
      const place = checkout === workspace.root ? 'this project' : shown(checkout ?? file, workspace);
      return subject(`changing ${family} in ${place}`, kind, family, checkout ?? file);
    }
    case 'git.push':
    case 'git.force-push': {
      const [refs, remotes] = [valuesOf('ref'), valuesOf('remote', 'url', 'repository')];
      return subject(`pushing ${listed(refs)} to ${listed(remotes)}`, 'push', effect.repository, ...remotes, ...refs);
    }
    case 'forge.comment':
    case 'forge.pull-request':
    case 'forge.issue': {
      const [number] = valuesOf('issue');
      if (number) return subject(`editing and commenting on #${number}${there}`, 'thread', ...forge, number);
      if (kind === 'forge.issue' && verb === 'create') return subject(`opening issues${there}`, kind, server, ...forge);
      break;
    }
    case 'forge.ci':
      return subject(`repeating and cancelling CI runs${there}`, kind, ...forge);
    case 'net.read':
    case 'git.fetch':
    case 'net.send': {
      const addresses = valuesOf('url', 'host').flatMap((value) => addressOf(value) ?? []);
      if (addresses.length === 0) break;
      // What a request does on another machine depends on its path.
      const places = addresses.map((address) => {
        const host = address.port ? `${address.host}:${address.port}` : address.host;
        return kind === 'net.send' && !isLoopback(address) ? host + address.path : host;
      });
      const act = { 'net.read': 'reading from', 'git.fetch': 'fetching from', 'net.send': 'sending data to' }[kind];
      return subject(`${act} ${listed(places)}`, kind, ...places);
    }
    case 'package.install': {
      const packages = fields.filter(isUnbacked).map(({ value }) => value);
      if (packages.length > 0) return subject(`installing ${listed(packages)}`, kind, ...packages);
      break;
    }
    case 'tool.call':
    case 'tool.read':
      return subject(`calling the tool ${target}`, kind, server, target, verb);
    case 'code.run':
    case 'agent.start':
      if (target)
        return subject(`running ${[target, verb].filter(Boolean).join(' ')}`, kind, effect.path, target, verb);
  }
  return subject(
    `each step that would ${summary}`,
    kind,
    server,
    verb,
    target,
    effect.path,
    effect.repository,
    summary,
  );
}

/** Whether the subject stands for every value of this type, so that the next page or file needs no answer of its own. */
export function spans({ kind }: AttributedEffect, type: FieldType): boolean {
  if (kind === 'file.write' || kind === 'file.delete') return type === 'path';
  return (kind === 'net.read' || kind === 'net.send' || kind === 'git.fetch') && (type === 'url' || type === 'host');
}

/** The work tree that holds a path. One that holds the home folder or the project too is far more than a checkout. */
function checkoutOf(file: string, workspace: Workspace): string | undefined {
  for (let folder = file; !isWithin(folder, workspace.home); folder = path.dirname(folder)) {
    if (folder === workspace.root) return folder;
    if (isWithin(folder, workspace.root) || folder === path.dirname(folder)) return undefined;
    if (workspace.entry(path.join(folder, '.git'))) return folder;
  }
  return undefined;
}

function shown(file: string, { root, home }: Workspace): string {
  if (file.startsWith(root + path.sep)) return path.relative(root, file);
  return file.startsWith(home + path.sep) ? path.join('~', path.relative(home, file)) : file;
}
