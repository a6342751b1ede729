import type { Loss } from '../../../model/effect';
import { type Commit, defaultBranchOf } from '../../../model/repository';
import { count, excerpt, listed } from '../../../model/text';
import { type Data, literal, originsOf } from '../../data';
import { refField } from '../../finding';
import { abandon, commitLine, MOST_COMMITS } from '../losses';
import { carriedBy, fileLines } from '../outgoing';
import { defaultRemote, mapped, parseRefspec, type Remote, remoteFor, trackingRef } from '../remotes';
import { refNamed, shortName } from '../state/revisions';
import type { GitStep, SubcommandTable } from '../step';
import { setUpstream } from './branches';

export const PUSH: SubcommandTable = {
  push: {
    options: `-f|--force --force-with-lease --force-if-includes -d|--delete -u|--set-upstream -n|--dry-run --repo=
      --tags --branches|--all --follow-tags --atomic --porcelain --no-verify -o|--push-option= --thin -4 -6`,
    inexactOptions: '--mirror --prune --recurse-submodules --signed --exec|--receive-pack=',
    hooks: 'pre-push',
    predict: push,
  },
};

/** One ref of the remote that the push sets. */
interface Update {
  /** The full name of the local ref, if it is one. */
  source?: string;
  /** Null deletes. Nothing where Writ cannot tell. */
  commit: string | null | undefined;
  destination: string;
  forced: boolean;
  /** It is forced only if the remote's branch is still where it was last seen. */
  leased?: boolean;
  /** No part of the destination is left for the shell to fill in. */
  isKnown: boolean;
  /** The repository's own state picks the destination, not the command. */
  isOwn: boolean;
}

/** A push of more refs than this, such as all tags, is one effect. */
const MOST_SINGLE = 5;

async function push(step: GitStep): Promise<void> {
  const { options, prediction } = step;
  const [word = options.value('--repo'), ...refspecs] = options.operands;
  const remote = await remoteFor(step, word, 'push');
  if (refspecs.some(({ text }) => text.startsWith('+'))) step.implies('--force', '-f');
  if (refspecs.some(({ text }) => /^\+?:./.test(text))) step.implies('--delete', '-d');
  if (options.has('--dry-run'))
    return step.report(`rehearse a push to ${remote.shown}`, { kind: 'git.fetch', fields: remote.fields });

  const updates = await updatesOf(step, remote, refspecs);
  const mirrors = options.has('--mirror') || (await step.isTurnedOn('--mirror', `remote.${remote.name}.mirror`));
  if (mirrors || options.has('--prune'))
    step.report(`make ${remote.shown} match this repository, deleting the refs that are only there`, {
      kind: 'git.force-push',
      verb: mirrors ? 'mirror' : 'prune',
      fields: remote.fields,
      loss: { of: 'remote-history', what: `each branch and tag on ${remote.shown} that is not here` },
    });
  const isBulk =
    updates.length > MOST_SINGLE &&
    refspecs.length <= MOST_SINGLE &&
    !updates.some(({ forced, commit }) => forced || commit === null);
  for (const group of isBulk || updates.length === 0 ? [updates] : updates.map((update) => [update]))
    await reportPush(step, remote, group);

  step.doubt('the remote may refuse it');
  for (const { source, commit, destination } of updates) {
    const tracking = await trackingRef(step, remote, destination);
    const old = tracking && (await step.store.ref(tracking));
    if (tracking && commit !== undefined) await step.store.move(tracking, commit);
    if (remote.name === '.') abandon(step, old, excerpt(shortName(destination)));
    if (options.has('--set-upstream') && remote.name && source)
      setUpstream(step, shortName(source), remote.name, destination);
  }
  const pushed = updates.map(async ({ destination, commit }) => [
    destination,
    commit && (await step.store.inDelta(commit)),
  ]);
  prediction.assume(`${step.checkout.repository.root} push ${remote.shown}`, JSON.stringify(await Promise.all(pushed)));
}

