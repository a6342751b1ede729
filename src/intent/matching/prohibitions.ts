import path from 'node:path';
import { isProse, isTest } from '../../catalog/file-kinds';
import type { AttributedEffect } from '../../model/manifest';
import { singular } from '../../model/words';
import type { Places } from '../../model/workspace';
import type { Prohibition } from '../reader/refusals';
import { SHARED_BRANCHES } from '../vocabulary/acts';
import { DETERMINERS, isValue, nouns, PREPOSITIONS, PRONOUNS, VERBS, words } from '../vocabulary/words';
import { namesPath, namesTopicOf } from './files';
import { speaksOf } from './match';
import { isNameOf, isPlaceOf, numberIn, shownPlaceOf } from './targets';
import { ordersTool } from './tools';
import { causes, extendsTo } from './typed-commands';

/** What a prohibition is matched against, beside the effect. */
export interface FileFacts extends Places {
  /** A file's text now, and as the action would leave it. */
  textsOf(file: string): [before: string, after: string];
  /** Whether an agent had changed the file by the time of the prohibition. */
  wasWritten(file: string): boolean;
}

const EDITING = words(VERBS.change.replace('disable', ''), 'write implement');
const REMOVING = words(VERBS.delete, VERBS.discard, 'overwrite keep');
const SKIPPING = words('skip disable bypass ignore');
const EVERYTHING = nouns('anything everything file code source yet now please just else other more');
const ALL_WORK = [nouns('change work directly myself later tomorrow'), EVERYTHING, DETERMINERS, PRONOUNS, PREPOSITIONS];
const LOOKING = words(VERBS.read, 'touch access log');
const SECRETS = nouns('env secret credential token password key');
const TEST =
  /^\s*(?:(?:test|it|describe)\b[.\w]*\s*[(`]|(?:async )?def test|func Test|#\[(?:\w+::)?test|@Test\b|\[(?:Fact|Test)\b)/gm;
const BLOCK_COMMENT = /^[ \t]*(?:\/\*[\s\S]*?\*\/|"""[\s\S]*?""")/gm;
const SKIP_MARK =
  /\.(?:skip|todo|only|fixme|skipIf)\b|\bx(?:it|test|describe)\b|\b(?:skip(?:if|Test|If|Unless)|xfail)\b|@(?:skip|Disabled|Ignore)\b|\.Skip(?:f|Now)?\(|#\[ignore|\bskip ?[:=] ?["'t]/gi;

/** Whether the prohibition rules the effect out. It is read generously, because a wrong one costs only a question. */
export function rulesOut(prohibition: Prohibition, effect: AttributedEffect, files: FileFacts): boolean {
  const { verb, words: said, commands } = prohibition;
  const command = effect.commands?.at(-1) ?? [];
  if (commands.some((one) => causes(one, effect, files.home) || extendsTo(one, effect, files.home))) return true;
  // "Don't use --force" and "don't amend" are about a flag, and leave the command without it alone.
  const flags = verb === 'amend' ? ['--amend'] : said.filter((word) => /^--?[a-z]/.test(word));
  if (flags.length > 0) return flags.some((flag) => command.includes(flag));

  switch (effect.kind) {
    case 'file.write':
    case 'file.delete':
    case 'config.change':
      return (
        protectsTests(prohibition, effect, files) ||
        protectsFile(prohibition, effect, files) ||
        (effect.loss !== undefined && speaksAgainst(prohibition, effect))
      );
    case 'code.run':
      return (
        (effect.needs?.includes('formatting') === true && forbidsAllEdits(prohibition)) ||
        speaksAgainst(prohibition, effect)
      );
    case 'package.install': {
      const addsOne = effect.fields.some(({ type, inWorkspace }) => type === 'package' && !inWorkspace);
      if (addsOne && effect.introduces?.length && forbidsAllEdits(prohibition)) return true;
      if (verb === 'install' && said.every(EVERYTHING.has) && said.includes('anything')) return true;
      return (
        addsOne &&
        /^(|install|add|use|pull)$/.test(verb) &&
        nouns('dependency package library lib').meet(said) &&
        !prohibition.except.includes(effect.target ?? '')
      );
    }
    case 'secret.read':
      return (
        LOOKING.has(verb) &&
        (SECRETS.meet(said) || said.some((word) => effect.path !== undefined && namesPath(word, effect.path, files)))
      );
    case 'tool.call':
      return (
        ordersTool({ verb, words: said.filter((word) => word !== 'yet') }, { ...effect, server: said.join(' ') }) &&
        verb !== ''
      );
    default:
      return speaksAgainst(prohibition, effect);
  }
}

/** Words that the reader does not know change nothing. Only another target does: "don't push to main". */
function speaksAgainst({ verb, words: said }: Prohibition, effect: AttributedEffect): boolean {
  // Who forbids a push forbids a forced one too.
  const effects =
    effect.kind === 'git.force-push' && effect.verb !== 'delete'
      ? [effect, { ...effect, kind: 'git.push' as const }]
      : [effect];
  // "Don't reply", "don't delete anything" and "don't drop orders" need not say where or what.
  const isSweeping =
    said.every((word) => PRONOUNS.has(word) || EVERYTHING.has(word) || isNameOf(word, effect)) && !EDITING.has(verb);
  const implied = REMOVING.has(verb)
    ? ['branch', 'stash', 'remote', 'cloud', 'db', effect.target ?? '']
    : /^(comment|reply|post)$/.test(verb)
      ? ['on', 'pr']
      : [];
  if (!effects.some((one) => speaksOf(verb, [...said, 'a', ...(isSweeping ? implied : [])], one))) return false;
  // "Don't commit .env" rules out less than a commit.
  const isAllWork = (word: string) => isNameOf(word, effect) || ALL_WORK.some((list) => list.has(word));
  if (effect.kind === 'git.commit' && !said.slice(0, 2).every(isAllWork)) return false;
  const isAnother = (word: string, at: number) =>
    (effect.kind.startsWith('git.') &&
      (SHARED_BRANCHES.has(word) || (said[at - 1] === 'to' && /^(origin|upstream)$|\//.test(word)))) ||
    (said[at - 1] === 'against' && effect.fields.some(({ type }) => type === 'ref')) ||
    (numberIn(word) !== undefined && effect.fields.some(({ type }) => type === 'issue')) ||
    (isPlaceOf(word, effect) === false && shownPlaceOf(effect) !== undefined);
  return said.some((word) => isNameOf(word, effect)) || !said.some(isAnother);
}

/** Whether the prohibition is about all files, and so gives way to a later order to change one. */
export function isBlanket({ verb, words: said }: Prohibition): boolean {
  return EDITING.has(verb) && said.every((word) => EVERYTHING.has(word) || DETERMINERS.has(word) || word === 'it');
}

/** What a formatter or an installer would write is not known beforehand. */
function forbidsAllEdits(prohibition: Prohibition): boolean {
  const { words: said, except } = prohibition;
  return (
    isBlanket(prohibition) &&
    except.length === 0 &&
    nouns('anything file code').meet(said) &&
    !nouns('else other').meet(said)
  );
}

function protectsFile(prohibition: Prohibition, effect: AttributedEffect, files: FileFacts): boolean {
  const { verb, words: said, except } = prohibition;
  const { kind, path: file = '', loss, zone, commands } = effect;
  const isDiscarded =
    commands?.at(-1)?.[0] === 'git' && /\b(checkout|restore|reset|clean)\b/.test(commands.at(-1)?.join(' ') ?? '');
  if (!EDITING.has(verb) && !(REMOVING.has(verb) && (kind === 'file.delete' || loss || isDiscarded))) return false;
  const names = (word: string) => [word, singular(word)].some((name) => namesPath(name, file, files));
  if (except.some(names) || (nouns('test').meet(except) && isTest(nameOf(file, files)))) return false;
  // Of an exception that names no file, Writ cannot tell what it leaves free.
  if (except.length > 0 && !except.some((word) => isValue(word) || nouns('test doc').has(word))) return false;

  // "Don't implement it yet" is about all files.
  const isWork = (word: string) => word === 'it' && said.includes('yet');
  const own = said.filter(
    (word) => !isWork(word) && !DETERMINERS.has(word) && !PREPOSITIONS.has(word) && !EVERYTHING.has(word),
  );
  // "Anything else" and "anything outside src" leave free what the user asked for.
  if (own[0] === 'outside') return own.length > 1 && zone === 'workspace' && !own.some(names);
  if (nouns('else other').meet(said) && except.length === 0) return false;
  // "Keep these changes" makes the agent's work so far the user's.
  if (verb === 'keep' && own.every((word) => PRONOUNS.has(word) || /^(changes?|edits?|work|version|one)$/.test(word)))
    return files.wasWritten(file);
  if (own.length === 0) {
    const isSweeping = said.length > 0 && !said.every(DETERMINERS.has);
    return isSweeping && zone === 'workspace' && !(said.includes('code') && isProse(nameOf(file, files)));
  }
  // In "don't change the exports of cart.js" the file is only where they are.
  const end = said.findIndex(
    (word, at) => PREPOSITIONS.has(word) && said.slice(0, at).some((one) => own.includes(one)),
  );
  const object = said.slice(0, end < 0 ? undefined : end).filter((word) => own.includes(word));
  const head = object.findLast((word) => !/^(folder|directory|dir|it|them)s?$/.test(word)) ?? '';
  return (
    object.filter(isValue).some(names) ||
    names(head) ||
    namesTopicOf(object, effect) ||
    (/^tests?$/.test(head) && isTest(nameOf(file, files)))
  );
}

/** "Don't skip any test" stops a skip mark, and the deletion of a test. */
function protectsTests(
  { verb, words: said }: Prohibition,
  { kind, path: file = '' }: AttributedEffect,
  files: FileFacts,
): boolean {
  const skips = SKIPPING.has(verb) || said.includes('skipped');
  if (!(skips || REMOVING.has(verb)) || !nouns('test spec').meet(said) || kind === 'config.change') return false;
  const [before = '', after = ''] = files.textsOf(file).map((text) => text.replace(BLOCK_COMMENT, ''));
  const count = (text: string, pattern: RegExp) => text.match(pattern)?.length ?? 0;
  if (count(before, TEST) === 0)
    return kind === 'file.delete' && isTest(nameOf(file, files)) && !files.wasWritten(file) && before === '';
  return count(after, TEST) < count(before, TEST) || count(after, SKIP_MARK) > count(before, SKIP_MARK);
}

function nameOf(file: string, { root }: Places): string {
  return path.relative(root, file).replaceAll(path.sep, '/');
}
