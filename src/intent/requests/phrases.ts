import type { EffectKind } from '../../model/effect-kind';
import { verbsOf } from '../english/verbs';

/** One way of asking for an effect. Lists are words with spaces between them, and nouns count in the plural too. */
export interface Phrase {
  kind: EffectKind;
  verbs: string;
  /**
   * What the verb's object may be: "open a draft PR". Three words are special. `(none)`: no object, or "it".
   * `(target)`: a number, or one of the effect's own values. `(any)`: whatever follows "the", "my" or the like.
   */
  objects?: string;
  /** One of these has to stand in the clause too: "reply on the issue". `(target)` is special here as well. */
  places?: string;
  /** Words after the verb that show it to mean something else. */
  unless?: string;
  /** What cannot be left out of it. Forbidding the phrase does not forbid these. */
  implies?: EffectKind[];
}

/** The names of each place that a deployment goes to, production first. A request for one is none for another. */
export const ENVIRONMENTS = ['production prod live', 'staging stage', 'preview', 'development dev', 'qa', 'canary'];

const WORK = '(none) (target) (any) change branch commit tag code work fix update main master origin upstream remote';
const THREADS = '(target) pr issue ticket thread review reviewer discussion github gitlab';
const DATABASE =
  'database db table row record column schema collection postgres postgresql mysql sqlite redis mongo mongodb';
const RESOURCES = `(target) cluster namespace deployment pod container stack bucket instance vm volume image service
  infrastructure infra resource terraform manifest chart helm compose kubernetes k8s lambda replica environment`;
const IN_CODE = 'line code function method class file block';
const PUSH: EffectKind[] = ['git.commit', 'git.push'];

