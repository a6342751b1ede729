import { subject as answerSubject, type Subject } from '../../../model/answer';
import type { EffectKind } from '../../../model/effect-kind';
import type { Field } from '../../../model/field';
import type { ForgeTopic, Origin } from '../../../model/origin';
import { excerpt } from '../../../model/text';
import { type Data, originsOf, unresolved } from '../../data';
import type { Finding } from '../../finding';
import { opaqueField, protectedField, refField } from '../../finding';
import { type Invocation, printing } from '../invocation';
import type { ProgramCall, ProgramResult } from '../program';
import { idIn, keysPickedBy, OWN_NAME, OWN_NUMBER, OWN_OWNER, traitsAfter } from './lookups';

/** What a forge command is about. Left out, each is the current repository's or branch's. */
export interface ForgeSubject {
  /** `owner/name`, with a host in front where one was given. */
  repository?: string;
  number?: string;
  branch?: string;
  /** GraphQL also finds a thing by its id alone. */
  id?: string;
}

/** Where a command or a tool runs. */
type Place = Pick<ProgramCall, 'prediction' | 'cwd'>;

const LINK = /^https?:\/\/(.+?)(?:\/-)?\/(?:issues|pull|pulls|merge_requests|discussions)\/(\d+)/;
const PUBLIC_FORGE = /^(www\.|api\.)?(github|gitlab)\.com$/i;

