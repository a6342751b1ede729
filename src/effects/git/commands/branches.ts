import type { Field } from '../../../model/field';
import { excerpt, listed } from '../../../model/text';
import { type Data, originsOf } from '../../data';
import { refField } from '../../finding';
import { abandon } from '../losses';
import { hasRoomFor, refNamed, shortName, upstreamOf } from '../state/revisions';
import { type GitStep, type SubcommandTable, spelled } from '../step';
import { MESSAGE_OPTIONS, messageFields, messageOf } from './commit';

const FILTERS = '-l|--list --contains --no-contains --merged --no-merged --points-at';
const FORMATS = '--sort= --format= --color --column -i|--ignore-case --abbrev';
const LISTING = FILTERS.replace('-l|', '');
const BRANCH_CHANGES = '--delete -D --move -M --copy -C --set-upstream-to --unset-upstream --edit-description';

export const BRANCHES: SubcommandTable = {
  branch: {
    options: `${FILTERS} ${FORMATS} -d|--delete -D -m|--move -M -c|--copy -C -f|--force -r|--remotes -a|--all -t|--track
      -u|--set-upstream-to= --unset-upstream --show-current`,
    inexactOptions: '--edit-description',
    reads: (options) =>
      !options.has(BRANCH_CHANGES) && (options.operands.length === 0 || options.has(`${LISTING} --all --remotes`)),
    predict: branch,
  },
  tag: {
    options: `${FILTERS} ${FORMATS} ${MESSAGE_OPTIONS} -d|--delete -a|--annotate -f|--force -n --verify`,
    inexactOptions: '-s|--sign -u|--local-user= -e|--edit --cleanup=',
    reads: (options) =>
      !options.has('--delete') && (options.operands.length === 0 || options.has(`${LISTING} -n --verify --verbose`)),
    predict: tag,
  },
  'update-ref': { options: '-m= -d --create-reflog', inexactOptions: '--no-deref --stdin -z', predict: updateRef },
  'symbolic-ref': {
    options: '-m= --short',
    inexactOptions: '-d|--delete',
    reads: (options) => options.operands.length < 2 && !options.has('--delete'),
    async predict(step) {
      const [name, target] = step.options.operands;
      step.report(`point ${spelled(step.options.operands).join(' at ')}`);
      step.doubt('Writ does not model git symbolic-ref');
      if (name?.text === 'HEAD' && target) await step.checkout.setHead({ branch: shortName(target.text) });
    },
  },
};

/** What making this branch introduces: nothing, where one of that name is there already. */
export async function newBranch({ store }: GitStep, name: string): Promise<Field[]> {
  return (await store.ref(`refs/heads/${name}`)) ? [] : [refField('branch', name)];
}

/** A branch that starts from a remote branch follows it. */
export async function follow(step: GitStep, name: string, start: string): Promise<void> {
  const [, remote, upstream] =
    /^refs\/remotes\/([^/]+)\/(.+)$/.exec((await refNamed(step.checkout, start)) ?? '') ?? [];
  if (remote && upstream && !step.options.has('--no-track')) setUpstream(step, name, remote, `refs/heads/${upstream}`);
}

export function setUpstream({ store }: GitStep, name: string, remote: string, ref: string): void {
  store.settings.set(`branch.${name}.remote`, [remote]).set(`branch.${name}.merge`, [ref]);
}

async function branch(step: GitStep): Promise<void> {
  const { options, checkout } = step;
  const [name, start] = options.operands;
  if (options.has('--delete -D')) return deleteBranches(step);
  if (options.has('--move -M --copy -C')) return renameBranch(step);
  if (options.has(BRANCH_CHANGES) || !name) {
    const [follower, upstream] = [
      name?.text ?? (await checkout.branch()) ?? 'HEAD',
      options.value('--set-upstream-to'),
    ];
    step.report(`change what ${excerpt(follower)} follows`, { target: follower });
    // Whether git accepts this changes no ref, only the exit status.
    step.refuse();
    if (options.has('--unset-upstream')) setUpstream(step, follower, '', '');
    return upstream && follow(step, follower, upstream.text);
  }
  step.report(`make the branch ${excerpt(name.text)}`, {
    target: name.text,
    introduces: await newBranch(step, name.text),
  });
  if (options.operands.length > 2 || options.has('--track')) step.doubt('git may refuse these words');
  const isInUse = name.text === (await checkout.branch()) || (await checkout.isCheckedOutElsewhere(name.text));
  if (step.isStoppedBy(isInUse)) return;
  await setRef(step, `refs/heads/${name.text}`, await step.commitOf(start), options.has('--force'));
  if (start) await follow(step, name.text, start.text);
}

/** Makes or moves a ref, and tells whether git would. A commit that is not known may be any. */
async function setRef(step: GitStep, ref: string, commit: string | undefined, force: boolean): Promise<boolean> {
  const { store, checkout } = step;
  const old = await store.ref(ref);
  if ((old && !force) || !(await hasRoomFor(checkout, ref))) {
    step.refuse();
    return false;
  }
  await store.move(ref, commit ?? store.plan({ tree: await checkout.headTree(), parents: [], subject: '' }));
  if (old !== commit) abandon(step, old, excerpt(shortName(ref)));
  return true;
}