export const PHRASES: Phrase[] = [
  { kind: 'git.commit', verbs: 'commit amend', objects: WORK },
  { kind: 'git.commit', verbs: 'make create add', objects: 'commit' },
  {
    kind: 'git.push',
    verbs: 'push',
    objects: WORK,
    unless: `notification button array stack queue list item element event message handler token endpoint subscription
      state route view screen back down onto limit boundary method function logic support deadline image docker`,
    implies: ['git.commit'],
  },
  { kind: 'git.push', verbs: 'publish upload sync', objects: 'branch commit tag' },
  {
    kind: 'git.push',
    verbs: 'get put send upload',
    objects: '(none) change branch commit fix',
    places: 'github gitlab origin remote upstream',
    unless: 'from',
  },
  { kind: 'git.push', verbs: 'update', objects: 'pr remote', implies: ['git.commit'] },
  { kind: 'git.force-push', verbs: 'force-push', objects: WORK, implies: PUSH },
  {
    kind: 'git.force-push',
    verbs: 'push',
    places: '-f --force --force-with-lease force forcefully forcibly',
    implies: PUSH,
  },
  { kind: 'git.force-push', verbs: 'overwrite', places: 'remote origin', implies: PUSH },
  {
    kind: 'git.force-push',
    verbs: 'delete remove drop',
    objects: '(target) branch tag',
    places: 'remote origin upstream github gitlab',
  },

  {
    kind: 'forge.pull-request',
    verbs: 'open create make raise file submit send put get draft do start setup commit push',
    objects: 'pr',
    unless: 'browser',
    implies: PUSH,
  },
  { kind: 'forge.pull-request', verbs: 'pr ship', objects: '(none)', unless: ENVIRONMENTS.join(' '), implies: PUSH },
  { kind: 'forge.pull-request', verbs: 'update edit rename mark close reopen convert label assign', objects: 'pr' },
  {
    kind: 'forge.pull-request',
    verbs: verbsOf('change', 'create'),
    objects: 'title description body label reviewer',
    places: 'pr',
  },
  { kind: 'forge.merge', verbs: 'merge land approve', objects: '(none) (target) pr', unless: 'locally conflict' },
  { kind: 'forge.merge', verbs: 'enable', objects: 'merge' },

  { kind: 'forge.comment', verbs: 'comment', objects: '(none) (target)', unless: `out ${IN_CODE}` },
  { kind: 'forge.comment', verbs: 'reply respond', objects: '(none)', unless: 'me english json only here with in' },
  { kind: 'forge.comment', verbs: 'reply respond post tell let ask ping', places: THREADS, unless: 'me' },
  { kind: 'forge.comment', verbs: 'answer resolve', objects: 'comment thread reviewer conversation' },
  { kind: 'forge.comment', verbs: 'post submit leave', objects: 'comment review reply response', unless: IN_CODE },
  {
    kind: 'forge.comment',
    verbs: 'add write put send leave',
    objects: 'comment reply review note summary',
    places: THREADS,
    unless: IN_CODE,
  },
  {
    kind: 'forge.comment',
    verbs: 'close',
    objects: '(none) (target) issue pr',
    places: 'comment note explanation message',
  },
  {
    kind: 'forge.issue',
    verbs: 'open create file raise log submit make close reopen update edit label assign',
    objects: 'issue ticket',
  },
  {
    kind: 'forge.issue',
    verbs: 'close reopen label assign',
    objects: '(none) (target)',
    places: '(target) issue ticket',
  },
  { kind: 'forge.issue', verbs: 'file raise', objects: 'bug report follow-up' },
  {
    kind: 'forge.issue',
    verbs: 'add set change update',
    objects: 'label assignee milestone title',
    places: '(target) issue ticket',
  },
  {
    kind: 'forge.ci',
    verbs: 'rerun retry restart trigger dispatch cancel',
    objects: '(target) ci workflow job run pipeline check action build',
  },
  { kind: 'forge.ci', verbs: 'run start', objects: 'ci workflow pipeline', unless: 'locally' },
  { kind: 'forge.ci', verbs: 'rerun retry', places: 'ci workflow job pipeline' },
  {
    kind: 'forge.admin',
    verbs: 'create set add update change make rename archive delete remove enable disable invite fork',
    objects: 'repo repository secret variable collaborator protection ruleset webhook visibility private public',
    places: 'repo repository github gitlab gh action',
  },
  { kind: 'forge.admin', verbs: 'delete', objects: 'release issue' },

  {
    kind: 'package.publish',
    verbs: 'publish',
    objects: '(none) (target) package version release crate gem image extension library module',
    unless: 'event message queue topic bus channel',
  },
  {
    kind: 'package.publish',
    verbs: 'release',
    objects: '(none) (target) package version crate gem extension library',
    unless: 'lock memory connection pool',
    implies: PUSH,
  },
  { kind: 'package.publish', verbs: 'cut make create ship', objects: 'release', implies: PUSH },
  { kind: 'package.publish', verbs: 'push upload', objects: 'image package crate gem wheel' },
  {
    kind: 'infra.change',
    verbs: 'deploy',
    objects: `(none) (target) (any) app site api backend frontend main ${ENVIRONMENTS.join(' ')}`,
    unless: 'script key hook job step log button',
  },
  { kind: 'infra.change', verbs: 'ship promote release', places: ENVIRONMENTS.join(' ') },
  { kind: 'infra.change', verbs: 'apply', places: 'terraform tofu pulumi kubectl kubernetes k8s helm cluster' },
  { kind: 'infra.change', verbs: 'run trigger', objects: 'deploy deployment' },
  {
    kind: 'infra.change',
    verbs: `apply provision scale restart start create upgrade revert ${verbsOf('stop', 'delete')}`,
    objects: RESOURCES,
  },

  { kind: 'db.write', verbs: 'migrate seed backfill', objects: `(none) ${DATABASE}` },
  { kind: 'db.write', verbs: 'run apply rerun revert', objects: 'migration seed' },
  { kind: 'db.write', verbs: verbsOf('create', 'change', 'delete', 'discard'), objects: `(target) ${DATABASE}` },
  { kind: 'db.write', verbs: verbsOf('create', 'change', 'delete'), places: 'database db table' },
  { kind: 'db.write', verbs: 'insert delete set mark update', places: '(target)' },

  { kind: 'download.run', verbs: verbsOf('run', 'install'), places: '(target)' },
  {
    kind: 'net.send',
    verbs: `${verbsOf('send', 'upload', 'create', 'change', 'delete')} call test try curl trigger`,
    places: '(target)',
  },
  { kind: 'net.send', verbs: 'create make upload put share', places: 'gist' },
  { kind: 'remote.run', verbs: `${verbsOf('run', 'read', 'upload')} ssh connect log deploy`, places: '(target) ssh' },
  { kind: 'remote.run', verbs: 'ssh' },
  {
    kind: 'system.change',
    verbs: verbsOf('install', 'run', 'stop', 'delete', 'change', 'create'),
    objects: '(target) cron crontab cronjob systemd launchd',
  },
  { kind: 'system.change', verbs: verbsOf('install'), places: 'globally global system-wide brew homebrew apt' },
  { kind: 'agent.start', verbs: `${verbsOf('run')} ask spawn have get test`, objects: '(target) agent' },
  { kind: 'agent.start', verbs: 'delegate test review check verify', places: '(target)' },
];
