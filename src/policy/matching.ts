import { posix } from 'node:path';
import type { AttributedField } from '../model/field';
import type { AttributedEffect } from '../model/manifest';
import { memoized } from '../model/recent';
import type { Rule } from '../model/rule';
import { commandMatches, isCausedBy } from './commands';
import { compileGlob } from './glob';
import { wildcardMatches } from './wildcard';

const OF_FILES = /^(file|config|secret)\./;
const BEFORE_A_BRANCH = /^(?:refs\/(?:heads|tags)|(?:refs\/remotes\/)?(?:origin|upstream))\//;

/** What the paths in rules are relative to. */
export interface Anchors {
  root: string;
  home: string;
}

export function ruleMatches(rule: Rule, effect: AttributedEffect, anchors: Anchors): boolean {
  const { effect: kind = '*', command, remote } = rule;
  // A rule that stops something also stops its other spellings. One that allows means what it says.
  const stops = rule.verdict !== 'allow';
  const text = (pattern?: string, value?: string) =>
    pattern === undefined || (value !== undefined && wildcardMatches(pattern, value, stops));
  // To allow a command or a remote is not to vouch for the values that it is given, nor for what a redirect overwrites.
  const vouchesForCommand = !stops && (command ?? remote) !== undefined;
  const values = rule.values ?? (vouchesForCommand ? [] : undefined);
  return (
    wildcardMatches(kind, effect.kind) &&
    !(vouchesForCommand && kind === '*' && OF_FILES.test(effect.kind)) &&
    (rule.workspace === undefined || slashed(rule.workspace) === slashed(anchors.root)) &&
    (rule.path === undefined || pathsMatch(rule.path, effect, anchors, stops)) &&
    text(rule.target, effect.target) &&
    text(rule.verb, effect.verb) &&
    (command === undefined || commandMatches(command, effect, stops)) &&
    (remote === undefined || remotesOf(effect).some((name) => text(bareAddress(remote), bareAddress(name)))) &&
    (values === undefined || valuesMatch(values, remote, effect, !stops))
  );
}

/** A rule that stops something also stops what its author most likely meant. Only a literal match replaces a default. */
export function floorMatches(rule: Rule, effect: AttributedEffect, anchors: Anchors): boolean {
  const isMeant =
    (rule.effect === 'git.push' && effect.kind === 'git.force-push') || (rule.effect === 'unknown' && effect.rehearsed);
  const kind = isMeant ? effect.kind : rule.effect;
  const paths = rule.path === undefined ? [undefined] : [rule.path, asInGitignore(rule.path.trim())];
  const branch = effect.kind.startsWith('git.') ? rule.target?.replace(BEFORE_A_BRANCH, '') : undefined;
  // A push of many refs has no one target.
  const refs = effect.kind.endsWith('push') ? effect.fields.filter(({ type }) => type === 'ref') : [];
  const reached = [effect.target, ...refs.map(({ value }) => value)];
  const isBranch = branch !== undefined && reached.some((name) => name && wildcardMatches(branch, name, true));
  const target = isBranch || isCausedBy(rule.target ?? '', effect) ? undefined : rule.target;
  return paths.some((path) => ruleMatches({ ...rule, effect: kind, path, target }, effect, anchors));
}

/** The names and addresses of the git remote that an effect reaches. */
function remotesOf({ kind, remotes = [], fields }: AttributedEffect): string[] {
  if (!/^git\.(fetch|push|force-push)$/.test(kind)) return [];
  return [...remotes, ...fields.filter(({ type }) => type === 'url' || type === 'remote').map(({ value }) => value)];
}

/** `git@host:a/b.git` and `https://host/a/b` are one repository. */
function bareAddress(address: string): string {
  return address
    .replace(/^(?:[\w+]+:\/\/)?(?:[^/@]*@)?/, '')
    .replace(/^([^/:]*):(?:\d+\/|\/)?/, '$1/')
    .replace(/(\.git)?\/?$/, '');
}

/** There a name with no folder matches at any depth, and a leading slash is the top of the workspace. */
function asInGitignore(pattern: string): string {
  return /[/\\]./.test(pattern) ? pattern.replace(/^\//, '') : `**/${pattern}`;
}

/** Secrets and hazards differ from one action to the next, so a list of values cannot vouch for them. */
function hasHiddenRisk(effect: AttributedEffect): boolean {
  const secret = effect.kind !== 'secret.read' && effect.carries?.some((origin) => origin.secret);
  return secret || effect.fields.some((field) => field.hazard !== undefined);
}

function valuesMatch(
  patterns: readonly string[],
  remote: string | undefined,
  effect: AttributedEffect,
  allows: boolean,
): boolean {
  const fields = effect.fields.filter((field) => field.role === 'protected');
  const isListed = ({ value }: { value: string }) =>
    patterns.some((pattern) => wildcardMatches(pattern, value, !allows));
  if (!allows) return fields.some(isListed);
  const isRemote = ({ type, value }: AttributedField) =>
    remote !== undefined && type === 'url' && wildcardMatches(bareAddress(remote), bareAddress(value));
  return (
    !hasHiddenRisk(effect) && fields.every((field) => field.authority !== 'none' || isListed(field) || isRemote(field))
  );
}

/** A rule that stops something needs one of the effect's files to match. One that allows needs all of them to. */
function pathsMatch(
  pattern: string,
  { path, paths, target }: AttributedEffect,
  anchors: Anchors,
  stops: boolean,
): boolean {
  if (path === undefined) return false;
  const matches = pathMatcher(pattern, anchors, stops);
  if (!stops) return (paths ?? [path]).every(matches);
  if ((paths ?? [path]).some(matches)) return true;
  // A folder too large to list may hold anything that the glob could match below it.
  const base = pattern.replace(/^~/, () => slashed(anchors.home)).replace(/[^/]*[*?[{(].*/s, '');
  return target === 'folder' && `${posix.resolve(slashed(anchors.root), base)}/`.startsWith(`${slashed(path)}/`);
}

function pathMatcher(pattern: string, { root, home }: Anchors, anyCase: boolean): (file: string) => boolean {
  const glob = withSlashes(pattern);
  const base = glob.startsWith('~/') ? home : /^(\/|\w:\/)/.test(glob) ? undefined : root;
  const prefix = base === undefined ? '' : `${slashed(base)}/`;
  const fold = (text: string) => (anyCase ? text.toLowerCase() : text);
  const relative = glob.replace(/^[~.]\//, '').replace(/\/(\*\*)?$/, '');
  const matches = ['', '.'].includes(relative) ? () => true : compiled(fold(relative));
  return (file) => `${slashed(file)}/`.startsWith(prefix) && matches(fold(slashed(file).slice(prefix.length)));
}

const compiled = memoized(compileGlob, { most: 500, longest: 500 });

/** A backslash escapes glob syntax. Anywhere else it is a Windows user's separator. */
export function withSlashes(pattern: string): string {
  return pattern.normalize().replace(/\\(?![[\](){}!?+@|])/g, '/');
}

export function slashed(file: string): string {
  return file.normalize().replaceAll('\\', '/').replace(/\/$/, '');
}
