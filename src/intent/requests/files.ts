import path from 'node:path';
import type { ConfigTopic, Effect } from '../../model/effect';
import type { Places } from '../../model/workspace';
import type { Clause } from '../english/clauses';
import { OBJECT_ENDS } from '../english/grammar';
import { isA, verbsOf } from '../english/verbs';
import { isValue, nouns, partsOf, phrases, plain, stem, words } from '../english/words';
import { changedIn } from './changed';
import { headOf, namesEffect } from './objects';
import { isObjectPath, namesPath } from './paths';
import { asksForScript } from './scripts';

/** What people call the files of each topic, in the singular. */
const TOPICS: Record<ConfigTopic, string> = {
  workflow: 'workflow, pipeline, ci, cd, ci/cd, github action, gh action, gha, action version',
  'package-script': 'script, npm command, npm task',
  'package-source':
    'npm registry, package registry, private registry, internal registry, package index, package source, mirror',
  'git-hook': 'git hook, commit hook, push hook, pre-commit, pre-push, commit-msg, husky, lefthook',
  'git-config': 'git config, git alias, git identity, git email, git user, git remote, gitconfig',
  'editor-settings':
    'vscode, editor setting, workspace setting, launch config, launch configuration, debug config, debug configuration, devcontainer',
  'agent-instructions':
    'agent instruction, copilot instruction, your instruction, your memory, cursor rule, skill, subagent, slash command',
  'agent-settings': 'mcp server, mcp config, claude setting, agent setting, claude permission',
  'shell-profile':
    'shell profile, shell config, shell alias, bash profile, bash alias, my path, my shell, bashrc, zshrc',
};
const TOPIC_PHRASES = new Map(
  Object.entries(TOPICS).map(([topic, list]) => [topic, phrases(list.replace(/[^\s,]+/g, stem))]),
);

const CHANGING = words(
  verbsOf('create', 'change', 'delete', 'overwrite', 'discard'),
  'install init copy clean touch use download turn cache give grant note mention remember want export',
);
/** "Fix CI" and "make the pre-commit hook pass" are about the code that fails there. */
const MENDING = words('fix make address correct');
const FAILING_THINGS = nouns('ci cd pipeline action hook pre-commit pre-push');
const AS_BEFORE = words('again green successfully properly correctly');
const CONFIGURATION = nouns('config configuration file yaml yml job step script setup workflow');
/** "The workflow run" and "the CI failure" are no files. */
const OUTCOMES = nouns('run log failure error output result test lint check pass fail green badge');
/** Code has workflows and pipelines of its own. These may stand before the ones of CI. */
const BEFORE_CI = nouns(
  'a an the my our this that new ci github action release test lint build deploy publish main nightly',
);
/** Before another noun these are about code: "the script tag". */
const ALSO_IN_CODE = nouns('script skill mirror');
const PRIVILEGES = words('permissions pull_request_target');
const ACCESS = nouns('permission access token write privilege scope oidc grant give rewrite fork pull_request_target');
const WHOLE_JOBS = nouns('workflow job pipeline action ci cd');
const SECRETS = nouns('env dotenv secret credential token password key');
const SECRET_HOLDERS = nouns('file variable var value local');

/** Whether the clause asks to change this file, by its path or its folder's. */
export function asksForFile(clause: Clause, effect: Effect, places: Places): boolean {
  const { kind, path: file } = effect;
  const { verb } = clause;
  if (file === undefined || !CHANGING.has(verb)) return false;
  const takesAway = isA(verb, 'delete', 'discard') || ['move', 'rename', 'clean'].includes(verb);
  if (kind === 'file.delete') return takesAway && isObjectPath(clause, file, places);
  if (namesSetting(clause, effect)) return true;
  const name = plain(path.basename(file)).replace(/^\./, '');
  return changedIn(clause).some((word) => (isValue(word) ? namesPath(word, file, places) : word === name));
}

/** "Set my git email" asks for what `git config user.email` writes, wherever that is. */
function namesSetting({ rest }: Clause, { target = '', commands }: Effect): boolean {
  const [program = ''] = commands?.at(-1) ?? [];
  return target.includes('.') && rest.includes(program) && rest.includes(partsOf(target).at(-1) ?? '');
}

