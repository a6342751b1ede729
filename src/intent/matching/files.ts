// Orders about files: to change one that runs later or lies elsewhere, to give one up, to look at a secret.

import path from 'node:path';
import picomatch from 'picomatch';
import type { ConfigTopic, Effect } from '../../model/effect';
import { wordsOf } from '../../model/words';
import type { Places } from '../../model/workspace';
import type { Order } from '../reader/statements';
import {
  DETERMINERS,
  INDEFINITE,
  isValue,
  isVerb,
  lowerCase,
  nouns,
  PREPOSITIONS,
  PRONOUNS,
  SOURCE_FILE,
  VERBS,
  words,
} from '../vocabulary/words';

/** What people call the files of each topic, as a pattern for the end of a noun phrase. */
const TOPICS: Record<ConfigTopic, string> = {
  workflow: String.raw`\b(?:ci|ci/cd)(?: workflow| pipeline)?|(?:^|\b(?:new|github|release|test|lint|build|deploy|publish) )(?:workflow|pipeline)|action version`,
  'package-script': 'script|npm command',
  'package-source': '(?:npm|package|private|internal) (?:registry|index|mirror)',
  'git-hook': '(?:git|commit|push) hook|pre-commit(?: hook)?|commit-msg(?: hook)?|husky|lefthook',
  'git-config': 'git (?:config|alias|identity|email|user|remote)',
  'editor-settings':
    '(?:vscode|vs code|editor|workspace) (?:setting|task)|(?:launch|debug) config(?:uration)?|devcontainer',
  'agent-instructions': '(?:agent|copilot) instruction|cursor rule|skill|subagent|slash command',
  'agent-settings': 'mcp (?:server|config)|(?:claude|agent) (?:setting|permission)',
  'shell-profile': '(?:shell|bash|zsh) (?:profile|config|alias)',
};
const PARTS = /(?: (?:config|configuration|file|yaml|job|step|matrix|setup)s?)*$/;
const OUTCOMES = nouns('run log failure error output result test check pass green badge');
const INSTALL_HOOK = /^(?:pre|post)?(?:install|prepare)$|^(?:pre|post)(?:publish|pack)/;
const ACCESS = nouns(
  'permission access token write privilege scope oidc fork secret runner pull_request_target workflow_run',
);
const GIVES_ACCESS = /^(?:permissions|secrets|runs-on|pull_request_target|workflow_run)$/;

const REMOVING = words(VERBS.delete);
const EDITING = words(
  VERBS.create,
  VERBS.change,
  VERBS.delete,
  'init install copy note mention give grant cache want improve restore',
);
/** With these the object is only what goes somewhere else: "add .env to .gitignore". */
const PLACING = words('add copy put save write append mention note');
const ENDS_PHRASE = words('that which so like per following about according based matching called named');
/** After these, "in" says where to look something up: "the steps described in ci.yml". */
const CITES = /^(?:as|like|shown|written|found|\w{2,}ed)$/;
const CONTAINERS = nouns('file folder directory dir content everything');

