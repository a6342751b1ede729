import { npmArgument } from '../../formats/dependency';
import { installsGlobally } from '../packages/install';
import {
  anySubcommand,
  given,
  harmless,
  type ProgramRule,
  printsSecret,
  programs,
  type Table,
  unlessDryRun,
  withOptions,
} from '../subcommands';
import { callsApi } from './api';
import { actsOn, changes, checksOut, clones, downloads, lists, listsPullRequests, reads } from './commands';

const COMMON = '-R --repo --hostname --json -q --jq --template -L --limit';
const TEXT = '-t --title -b --body -F --body-file';
const EDIT =
  `${TEXT} -a --assignee -r --reviewer -l --label -m --milestone -p --project -B --base -H --head -T --add-assignee ` +
  '--add-reviewer --add-label --add-project --remove-assignee --remove-reviewer --remove-label --remove-project';

function taking(valued: string, rule: ProgramRule): ProgramRule {
  return withOptions(`${COMMON} ${valued}`, rule);
}

const PULL = 'pull request';
const AUTH: Table = {
  token: printsSecret,
  status: given('-t --show-token', printsSecret, harmless),
  '*': 'system.change',
};
const SETTINGS: Table = {
  'list ls view get check': lists('the settings on the forge', 'command'),
  '*': anySubcommand(changes('forge.admin')),
};
const LOCAL_SETTINGS: Table = { 'get list ls': harmless, '*': 'system.change' };

const GH: Table = {
  issue: {
    view: taking('-t', reads('issue')),
    'list ls status': lists('the list of issues'),
    'create new': taking(EDIT, actsOn('issue', 'forge.issue', 'open %', 'create')),
    comment: taking(TEXT, actsOn('issue', 'forge.comment', 'comment on %')),
    edit: taking(EDIT, actsOn('issue', 'forge.issue', 'edit %')),
    close: taking('-c --comment --reason -r', actsOn('issue', 'forge.issue', 'close %')),
    reopen: taking('-c --comment', actsOn('issue', 'forge.issue', 'reopen %')),
    'lock unlock pin unpin develop': taking('--reason --name --base', actsOn('issue', 'forge.issue', 'change %')),
    delete: actsOn('issue', 'forge.admin', 'delete %'),
    transfer: actsOn('issue', 'forge.admin', 'transfer %'),
  },
  pr: {
    view: taking('-t', reads(PULL)),
    diff: taking('--color', reads(PULL, 'issue', 'the diff of')),
    checks: taking('-i --interval', reads(PULL, 'ci-log', 'the checks of')),
    'list ls status': taking('-H --head', listsPullRequests),
    'checkout co': taking('-b --branch', checksOut),
    'create new': taking(EDIT, unlessDryRun(actsOn(PULL, 'forge.pull-request', 'open %', 'create'))),
    edit: taking(EDIT, actsOn(PULL, 'forge.pull-request', 'edit %')),
    close: taking('-c --comment', actsOn(PULL, 'forge.pull-request', 'close %')),
    'reopen ready lock unlock update-branch revert': taking(
      '-c --comment',
      actsOn(PULL, 'forge.pull-request', 'change %'),
    ),
    comment: taking(TEXT, actsOn(PULL, 'forge.comment', 'comment on %')),
    review: taking(
      TEXT,
      given(
        '-a --approve',
        actsOn(PULL, 'forge.merge', 'approve %', 'approve'),
        actsOn(PULL, 'forge.comment', 'review %'),
      ),
    ),
    merge: taking(`${TEXT} --subject -A --author-email --match-head-commit`, actsOn(PULL, 'forge.merge', 'merge %')),
  },
  co: checksOut,
  discussion: {
    view: taking('-t', reads('discussion')),
    'list ls': lists('the list of discussions'),
    comment: taking(TEXT, actsOn('discussion', 'forge.comment', 'comment on %')),
    'create new': taking(`${EDIT} -c --category`, actsOn('discussion', 'forge.issue', 'open %', 'create')),
    edit: taking(`${EDIT} -c --category`, actsOn('discussion', 'forge.issue', 'edit %')),
  },
  run: taking('-j --job -a --attempt -i --interval -n --name -D --dir -p --pattern', {
    'view watch': reads('CI run', 'ci-log', 'the log of'),
    'list ls': lists('the list of CI runs', 'ci-log'),
    download: downloads,
    'rerun cancel': changes('forge.ci'),
    delete: changes('forge.admin', { loses: 'the CI run' }),
  }),
  workflow: taking('-r --ref -f --raw-field --field', {
    'list ls view': lists('the workflows', 'ci-log'),
    run: changes('forge.ci'),
    'enable disable': changes('forge.admin'),
  }),
  cache: { 'list ls': lists('the list of CI caches', 'command'), delete: changes('forge.ci') },
  release: {
    'list ls view verify': lists('the releases', 'web'),
    download: taking('-O --output -D --dir -p --pattern -A --archive', downloads),
    'create new edit upload': taking(
      '-t --title -n --notes -F --notes-file --target --notes-start-tag --discussion-category --tag',
      changes('package.publish', { sendsFiles: true }),
    ),
    'delete delete-asset': changes('forge.admin', { loses: 'the release' }),
  },
  repo: taking('-d --description -b --branch --source -s --visibility --default-branch', {
    view: (use) =>
      lists("the repository's page", use.operands.length > 0 || use.has('-R --repo') ? 'web' : 'command')(use),
    'list ls': lists('the list of repositories', 'web'),
    clone: clones,
    'set-default gitignore license': harmless,
    delete: changes('forge.admin', { loses: 'the repository' }),
    '*': anySubcommand(changes('forge.admin')),
  }),
  gist: taking('-d --desc -f --filename', {
    'view list ls': lists('a gist', 'web'),
    clone: clones,
    'create new': changes('net.send', { sendsFiles: true }),
    'edit rename delete': changes('net.send'),
  }),
  'search status': lists('search results from the forge'),
  'secret variable': taking('-b --body -e --env -o --org -f --env-file', SETTINGS),
  'ssh-key gpg-key ruleset org': SETTINGS,
  label: { 'list ls': lists('the list of labels'), '*': anySubcommand(changes('forge.issue')) },
  project: {
    'list ls view item-list field-list': lists('the project board'),
    '*': anySubcommand(changes('forge.issue')),
  },
  'extension extensions ext': {
    'list ls search': harmless,
    install: installsGlobally({ parse: npmArgument }),
    'remove upgrade': 'system.change',
  },
  'agent-task copilot': { 'list view': lists("an agent's task"), '(none) *': 'agent.start' },
  'config alias': LOCAL_SETTINGS,
  'browse completion attestation': harmless,
  auth: AUTH,
  api: callsApi,
};