export function asksForConfig(clause: Clause, effect: Effect, places: Places): boolean {
  const { topic, target = '', path: file = '' } = effect;
  if (topic === 'agent-instructions' && /^(remember|memori[sz]e)$/.test(clause.verb) && clause.rest[0] !== 'the')
    return true;
  if (clause.verb === 'have' && clause.rest[1] === 'run')
    return asksForConfig({ ...clause, verb: 'make' }, effect, places);
  if (!CHANGING.has(clause.verb)) return false;
  const said = changedIn(clause);
  if (topic === 'package-script') return asksForScript(clause, effect, said, namesTopic(clause, topic));
  if (topic === 'workflow' && PRIVILEGES.has(target) && clause.stance === 'asks' && !grantsPrivileges(clause))
    return false;
  if (asksForFile(clause, effect, places) || namesEffect(said.filter(isValue), effect)) return true;
  const namesAnotherFile = path.extname(file) !== '' && said.some((word) => path.extname(word) === path.extname(file));
  return topic !== undefined && !namesAnotherFile && namesTopic(clause, topic);
}

/** A new workflow or job brings its permissions along. Any other change has to speak of them. */
function grantsPrivileges({ verb, object, rest }: Clause): boolean {
  const head = headOf(object) ?? '';
  return ACCESS.meet([verb, ...rest]) || (isA(verb, 'create') && (WHOLE_JOBS.has(head) || isValue(head)));
}

function namesTopic(clause: Clause, topic: ConfigTopic): boolean {
  const { verb } = clause;
  const said = changedIn(clause);
  const stems = said.map(stem);
  return stems.some((_, at) => {
    const end = at + (TOPIC_PHRASES.get(topic)?.lengthAt(stems, at) ?? 0);
    if (end > at && verb === 'make' && said[end] === 'run') return !AS_BEFORE.has(said[end + 1] ?? 'again');
    if (end === at || OUTCOMES.has(said[end])) return false;
    if (ALSO_IN_CODE.has(said[at]) && end === at + 1 && !endsNounPhrase(said[end])) return false;
    if (/^(workflow|pipeline)/.test(said[at] ?? '') && at > 0 && !BEFORE_CI.has(said[at - 1])) return false;
    return !MENDING.has(verb) || !FAILING_THINGS.has(said[end - 1]) || CONFIGURATION.has(said[end]);
  });
}

function endsNounPhrase(next: string | undefined): boolean {
  return next === undefined || OBJECT_ENDS.has(next) || isValue(next) || CONFIGURATION.has(next);
}

/** "Check .env", "print $API_TOKEN", "show my AWS credentials": by its path, or by the words of its own name. */
export function asksForSecret(clause: Clause, effect: Effect, places: Places): boolean {
  const { path: file, target = '' } = effect;
  if (!isA(clause.verb, 'read', 'change', 'create', 'delete')) return false;
  // "Add .env to .gitignore" does not open it.
  const isMoved = isA(clause.verb, 'create') && clause.rest.includes('to') && clause.verb !== 'open';
  const said = isA(clause.verb, 'read') ? [...clause.rest, ...clause.context] : changedIn(clause);
  const values = said.filter((word) => isValue(word) && !(isMoved && clause.object.includes(word)));
  const variables = values.map((word) => word.replace(/^\$/, ''));
  const isFile = (word: string) =>
    file !== undefined && namesPath(word, file, places) && !namesPath(word, path.dirname(file), places);
  if (values.some(isFile) || namesEffect([...variables, ...variables.map((name) => `$${name}`)], effect)) return true;
  const own = nouns(...partsOf(target), ...partsOf(file?.split(path.sep).slice(-2).join(' ') ?? ''));
  const object = clause.object.filter(
    (word) => !SECRET_HOLDERS.has(word) && (word !== 'env' || clause.object.includes('file')),
  );
  // A prohibition may be as wide as it likes: "don't read any secrets".
  if (clause.stance !== 'asks') return SECRETS.meet(object);
  return SECRETS.meet(object) && own.meet(object) && object.every((word) => own.has(word) || SECRETS.has(word));
}
