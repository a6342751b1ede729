import path from 'node:path';
import type { Origin } from '../../../model/origin';
import { isOn } from '../../../model/repository';
import { excerpt } from '../../../model/text';
import { type Data, originsOf } from '../../data';
import { protectedField, refField } from '../../finding';
import { shownUrl } from '../../programs/network/request';
import { abandon } from '../losses';
import { noteFetched, proposalOrigin, urlOrigin } from '../outside-refs';
import { addressFields, isRemoteAddress, mapped, parseRefspec, type Remote, remoteFor, trackingRef } from '../remotes';
import { isHarmless, normalKey } from '../settings';
import { startCheckout } from '../state/checkout';
import { shortName, upstreamOf } from '../state/revisions';
import type { GitStep, SubcommandTable } from '../step';

import { reportSetting } from './configuring';
import { merge, STRATEGY } from './merging';
import { rebase } from './replaying';

const DEPTH =
  '--depth= --deepen= --shallow-since= --shallow-exclude= --filter= -j|--jobs= --server-option= --upload-pack=';
const FETCHING = `${DEPTH} -f|--force --all -m|--multiple --dry-run -o= --refmap= --negotiation-tip=`;

export const FETCHING_COMMANDS: SubcommandTable = {
  fetch: {
    options: FETCHING,
    async predict(step) {
      const { options } = step;
      const [word, ...refspecs] = options.operands;
      if (!options.has('--multiple')) await fetch(step, word, refspecs);
      else for (const each of options.operands) await fetch(step, each, []);
    },
  },
  pull: {
    options: `${FETCHING} ${STRATEGY} -r|--rebase --ff --no-ff --ff-only --squash --no-commit`,
    predict: pull,
  },
  clone: {
    options: `${DEPTH} -b|--branch= -o|--origin= -u|--upload-pack= -c|--config= --template= --reference= --reference-if-able=
      --separate-git-dir= --bundle-uri= --bare --mirror`,
    predict: clone,
  },
  'ls-remote': {
    options:
      '--exec|--upload-pack= --sort= -o|--server-option= -h|--heads -t|--tags --refs --symref --exit-code --get-url',
    async predict(step) {
      const remote = await remoteFor(step, step.options.operands[0], 'fetch');
      step.report(`list the refs of ${remote.shown}`, {
        kind: 'net.read',
        fields: remote.fields,
        carries: secretsIn(step),
      });
      step.refuse();
    },
  },
};

function secretsIn({ invocation }: GitStep): Origin[] {
  return originsOf(...invocation.args, ...invocation.settings.values()).filter((origin) => origin.secret);
}

/** Gives the remote, and the origin of what comes from it if that is somebody else's work. */
async function fetch(
  step: GitStep,
  word: Data | undefined,
  refspecs: readonly Data[],
): Promise<{ remote: Remote; origin?: Origin }> {
  const { store, prediction, options } = step;
  const remote = await remoteFor(step, word, 'fetch');
  step.doubt('what the remote has now is not known');
  const refs = await store.refs();
  const specs = refspecs.map(({ text }) => ({ text, ...parseRefspec(text) }));
  const isPlain = specs.length > 0 && refspecs.every(({ text, known }) => known && /^\w[\w./-]*$/.test(text));
  for (const name of isPlain ? specs.map(({ source }) => shortName(source)) : ['*']) store.fetched.add(name);
  const branches = specs.flatMap(({ destination: name }) =>
    name && !/^refs\/(?!heads\/)|\*/.test(name) ? [shortName(name)] : [],
  );
  const proposal = specs.find(({ source }) => proposalOrigin(source))?.source;
  const url = remote.fields.find((field) => field.type === 'url' && !field.inWorkspace)?.value;
  const origin = proposalOrigin(proposal ?? '') ?? (url ? urlOrigin(url) : undefined);
  step.report(
    `${step.name} ${proposal ? `${excerpt(proposal)} ` : ''}from ${options.has('--all') ? 'all remotes' : remote.shown}`,
    {
      kind: 'git.fetch',
      target: proposal ?? specs[0]?.source,
      fields: remote.fields,
      carries: secretsIn(step),
      introduces: branches
        .filter((name) => origin || !refs.has(`refs/heads/${name}`))
        .map((name) => refField('branch', name)),
    },
  );
  if (options.has('--dry-run')) return { remote };
  if (origin) noteFetched(prediction, ['FETCH_HEAD', ...branches], origin);

  // A forced refspec overwrites local branches with whatever the remote has.
  for (const { text, source, destination } of specs.filter(
    ({ forced, destination }) => destination && (forced || options.has('--force')),
  )) {
    const overwritten = [...refs].filter(
      ([ref]) =>
        ref.startsWith('refs/heads/') &&
        (text.includes('*') ? mapped(destination ?? '', ref) : shortName(destination ?? '') === shortName(ref)),
    );
    for (const [ref, old] of overwritten) {
      const seen = await store.ref(
        (await trackingRef(step, remote, text.includes('*') ? ref : `refs/heads/${shortName(source)}`)) ?? '',
      );
      await store.move(ref, seen ?? store.plan({ tree: await store.tree(old), parents: [], subject: '' }));
      abandon(step, old, excerpt(shortName(ref)));
    }
  }
  return { remote, origin };
}

