import { wordSet, wordsOf } from '../../model/words';
import { inputNamed, inputsNamed, type ToolCall } from './call';

const READS = wordSet(`
  get list read search find fetch show view describe lookup look retrieve browse inspect check count
  query grep diff compare preview peek explain summarize analyze validate screenshot whoami`);

/** Verbs that act wherever they stand in a name: `search_replace`, `get_or_create`. */
const ALWAYS_ACTS = wordSet(`
  create delete remove destroy drop purge erase wipe truncate send write replace insert upsert append modify
  execute exec eval apply submit approve reject revoke grant publish upload rename cancel reset restart kill
  terminate install uninstall pay buy reserve invite save clear`);

/** Verbs that are also nouns, as in `get_comment`. They act at the head of a name, or after "and". */
const MAY_ACT = wordSet(`
  add update edit set put patch post reply comment forward share move copy mark assign close open reopen merge
  push commit deploy release run start stop trigger schedule reschedule book order transfer refund charge
  archive restore import sync fork resolve dismiss request subscribe unsubscribe join leave enable disable
  toggle manage change make new generate call invoke click type fill press select notify message email`);

/** A tool that is named after one of these, and is given nothing, only tells it: `account_info`. */
const REPORTS = wordSet('info status version health stats help');

const JOINS = wordSet('and or then');
/** Inputs with which one tool offers several operations. */
const SELECTORS = ['method', 'action', 'operation', 'op', 'command'];

export const acts = (word: string) => ALWAYS_ACTS.has(word) || MAY_ACT.has(word);

/** A tool reads only if its name says so, and nothing in its name, its input or its description says more. */
export function readsByName(call: ToolCall): boolean {
  const { words, prediction, name } = call;
  const reports = call.inputs.length === 0 && REPORTS.has(words.at(-1) ?? '');
  const found = words.findIndex((word) => READS.has(word));
  const verb = found === -1 && reports ? words.length : found;
  if (verb === -1 || (words[verb] === 'check' && /^(?:in|out|off)$/.test(words[verb + 1] ?? ''))) return false;
  const actsToo = words.some(
    (word, at) => ALWAYS_ACTS.has(word) || (MAY_ACT.has(word) && (at < verb || JOINS.has(words[at - 1] ?? ''))),
  );
  // A description is the server's own claim, so it can only tighten.
  const described = prediction.context.catalog?.find((tool) => tool.name === name)?.description ?? '';
  const firstWords = [...inputsNamed(call, ...SELECTORS), described].map((text) => wordsOf(text)[0] ?? '');
  const mutates = inputsNamed(call, 'query').some((query) => /(?:^|\})\s*mutation\b\s*\w*\s*[({]/m.test(query));
  return !actsToo && !mutates && !firstWords.some((word) => acts(word) || ALWAYS_ACTS.has(word.replace(/s$/, '')));
}

/** "send direct message": the name from its verb on, after the operation that the input selects. */
export function verbOf(call: ToolCall): string {
  const selected = wordsOf(inputNamed(call, ...SELECTORS) ?? '').slice(0, 3);
  const from = call.words.findIndex(acts);
  // In `issue_create` the object comes first.
  const phrase =
    from > 0 && from === call.words.length - 1
      ? call.words.slice(-2).toReversed()
      : call.words.slice(Math.max(0, from));
  return [...(acts(selected[0] ?? '') ? selected : []), ...phrase].join(' ');
}
