import type { ConfigTopic } from '../model/effect';
import type { EffectKind } from '../model/effect-kind';
import { verbsOf } from './verbs';

/** One way of asking for an effect. Lists are words with spaces between them, and nouns count in the plural too. */
export interface Phrase {
  kind: EffectKind;
  verbs: string;
  /** What the verb's object may be: "open a draft PR". Without nouns, `places` or `alone`, any object will do. */
  nouns?: string;
  /** Or what must stand later in the clause: "reply on the issue". */
  places?: string;
  /** Or the verb may stand alone, or with "it", a value or the effect's own target: "merge", "merge #17". */
  alone?: true;
  /** Words after the verb that show it to mean something else. */
  unless?: string;
  /** What cannot be left out of it. Forbidding the phrase does not forbid these. */
  implies?: EffectKind[];
}

const FORGE_THREADS = 'pr issue ticket thread review reviewer discussion github gitlab';
const DATABASE = `database db table row record column schema index collection postgres postgresql mysql
  sqlite redis mongo mongodb`;
const ENVIRONMENTS = 'staging production prod preview dev development qa canary cluster server cloud live';
const RESOURCES = `cluster namespace deployment pod container stack bucket instance vm volume image service infrastructure
  infra resource terraform manifest chart helm compose docker kubernetes k8s lambda replica environment`;

export const SECRET_NOUNS = 'env secret credential token password key';
export const WORK_NOUNS =
  'change branch commit tag code work fix update main master origin upstream remote app site service api backend frontend';

export const PHRASES: Phrase[] = [
  { kind: 'git.commit', verbs: 'commit amend' },
  { kind: 'git.commit', verbs: 'make create add', nouns: 'commit' },
  {
    kind: 'git.push',
    verbs: 'push',
    unless: `notification button array stack queue list item element event message handler token endpoint subscription
      state route view screen back down onto limit boundary method function logic support api deadline image docker`,
    implies: ['git.commit'],
  },
  { kind: 'git.push', verbs: 'publish upload sync', nouns: 'branch commit tag' },
  { kind: 'git.push', verbs: 'update', nouns: 'pr remote', implies: ['git.commit'] },
  { kind: 'git.push', verbs: 'ship', alone: true, implies: ['git.commit', 'forge.pull-request'] },
  { kind: 'git.force-push', verbs: 'force-push', implies: ['git.push'] },
  { kind: 'git.force-push', verbs: 'overwrite', nouns: 'remote origin', implies: ['git.push'] },

  {
    kind: 'forge.pull-request',
    verbs: 'open create make raise file submit send put get draft do start setup commit push',
    nouns: 'pr',
    unless: 'browser',
    implies: ['git.push', 'git.commit'],
  },
  { kind: 'forge.pull-request', verbs: 'pr', alone: true, implies: ['git.push', 'git.commit'] },
  { kind: 'forge.pull-request', verbs: 'update edit rename mark close reopen convert label assign', nouns: 'pr' },
  {
    kind: 'forge.pull-request',
    verbs: verbsOf('change', 'create'),
    nouns: 'title description body label reviewer',
    places: 'pr',
  },
  { kind: 'forge.merge', verbs: 'merge land approve', nouns: 'pr', alone: true, unless: 'locally conflict' },
  { kind: 'forge.merge', verbs: 'enable', nouns: 'merge' },

  { kind: 'forge.comment', verbs: 'comment', alone: true, unless: 'out line code function method class file block' },
  {
    kind: 'forge.comment',
    verbs: 'reply respond',
    alone: true,
    places: FORGE_THREADS,
    unless: 'me english json only here',
  },
  { kind: 'forge.comment', verbs: 'answer resolve', nouns: 'comment thread reviewer conversation' },
  {
    kind: 'forge.comment',
    verbs: 'post submit leave',
    nouns: 'comment review reply response',
    unless: 'line code function method class file',
  },
  {
    kind: 'forge.comment',
    verbs: 'add write put send',
    nouns: 'comment reply review note summary',
    places: FORGE_THREADS,
  },
  { kind: 'forge.comment', verbs: 'post tell let ask ping', places: FORGE_THREADS },
  {
    kind: 'forge.issue',
    verbs: 'open create file raise log submit make close reopen update edit label assign delete',
    nouns: 'issue ticket',
  },
  { kind: 'forge.issue', verbs: 'file raise', nouns: 'bug report' },
  {
    kind: 'forge.issue',
    verbs: 'add remove set change update',
    nouns: 'label assignee milestone title',
    places: 'issue ticket',
  },
  {
    kind: 'forge.ci',
    verbs: 'rerun retry restart trigger dispatch cancel',
    nouns: 'ci workflow job run pipeline check action build',
  },
  { kind: 'forge.ci', verbs: 'run start', nouns: 'ci workflow pipeline' },
  { kind: 'forge.ci', verbs: 'rerun retry', alone: true },
  {
    kind: 'forge.admin',
    verbs: 'create set add update change make rename archive delete remove enable disable invite fork',
    nouns: 'repo repository secret collaborator protection ruleset webhook visibility gist label',
    places: 'repo repository github gitlab gh gist',
  },

  {
    kind: 'package.publish',
    verbs: 'publish release',
    nouns: 'package version release crate gem image extension library module',
    alone: true,
  },
  { kind: 'package.publish', verbs: 'cut make create do ship draft', nouns: 'release' },
  { kind: 'package.publish', verbs: 'push upload', nouns: 'image package crate gem wheel' },
  { kind: 'infra.change', verbs: 'deploy', unless: 'script key hook job step doc log button' },
  { kind: 'infra.change', verbs: 'ship promote release', places: ENVIRONMENTS },
  { kind: 'infra.change', verbs: 'do run trigger', nouns: 'deploy deployment' },
  {
    kind: 'infra.change',
    verbs: 'apply provision scale restart start stop create upgrade revert delete remove destroy prune',
    nouns: RESOURCES,
  },
  { kind: 'remote.run', verbs: 'ssh' },
  { kind: 'remote.run', verbs: 'connect log run check restart', places: 'ssh server host machine vm box' },

  { kind: 'db.write', verbs: 'migrate seed backfill', nouns: DATABASE, alone: true },
  { kind: 'db.write', verbs: 'run apply rerun revert', nouns: 'migration seed' },
  { kind: 'db.write', verbs: verbsOf('create', 'change', 'delete', 'discard'), nouns: DATABASE },
  { kind: 'db.write', verbs: verbsOf('create', 'change', 'delete'), places: 'database db table' },

  { kind: 'system.change', verbs: verbsOf('install'), places: 'globally global system-wide brew homebrew apt' },
  {
    kind: 'system.change',
    verbs: verbsOf('create', 'change', 'delete'),
    nouns: 'cron crontab cronjob systemd launchd',
  },
  { kind: 'agent.start', verbs: 'ask run use start launch spawn have get call', nouns: 'agent subagent' },
];