async function reportPush(step: GitStep, remote: Remote, updates: readonly Update[]): Promise<void> {
  const { store, options } = step;
  const [first] = updates;
  const names = updates.map(({ destination }) => shortName(destination));
  const shown = listed(names.map((name) => excerpt(name, 60))) || 'no ref';
  const place = `${shown} on ${remote.shown}`;
  const known = await tipsOn(step, remote);
  const commits = await store.between(
    updates.flatMap(({ commit }) => commit ?? []),
    known,
    MOST_COMMITS,
  );
  const changes = await store.changes(commits);
  const overwrites = first !== undefined && (first.forced || first.commit === null);
  const { dropped, gone } = overwrites ? await commitsDropped(step, remote, first) : { dropped: [], gone: [] };
  const updatesBranch = first && updates.length === 1 ? await branchUpdated(step, remote, first, commits) : undefined;
  const amount = commits.length < MOST_COMMITS ? count(commits.length, 'commit') : `${MOST_COMMITS} or more commits`;
  const isTag = first?.destination.startsWith('refs/tags/');
  const sent = isTag ? `the tag ${shown} to ${remote.shown}` : `${commits.length > 0 ? `${amount} ` : ''}to ${place}`;
  const pushOptions = options.values('--push-option');

  step.report(first?.commit === null ? `delete ${place}` : `${overwrites ? 'force-push' : 'push'} ${sent}`, {
    kind: overwrites ? 'git.force-push' : 'git.push',
    verb: first?.commit === null ? 'delete' : isTag ? 'push tag' : 'push',
    target: names.length === 1 ? names[0] : undefined,
    fields: [
      ...remote.fields,
      ...updates.map(({ destination, isOwn }) =>
        refField(destination.startsWith('refs/tags/') ? 'tag' : 'ref', shortName(destination), isOwn),
      ),
    ],
    carries: [
      ...(await carriedBy(step, changes)),
      ...originsOf(...options.operands, ...pushOptions).filter((origin) => origin.secret),
    ],
    loss: lossOf(gone, place),
    stakes: (await canBeTakenBack(step, remote, updates, dropped)) ? 'routine' : 'grave',
    repository: store.repository.commonFolder,
    updatesBranch,
    concern: pushOptions.some(({ text }) => /merge_when|auto_merge|ci\.variable/.test(text))
      ? { type: 'push-options' }
      : undefined,
    details: [
      ...(remote.urls ?? []).map((url) => `to ${url}`),
      ...commits.map(commitLine),
      ...fileLines(changes),
      ...gone.map((commit) => `drops ${commitLine(commit)}`),
    ],
  });
}

/** Only side branches move, and a forced one replaces nothing but commits of the user's own that Writ has seen. */
async function canBeTakenBack(step: GitStep, remote: Remote, updates: readonly Update[], dropped: readonly Commit[]) {
  const { repository, fetched } = step.store;
  const remoteHead = (await repository.refs()).get(`refs/remotes/${remote.name}/HEAD`)?.target;
  const main = remoteHead?.slice(`refs/remotes/${remote.name}/`.length) ?? (await defaultBranchOf(repository));
  if (main === undefined || updates.length === 0) return false;
  const isSideBranch = (ref: string) =>
    ref.startsWith('refs/heads/') && ![main, 'main', 'master'].includes(shortName(ref));
  const user = (await step.setting('user.email'))?.toLowerCase();
  // A fetch renews the lease, over commits that nobody has looked at.
  const isRenewed = fetched.has('*') || updates.some(({ destination }) => fetched.has(shortName(destination)));
  const isSafeLease =
    (!isRenewed || step.options.has('--force-if-includes')) &&
    dropped.length < MOST_COMMITS &&
    dropped.every(({ author }) => author === undefined || author.toLowerCase() === user);
  return updates.every(
    ({ destination, commit, forced, leased, isKnown }) =>
      isKnown && commit !== null && isSideBranch(destination) && (!forced || (leased && isSafeLease)),
  );
}

/**
 * The branch of its own remote, which has it already, to which it sends what is checked out. Under another name that may be
 * only the agent's own commits: a fork's pull request can call its branch after any of the project's.
 */
async function branchUpdated(step: GitStep, remote: Remote, update: Update, commits: readonly Commit[]) {
  const { store, checkout, prediction } = step;
  const { source, destination, commit } = update;
  const isNew = ({ id }: Commit) => store.planned.has(id) || prediction.context.history.committedByAgent(id);
  const isOwn =
    (source === destination && source === `refs/heads/${await checkout.branch()}`) ||
    (commit === (await step.commitOf(literal('HEAD'))) && commits.every(isNew));
  if (!isOwn || !destination.startsWith('refs/heads/') || remote.name !== (await defaultRemote(step, 'push')))
    return undefined;
  const tracking = await trackingRef(step, remote, destination);
  return tracking && (await store.ref(tracking)) ? shortName(destination) : undefined;
}

