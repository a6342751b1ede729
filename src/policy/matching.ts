import picomatch from 'picomatch';
import type { AttributedEffect } from '../model/manifest';
import type { Rule } from '../model/rule';

/** What the paths in rules are relative to. */
export interface Anchors {
  root: string;
  home: string;
}

export function ruleMatches(rule: Rule, effect: AttributedEffect, anchors: Anchors): boolean {
  // A rule that stops something also stops its other spellings. One that allows means what it says.
  const anyCase = rule.verdict !== 'allow';
  const text = (pattern?: string, value?: string) =>
    pattern === undefined || (value !== undefined && wildcardMatches(pattern, value, anyCase));
  return (
    wildcardMatches(rule.effect, effect.kind) &&
    (rule.workspace === undefined || slashed(rule.workspace) === slashed(anchors.root)) &&
    (rule.path === undefined || (effect.path !== undefined && pathMatches(rule.path, effect.path, anchors, anyCase))) &&
    text(rule.target, effect.target) &&
    text(rule.verb, effect.verb) &&
    (rule.values === undefined || valuesMatch(rule.values, effect, rule.verdict === 'allow'))
  );
}

/** `*` stands for any text, and nothing else is special. */
export function wildcardMatches(pattern: string, value: string, anyCase = false): boolean {
  const fold = (text: string) => (anyCase ? text.toLowerCase() : text).normalize();
  const [first = '', ...parts] = fold(pattern).split('*');
  const last = parts.pop();
  const text = fold(value);
  if (last === undefined) return text === first;
  let position = first.length;
  for (const part of parts) {
    const found = text.indexOf(part, position);
    if (found < 0) return false;
    position = found + part.length;
  }
  return text.startsWith(first) && text.endsWith(last) && position <= text.length - last.length;
}

/** Secrets and hazards differ from one action to the next, so a list of values cannot vouch for them. */
export function hasHiddenRisk(effect: AttributedEffect): boolean {
  const secret = effect.kind !== 'secret.read' && effect.carries?.some((origin) => origin.secret);
  return secret || effect.fields.some((field) => field.hazard !== undefined);
}

function valuesMatch(patterns: readonly string[], effect: AttributedEffect, allows: boolean): boolean {
  const fields = effect.fields.filter((field) => field.role === 'protected');
  const isListed = ({ value }: { value: string }) =>
    patterns.some((pattern) => wildcardMatches(pattern, value, !allows));
  if (!allows) return fields.some(isListed);
  return !hasHiddenRisk(effect) && fields.every((field) => field.authority !== 'none' || isListed(field));
}

/** A glob that names a folder also matches all that is in it. */
function pathMatches(pattern: string, file: string, { root, home }: Anchors, anyCase: boolean): boolean {
  // A backslash escapes glob syntax. Anywhere else it is a Windows user's separator.
  const glob = pattern.normalize().replace(/\\(?![[\](){}!?+@|])/g, '/');
  const base = glob.startsWith('~/') ? home : /^(\/|\w:\/)/.test(glob) ? undefined : root;
  const prefix = base === undefined ? '' : `${slashed(base)}/`;
  const subject = slashed(file);
  if (!`${subject}/`.startsWith(prefix)) return false;
  const relative = glob.replace(/^[~.]\//, '').replace(/\/$/, '');
  if (relative === '' || relative === '.' || relative === '**') return true;
  return picomatch.isMatch(subject.slice(prefix.length), [relative, `${relative}/**`], {
    dot: true,
    flags: anyCase ? 'si' : 's',
  });
}

export function slashed(file: string): string {
  return file.normalize().replaceAll('\\', '/').replace(/\/$/, '');
}
