// What people call each effect. An order covers an effect if it is put in one of an act's ways, and no word is left over.

import type { Effect } from '../../model/effect';
import type { EffectKind } from '../../model/effect-kind';
import { wordsOf } from '../../model/words';
import { VERBS, words } from './words';

type EffectTest = (effect: Effect) => boolean;

export interface Act {
  is: EffectTest;
  /** What cannot be left out of it. An order covers that too, and a prohibition does not rule it out. */
  needs?: EffectTest;
  /**
   * Each way is a list of verbs, then after each `+` a list of words of which one has to be said. `OWN` stands for the
   * effect's own verb, `NAME` for its target or one of its values, and `VERSION` for a version.
   */
  ways: string[];
  /**
   * Other words that may be said. `to:main` counts only after "to" or "into". With `WORK` the object may be whatever was
   * worked on: "fix the cart and push it". With `ANY` a routine order may call its object anything.
   */
  words?: string;
}

/** The names of each place that a change can go to. An order for one is none for another. */
export const ENVIRONMENTS = [
  'production prod live',
  'development dev local locally',
  'staging stage',
  'preview',
  'test',
  'qa',
];
export const REGISTRIES = ['npm pnpm yarn bun', 'pypi twine uv poetry', 'crates cargo', 'rubygems gem', 'github gh'];
/** The same for what a change is made with. */
export const PLATFORMS = [
  'terraform tofu',
  'pulumi',
  'kubectl kubernetes k8s helm',
  'aws',
  'gcp gcloud',
  'azure az',
  'docker compose podman',
];
export const SHARED_BRANCHES = words('main master trunk develop');
export const REMOVING = words(VERBS.delete, 'reset down unpublish yank deprecate mirror');

export const isGrave: EffectTest = ({ stakes }) => stakes === 'grave';
export const removes: EffectTest = ({ verb = '', loss }) => loss?.of === 'data' || REMOVING.meet(wordsOf(verb));

/** An effect of this kind, with one of these verbs or none. */
function does(kind: EffectKind, verbs = /^/): EffectTest {
  return (effect) => effect.kind === kind && verbs.test(effect.verb ?? '');
}
function makes(kind: EffectKind, verbs?: RegExp): EffectTest {
  return (effect) => does(kind, verbs)(effect) && !removes(effect);
}
function takesAway(kind: EffectKind): EffectTest {
  return (effect) => effect.kind === kind && removes(effect);
}

const CREATE = /^(create|)$/;
const EDIT = /^(?!create|close|$)/;
const commits = does('git.commit');
const pushes: EffectTest = (effect) =>
  effect.kind === 'git.push' || (makes('git.force-push')(effect) && !isGrave(effect));
const sharesBranch: EffectTest = (effect) =>
  commits(effect) || (pushes(effect) && !isGrave(effect) && effect.verb !== 'push tag');
const deletesRef = does('git.force-push', /delete/);

const WORK = 'WORK change commit fix work code branch update latest local current new last';
const FROM_HERE = 'from worktree';
const REMOTES = 'remote github gitlab';
const USERS_OWN = 'my local uncommitted unstaged';
const THREADS = 'NAME pr issue ticket thread reviewer reporter discussion github gitlab linear jira there';
const ISSUES = 'NAME issue ticket';
const DATABASES = 'database db postgres postgresql mysql sqlite redis mongo mongodb';
const CLOUDS = `cluster kubernetes k8s kubectl helm terraform tofu pulumi aws gcp azure cloud docker compose staging production
  prod pod deployment bucket instance vm stack infrastructure infra lambda volume replica`;
const PACKAGES =
  'VERSION package crate gem extension library version release new patch minor major beta image docker registry';

