import type { Origin } from '../../../model/origin';
import { excerpt } from '../../../model/text';
import { request } from '../network/request';
import { withOptions } from '../subcommands';
import { graphql } from './graphql';
import { type Endpoint, parametersOf, refined } from './parameters';
import { actOnForge, type ForgeSubject, nameOf, pullRequestOf, readForge, unlessCurrent } from './subject';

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

const OWN_API = /^https:\/\/(api\.github\.com|gitlab\.com\/api\/v4)\//i;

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
      repository: unlessCurrent(repository?.replace(/%2F/gi, '/')),
      number: /^(?:issues|pulls|merge_requests|discussions)\/(?!comments)([^/]+)/.exec(rest)?.[1],
    };
    if (method === 'GET' || method === 'HEAD') {
      const isPullRequest = subject.number !== undefined && /^(pulls|merge_requests)\//.test(rest);
      const pullRequest = isPullRequest ? await pullRequestOf(use.call, subject) : undefined;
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