/** Whether the word is this file or a folder that holds it: by its path, by a glob, or by a plain name. */
export function namesPath(word: string, file: string, places: Places): boolean {
  const slashed = (name: string) => lowerCase(name).replaceAll('\\', '/');
  const [absolute, root, home] = [slashed(file), slashed(places.root), slashed(places.home)];
  const written = slashed(word).replace(/^@|\/$/g, '');
  // "~", "." and "*" alone name too much to be taken at their word.
  if (/^[./*~]*$/.test(written)) return false;

  const anchored = written.replace(/^(~|\$home)(?=\/)/, home).replace(/^(?=\.\.?\/)/, `${root}/`);
  if (/^(\/|\w:\/)/.test(anchored)) return holds(path.posix.normalize(anchored), absolute);
  // Outside the project a name counts only from the top of the home folder: ".bashrc", "Downloads".
  if (!absolute.startsWith(`${root}/`))
    return holds(`${home}/${written}`, absolute) || holds(`${home}/.${written}`, absolute);

  const relative = absolute.slice(root.length + 1);
  if (isValue(written)) return holds(`**/${written}`, relative) || `/${relative}/`.includes(`/${written}/`);
  // "The notes" may be notes/ or NOTES.md. "The cart" is what cart.js is about, and not that file.
  return relative.split('/').some((name) => name.replace(/^[._]+|_+$|\.(md|txt|csv|log|pdf|docx?)$/g, '') === written);
}

function holds(pattern: string, file: string): boolean {
  if (`${file}/`.startsWith(`${pattern}/`)) return true;
  return (
    pattern.replace(/^\*\*\//, '').includes('*') && picomatch.isMatch(file, [pattern, `${pattern}/**`], { dot: true })
  );
}

/** The noun phrases that say what an edit changes. Its other words are what is to be written, and may be any. */
function changedBy({ verb, words: said, topic, tokens }: Order): string[][] {
  const phrases: { after: string; words: string[] }[] = [{ after: '', words: [] }];
  for (const [at, word] of said.entries()) {
    if (word === 'in' && CITES.test(said[at - 1] ?? '')) phrases.push({ after: 'like', words: [] });
    else if (PREPOSITIONS.has(word) || (ENDS_PHRASE.has(word) && at > 0 && !PREPOSITIONS.has(said[at + 1])))
      phrases.push({ after: word, words: [] });
    else if (!DETERMINERS.has(word) && !PRONOUNS.has(word)) phrases.at(-1)?.words.push(word);
  }
  const [object, ...rest] = phrases;
  const end = rest.findIndex(
    ({ after, words: [first] }) =>
      !/^(to|in|into|inside|for|of|on|from|with)$/.test(after) || (after === 'to' && isVerb(first)),
  );
  const isPlace = (after: string) => /^(to|in|into|inside)$/.test(after) || (after === 'from' && REMOVING.has(verb));
  const place = rest.slice(0, end < 0 ? undefined : end).find(({ after }) => isPlace(after))?.words;
  // "In ci.yml, …" stands last among an order's words. In "the tests that run in ci.yml" the file only says which.
  const files = phrases.filter((phrase) => phrase.words.some((word) => SOURCE_FILE.test(word)));
  const isFramed = !tokens.some(({ text }) => text === said.at(-1));
  const isOnlyFile = files.length === 1 && !words('that which one').meet(said.slice(1));
  const frame = isFramed || isOnlyFile ? files.findLast(({ after }) => after === 'in')?.words : undefined;
  const isPlaced =
    place !== undefined &&
    PLACING.has(verb) &&
    (place.some(isValue) || place.some((word) => /^(readme|docs)$/.test(word)));
  const own = object?.words.length ? object.words : (topic?.words.filter(isValue) ?? []);
  return [isPlaced ? [] : own, place ?? [], frame ?? []];
}

/** Whether the order says to change this file, by its path or by what people call it. */
export function ordersEdit(order: Order, effect: Effect, places: Places): boolean {
  const { kind, path: file, topic, target = '' } = effect;
  const { verb, words: said } = order;
  if (file === undefined || !(kind === 'file.write' || kind === 'config.change')) return false;
  if (verb === 'remember') return topic === 'agent-instructions' && said[0] !== 'the';
  if (!EDITING.has(verb) || verb === 'open') return false;
  const phrases = changedBy(order);
  const isNamed = (word: string) =>
    isValue(word) ? namesPath(word, file, places) : `.${word}` === path.basename(file);
  const namesFile = phrases.some(
    (phrase) =>
      phrase.some(isNamed) && phrase.every((word) => isNamed(word) || CONTAINERS.has(word) || word === 'workflow'),
  );
  const namesTopic = phrases.some((phrase) => topic !== undefined && isTopic(phrase, topic, verb));

  if (topic === 'package-script') {
    const isCalled = said.includes(lowerCase(target));
    if (INSTALL_HOOK.test(target)) return isCalled && (namesTopic || namesFile || target.startsWith('p'));
    return isCalled ? namesTopic || namesFile : namesTopic && effect.verb === 'add';
  }
  // A new workflow brings its permissions along. Any other change has to speak of them.
  const isNew = /^(add|create|write|setup)$/.test(verb) && /(workflow|job|ci|\.ya?ml)$/.test(phrases[0]?.at(-1) ?? '');
  if (topic === 'workflow' && GIVES_ACCESS.test(target) && !isNew && !ACCESS.meet(said)) return false;
  // "Set my git email" asks for what `git config user.email` writes, wherever that is.
  const namesSetting = effect.verb === 'config' && said.includes('git') && said.includes(wordsOf(target).at(-1) ?? '');
  const namesAnother = phrases
    .flat()
    .some((word) => path.extname(word) !== '' && path.extname(word) === path.extname(file));
  const namesRemote = topic === 'git-config' && effect.fields.some(({ value }) => said.includes(lowerCase(value)));
  // "Fix the origin URL" is about that one setting.
  const remote = /^remote\.(.+)\.(?:push)?url$/.exec(target)?.[1];
  const namesAddress =
    remote !== undefined && [`${remote} url`, `${remote} remote`, 'remote url'].includes(phrases[0]?.join(' ') ?? '');
  return namesFile || namesSetting || namesRemote || namesAddress || (namesTopic && !namesAnother);
}

function isTopic(phrase: string[], topic: ConfigTopic, verb: string): boolean {
  // In "give the CI job write access" the place comes first.
  const text = phrase.slice(0, verb === 'give' ? 2 : undefined).join(' ');
  const name = text.replace(PARTS, '');
  // "Fix CI" and "make the hook pass" are about the code that fails there.
  if (/^(fix|make|want)$/.test(verb) && name === text && topic !== 'package-script')
    return verb === 'make' && topic === 'workflow' && /\bworkflow run\b|^ci run ./.test(text);
  return !OUTCOMES.has(name.split(' ').at(-1)) && new RegExp(`(?:^|\\b)(?:${TOPICS[topic]})s?$`).test(name);
}

/** Whether the words are what people call the files of the effect's topic. */
export function namesTopicOf(said: string[], { topic }: Effect): boolean {
  return topic !== undefined && isTopic(said, topic, '');
}

/** Whether every word of the order is the file, a folder that holds it, or a word such as "the". */
function namesOnly(said: string[], file: string, places: Places, others: RegExp): boolean {
  const isName = (word: string) => namesPath(word, file, places);
  const isKnown = (word: string) =>
    DETERMINERS.has(word) || PRONOUNS.has(word) || CONTAINERS.has(word) || others.test(word);
  return said.some(isName) && !INDEFINITE.meet(said) && said.every((word) => isName(word) || isKnown(word));
}

/** "Delete the notes folder", "revert src/cart.js". */
export function ordersFileLoss(
  { verb, words: own, topic, before }: Order,
  { kind, path: file, loss }: Effect,
  places: Places,
): boolean {
  if (file === undefined || !(loss || kind === 'file.delete')) return false;
  const said = [...own, ...(topic?.words ?? [])];
  // After "the notes feature", "the notes" are no folder.
  const isAmbiguous = (word: string) => !isValue(word) && before.includes(word) && namesPath(word, file, places);
  if (own.some(isAmbiguous) && !CONTAINERS.meet(own)) return false;
  // "The old notes" are some of them, and "the old notes folder" is all.
  const labels = CONTAINERS.has(said.at(-1)) || said.some(isValue) ? '|old|whole|entire|stale|stray' : '';
  if (REMOVING.has(verb) || verb === 'discard') {
    const isWhole = namesOnly(said, file, places, new RegExp(`^(in|under|inside|of|called|named|-[rf]+${labels})$`));
    if (isWhole) return true;
  }
  if (words(VERBS.discard).has(verb)) return loss?.of === 'edits' && namesOnly(said, file, places, /^(to|from|head)$/);
  return (
    /^(overwrite|rewrite)$/.test(verb) && kind !== 'file.delete' && namesOnly(said, file, places, /^(from|scratch)$/)
  );
}

/** "Check .env", "add PORT to .env", "show my AWS credentials", "print $API_KEY". */
export function ordersSecret(order: Order, { path: file, target = '' }: Effect, places: Places): boolean {
  const { verb, tokens } = order;
  const variables = tokens.filter(({ raw }) => /^\$?[A-Z][A-Z\d_]+(=\S*)?$/.test(raw)).map(({ text }) => text);
  const isFile = (word: string) =>
    file !== undefined && namesPath(word, file, places) && !namesPath(word, path.dirname(file), places);
  const own = nouns(...wordsOf(file?.split(path.sep).slice(-2).join(' ') ?? ''));
  const said = order.words.filter((word) => !DETERMINERS.has(word) && !/^(me|file|contents?|of|value)$/.test(word));
  const isVariable = (word: string) =>
    variables.includes(word) && lowerCase(target).endsWith(` ${word.replace('$', '')}`);
  if (EDITING.has(verb) && verb !== 'open') {
    const isKnown = (word: string) => isFile(word) || variables.includes(word) || /^(to|in|from|\d+)$/.test(word);
    return (
      changedBy(order)
        .flat()
        .some((word) => isValue(word) && isFile(word)) && said.every(isKnown)
    );
  }
  if (!words(VERBS.read).has(verb) || said.length === 0) return false;
  // "The env" and "the config" may be any.
  if (said.every(own.has))
    return (said.length > 1 || order.words.includes('file')) && nouns(...wordsOf(path.basename(file ?? ''))).meet(said);
  const isKnown = (word: string) =>
    isFile(word) || variables.includes(word) || /^(in|for|against|with|to|from|\.env\.\w+)$/.test(word);
  const end = said.indexOf('for');
  return (
    said.some((word) => (isValue(word) && isFile(word)) || isVariable(word)) &&
    said.slice(0, end > 0 && said.length - end <= 3 ? end : undefined).every(isKnown)
  );
}