/** The subject of a command whose operand is a number, a link or a branch. */
export function subjectOf(use: Invocation, operand?: Data): ForgeSubject {
  const repository = unlessCurrent((use.value('-R --repo') ?? use.call.env.get('GH_REPO'))?.text);
  if (!operand || operand.text === OWN_NUMBER) return { repository };
  const [, linked, number] = LINK.exec(operand.text) ?? [];
  if (linked) return { repository: linked, number };
  if (/^[#!]?\d+$/.test(operand.text) || !operand.known)
    return { repository, number: operand.text.replace(/^[#!]/, '') };
  return { repository, branch: operand.text };
}

const CURRENT = ['{owner}/{repo}', ':owner/:repo', ':id', ':fullpath', `${OWN_OWNER}/${OWN_NAME}`];

/** Nothing for what only stands for the current repository. */
export function unlessCurrent(repository: string | undefined): string | undefined {
  return repository && !CURRENT.includes(repository) ? repository : undefined;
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

async function remotesOf({ prediction, cwd }: Place) {
  const repository = await prediction.context.workspace.repository(cwd);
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
      (await remotesOf(use.call)).some((remote) => remote.host === host.toLowerCase()),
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
    fields.push(
      protectedField('repository', located(subject.repository).name, await isOwn(use.call, subject.repository)),
    );
  if (subject.number && subject.number !== OWN_NUMBER) fields.push(protectedField('issue', subject.number));
  if (subject.branch) fields.push(await branchField(use, subject.branch));
  return fields;
}

/** "issue 42", "pull request 7 of acme/shop", "the pull request of the current branch". */
export function nameOf(noun: string, { repository, number, branch }: ForgeSubject): string {
  if (number === OWN_NUMBER) return nameOf('pull request', { repository });
  const name = number ? `${noun} ${number}` : branch ? `the ${noun} of ${branch}` : `the ${noun}`;
  if (!number && !branch && !repository && noun.endsWith('request')) return `${name} of the current branch`;
  return excerpt(repository ? `${name} of ${located(repository).name}` : name, 100);
}

/** The pull request that a command is about, if it is one of this repository's. */
export async function pullRequestOf(
  place: Place,
  { repository, number, branch }: ForgeSubject,
): Promise<Origin['pullRequest']> {
  if (repository && !(await isOwn(place, repository))) return undefined;
  if (number && number !== OWN_NUMBER) return { number };
  const head = await (await place.prediction.context.workspace.repository(place.cwd))?.head();
  return { branch: branch ?? head?.branch };
}

export function subjectOfBranch(branch: string): Subject {
  return answerSubject(`opening, editing and commenting on the pull request of ${branch}`, 'pull request', branch);
}

export async function isOwn(place: Place, repository: string): Promise<boolean> {
  return (await remotesOf(place)).some(({ name }) => name === located(repository).name.toLowerCase());
}

/** What the forge is asked about, for the origin of its answer. */
export async function askedAbout(place: Place, { repository, number, id }: ForgeSubject): Promise<ForgeTopic> {
  return {
    ...(repository && !(await isOwn(place, repository)) && { repository: located(repository).name }),
    ...(number && /^\d+$/.test(number) && { number }),
    ...(id && { id }),
  };
}

/** Reading needs no backing for what it reads: its output is outside text. */
export async function readForge(use: Invocation, subject: ForgeSubject, read: Origin): Promise<ProgramResult> {
  const fields = await hostFields(use, subject);
  use.report('forge.read', { summary: `read ${read.name}`, fields });
  const filter = use.value('-q --jq');
  const isJson =
    use.subcommand[0] === 'api'
      ? !use.values('-H --header').some(({ text }) => /diff|patch|raw/i.test(text))
      : use.has('--json') || use.args.some(({ text }) => /^(--output=|-F)?json$/.test(text));
  const prose = use.has('-t --template') || (!isJson && (use.subcommand[0] === 'api' || ('below-header' as const)));
  const traits = prose ? { prose } : filter && traitsAfter(filter, true);
  const forge = await askedAbout(use.call, subject);
  const origin: Origin = { ...read, ...(read.kind === 'issue' && { forge }), ...traits };
  if (traits?.prose || !fields.every(({ inWorkspace }) => inWorkspace)) return printing(origin);
  const pick = (picking: Data): Data | undefined => {
    const value = lookedUp(use, subject, origin, keysPickedBy(picking) ?? '');
    return value === undefined ? undefined : { ...unresolved(value, [origin]), described: true };
  };
  return { stdout: (filter && pick(filter)) ?? { ...unresolved('', [origin]), ...(!filter && { pick }) } };
}

const OF_REPOSITORY = new Map([
  ['nameWithOwner', `${OWN_OWNER}/${OWN_NAME}`],
  ['owner.login', OWN_OWNER],
  ['name', OWN_NAME],
]);

/** What stands for the one value that a read prints, so that a later step of the command is judged by its real target. */
function lookedUp(use: Invocation, subject: ForgeSubject, { forge }: Origin, keys: string): string | undefined {
  const isBare = !subject.repository && !subject.number && use.operands.length === 0;
  const command = use.subcommand.join(' ');
  if (isBare && command === 'repo view') return OF_REPOSITORY.get(keys);
  const isCurrent = (isBare && command === 'pr view') || subject.number === OWN_NUMBER;
  if (isBare && isCurrent && keys === 'number') return OWN_NUMBER;
  const isId = /(?:^|\.)(?:node_)?id$/.test(keys) && forge && !forge.id && (forge.number || isCurrent);
  return isId ? idIn(forge) : undefined;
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
  const pullRequest = isPullRequest ? await pullRequestOf(use.call, { ...subject, branch }) : undefined;
  use.report(kind, {
    ...(pullRequest?.branch && { subject: subjectOfBranch(pullRequest.branch) }),
    target: subject.number ?? subject.branch ?? subject.repository,
    fields: [...(await fieldsOf(use, subject)), ...fields, ...texts.map(([name, text]) => opaqueField(name, text))],
    carries: [...use.origins, ...originsOf(...texts.map(([, text]) => text))],
    ...more,
  });
  if (kind === 'forge.pull-request' && use.verb === 'create')
    return printing({ kind: 'command', name: 'the new pull request of the current branch', pullRequest });
  const name = `the reply to ${[use.call.name, ...use.subcommand].join(' ')}`;
  return printing({ kind: 'command', name, ...(use.subcommand[0] === 'api' && { forge: {} }) });
}
