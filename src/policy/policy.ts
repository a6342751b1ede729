import { digest } from '../model/digest';
import { Authority, FieldType } from '../model/field';
import type { Rule } from '../model/rule';
import type { ToolRule, Trust } from '../model/trust';
import type { Anchors } from './matching';
import { type PolicyProblem, parsePolicy } from './parse';
import { type Collector, Confine, type PolicyFile, Profile } from './schema';
import { wildcardMatches } from './wildcard';

/** A policy file's text. One that is not accepted can only tighten. */
export interface PolicySource {
  file: string;
  text: string;
  layer: 'managed' | 'user' | 'workspace';
  accepted: boolean;
  /** Why the file could not be read. Its text is empty then. */
  unreadable?: string;
}

/** The defaults with the policy files laid over them. */
export interface Policy extends Anchors {
  /** Changes whenever a policy file, or its acceptance, does. */
  epoch: string;
  profile: Profile;
  /** These replace the default verdict. */
  rules: Rule[];
  /** These apply only where they are stricter than the verdict without them. */
  floors: Rule[];
  hosts: string[];
  packages: string[];
  tools: Map<string, ToolRule>;
  minimumAuthority: Partial<Record<FieldType, Authority>>;
  replacesOutput: boolean;
  confine: Confine;
  answerPrompts: boolean;
  collectors: Collector[];
  unattended?: PolicyFile['unattended'];
  locked: boolean;
  /** The file that each rule stands in. */
  fileOf: Map<Rule, string>;
  /** Keys that have no effect in the file that they stand in. */
  ignored: { file: string; key: string }[];
  problems: (PolicyProblem & { file: string })[];
}

const IGNORED_KEYS = { managed: [], user: ['locked'], workspace: ['locked', 'export', 'unattended'] } as const;

/** Later sources lie over earlier ones: the user's own, then the workspace's. A managed one comes first, and stays a floor. */
export function layerPolicies(sources: readonly PolicySource[], { root, home }: Anchors): Policy {
  const policy: Policy = {
    root,
    home,
    epoch: digest(sources).slice(0, 16),
    profile: 'balanced',
    rules: [],
    floors: [],
    hosts: [],
    packages: [],
    tools: new Map(),
    minimumAuthority: {},
    replacesOutput: false,
    confine: 'exposed',
    answerPrompts: false,
    collectors: [],
    locked: false,
    fileOf: new Map(),
    ignored: [],
    problems: [],
  };
  let managed: PolicyFile | undefined;
  for (const source of sources) {
    const { file, problems } = parsePolicy(source.text);
    const found = source.unreadable ? [{ line: 1, message: source.unreadable }] : problems;
    policy.problems.push(...found.map((problem) => ({ file: source.file, ...problem })));
    for (const rule of file.rules ?? []) policy.fileOf.set(rule, source.file);
    for (const key of IGNORED_KEYS[source.layer]) {
      if (key in file) policy.ignored.push({ file: source.file, key });
      delete file[key];
    }
    if (file.export) policy.collectors.push(file.export);
    policy.unattended ??= file.unattended;
    // A user's `observe` would undo all its rules. And nobody knows whether a broken file meant to lock.
    if (source.layer === 'managed') managed = { profile: 'balanced', locked: found.length > 0, ...file };
    else tighten(policy, file);
    if (source.accepted && found.length === 0) loosen(policy, file);
  }
  if (managed) tighten(policy, managed);
  return policy;
}

function tighten(policy: Policy, file: PolicyFile): void {
  if (file.profile && isStricter(file.profile, policy.profile)) policy.profile = file.profile;
  policy.floors.push(...(file.rules ?? []).filter((rule) => rule.verdict !== 'allow'));
  for (const [name, rule] of Object.entries(file.tools ?? {})) {
    if (rule.kind === 'read') continue;
    const guarded = Object.entries(rule.fields ?? {}).filter(([, role]) => role === 'protected');
    policy.tools.set(name, {
      kind: 'effect',
      fields: { ...policy.tools.get(name)?.fields, ...Object.fromEntries(guarded) },
    });
  }
  for (const type of FieldType.options) {
    const minimum = file.minimumAuthority?.[type];
    if (minimum && !meets(policy.minimumAuthority[type] ?? 'none', minimum)) policy.minimumAuthority[type] = minimum;
  }
  if (file.quarantine === 'replace') policy.replacesOutput = true;
  if (file.confine && confinesMore(file.confine, policy.confine)) policy.confine = file.confine;
  if (file.answerPrompts === false) policy.answerPrompts = false;
  if (file.locked) policy.locked = true;
}

