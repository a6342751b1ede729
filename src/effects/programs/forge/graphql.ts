import { excerpt } from '../../../model/text';
import { literal } from '../../data';
import { protectedField } from '../../finding';
import type { Invocation } from '../invocation';
import type { ProgramResult } from '../program';
import { holderOfId } from './lookups';
import { type Endpoint, type Parameter, refined } from './parameters';
import { actOnForge, type ForgeSubject, nameOf, pullRequestOf, readForge, unlessCurrent } from './subject';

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

/** `gh api graphql`. */
export async function graphql(use: Invocation, parameters: readonly Parameter[]): Promise<ProgramResult> {
  const queries = parameters.filter(([name]) => name === 'query').map(([, query]) => query);
  if (queries.length === 0 || queries.some(({ text, known }) => !known && !/^\s*(query|mutation|\{)/.test(text)))
    return use.unknown('whose query Writ cannot read');
  const document = queries.map(({ text }) => text).join('\n');
  const names = new Set(mutationsIn(document));
  if (names.size === 0) return query(use, document, parameters);

  const inline = [...document.matchAll(/(\w+)\s*:\s*"((?:\\.|[^"\\])*)"/g)];
  const values = [
    ...parameters,
    ...inline.map(([, name = '', text = '']): Parameter => [name, literal(text.replaceAll('\\n', '\n'))]),
  ];
  // A variable may have any name, so it counts by the argument that it is given for.
  const idVariables = [...document.matchAll(/\b(?:id|\w+Id)\s*:\s*\$(\w+)/g)].map(([, name]) => name);
  const isId = ([name]: Parameter) => /^(?!clientMutation)(?:id|\w+Id)$/.test(name) || idVariables.includes(name);
  const ids = [...new Set(values.filter(isId).map(([, { text }]) => text))];
  const holder = ids.length === 1 ? holderOfId(ids[0] ?? '') : undefined;
  let result: ProgramResult = {};
  for (const name of names) {
    const [, kind = 'forge.admin', verb = name] = MUTATIONS.find(([pattern]) => pattern.test(name)) ?? [];
    const meant = refined(kind, verb, parameters);
    const noun = /Discussion/.test(name) ? 'discussion' : /PullRequest|Review/.test(name) ? 'pull request' : 'issue';
    const thread = /ReviewThread/.test(name) ? 'a review thread' : undefined;
    const object = [thread, holder && nameOf(holder.number ? noun : 'pull request', holder)]
      .filter(Boolean)
      .join(' of ');
    result = await actOnForge(use, meant.kind, holder ?? {}, {
      summary:
        meant.kind === 'forge.comment' && object
          ? `${verb === 'comment' ? 'comment on' : verb} ${object}`
          : `send the mutation ${excerpt(name)} to the forge`,
      verb: meant.verb,
      // Resolving a thread says nothing to anyone, and is undone with a click.
      fields: holder || verb === 'resolve' ? [] : ids.map((id) => protectedField('id', id)),
      texts: values.filter((value) => !isId(value)),
    });
  }
  return result;
}

/** A query is about one thing if it starts from one repository and one number, or from one id. */
async function query(use: Invocation, document: string, parameters: readonly Parameter[]): Promise<ProgramResult> {
  const given = (name: string) =>
    [
      ...document.matchAll(
        new RegExp(String.raw`[(,\s](?:${name})\s*:\s*\[?\s*(?:"([^"]*)"|\$(\w+)|(\d+|\$‹\w+›))`, 'g'),
      ),
    ].map(
      ([spelled, text, variable, number]) =>
        text ?? number ?? parameters.findLast(([key]) => key === variable)?.[1].text ?? spelled,
    );
  const [owners, numbers] = [given('owner'), new Set(given('number'))];
  const repositories = new Set(owners.map((owner, at) => `${owner}/${given('name')[at]}`));
  // Several are joined into a value that nothing backs.
  const subject: ForgeSubject = {
    repository: unlessCurrent([...repositories].join(', ')),
    number: numbers.size === 1 ? [...numbers].join() : undefined,
    id: given('ids?|url').join(', ') || undefined,
  };
  const isPullRequest = subject.number !== undefined && owners.length > 0 && /\bpullRequest\s*\(/.test(document);
  const pullRequest = isPullRequest ? await pullRequestOf(use.call, subject) : undefined;
  const noun = /\b(pullRequest|issue|discussion)\s*\(/.exec(document)?.[1]?.replace('R', ' r');
  const name = noun && subject.number ? nameOf(noun, { number: subject.number }) : 'the result of a GraphQL query';
  // With an alias, a body can be printed under the key of an id.
  const prose = /[{\s,]\w*(?:id|Id)\s*:\s*[a-z]/.test(document);
  return readForge(use, subject, { kind: 'issue', name, pullRequest, ...(prose && { prose }) });
}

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
