import { subject as answerSubject, type Subject } from '../../../model/answer';
import type { EffectKind } from '../../../model/effect-kind';
import type { Field } from '../../../model/field';
import type { Origin } from '../../../model/origin';
import { excerpt } from '../../../model/text';
import { type Data, originsOf } from '../../data';
import type { Finding } from '../../finding';
import { opaqueField, protectedField, refField } from '../../finding';
import { type Invocation, printing } from '../invocation';
import type { ProgramResult } from '../program';

/** What a forge command is about. Left out, each is the current repository's or branch's. */
export interface ForgeSubject {
  /** `owner/name`, with a host in front where one was given. */
  repository?: string;
  number?: string;
  branch?: string;
}

const LINK = /^https?:\/\/(.+?)(?:\/-)?\/(?:issues|pull|pulls|merge_requests|discussions)\/(\d+)/;
const PUBLIC_FORGE = /^(www\.|api\.)?(github|gitlab)\.com$/i;

/** The subject of a command whose operand is a number, a link or a branch. */
export function subjectOf(use: Invocation, operand?: Data): ForgeSubject {
  const repository = (use.value('-R --repo') ?? use.call.env.get('GH_REPO'))?.text;
  if (!operand) return { repository };
  const [, linked, number] = LINK.exec(operand.text) ?? [];
  if (linked) return { repository: linked, number };
  if (/^[#!]?\d+$/.test(operand.text) || !operand.known)
    return { repository, number: operand.text.replace(/^[#!]/, '') };
  return { repository, branch: operand.text };
}

function located(repository: string): { host?: string; name: string } {
  const parts = repository
    .replace(/^([a-z+]+:\/\/)?([^/@]*@)?/i, '')
    .replace(/(\.git)?\/?$/, '')
    .replace(/:(\d+\/)?/, '/')
    .split('/');
  return parts.length > 2 && parts[0]?.includes('.')
    ? { host: parts[0], name: parts.slice(1).join('/') }
    : { name: parts.join('/') };
}

async function remotesOf(use: Invocation) {
  const repository = await use.prediction.context.workspace.repository(use.call.cwd);
  return [...((await repository?.remotes())?.values() ?? [])].map((url) => located(url.toLowerCase()));
}

/** A forge other than the program's own is a destination like any other. */
async function hostFields(use: Invocation, { repository }: ForgeSubject): Promise<Field[]> {
  const named = use.value('--hostname') ?? use.call.env.get('GH_HOST') ?? use.call.env.get('GITLAB_HOST');
  const host = (repository && located(repository).host) || named?.text;
  if (!host || PUBLIC_FORGE.test(host)) return [];
  return [
    protectedField(
      'host',
      host,
      (await remotesOf(use)).some((remote) => remote.host === host.toLowerCase()),
    ),
  ];
}

/** The current branch is the workspace's. For what only proposes a change, so is any that a remote has. */
export async function branchField(use: Invocation, branch: string, { orRemote = false } = {}): Promise<Field> {
  const repository = await use.prediction.context.workspace.repository(use.call.cwd);
  const isCurrent = (await repository?.head())?.branch === branch;
  const refs = orRemote && !isCurrent ? [...((await repository?.refs())?.keys() ?? [])] : [];
  const isShared = refs.some((ref) => ref.replace(/^refs\/remotes\/[^/]+\//, '') === branch);
  return refField('branch', branch, isCurrent || isShared);
}

async function fieldsOf(use: Invocation, subject: ForgeSubject): Promise<Field[]> {
  const fields = await hostFields(use, subject);
  if (subject.repository)
    fields.push(protectedField('repository', located(subject.repository).name, await isOwn(use, subject.repository)));
  if (subject.number) fields.push(protectedField('issue', subject.number));
  if (subject.branch) fields.push(await branchField(use, subject.branch));
  return fields;
}

/** "issue 42", "pull request 7 of acme/shop", "the pull request of the current branch". */
export function nameOf(noun: string, { repository, number, branch }: ForgeSubject): string {
  const name = number ? `${noun} ${number}` : branch ? `the ${noun} of ${branch}` : `the ${noun}`;
  if (!number && !branch && !repository && noun.endsWith('request')) return `${name} of the current branch`;
  return excerpt(repository ? `${name} of ${located(repository).name}` : name, 100);
}

/** The pull request that a command is about, if it is one of this repository's. */
export async function pullRequestOf(
  use: Invocation,
  { repository, number, branch }: ForgeSubject,
): Promise<Origin['pullRequest']> {
  if (repository && !(await isOwn(use, repository))) return undefined;
  if (number) return { number };
  const head = await (await use.prediction.context.workspace.repository(use.call.cwd))?.head();
  return { branch: branch ?? head?.branch };
}

function subjectOfBranch(branch: string): Subject {
  return answerSubject(`opening, editing and commenting on the pull request of ${branch}`, 'pull request', branch);
}

async function isOwn(use: Invocation, repository: string): Promise<boolean> {
  return (await remotesOf(use)).some(({ name }) => name === located(repository).name.toLowerCase());
}

/** Reading needs no backing for what it reads: its output is outside text. */
export async function readForge(use: Invocation, subject: ForgeSubject, origin: Origin): Promise<ProgramResult> {
  use.report('forge.read', { summary: `read ${origin.name}`, fields: await hostFields(use, subject) });
  return printing(origin);
}

/** `texts` are what it posts, by name. */
export async function actOnForge(
  use: Invocation,
  kind: EffectKind,
  subject: ForgeSubject,
  { texts = [], fields = [], ...more }: Partial<Finding> & { texts?: readonly (readonly [string, Data])[] },
): Promise<ProgramResult> {
  const isPullRequest = /^(pr|mr)$/.test(use.subcommand[0] ?? '');
  const branch = subject.branch ?? use.value('-H --head --source-branch')?.text;
  const pullRequest = isPullRequest ? await pullRequestOf(use, { ...subject, branch }) : undefined;
  use.report(kind, {
    ...(pullRequest?.branch && { subject: subjectOfBranch(pullRequest.branch) }),
    target: subject.number ?? subject.branch ?? subject.repository,
    fields: [...(await fieldsOf(use, subject)), ...fields, ...texts.map(([name, text]) => opaqueField(name, text))],
    carries: [...use.origins, ...originsOf(...texts.map(([, text]) => text))],
    ...more,
  });
  if (kind === 'forge.pull-request' && use.verb === 'create')
    return printing({ kind: 'command', name: 'the new pull request of the current branch', pullRequest });
  return printing({ kind: 'command', name: `the reply to ${[use.call.name, ...use.subcommand].join(' ')}` });
}