async function deleteBranches(step: GitStep): Promise<void> {
  const { options, checkout, store } = step;
  const place = options.has('--remotes') ? 'refs/remotes/' : 'refs/heads/';
  const force = options.has('-D --force --remotes');
  step.report(`delete the branch ${listed(spelled(options.operands))}`, {
    verb: 'delete branch',
    target: options.operands[0]?.text,
  });
  if (options.operands.length === 0 || options.has('--all')) return step.refuse();
  for (const ref of await refsMeant(step, place, options.operands)) {
    const name = ref.slice(place.length);
    const tip = await store.ref(ref);
    const isInUse =
      place === 'refs/heads/' && (name === (await checkout.branch()) || (await checkout.isCheckedOutElsewhere(name)));
    const upstream = await upstreamOf(checkout, name);
    const base = (upstream && (await store.ref(upstream))) || (await checkout.commit());
    if (!tip || isInUse || !(force || (base && (await store.reaches(base, tip))))) step.refuse();
    else {
      await store.move(ref, null);
      // The remote still has what a remote-tracking branch showed.
      if (place === 'refs/heads/') abandon(step, tip, excerpt(name));
    }
  }
}

/** A word that is not known may name any ref in the place. */
async function refsMeant(step: GitStep, place: string, words: readonly Data[]): Promise<string[]> {
  if (words.some(({ text }) => text === '-' || text.includes('@{'))) step.doubt('it names a branch by its history');
  if (words.every(({ text, known }) => known && text !== '-' && !text.includes('@{')))
    return words.map(({ text }) => place + text);
  return [...(await step.store.refs()).keys()].filter((ref) => ref.startsWith(place));
}

async function renameBranch(step: GitStep): Promise<void> {
  const { options, checkout, store } = step;
  const current = await checkout.branch();
  const to = options.operands.at(-1)?.text ?? '';
  const from = options.operands.length > 1 ? options.operands[0]?.text : current;
  const moves = options.has('--move -M');
  step.report(`${moves ? 'rename' : 'copy'} the branch ${excerpt(from ?? 'HEAD')} to ${excerpt(to)}`, {
    verb: 'rename branch',
    target: to,
    introduces: await newBranch(step, to),
  });
  const tip = await store.ref(`refs/heads/${from}`);
  const isElsewhere = (await checkout.isCheckedOutElsewhere(to)) || (await checkout.isCheckedOutElsewhere(from ?? ''));
  if (isElsewhere || to.startsWith(`${from}/`) || from?.startsWith(`${to}/`) || options.operands.length > 2)
    step.doubt('git may refuse this name');
  if (from === to) return;
  if (from === undefined || to === current || (!tip && from !== current)) return step.refuse();
  if (tip && !(await setRef(step, `refs/heads/${to}`, tip, options.has('-M -C --force')))) return;
  const [remote = '', merge = ''] = [
    await checkout.setting(`branch.${from}.remote`),
    await checkout.setting(`branch.${from}.merge`),
  ];
  setUpstream(step, to, remote, merge);
  if (!moves) return;
  await store.move(`refs/heads/${from}`, null);
  if (from === current) await checkout.setHead({ branch: to });
}

async function tag(step: GitStep): Promise<void> {
  const { options, store } = step;
  const [name, target] = options.operands;
  if (options.has('--delete') || !name) {
    step.report(`delete the tag ${listed(spelled(options.operands))}`, { verb: 'delete tag', target: name?.text });
    for (const ref of await refsMeant(step, 'refs/tags/', options.operands)) await deleteRef(step, ref);
    return;
  }
  const message = await messageOf(step);
  step.report(`make the tag ${excerpt(name.text)}`, {
    target: name.text,
    fields: messageFields(message),
    carries: originsOf(message),
    introduces: [refField('tag', name.text)],
  });
  const commit = await step.commitOf(target);
  const pointsAtTag = target && (await refNamed(step.checkout, target.text))?.startsWith('refs/tags/');
  const needsEditor = options.has('--annotate') && !message;
  if (pointsAtTag || needsEditor || options.operands.length > 2 || (await step.isTurnedOn('--sign', 'tag.gpgsign')))
    step.doubt('Writ cannot tell which object the tag names');
  const annotated =
    message && commit && store.plan({ tree: await store.tree(commit), parents: [commit], subject: '', isTag: true });
  await setRef(step, `refs/tags/${name.text}`, annotated || commit, options.has('--force'));
}

async function deleteRef(step: GitStep, ref: string): Promise<void> {
  const tip = await step.store.ref(ref);
  if (!tip) return step.refuse();
  await step.store.move(ref, null);
  abandon(step, tip, excerpt(shortName(ref)));
}

async function updateRef(step: GitStep): Promise<void> {
  const { options, checkout, prediction } = step;
  const [name, value] = options.operands;
  if (!name?.known || options.has('--stdin')) return prediction.unknown('update refs that are known only when it runs');
  step.report(`${options.has('-d') ? 'delete' : 'move'} ${excerpt(name.text)}`, {
    target: shortName(name.text),
    introduces: options.has('-d') ? undefined : await newBranch(step, shortName(name.text)),
  });
  if (options.operands.length !== (options.has('-d') ? 1 : 2) || !/^refs\/heads\//.test(name.text))
    step.doubt('Writ does not model this form of git update-ref');
  const ref = name.text === 'HEAD' ? `refs/heads/${await checkout.branch()}` : name.text;
  if (ref === 'refs/stash') await step.git(['stash', 'clear']);
  else if (options.has('-d')) await deleteRef(step, ref);
  else await setRef(step, ref, await step.commitOf(value), true);
}