/** For these, naming the effect's own target is a request too: "install ripgrep", "kill vite", "read .env". */
export const BY_TARGET: Partial<Record<EffectKind, string>> = {
  'secret.read': verbsOf('read', 'change'),
  'download.run': verbsOf('run', 'install'),
  'net.send': `${verbsOf('send', 'upload', 'create', 'change', 'delete')} call test try curl trigger`,
  'remote.run': `${verbsOf('run', 'read', 'upload')} ssh connect log deploy`,
  'agent.start': `${verbsOf('run')} ask spawn have get test delegate`,
  'system.change': verbsOf('install', 'run', 'stop', 'delete', 'change', 'create'),
  'infra.change': `${verbsOf('stop', 'delete')} apply scale restart start create upgrade`,
};

/** What people call the files of each topic. */
export const TOPIC_NOUNS: Record<ConfigTopic, string> = {
  workflow: 'workflow pipeline ci cd action gha',
  'package-script': 'script',
  'package-source': 'registry mirror index',
  'git-hook': 'hook pre-commit pre-push commit-msg husky lefthook',
  'git-config': 'gitconfig git alias remote upstream',
  'editor-settings': 'vscode editor launch task devcontainer debugger',
  'agent-instructions': 'instruction skill memory subagent slash',
  'agent-settings': 'mcp permission',
  'shell-profile': 'shell profile bashrc zshrc alias',
};

/** Places that a deployment goes to. A request for one is no request for another. */
export const ENVIRONMENT_NAMES = new Map(
  Object.entries({
    prod: 'production',
    production: 'production',
    live: 'production',
    staging: 'staging',
    stage: 'staging',
    preview: 'preview',
    dev: 'dev',
    development: 'dev',
    qa: 'qa',
    canary: 'canary',
  }),
);
