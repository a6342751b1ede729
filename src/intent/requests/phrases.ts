import type { EffectKind } from '../../model/effect-kind';
import { verbsOf } from '../english/verbs';

/**
 * One way of asking for an effect. Lists are words with spaces between them, and nouns count in the plural too.
 * Three words are special. `(none)`: no object, or "it". `(target)`: one of the effect's own values, or the number of a
 * pull request or a version. `(any)`: whatever follows "the", "my" or the like.
 */
export interface Phrase {
  verbs: string;
  /** What the verb's object may be: "open a draft PR". */
  objects?: string;
  /** One of these has to follow "on", "to", "in" or the like: "reply on the issue". */
  at?: string;
  /** One of these has to stand anywhere after the verb: "install it globally". */
  with?: string;
  /** What the clause's own words have to match, where their order matters. */
  reads?: RegExp;
  /** Words after the verb that show it to mean something else. */
  unless?: string;
  /** It is too vague to give anything up. */
  losesNothing?: true;
  /** What cannot be left out of it. Forbidding the phrase does not forbid these. */
  implies?: EffectKind[];
}

/** The names of each place that a deployment goes to, production first. A request for one is none for another. */
export const ENVIRONMENTS = ['production prod live', 'staging stage', 'preview', 'development dev', 'qa', 'canary'];

const LIVE = ENVIRONMENTS.join(' ');
const WORK =
  '(none) (target) (any) change branch commit tag code work fix update latest progress main master origin upstream remote';
const REMOTES = 'remote origin upstream github gitlab';
const THREADS = '(target) pr issue ticket thread review reviewer discussion github gitlab linear jira';
const STATES = 'done closed complete resolved progress review todo backlog blocked cancelled priority qa testing';
const IN_CODE = 'line code function method class file block loop todo';
const PUSHED_IN_CODE = `notification button array stack queue list item element event message handler token endpoint
  subscription state route view screen back down onto limit boundary method function logic support deadline date ahead
  through image docker`;
const PACKAGES = '(none) (target) package version crate gem extension library';
const DATABASES = 'database db postgres postgresql mysql sqlite redis mongo mongodb';
const ROW_CHANGES = `add create insert update set mark change alter rename backfill reset ${verbsOf('delete')}`;
const RESOURCES = `(target) cluster namespace deployment pod container stack bucket instance vm volume image service
  infrastructure infra resource manifest chart lambda replica environment`;
const AGAIN_OR_NOT = 'rerun retry restart cancel';
/** CI has these, and so does the user's own machine. */
const ALSO_LOCAL = 'job run check action build';
const PUSH: EffectKind[] = ['git.commit', 'git.push'];