/** Where the remote's branches were last seen. */
async function tipsOn({ store }: GitStep, remote: Remote, except?: string): Promise<string[]> {
  const refs = [...(await store.refs())];
  return refs.filter(([ref]) => ref.startsWith(`refs/remotes/${remote.name}/`) && ref !== except).map(([, id]) => id);
}

function lossOf(gone: readonly Commit[], place: string): Loss | undefined {
  const ids = listed(gone.map(({ id }) => id.slice(0, 7)));
  return gone.length > 0
    ? { of: 'remote-history', what: `${count(gone.length, 'commit')} of ${place} (${ids})` }
    : undefined;
}

/**
 * The commits that the remote was last seen to have, and would have no more. Those are `gone` whose work does not live on
 * in an amended, rebased or squashed commit.
 */
async function commitsDropped(step: GitStep, remote: Remote, { destination, commit }: Update) {
  const { store, prediction } = step;
  const tracking = await trackingRef(step, remote, destination);
  const old = tracking && (await store.ref(tracking));
  if (!old) return { dropped: [], gone: [] };
  prediction.assume(`${store.repository.root} ${tracking}`, old);
  const others = await tipsOn(step, remote, tracking);
  const dropped = await store.between([old], [...(commit ? [commit] : []), ...others], MOST_COMMITS);
  const tips = commit ? store.walk([commit], { throughRewrites: true }).real : [];
  const unreached = await store.between([old], [...tips, ...others], MOST_COMMITS);
  const rewritten = new Set((await store.between(tips, [old], MOST_COMMITS)).map(({ subject }) => subject));
  const gone = unreached.filter(
    ({ id, subject }) =>
      !store.planned.has(id) && !rewritten.has(subject) && !prediction.context.history.committedByAgent(id),
  );
  const isSquashed = gone.length > 0 && commit && (await keepsFiles(step, gone, old, commit));
  return { dropped, gone: isSquashed ? [] : gone };
}

/** Whether each file that these commits changed comes, as the old tip has it, with the new tip or a commit that leads to it. */
async function keepsFiles({ store }: GitStep, commits: readonly Commit[], old: string, tip: string): Promise<boolean> {
  const [before, after] = [await store.tree(old), await store.tree(tip)];
  const versions = await store.changes(await store.between([tip], [old], MOST_COMMITS));
  const brought = new Set(versions.map(({ path, entry }) => `${entry?.id} ${path}`));
  const changed = await store.changes(commits);
  return (
    changed.length > 0 &&
    changed.every(
      ({ path }) => before.get(path)?.id === after.get(path)?.id || brought.has(`${before.get(path)?.id} ${path}`),
    )
  );
}

async function updatesOf(step: GitStep, remote: Remote, words: readonly Data[]): Promise<Update[]> {
  const { options } = step;
  const bulk = [
    ...(options.has('--all --mirror') ? ['refs/heads/*'] : []),
    ...(options.has('--tags --mirror') ? ['refs/tags/*'] : []),
  ];
  // `tag v1` is short for `refs/tags/v1`.
  const named = words.flatMap((word, position) =>
    word.text === 'tag' && words[position + 1]
      ? []
      : { ...word, text: words[position - 1]?.text === 'tag' ? `refs/tags/${word.text}` : word.text },
  );
  const given = [...named, ...bulk.map((text) => literal(text))];
  const refspecs = given.length > 0 ? given : (await defaultRefspecs(step, remote)).map((text) => literal(text));
  const changedSettings = [...step.invocation.settings.keys(), ...step.store.settings.keys()];
  const isConfigured = given.length === 0 && !changedSettings.some((key) => /^push\.|\.(push|merge)$/.test(key));
  const updates: Update[] = [];
  for (const refspec of refspecs)
    for (const update of await expand(step, remote, refspec))
      updates.push({ ...update, isOwn: update.isOwn || isConfigured });
  // In `git switch typo; git push` the switch fails, and the old branch goes. After `&&`, nothing does.
  const { mayStayOn } = step.checkout;
  if (mayStayOn && step.prediction.scope.length <= mayStayOn.scope.length)
    for (const { text } of refspecs.filter((refspec) => /^\+?(HEAD|@)$/.test(refspec.text)))
      updates.push(...(await expand(step, remote, literal(text.replace(/HEAD|@/, () => mayStayOn.branch)))));
  return [...updates, ...(await followingTags(step, remote, updates))];
}