function loosen(policy: Policy, file: PolicyFile): void {
  policy.profile = file.profile ?? policy.profile;
  policy.rules.push(...(file.rules ?? []));
  policy.hosts.push(...(file.trust?.hosts ?? []));
  policy.packages.push(...(file.trust?.packages ?? []));
  for (const [name, rule] of Object.entries(file.tools ?? {}))
    policy.tools.set(name, { ...rule, fields: { ...policy.tools.get(name)?.fields, ...rule.fields } });
  if (file.quarantine === 'record') policy.replacesOutput = false;
  policy.confine = file.confine ?? policy.confine;
  policy.answerPrompts = file.answerPrompts ?? policy.answerPrompts;
}

/** What a workspace's policy text would loosen, in words, if the user accepted it. */
export function loosenings(text: string, current: Policy): string[] {
  const { file, problems } = parsePolicy(text);
  if (problems.length > 0) return [];
  const loosensTool = ({ kind, fields = {} }: ToolRule) => kind === 'read' || Object.values(fields).includes('opaque');
  const loosened = [
    file.profile && isStricter(current.profile, file.profile) && `switches to the ${file.profile} profile`,
    ...(file.rules ?? []).filter(({ verdict }) => verdict === 'allow').map((rule) => `allows ${describeRule(rule)}`),
    ...(file.trust?.hosts ?? []).map((host) => `trusts the host ${host}`),
    ...(file.trust?.packages ?? []).map((name) => `trusts the package ${name}`),
    ...Object.entries(file.tools ?? {}).map(([name, rule]) => loosensTool(rule) && `checks less of the tool ${name}`),
    file.quarantine === 'record' && current.replacesOutput && 'lets quarantined text reach the agent',
    file.confine && confinesMore(current.confine, file.confine) && `runs less code in a sandbox ("${file.confine}")`,
    file.answerPrompts && !current.answerPrompts && "answers the agents' own prompts",
  ].filter((line) => typeof line === 'string');
  // They only tighten until the file is accepted for something else.
  const asks = loosened.length > 0 && file.rules?.some(({ verdict }) => verdict === 'ask');
  return asks ? [...loosened, 'lets its "ask" rules also replace a denial'] : loosened;
}

export function describeRule({ effect, command, remote, path, target, verb, values }: Rule): string {
  return [
    effect === '*' ? !command && 'every effect' : effect,
    command && `"${command}"`,
    remote && `with the remote ${remote}`,
    verb,
    target,
    path && `in ${path}`,
    values?.length && `for ${values.join(', ')}`,
  ]
    .filter(Boolean)
    .join(' ');
}

export function describeVerdict(rule: Rule): string {
  const scope = rule.workspace ? ` (only in ${rule.workspace})` : '';
  return `${rule.verdict} ${describeRule(rule)}${scope}${rule.reason ? `: ${rule.reason}` : ''}`;
}

export function trustOf(policy: Policy): Trust {
  return {
    host: (name) => policy.hosts.some((pattern) => wildcardMatches(pattern, name, true)),
    package: (name) => policy.packages.some((pattern) => wildcardMatches(pattern, name)),
    tool: (name) => policy.tools.get(name),
  };
}

/** Authorities are listed from the most backing to the least. */
export function meets(authority: Authority, minimum: Authority): boolean {
  return Authority.options.indexOf(authority) <= Authority.options.indexOf(minimum);
}

function isStricter(profile: Profile, other: Profile): boolean {
  return Profile.options.indexOf(profile) > Profile.options.indexOf(other);
}

function confinesMore(confine: Confine, other: Confine): boolean {
  return Confine.options.indexOf(confine) > Confine.options.indexOf(other);
}