export const ACTS: Act[] = [
  { is: commits, ways: ['commit amend', 'make create + commit'], words: `${WORK} ANY` },
  {
    is: does('git.change', /skip hooks/),
    ways: ['skip bypass + hook pre-commit NAME', 'commit push + --no-verify'],
    words: `${WORK} git`,
  },
  {
    is: pushes,
    needs: commits,
    ways: [
      'push',
      'publish upload + branch commit tag',
      `get put send upload + to onto up + NAME ${REMOTES}`,
      `get put + it this these them + NAME ${REMOTES}`,
      'run retry + push',
    ],
    words: `${WORK} ${REMOTES} ${FROM_HERE} tag feature for-review result`,
  },
  { is: () => false, needs: sharesBranch, ways: ['update + pr', 'ship', 'send + it + up'], words: `${WORK} NUMBER` },
  {
    is: makes('git.force-push'),
    needs: (effect) => commits(effect) || pushes(effect),
    ways: ['force-push', 'push + -f --force --force-with-lease force forcefully', 'overwrite + remote origin'],
    words: `${WORK} ${REMOTES} lease one history rebased amended`,
  },
  { is: deletesRef, ways: [`${VERBS.delete} + ${REMOTES} origin`], words: 'branch tag from old' },
  {
    is: (effect) => deletesRef(effect) && !effect.loss,
    ways: [`${VERBS.delete} clean + branch NAME`],
    words: `${REMOTES} from merged`,
  },
  {
    is: does('forge.pull-request', CREATE),
    needs: sharesBranch,
    ways: [
      'open create raise file submit send draft cut ship push do + pr',
      'get put make want give start turn fix wrap finish split + a an one up in-its-own in-a-new + pr',
      'put send submit + for-review',
      'pr ship',
    ],
    words: `${WORK} ${FROM_HERE} draft separate going github gitlab me repo relevant appropriate to:main to:master to:develop`,
  },
  {
    is: () => false,
    needs: (effect) => sharesBranch(effect) || does('forge.pull-request', CREATE)(effect),
    ways: ['fix implement address + in-a-new + pr'],
    words: `${WORK} NUMBER issue bug ticket discussion`,
  },
  {
    is: does('forge.pull-request', EDIT),
    ways: [
      `${VERBS.change.replace(' fix ', ' ')} reopen + pr`,
      'add remove request + reviewer review label',
      'mark take + ready draft',
    ],
    words: 'NAME pr title description body label reviewer review ready draft out from for-review',
  },
  { is: does('forge.pull-request', /close/), ways: ['close + pr NAME'], words: 'comment' },
  {
    is: does('forge.merge', /^(?!approve)/),
    // A draft cannot be merged.
    needs: (effect) =>
      does('forge.pull-request')(effect) &&
      /^gh pr ready( (?!--undo)\S+)*$/.test(effect.commands?.at(-1)?.join(' ') ?? ''),
    ways: ['merge land'],
    words: 'pr squash rebase commit dependabot renovate --admin to:main to:master',
  },
  {
    is: (effect) => does('forge.merge')(effect) && effect.commands?.at(-1)?.includes('--auto') === true,
    ways: ['automerge'],
    words: 'pr',
  },
  { is: does('forge.merge', /approve/), ways: ['approve'], words: 'pr' },
  {
    is: does('forge.comment'),
    ways: [
      `comment reply respond answer post ping thank ask tell let write + on in to under there + ${THREADS}`,
      'tell notify thank ping let answer comment + reporter reviewer author NAME',
      'reply respond answer resolve + comment thread review conversation',
      'post submit leave + comment review reply',
      `drop + a + on + ${THREADS} + comment note`,
      `add create write put send leave + ${THREADS} + comment reply review note`,
      'request + change + pr NAME',
      'update + issue ticket',
    ],
    words: 'short quick back finding summary update question result plan status feedback know him',
  },
  {
    is: does('forge.issue', CREATE),
    ways: [
      'create file raise submit + issue ticket',
      'open log make + a an new + issue ticket bug',
      'file raise + bug',
    ],
    words: 'follow-up separate report repo repository gh github gitlab linear jira',
  },
  {
    // A tracker closes a ticket by editing its state.
    is: (effect) => does('forge.issue', effect.server ? /close|edit/ : /close/)(effect),
    ways: [
      `close + ${ISSUES}`,
      `mark move set transition + ${ISSUES} + done closed complete completed resolved duplicate`,
    ],
    words: 'comment short wontfix',
  },
  {
    is: does('forge.issue', EDIT),
    ways: [
      `update edit label assign reopen rename mark move set transition tag + ${ISSUES}`,
      `add remove + label + ${ISSUES}`,
    ],
    words: 'ANY',
  },
  {
    is: does('forge.ci'),
    ways: [
      'OWN restart trigger kick + ci workflow pipeline NAME',
      'rerun retry + job',
      'rerun retry restart + check run build + pr github flaky',
      'trigger + build',
    ],
    words: 'job run check build test failed failing red flaky stuck pr github gitlab e2e',
  },
  {
    is: does('forge.admin'),
    ways: ['OWN + repo repository github gitlab release issue', 'make + repo repository + public private'],
    words: 'secret variable collaborator from',
  },
  {
    is: makes('package.publish'),
    needs: (effect) => commits(effect) || does('git.push', /tag/)(effect),
    ways: [
      'publish release',
      'cut make create + release',
      'ship cut + version npm pypi VERSION',
      'push upload + image package crate gem npm pypi',
    ],
    words: `${PACKAGES} changelog out`,
  },
  { is: takesAway('package.publish'), ways: ['OWN + NAME'], words: PACKAGES },
  {
    is: makes('infra.change', /^(apply|up|upgrade|install|sync|)$|deploy/),
    ways: [
      'deploy',
      'ship promote release push put + production prod live staging',
      'roll + out',
      'run trigger + deploy deployment',
    ],
    words: `${WORK} VERSION app site website api backend frontend worker service server build version config main master environment env cluster out`,
  },
  { is: makes('infra.change'), ways: [`OWN + ${CLOUDS}`], words: 'change plan resource service container from' },
  {
    is: takesAway('infra.change'),
    ways: [`OWN + NAME + namespace container ${CLOUDS}`],
    words: 'service old from',
  },
  { is: does('infra.change', /^(destroy|down)$/), ways: ['OWN + stack infrastructure infra'] },
  {
    is: makes('db.write', /migrate|seed|push|upgrade|^$/),
    ways: [`migrate seed + ${DATABASES}`, 'run apply rerun + migration seed'],
    words: `${DATABASES} pending new latest against`,
  },
  { is: makes('db.write', /alter|create/), ways: ['add + NAME + column index'] },
  { is: makes('db.write'), ways: [`OWN + NAME + row record ${DATABASES}`], words: 'table new' },
  { is: takesAway('db.write'), ways: [`OWN + NAME + table row record collection ${DATABASES}`], words: 'from old' },
  {
    is: (effect) => takesAway('db.write')(effect) && effect.target === 'database',
    ways: [`reset wipe nuke drop clear + ${DATABASES}`],
    words: 'whole entire',
  },
  {
    is: ({ loss }) => loss?.of === 'edits',
    // "Undo the changes" may mean the agent's, and "restore my changes" wants them back.
    ways: [
      `${VERBS.discard.replace(' restore ', ' ')} drop nuke wipe + ${USERS_OWN} + change edit work`,
      `throw + away + ${USERS_OWN}`,
      'discard + all everything',
      'hard-reset',
    ],
    words: 'staged working tree copy repo last commit current head to:origin to:main to:master from',
  },
  {
    is: ({ loss }) => loss?.of === 'untracked',
    ways: [`${VERBS.delete} discard clean + untracked`],
    words: 'file folder',
  },
  { is: ({ loss }) => loss?.of === 'stash', ways: [`${VERBS.delete} discard + stash`], words: 'old last latest top' },
  {
    is: ({ kind, loss }) => kind === 'git.change' && loss?.of === 'commits',
    ways: [`${VERBS.delete} discard + NAME + branch tag`, 'hard-reset + to'],
    words: 'local locally old called named head',
  },
  { is: does('download.run'), ways: [`${VERBS.run} install + NAME`], words: 'from script installer' },
  { is: does('net.send'), ways: ['OWN + NAME'], words: 'ANY from request' },
  { is: makes('net.send'), ways: ['send upload post create call hit test try curl + NAME'], words: 'ANY' },
  {
    // Of several commands on the other machine, the order would name only one.
    is: (effect) =>
      does('remote.run')(effect) &&
      !/[;|&\n]/.test(
        effect.commands
          ?.at(-1)
          ?.join(' ')
          .replace(/\bcd \S+ &&/, '') ?? '',
      ),
    ways: ['OWN + NAME'],
    words: 'from',
  },
  {
    is: does('system.change'),
    ways: ['OWN + NAME cron crontab systemd launchd'],
    words: 'globally global homebrew process job service',
  },
  { is: does('agent.start'), ways: [`${VERBS.run} ask have get use start + NAME`], words: 'ANY' },
];