async function defaultRefspecs(step: GitStep, remote: Remote): Promise<readonly string[]> {
  const configured = (await step.config()).get(`remote.${remote.name}.push`);
  if (configured) return configured;
  const [branch, mode] = [await step.checkout.branch(), await step.setting('push.default')];
  const upstream = await step.setting(`branch.${branch}.merge`);
  if (mode === 'matching') return [':'];
  if ((mode === 'upstream' || mode === 'tracking') && upstream) return [`HEAD:${upstream}`];
  if (mode !== 'current' && upstream !== `refs/heads/${branch}`) step.doubt('the branch follows no branch of its name');
  return ['HEAD'];
}

async function expand(step: GitStep, remote: Remote, word: Data): Promise<Update[]> {
  const { options, checkout, store } = step;
  const refspec = parseRefspec(options.has('--delete') ? `:${word.text}` : word.text);
  const forced = refspec.forced || options.has('--force --force-with-lease');
  // With `--force` or a plus as well, git ignores the lease. One that names a commit is not about what Writ has seen.
  const leased = !refspec.forced && !options.has('--force') && !options.value('--force-with-lease')?.text.includes(':');
  const isMatching = !refspec.source && refspec.destination === '';
  if (isMatching || (word.known && refspec.source.includes('*'))) {
    if (isMatching) step.doubt('which branches the remote has is not known');
    const updates: Update[] = [];
    for (const [source, commit] of await store.refs()) {
      const destination = mapped(isMatching ? 'refs/heads/*' : word.text, source);
      if (!destination || (isMatching && !(await store.ref(`refs/remotes/${remote.name}/${shortName(source)}`))))
        continue;
      updates.push({ source, commit, destination, forced, leased, isKnown: true, isOwn: destination === source });
    }
    return updates;
  }

  const branch = await checkout.branch();
  const current = branch === undefined ? undefined : `refs/heads/${branch}`;
  const source = ['HEAD', '@', branch].includes(refspec.source) ? current : await refNamed(checkout, refspec.source);
  const name = refspec.destination || source || refspec.source;
  const isTag = source ? source.startsWith('refs/tags/') : Boolean(await store.ref(`refs/tags/${name}`));
  const destination = name.startsWith('refs/')
    ? name
    : `refs/${isTag ? 'tags' : 'heads'}/${name.replace(/^heads\//, '')}`;
  const commit = refspec.source ? await step.commitOf({ ...word, text: refspec.source }) : null;
  if (!source && commit && !name.startsWith('refs/'))
    step.doubt('git may refuse a destination that is not a full name');
  return [
    {
      source,
      commit,
      destination,
      forced,
      leased,
      isKnown: word.known,
      isOwn: word.known && destination === (source ?? current),
    },
  ];
}

/** `--follow-tags` takes along the annotated tags on the commits that it sends. */
async function followingTags(step: GitStep, remote: Remote, updates: readonly Update[]): Promise<Update[]> {
  const { store } = step;
  if (!(await step.isTurnedOn('--follow-tags', 'push.followtags'))) return [];
  const [refs, real] = [[...(await store.refs())], await store.repository.refs()];
  const known = await tipsOn(step, remote);
  const tips = updates.flatMap(({ commit }) => commit ?? []);
  const sent = new Set([...tips, ...(await store.between(tips, known, MOST_COMMITS)).map(({ id }) => id)]);
  const isAnnotated = (ref: string) =>
    store.planned.get(store.moved.get(ref) ?? '')?.isTag ?? real.get(ref)?.id !== real.get(ref)?.commit;
  return refs
    .filter(([ref, commit]) => ref.startsWith('refs/tags/') && sent.has(commit) && isAnnotated(ref))
    .map(([source, commit]) => ({ source, commit, destination: source, forced: false, isKnown: true, isOwn: true }));
}