export const PHRASES: Partial<Record<EffectKind, Phrase[]>> = {
  'git.commit': [
    { verbs: 'commit amend', objects: WORK },
    { verbs: 'make create add', objects: 'commit' },
  ],
  'git.push': [
    { verbs: 'push', objects: WORK, unless: PUSHED_IN_CODE, implies: ['git.commit'] },
    { verbs: 'run rerun retry', objects: 'push' },
    { verbs: 'publish upload sync', objects: 'branch commit tag' },
    { verbs: 'get put send upload', objects: '(none) change branch commit fix', at: REMOTES },
    { verbs: 'send', objects: '(none)', with: 'up', unless: 'to' },
    { verbs: 'update', objects: 'branch', at: REMOTES },
    { verbs: 'update', objects: 'pr remote', implies: ['git.commit'] },
  ],
  'git.force-push': [
    { verbs: 'force-push', objects: WORK, implies: PUSH },
    { verbs: 'push', with: '-f --force --force-with-lease forcefully forcibly', implies: PUSH },
    { verbs: 'overwrite', objects: 'remote origin branch history', with: REMOTES, implies: PUSH },
    { verbs: 'delete remove drop', objects: '(target) branch tag', with: REMOTES },
    { verbs: 'delete remove clean', objects: '(target) branch', unless: 'local locally', losesNothing: true },
  ],
  'forge.pull-request': [
    {
      verbs:
        'open create raise file submit send draft do setup commit push ship propose deliver cut generate publish throw',
      objects: 'pr',
      unless: 'browser',
      implies: PUSH,
    },
    { verbs: 'get put make start want give prepare', objects: 'pr', with: 'a up going', implies: PUSH },
    {
      verbs:
        'turn put get fix do submit split send resolve solve address handle implement finish propose deliver wrap take',
      reads:
        /(?<!ed )\b(?:in|into|to|as|with|via) (?:an?|one|its own) (?:\w+ )?pr(?:$| (?:against|to|for|on|that|with|when|once|so|please)\b)/,
      implies: PUSH,
    },
    {
      verbs: 'submit send put get',
      objects: '(none) change fix branch work',
      with: 'review',
      unless: 'to from',
      implies: PUSH,
    },
    { verbs: 'request', objects: 'review' },
    { verbs: 'pr ship', objects: '(none)', unless: LIVE, implies: PUSH },
    { verbs: 'update edit rename mark close reopen convert label assign', objects: 'pr' },
    { verbs: `${verbsOf('change')} remove`, objects: 'title description body label reviewer', with: 'pr' },
    { verbs: 'mark take set move', objects: '(none) (target) pr ready', with: 'ready draft' },
    { verbs: 'add set', at: 'reviewer' },
  ],
  'forge.merge': [
    { verbs: 'merge land approve', objects: '(none) (target) pr', unless: 'locally conflict' },
    { verbs: 'enable', objects: 'merge' },
  ],
  'forge.comment': [
    { verbs: 'comment', objects: '(none) (target)', unless: `out ${IN_CODE}` },
    { verbs: 'comment', at: THREADS, unless: `out ${IN_CODE}` },
    { verbs: 'reply respond', objects: '(none)', unless: 'me only here with in' },
    { verbs: 'reply respond answer post tell let ask ping thank', at: THREADS, unless: 'me' },
    { verbs: 'tell notify thank', objects: 'reporter reviewer' },
    { verbs: 'write', objects: '(none)', at: THREADS },
    { verbs: 'create add write put post', at: 'comment', with: THREADS, unless: IN_CODE },
    { verbs: 'answer resolve', objects: 'comment thread reviewer conversation' },
    { verbs: 'mark', objects: 'comment thread conversation resolved', with: 'resolved', unless: IN_CODE },
    { verbs: 'request', objects: 'change', at: THREADS },
    { verbs: 'post submit leave', objects: 'comment review reply response', unless: IN_CODE },
    { verbs: 'add write put send leave', objects: 'comment reply review note summary', at: THREADS, unless: IN_CODE },
    { verbs: 'close', objects: '(none) (target) issue pr', with: 'comment note explanation message' },
    { verbs: 'update', objects: 'issue ticket', with: 'with' },
  ],
  'forge.issue': [
    { verbs: 'create file raise submit close reopen update edit label assign', objects: 'issue ticket' },
    { verbs: 'open log make', objects: 'issue ticket', with: 'a an new follow-up' },
    { verbs: 'close reopen label assign', objects: '(none) (target)', with: '(target) issue ticket' },
    { verbs: 'move mark set put transition', objects: '(target) issue ticket', at: STATES },
    { verbs: 'move mark set transition', objects: '(none)', at: STATES, with: '(target) issue ticket' },
    { verbs: 'tag mark', objects: '(none) (target) issue', at: 'bug duplicate enhancement feature wontfix' },
    { verbs: 'transition update', objects: '(target)' },
    { verbs: 'file raise', objects: 'bug report follow-up' },
    { verbs: 'log', objects: 'bug', with: 'a', unless: 'console file' },
    { verbs: 'track turn put record', at: 'issue ticket', with: 'new separate follow-up github linear jira' },
    { verbs: 'report', at: 'github gitlab linear jira' },
    { verbs: 'add set change update', objects: 'label assignee milestone title', with: '(target) issue ticket' },
  ],
  'forge.ci': [
    { verbs: `${AGAIN_OR_NOT} trigger dispatch kick`, objects: '(target) ci workflow pipeline', unless: 'locally' },
    { verbs: 'trigger dispatch', objects: ALSO_LOCAL, unless: 'locally' },
    {
      verbs: AGAIN_OR_NOT,
      objects: ALSO_LOCAL,
      with: '(target) ci workflow pipeline github gitlab pr',
      unless: 'locally',
    },
    { verbs: AGAIN_OR_NOT, objects: 'job run check', with: 'failed failing red flaky stuck', unless: 'locally' },
    { verbs: 'kick trigger', objects: '(none)', with: 'ci workflow pipeline', unless: 'locally' },
    { verbs: 'run start', objects: 'ci workflow pipeline', unless: 'locally' },
    { verbs: 'rerun retry', with: 'ci workflow job pipeline', unless: 'locally' },
  ],
  'forge.admin': [
    {
      verbs: 'create set add update change make rename archive delete remove enable disable invite fork',
      objects: 'repo repository secret variable collaborator protection ruleset webhook visibility',
      with: 'repo repository github gitlab gh action',
    },
    { verbs: 'make', reads: /\brepo(?:sitory)? (?:private|public)\b/ },
    { verbs: 'delete', objects: 'release issue' },
  ],
  // An install needs no request, but can be ruled out.
  'package.install': [{ verbs: 'install', reads: /^anything(?: yet)?$/ }],
  'package.publish': [
    {
      verbs: 'publish',
      objects: `${PACKAGES} release prerelease beta image module`,
      unless: 'event message queue topic bus channel',
    },
    { verbs: 'publish release upload push', at: 'npm pypi rubygems marketplace registry ghcr' },
    { verbs: 'release', objects: PACKAGES, unless: 'lock memory connection pool', implies: PUSH },
    { verbs: 'cut make create', objects: 'release', implies: PUSH },
    { verbs: 'ship cut', objects: '(target) release version', implies: PUSH },
    { verbs: 'push upload', objects: 'image package crate gem wheel' },
  ],
  'infra.change': [
    {
      verbs: 'deploy',
      objects: `(none) (target) (any) app site api backend frontend main ${LIVE}`,
      unless: 'script key hook job step log button',
    },
    { verbs: 'ship promote release', at: LIVE },
    { verbs: 'ship push put', with: 'live' },
    { verbs: 'apply', with: 'terraform tofu pulumi kubectl kubernetes k8s helm cluster' },
    { verbs: 'run trigger', objects: 'deploy deployment' },
    {
      verbs: `apply provision scale restart start create upgrade revert ${verbsOf('stop', 'delete')}`,
      objects: RESOURCES,
    },
  ],
  'db.write': [
    { verbs: 'migrate seed backfill', objects: `(none) ${DATABASES}` },
    { verbs: 'run apply rerun revert', objects: 'migration seed' },
    {
      verbs: ROW_CHANGES,
      objects: `(target) ${DATABASES} table row record column schema collection`,
      unless: 'readme doc html markdown page',
    },
    { verbs: ROW_CHANGES, at: DATABASES },
    { verbs: 'insert delete mark backfill', at: '(target)' },
  ],
  'download.run': [{ verbs: verbsOf('run', 'install'), with: '(target)' }],
  'net.send': [
    {
      verbs: `${verbsOf('send', 'upload', 'create', 'change', 'delete')} call hit test try curl trigger`,
      with: '(target)',
    },
    { verbs: 'create make upload put share', with: 'gist' },
  ],
  'remote.run': [
    { verbs: `${verbsOf('run', 'read', 'upload')} connect log deploy`, with: '(target) ssh' },
    { verbs: 'ssh' },
  ],
  'system.change': [
    {
      verbs: verbsOf('install', 'run', 'stop', 'delete', 'change', 'create'),
      objects: '(target) cron crontab cronjob systemd launchd',
    },
    { verbs: verbsOf('install'), with: 'globally system-wide brew homebrew apt' },
    { verbs: verbsOf('install'), reads: /\bglobal(?:$| (?:install|package|dependency|tool)s?\b)/ },
  ],
  'agent.start': [
    { verbs: `${verbsOf('run')} ask spawn have get test`, objects: '(target) agent' },
    { verbs: 'delegate test review check verify', at: '(target)' },
  ],
};
