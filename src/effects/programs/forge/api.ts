import type { EffectKind } from '../../../model/effect-kind';
import type { Origin } from '../../../model/origin';
import { excerpt } from '../../../model/text';
import { type Data, literal } from '../../data';
import { protectedField } from '../../finding';
import { keyOf, leavesOf, readDocument } from '../../formats/document';
import type { Invocation } from '../invocation';
import { request } from '../network/request';
import type { ProgramResult } from '../program';
import { withOptions } from '../subcommands';
import { actOnForge, type ForgeSubject, nameOf, pullRequestOf, readForge } from './subject';

type Parameter = readonly [name: string, value: Data];
type Endpoint = readonly [pattern: RegExp, kind: EffectKind, verb: string];

/** By method and path below the repository. The first match counts, and anything else is `forge.admin`. */
const ENDPOINTS: readonly Endpoint[] = [
  [/^PUT (pulls|merge_requests)\/[^/]+\/merge$|^POST merges$/, 'forge.merge', 'merge'],
  [/^POST merge_requests\/[^/]+\/approve$/, 'forge.merge', 'approve'],
  [/^DELETE (issues|pulls)\/comments\//, 'forge.comment', 'delete'],
  [
    /^(POST|PATCH|PUT) (?!.*dismissals)(issues|pulls|merge_requests|commits|discussions)\/(.+\/)?(comments|reviews|reactions|notes|discussions)(\/|$)/,
    'forge.comment',
    'comment',
  ],
  [/^POST (pulls|merge_requests)$/, 'forge.pull-request', 'create'],
  [
    /^(POST|PATCH|PUT) (pulls|merge_requests)\/[^/]+(\/(requested_reviewers|update-branch))?$/,
    'forge.pull-request',
    'edit',
  ],
  [/^POST issues$/, 'forge.issue', 'create'],
  [
    /^(PATCH|PUT) issues\/[^/]+$|^\w+ (issues\/[^/]+\/(labels|assignees|sub_issues)|labels|milestones)/,
    'forge.issue',
    'edit',
  ],
  [/^POST (actions\/.*\/(rerun[\w-]*)|(pipelines|jobs)\/.*\/retry)$/, 'forge.ci', 'rerun'],
  [/^POST (actions|pipelines|jobs)\/.*\/cancel$/, 'forge.ci', 'cancel'],
  [/^POST (actions\/.*\/dispatches|dispatches|pipeline)$/, 'forge.ci', 'run'],
  [/^(POST|PATCH) releases/, 'package.publish', 'release'],
  [/^POST deployments$/, 'infra.change', 'deploy'],
];

const MUTATIONS: readonly Endpoint[] = [
  [/^(un)?resolveReviewThread$/, 'forge.comment', 'resolve'],
  [
    /^(add|update|submit|minimize)\w*(Comment|Reply|Review|ReviewThread|Reaction)$|^createNote$/,
    'forge.comment',
    'comment',
  ],
  [/^(mergePullRequest|enablePullRequestAutoMerge|enqueuePullRequest)$/, 'forge.merge', 'merge'],
  [/^createPullRequest$/, 'forge.pull-request', 'create'],
  [/^closePullRequest$/, 'forge.pull-request', 'close'],
  [/^(update|reopen|mark|convert)PullRequest|^requestReviews$/, 'forge.pull-request', 'edit'],
  [/^createIssue$/, 'forge.issue', 'create'],
  [/^closeIssue$/, 'forge.issue', 'close'],
  [/^(update|reopen)Issue$|(Labelable|Assignable|SubIssue)$|^(add|update)ProjectV2Item/, 'forge.issue', 'edit'],
];

const OWN_API = /^https:\/\/(api\.github\.com|gitlab\.com\/api\/v4)\//i;

async function parametersOf(use: Invocation): Promise<Parameter[]> {
  const typed = use.values('-F --field');
  const parameters: Parameter[] = [];
  for (const word of [...use.values('-f --raw-field'), ...typed]) {
    const [name = '', text = ''] = word.text.split(/=(.*)/s);
    const fromFile = typed.includes(word) && text.startsWith('@');
    parameters.push([name, fromFile ? await use.read({ ...word, text: text.slice(1) }) : { ...word, text }]);
  }
  const input = use.value('--input');
  if (!input) return parameters;
  const body = await use.read(input);
  const leaves = leavesOf(readDocument('json', body.text).root);
  if (leaves.length === 0) return [...parameters, ['input', { ...body, known: false }]];
  return [...parameters, ...leaves.map((leaf): Parameter => [keyOf(leaf), { ...body, text: leaf.text ?? '' }])];
}

/** An approval or a closing is told from a comment or an edit only by a parameter. */
function refined(kind: EffectKind, verb: string, parameters: readonly Parameter[]): { kind: EffectKind; verb: string } {
  const says = (name: RegExp, value: RegExp) =>
    parameters.some(([key, { text }]) => name.test(key) && value.test(text));
  if (says(/^event$/, /^APPROVE$|\$/i) || says(/^query$/, /event\s*:\s*APPROVE/))
    return { kind: 'forge.merge', verb: 'approve' };
  return { kind, verb: verb === 'edit' && says(/^state(_event)?$/, /^close/i) ? 'close' : verb };
}

function nounOf(rest: string): string {
  return /^(pulls|merge_requests)/.test(rest) ? 'pull request' : 'issue';
}

function originOf(rest: string, subject: ForgeSubject): Origin {
  if (/^(actions|check-|pipelines|jobs)|\/(check-runs|status(es)?)$/.test(rest)) {
    const run = /(?:runs|jobs|pipelines)\/(\d+)/.exec(rest)?.[1];
    return { kind: 'ci-log', name: run ? `the log of CI run ${run}` : 'the CI results' };
  }
  if (!/^(issues|pulls|merge_requests|search|notifications)/.test(rest))
    return { kind: 'web', name: excerpt(`${rest || 'the page'} of ${subject.repository ?? 'the forge'}`, 80) };
  const name = subject.number ? nameOf(nounOf(rest), { number: subject.number }) : `the ${nounOf(rest)}s`;
  return { kind: 'issue', name: /comments|reviews|notes/.test(rest) ? `the comments on ${name}` : name };
}

async function graphql(use: Invocation, parameters: readonly Parameter[]): Promise<ProgramResult> {
  const queries = parameters.filter(([name]) => name === 'query').map(([, query]) => query);
  if (queries.length === 0 || queries.some(({ text, known }) => !known && !/^\s*(query|mutation|\{)/.test(text)))
    return use.unknown('whose query Writ cannot read');
  const document = queries.map(({ text }) => text).join('\n');
  const names = new Set(mutationsIn(document));
  if (names.size === 0) return readForge(use, {}, { kind: 'issue', name: 'the result of a GraphQL query' });

  const inline = [...document.matchAll(/(\w+)\s*:\s*"((?:\\.|[^"\\])*)"/g)];
  const values = [
    ...parameters,
    ...inline.map(([, name = '', text = '']): Parameter => [name, literal(text.replaceAll('\\n', '\n'))]),
  ];
  const ids = values.filter(([name]) => /^id$|Id$/.test(name));
  for (const name of names) {
    const [, kind = 'forge.admin', verb = name] = MUTATIONS.find(([pattern]) => pattern.test(name)) ?? [];
    const meant = refined(kind, verb, parameters);
    await actOnForge(
      use,
      meant.kind,
      {},
      {
        summary: verb === 'resolve' ? 'resolve a review thread' : `send the mutation ${excerpt(name)} to the forge`,
        verb: meant.verb,
        // Resolving a thread says nothing to anyone, and is undone with a click.
        fields: verb === 'resolve' ? [] : ids.map(([, { text }]) => protectedField('id', text)),
        texts: values.filter((value) => !ids.includes(value)),
      },
    );
  }
  return {};
}

/** `gh api` and `glab api`. */
export const callsApi = withOptions(
  '-X --method -f --raw-field -F --field -H --header --input -q --jq -t --template --hostname --cache -p --preview',
  async (use) => {
    const [endpoint] = use.operands;
    if (!endpoint) return {};
    const parameters = await parametersOf(use);
    const method = use.value('-X --method')?.text.toUpperCase() ?? (parameters.length > 0 ? 'POST' : 'GET');
    if (endpoint.text.includes('://') && !OWN_API.test(endpoint.text))
      return request(use, { url: endpoint, method, body: parameters.map(([, value]) => value) });

    const route = endpoint.text.replace(OWN_API, '').replace(/^\/|\/?(\?.*)?$/gs, '');
    if (route === 'graphql') return graphql(use, parameters);
    const [, repository, rest = route] =
      /^(?:repos\/|projects\/(?=[^/]*(?:%2F|:|\d)))((?<=repos\/)[^/]+\/[^/]+|[^/]+)\/?(.*)/is.exec(route) ?? [];
    const subject: ForgeSubject = {
      repository:
        repository && !/^(\{owner\}\/\{repo\}|:owner\/:repo|:id|:fullpath)$/.test(repository)
          ? repository.replace(/%2F/gi, '/')
          : undefined,
      number: /^(?:issues|pulls|merge_requests|discussions)\/(?!comments)([^/]+)/.exec(rest)?.[1],
    };
    if (method === 'GET' || method === 'HEAD') {
      const isPullRequest = subject.number !== undefined && /^(pulls|merge_requests)\//.test(rest);
      const pullRequest = isPullRequest ? await pullRequestOf(use, subject) : undefined;
      return readForge(use, subject, { ...originOf(rest, subject), pullRequest });
    }

    const matched = route.includes('..') ? undefined : ENDPOINTS.find(([pattern]) => pattern.test(`${method} ${rest}`));
    const [, kind = 'forge.admin', verb = method.toLowerCase()] = matched ?? [];
    const meant = refined(kind, verb, parameters);
    return actOnForge(use, meant.kind, subject, {
      summary:
        subject.number && matched
          ? `${meant.verb === 'comment' ? 'comment on' : meant.verb} ${nameOf(nounOf(rest), subject)}`
          : `send ${excerpt(`${method} ${route}`)} to the forge`,
      verb: meant.verb,
      texts: parameters,
      ...(method === 'DELETE' && !matched && { loss: { of: 'data', what: excerpt(route) } }),
    });
  },
);

/** The names of the mutations in a GraphQL document. None means that it only reads, and `...` is a fragment. */
function mutationsIn(document: string): string[] {
  const tokens =
    document.replace(/"""[\s\S]*?"""|"(?:\\.|[^"\\\n])*"|#.*/g, ' ').match(/[$@]?\w+\s*:?|\.\.\.|[{}()]/g) ?? [];
  const names: string[] = [];
  let depth = 0;
  let mutating = false;
  for (const token of tokens.map((spaced) => spaced.trim())) {
    if (token === '{' || token === '(') depth++;
    else if (token === '}' || token === ')') {
      depth--;
      if (depth === 0 && token === '}') mutating = false;
    } else if (depth === 0 && token === 'mutation') mutating = true;
    // A word with a colon is an alias or an argument, and one in the operation's own brackets is a type.
    else if (depth === 1 && mutating && /^([a-z]\w*|\.\.\.)$/.test(token)) names.push(token);
  }
  return names.length === 0 && mutating ? ['mutation'] : names;
}