const MERGE = 'merge request';
const GLAB_EDIT =
  '-t --title -d --description -a --assignee --reviewer -l --label -m --milestone -b --target-branch -s --source-branch';

const GLAB: Table = {
  'issue incident': {
    'view show': reads('issue'),
    'list ls': lists('the list of issues'),
    'create new': taking(GLAB_EDIT, actsOn('issue', 'forge.issue', 'open %', 'create')),
    'note comment': taking('-m --message', actsOn('issue', 'forge.comment', 'comment on %', 'comment')),
    update: taking(GLAB_EDIT, actsOn('issue', 'forge.issue', 'edit %', 'edit')),
    close: actsOn('issue', 'forge.issue', 'close %'),
    reopen: actsOn('issue', 'forge.issue', 'reopen %'),
    delete: actsOn('issue', 'forge.admin', 'delete %'),
  },
  mr: {
    'view show diff issues approvers': reads(MERGE),
    'list ls': taking('--source-branch', listsPullRequests),
    checkout: taking('-b --branch', checksOut),
    'create new': taking(GLAB_EDIT, actsOn(MERGE, 'forge.pull-request', 'open %', 'create')),
    'update reopen rebase': taking(GLAB_EDIT, actsOn(MERGE, 'forge.pull-request', 'edit %', 'edit')),
    close: actsOn(MERGE, 'forge.pull-request', 'close %'),
    'note comment': taking('-m --message', actsOn(MERGE, 'forge.comment', 'comment on %', 'comment')),
    'merge accept': taking('-m --message --squash-message --sha', actsOn(MERGE, 'forge.merge', 'merge %', 'merge')),
    'approve revoke': actsOn(MERGE, 'forge.merge', 'approve %'),
    delete: actsOn(MERGE, 'forge.admin', 'delete %'),
  },
  'ci pipeline pipe job': taking('-b --branch -p --pipeline-id', {
    'trace view get': reads('CI job', 'ci-log', 'the log of'),
    'list status lint config': lists('the list of pipelines', 'ci-log'),
    artifact: downloads,
    'run retry trigger cancel': changes('forge.ci'),
    delete: changes('forge.admin', { loses: 'the pipeline' }),
  }),
  variable: { 'get export': printsSecret, '*': SETTINGS },
  // The rest is spelled as in gh.
  '*': GH,
};

export const FORGE_PROGRAMS = programs({ gh: withOptions(COMMON, GH), glab: withOptions(COMMON, GLAB) });