/** What it merges is predicted from the last fetch. Git itself never lets a pull overwrite uncommitted work. */
async function pull(step: GitStep): Promise<void> {
  const { options, checkout, store } = step;
  const [word, ...refspecs] = options.operands;
  const { remote, origin } = await fetch(step, word, refspecs);
  if (origin) step.prediction.shows([origin]);
  const branch = await checkout.branch();
  const source = refspecs[0] && `refs/heads/${shortName(parseRefspec(refspecs[0].text).source)}`;
  const ref = source ? await trackingRef(step, remote, source) : await upstreamOf(checkout, branch);
  const theirs = ref && !origin && !options.has('--dry-run') ? await store.ref(ref) : undefined;
  const configured = (await step.setting(`branch.${branch}.rebase`)) ?? (await step.setting('pull.rebase'));
  const rebases =
    !options.has('--no-rebase --ff-only') &&
    isOn(options.has('--rebase') ? (options.value('--rebase')?.text ?? 'true') : configured);
  await (rebases ? rebase(step, theirs, theirs, []) : merge(step, theirs, []));
}

async function clone(step: GitStep): Promise<void> {
  const { options, prediction } = step;
  const [address, folder] = options.operands;
  if (!address) return step.refuse();
  const name =
    path.posix.basename(address.text.replace(/^.*:|\/?(\.git)?\/*$/g, '')) +
    (options.has('--bare --mirror') ? '.git' : '');
  const root = prediction.locate(step.cwd, folder ?? { ...address, text: name }, 'write');
  const remote = await remoteFor(
    step,
    { ...address, text: /^[\w-]+$/.test(address.text) ? `./${address.text}` : address.text },
    'fetch',
  );
  const bundle = options.values('--bundle-uri').flatMap((uri) => addressFields(step, uri));
  step.report(`clone ${shownUrl(address.text)}${root ? ` into ${excerpt(prediction.shown(root))}` : ''}`, {
    kind: 'git.fetch',
    path: root,
    zone: (root && prediction.zone(root)) || undefined,
    fields: [...remote.fields, ...bundle],
    carries: secretsIn(step),
  });
  for (const { text } of options.values('--config')) {
    const [key = '', value] = text.split(/=(.*)/s);
    if (!isHarmless(normalKey(key), value)) reportSetting(step, key, value);
  }
  if (options.has('--template')) reportSetting(step, 'init.templateDir', options.value('--template')?.text);
  step.doubt('what the clone holds is not known');
  if (!root || prediction.disk.list(root).length > 0) return;
  makeRepositoryFolder(step, root);
  const { store } = startCheckout(prediction, root);
  store.settings.set(`remote.${options.value('--origin')?.text ?? 'origin'}.url`, [
    isRemoteAddress(address.text) ? address.text : prediction.disk.resolve(step.cwd, address.text),
  ]);
}

/** Git fills the folder with files that Writ does not list. */
export function makeRepositoryFolder(step: GitStep, root: string): void {
  const { prediction } = step;
  const zone = prediction.zone(root);
  prediction.disk.put(root, { type: 'directory' });
  if (zone === 'elsewhere')
    step.report(`make a repository in ${excerpt(prediction.shown(root))}`, {
      kind: 'file.write',
      path: root,
      zone,
      fields: [protectedField('path', root)],
    });
}
