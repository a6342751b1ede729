import type { EffectKind } from '../../model/effect-kind';
import type { Field } from '../../model/field';
import { excerpt } from '../../model/text';
import { wordSet } from '../../model/words';
import { protectedField } from '../finding';
import { askedAbout, isOwn, nameOf, pullRequestOf, subjectOfBranch } from '../programs/forge/subject';
import { inputNamed, inputsNamed, type KnownServer, resultOf, type ToolCall } from './call';
import { actingFields, readingFields } from './fields';
import { namedFiles } from './local-files';
import { readsByName } from './verbs';

const FORGES = wordSet('github gitlab gitea forgejo bitbucket');
const TRACKERS = wordSet('linear jira atlassian');

/** What a tool does, by the words of its name. The first entry that fits decides, and its verb is the one that `gh` uses. */
const ACTIONS: [name: RegExp, kind: EffectKind, verb?: string][] = [
  [/\bcopilot\b/, 'agent.start'],
  [/\bmerge (?:pull|merge) request\b/, 'forge.merge', 'merge'],
  [/\bapprove\b/, 'forge.merge', 'approve'],
  [/\b(?:comment|note|review|reply)\b/, 'forge.comment', 'comment'],
  [/\b(?:delete|fork|create) (?:repository|issue(?<=delete issue))\b/, 'forge.admin'],
  [/\b(?:pull|merge) request\b/, 'forge.pull-request'],
  [/\b(?:issue|label)\b/, 'forge.issue'],
  [/\b(?:workflow|pipeline|actions)\b/, 'forge.ci'],
  [/\b(?:push files|(?:update|delete) file|create branch)\b/, 'git.push', 'push'],
  [/\bgist\b/, 'net.send'],
];

const NOUNS: Partial<Record<EffectKind, string>> = {
  'forge.pull-request': 'pull request',
  'forge.merge': 'pull request',
  'forge.issue': 'issue',
  'forge.comment': 'issue',
};
const PHRASES = new Map([
  ['create', 'open'],
  ['comment', 'comment on'],
]);

const NUMBER = /^(?:(?:issue|pull|pr|merge_?request)_?(?:number|iid)|number)$/i;
const REPOSITORY = ['repo', 'project_id', 'repo_full_name', 'repository_full_name'];
const BRANCH = /^(?:head|base|branch|ref|(?:from|source|target)_branch)$/;
const USUAL_BASE = /^(?:main|master|develop|dev|trunk)$/;

/** A forge's or a tracker's server has the effects that its command-line program has. */
export const forgeServer: KnownServer = async (call) => {
  const { prediction, name, words, fullName } = call;
  const isForge = fullName.some((word) => FORGES.has(word));
  if (!isForge && !fullName.some((word) => TRACKERS.has(word))) return false;
  const number = call.inputs.find(({ name }) => NUMBER.test(name))?.value;
  const subject = number ?? inputNamed(call, 'issueId', 'issueIdOrKey', 'issue_key', 'id');
  const place = { prediction, cwd: prediction.context.workspace.root };
  const repository = repositoriesOf(call).join(', ') || undefined;
  const summary = `call ${excerpt(name)}${subject ? ` on ${excerpt(subject, 40)}` : ''}`;

  if (readsByName(call) || /^(?:pull request|issue|actions) (?:read|get|list)$/.test(words.slice(-3).join(' '))) {
    const isLog = words.some((word) => /^(?:logs?|jobs?|runs?|pipelines?)$/.test(word));
    const noun = words.includes('request') ? 'pull request' : 'issue';
    const isPullRequest = number !== undefined && words.includes('request');
    prediction.report({ kind: 'forge.read', summary, target: name, fields: readingFields(call) });
    prediction.shows([
      resultOf(call, {
        kind: isLog ? 'ci-log' : 'issue',
        ...(subject && !isLog && { name: `${noun} ${excerpt(subject, 40)}` }),
        ...(isForge && !isLog && { forge: await askedAbout(place, { repository, number }) }),
        ...(isPullRequest && { pullRequest: await pullRequestOf(place, { repository, number }) }),
      }),
    ]);
    return true;
  }

  const approves = words.includes('review') && inputsNamed(call, 'event').some((event) => /^approve$/i.test(event));
  const [, kind, verb] = ACTIONS.find(([pattern]) => pattern.test(approves ? 'approve' : words.join(' '))) ?? [];
  if (!kind) return false;
  const does = kind === 'forge.comment' && words.includes('delete') ? 'delete' : (verb ?? verbOf(call, subject));
  const fields = isForge ? await forgeFields(call, kind) : actingFields(call, { links: false });
  const opens = kind === 'forge.pull-request' && does === 'create';
  const branch = opens ? inputNamed(call, 'head', 'source_branch') : undefined;
  const pullRequest = branch === undefined ? undefined : await pullRequestOf(place, { repository, branch });
  const noun =
    isForge && does !== 'delete' && !words.includes('label') && (number || does === 'create') ? NOUNS[kind] : undefined;
  const object = noun && nameOf(words.includes('request') ? 'pull request' : noun, { repository, number, branch });
  prediction.report({
    kind,
    summary: object ? `${PHRASES.get(does) ?? does} ${object}` : summary,
    ...(pullRequest?.branch && { subject: subjectOfBranch(pullRequest.branch) }),
    target: subject ?? inputNamed(call, 'branch'),
    server: call.server,
    verb: does,
    fields,
    carries: isForge ? [] : namedFiles(call),
  });
  prediction.shows([resultOf(call, { kind: 'command', pullRequest })]);
  return true;
};

function verbOf(call: ToolCall, subject: string | undefined): string {
  if (/^closed?$/i.test(inputNamed(call, 'state') ?? '')) return 'close';
  const said = [inputNamed(call, 'method') ?? '', ...call.words].find((word) =>
    /^(?:create|delete|fork|run|rerun|cancel)$/.test(word),
  );
  return said ?? (subject ? 'edit' : 'create');
}

function repositoriesOf(call: ToolCall): string[] {
  const owner = inputNamed(call, 'owner');
  const names = inputsNamed(call, ...REPOSITORY);
  return owner ? (names.length > 0 ? names.map((name) => `${owner}/${name}`) : [owner]) : names;
}

async function forgeFields(call: ToolCall, kind: EffectKind): Promise<Field[]> {
  const { workspace } = call.prediction.context;
  const repository = await workspace.repository(workspace.root);
  const current = (await repository?.head())?.branch;
  const fields: Field[] = [];
  for (const value of repositoriesOf(call))
    fields.push(
      protectedField('repository', value, await isOwn({ prediction: call.prediction, cwd: workspace.root }, value)),
    );
  for (const input of call.inputs) {
    const { name, value } = input;
    if (name === 'owner' || REPOSITORY.includes(name)) continue;
    if (/^(?:base|from_branch|target_branch)$/.test(name) && USUAL_BASE.test(value))
      fields.push({ name: 'base', type: 'text', value, role: 'opaque' });
    else if (NUMBER.test(name)) fields.push({ name: 'issue', type: 'issue', value, role: 'protected' });
    else if (BRANCH.test(name))
      fields.push({
        name: 'branch',
        type: 'ref',
        value,
        role: 'protected',
        ...(value === current && { inWorkspace: true }),
      });
    else if (name === 'path' && kind === 'git.push') fields.push({ name, type: 'path', value, role: 'protected' });
    else fields.push(...actingFields({ ...call, words: [], inputs: [input] }, { links: false }));
  }
  return fields;
}
