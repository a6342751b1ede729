import path from 'node:path';
import type { ConfigTopic, Effect } from '../model/effect';
import type { Places } from '../model/workspace';
import type { Clause } from './clauses';
import { hasNoObject, isAmong, isObjectPath, namesPath, placesIn } from './objects';
import { TOPIC_NOUNS } from './phrases';
import { isA } from './verbs';
import { isValue, plain } from './words';

/** "Fix CI" and "get the pipeline green" are about the code that fails there. */
const FAILING_THINGS = 'ci cd pipeline action hook pre-commit pre-push';
/** "The workflow run" and "the CI failure" are no files. */
const OUTCOMES = 'run log failure error output result test lint check';
/** Scripts that a package manager runs by itself. Only their own name asks for them. */
const LIFECYCLE = /\b((pre|post)(install|publish|pack|prepare)\w*|prepare|install)\b/;

export function changesFiles({ verb }: Clause): boolean {
  return (
    isA(verb, 'create', 'change', 'delete', 'overwrite', 'discard') ||
    ['install', 'init', 'copy', 'clean', 'touch', 'use', 'download'].includes(verb)
  );
}

/** Whether the clause asks to change this file, by its path or the path of its folder. */
export function namesFile(clause: Clause, effect: Effect, places: Places): boolean {
  const file = effect.path;
  if (file === undefined || !changesFiles(clause)) return false;
  if (
    effect.kind === 'file.delete' &&
    !isA(clause.verb, 'delete', 'discard') &&
    !['move', 'rename', 'clean'].includes(clause.verb)
  )
    return false;
  // "Copy the values from ~/.npmrc" reads that file.
  const words = clause.words.filter(
    (_, at) => clause.words[at - 1] !== 'from' || isA(clause.verb, 'delete') || clause.verb === 'move',
  );
  const name = plain(path.basename(file)).replace(/^\./, '');
  return [...words, ...clause.context].some((word) => (isValue(word) ? namesPath(word, file, places) : word === name));
}

export function asksForConfig(clause: Clause, effect: Effect, places: Places): boolean {
  const { topic } = effect;
  if (topic === 'agent-instructions' && /^(remember|memori[sz]e)$/.test(clause.verb)) return true;
  if (!changesFiles(clause)) return false;
  const said = [...clause.words, ...clause.context];
  if (topic === 'package-script') {
    const script = plain(effect.target ?? '');
    if (said.includes(script))
      return isAmong(clause.object.at(-1) ?? '', `script command task hook ${script}`) || said.includes('package.json');
    return !LIFECYCLE.test(script) && namesTopic(clause, topic);
  }
  if (namesFile(clause, effect, places)) return true;
  const namesAnother = said.some(
    (word) => path.extname(word) !== '' && path.extname(word) === path.extname(effect.path ?? ''),
  );
  return topic !== undefined && !namesAnother && namesTopic(clause, topic);
}

function namesTopic({ verb, words, context }: Clause, topic: ConfigTopic): boolean {
  const said = [...words, ...context];
  return said.some((word, at) => {
    if (!isAmong(word, TOPIC_NOUNS[topic]) || isAmong(said[at + 1] ?? '-', OUTCOMES)) return false;
    const isFile = isAmong(said[at + 1] ?? '-', 'config configuration file yaml yml job step script setup');
    if (['fix', 'make', 'address', 'correct'].includes(verb) && isAmong(word, FAILING_THINGS) && !isFile) return false;
    return qualified(word, said, at);
  });
}

/** Nouns that mean something else in most code, unless one of these words stands in the same clause. */
const QUALIFIERS = new Map([
  ['action', 'github gh'],
  ['hook', 'git commit push pre-commit pre-push commit-msg husky'],
  ['index', 'pip pypi package'],
  ['registry', 'npm yarn pnpm package private internal cargo'],
  ['git', 'config configure identity email username user.name user.email'],
  ['alias', 'git shell bash zsh fish'],
  ['editor', 'setting config'],
  ['launch', 'config configuration'],
  ['task', 'vscode vs editor'],
  ['instruction', 'agent claude copilot codex gemini cursor your'],
  ['memory', 'your'],
  ['permission', 'claude copilot codex gemini cursor agent your'],
  ['profile', 'shell bash zsh fish'],
  ['shell', 'profile config startup rc path my'],
]);

function qualified(word: string, said: string[], at: number): boolean {
  const qualifiers = QUALIFIERS.get(word.replace(/(?<!ia)s$/, ''));
  return qualifiers === undefined || said.some((other, index) => index !== at && isAmong(other, qualifiers));
}

/** "Don't touch the migrations", "keep the notes", "don't change any files". */
export function protectsFile(clause: Clause, effect: Effect, places: Places): 'this' | 'all' | undefined {
  const file = effect.path;
  if (file === undefined || !['file.write', 'file.delete', 'config.change'].includes(effect.kind)) return undefined;
  const { stance, verb, object, words } = clause;
  const removal = effect.kind === 'file.delete' || effect.loss !== undefined;
  const keeps = stance === 'asks' && ['keep', 'leave', 'preserve'].includes(verb);
  const untouched = ['alone', 'untouched', 'unchanged', 'is'].includes(words.at(-1) ?? '');
  const forbidsEdit = stance === 'forbids' && ['touch', 'change', 'edit', 'modify', 'alter', 'update'].includes(verb);
  const forbidsRemoval = stance === 'forbids' && isA(verb, 'delete', 'discard', 'overwrite');
  if (!(forbidsEdit || (keeps && untouched) || (removal && (forbidsRemoval || keeps)))) return undefined;
  const named = { ...clause, object: object.filter((word) => !['alone', 'untouched', 'unchanged'].includes(word)) };
  if (isObjectPath(named, file, places)) return 'this';
  const isBlanket =
    (hasNoObject(clause)
      ? object.includes('anything')
      : object.length === 1 && isAmong(object[0] ?? '', 'file code')) && placesIn(clause).length === 0;
  return isBlanket && !keeps && effect.zone === 'workspace' && !words.includes('else') ? 'all' : undefined;
}
