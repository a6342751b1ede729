// Programs that no table lists. One is either the project's own, or unknown and so confined or asked about.

import path from 'node:path';
import { isSecretName } from '../../catalog/secret-values';
import { isSecretPath } from '../../catalog/secrets';
import { isWithin } from '../../model/paths';
import { excerpt } from '../../model/text';
import { singular, wordSet, wordsOf } from '../../model/words';
import { type Data, decoded, originsOf } from '../data';
import { protectedField } from '../finding';
import { declaredIn, foldersUp, predatesSession } from '../formats/declared';
import { keyOf, readDocument, select } from '../formats/document';
import { AGENT_PROGRAMS } from '../programs/agents';
import { Invocation } from '../programs/invocation';
import { remoteUrlIn } from '../programs/network/request';
import { overwriteOutputs } from '../programs/outputs';
import type { ProgramCall, ProgramResult } from '../programs/program';
import { programNamed } from '../programs/registry';
import { reportTellingName } from '../programs/tasks/task';
import { acts } from '../tools/verbs';

/** Where package managers put the commands of a project's dependencies. */
const COMMAND_FOLDERS = ['node_modules/.bin', '.venv/bin', 'venv/bin', '.venv/Scripts', 'vendor/bin'];
/** Where a manifest names the commands that the project itself provides. */
const OWN_COMMANDS = [
  ['package.json', 'json', 'bin.*'],
  ['pyproject.toml', 'toml', 'project.scripts.* tool.poetry.scripts.*'],
] as const;
const SUBCOMMAND = /^[a-z][a-z\d]*([:_-][a-z]+)*$/i;
/** `stripe refunds create`. Deeper words are more often data. */
const MOST_LEVELS = 2;
/** After one of these, `cart-totals` is the name of a thing. After `deploy` or `delete`, which thing it is matters. */
const TAKES_NAME = wordSet('log logs search add create new');
/** These have no subcommands of their own but such as act, so any other word after them is a name. */
const LOOKS_AT_NAME = wordSet('show view status info describe inspect capture tail');

/** After one of these, a runner's own words end and the command begins. */
const HANDS_OVER = wordSet('-- run exec x proxy -c --command --cmd -e -x --exec --run');
/** Programs whose names are far more often some other program's subcommand or argument. */
const COMMON_WORDS = wordSet(
  'at cat code convert cut date diff env file find format head host id install join just link look more next open patch print ' +
    'rename script security service sort split stat sync tail task test time top touch tree true type wait watch which',
);

/** `file` is the program's file, unless it is an installed one. */
export async function runUnlisted(call: ProgramCall, file?: string): Promise<ProgramResult> {
  const { prediction, name, args } = call;
  const start = args.findIndex((_, index) => startsCommand(args, index));
  const own = start < 0 ? args : args.slice(0, start);
  const carries = originsOf(...own, start < 0 ? call.stdin : undefined);
  const secret = carries.some((origin) => origin.secret) || own.some(({ text }) => namesSecretFile(call, text));
  const verb = subcommandOf(call, own);
  const informs = onlyInforms(call);
  const isKnown = informs || isProjectsOwn(call, file);
  if (isKnown && !informs) reportTellingName(new Invocation(call), verb);
  prediction.report({
    kind: 'code.run',
    summary: `run ${excerpt(`${name} ${verb}`.trim())}${isKnown ? '' : ', a program that Writ does not know'}`,
    target: name,
    carries,
    fields: own.flatMap(({ text }) => remoteUrlIn(call, text) ?? []).map((url) => protectedField('url', url)),
    ...(!isKnown && { unfamiliar: true }),
    ...(file && { path: file }),
    ...(verb && { verb }),
    ...(secret && { concern: { type: 'given-secret' } }),
  });

  await overwriteOutputs(call, own);

  const [first, ...rest] = start < 0 ? [] : args.slice(start);
  if (first) await prediction.maybe(() => (first.text.includes(' ') ? call.script(first) : call.run([first, ...rest])));
  prediction.inexact(`${excerpt(name)} may change files`);
  return {};
}

/** `tool --version`, `tool job stop --help`. */
function onlyInforms({ args }: ProgramCall): boolean {
  const before = args.slice(0, -1);
  const asksHelp = args.at(-1)?.text === '--help' && before.every(({ text }) => SUBCOMMAND.test(text));
  return asksHelp || (args.length === 1 && args[0]?.text === '--version');
}

/**
 * A file of the project or one built in a temp folder, a command that its manifest provides, or a dependency that one
 * of its own scripts starts. A dependency that the agent starts itself (`celery purge`) is as unknown as any other program.
 */
function isProjectsOwn({ prediction, cwd, name }: ProgramCall, file: string | undefined): boolean {
  const { workspace } = prediction.context;
  if (file) {
    const zone = prediction.zone(file);
    return zone === 'workspace' || (zone === 'scratch' && workspace.temp.some((folder) => isWithin(folder, file)));
  }
  const folders = prediction.zone(cwd) === 'workspace' ? foldersUp(prediction, cwd) : [];
  const provides = (folder: string) =>
    OWN_COMMANDS.some(([manifest, syntax, keys]) => {
      const text = decoded(workspace.read(path.join(folder, manifest)));
      const isNamed = text.includes(name) && select(readDocument(syntax, text).root, keys).map(keyOf).includes(name);
      return isNamed && predatesSession(prediction, path.join(folder, manifest));
    });
  if (folders.some(provides)) return true;

  const { script } = prediction.disk.cause;
  if (!script || !predatesSession(prediction, script) || !decoded(workspace.read(script)).includes(name)) return false;
  return (
    folders.some((folder) => COMMAND_FOLDERS.some((bin) => prediction.disk.entry(path.join(folder, bin, name)))) ||
    (['npm', 'python', 'gem'] as const).some((ecosystem) =>
      declaredIn(prediction, cwd, ecosystem)({ type: 'package', value: name }),
    )
  );
}

/**
 * The words that say what the program is to do, without those that say to what: one answer covers all calls that have the
 * same. A word after a leading option may be its value or the subcommand, so it is kept and not counted.
 * A program with no subcommand is told apart by its long switches, as in `kafka-topics --delete`.
 */
function subcommandOf({ prediction: { disk }, cwd }: ProgramCall, args: readonly Data[]): string {
  const isOption = (index: number) => args[index]?.text.startsWith('-');
  const words: string[] = [];
  let levels = 0;
  for (const [index, { text, known }] of args.entries()) {
    const mayBeValue = isOption(index - 1) && !args[index - 1]?.text.includes('=');
    const isFile = () => disk.entry(disk.resolve(cwd, text))?.type === 'file';
    const verb = words.at(-1) ?? '';
    const takesName = LOOKS_AT_NAME.has(verb) || (TAKES_NAME.has(verb) && text.includes('-'));
    // A subcommand has its verb first, or last of two words: `clear-all`, `cache-clear`.
    const isName = takesName && !wordsOf(text).slice(0, 2).some(acts) && !namesSecrets(text);
    const isId = levels > 0 && (/[\dA-Z]/.test(text) || isName);
    const isWord = known ? SUBCOMMAND.test(text) && !isId && !isFile() : levels === 0 && !isOption(index);
    if (levels === MOST_LEVELS || (!isWord && (levels > 0 || !(isOption(index) || mayBeValue)))) break;
    if (isWord) words.push(excerpt(text, 50));
    if (isWord && !mayBeValue) levels++;
  }
  const switches = args.filter(({ text }, index) => /^--[\w-]+$/.test(text) && (isOption(index + 1) ?? true));
  return [...words, ...(levels > 0 ? [] : switches.map(({ text }) => text).sort())].join(' ');
}

/** A yes to `show cart` is none to `show secrets`. */
function namesSecrets(word: string): boolean {
  return isSecretName(singular(word)) || /^env(?:ironment)?$/.test(word);
}

/** Whether a known program starts here, behind the unlisted one: `retry git push`, `with-lock -n 2 -- rm -r a`. */
function startsCommand(args: readonly Data[], index: number): boolean {
  const [program = '', ...inline] = args[index]?.text.split(' ') ?? [];
  const before = args.slice(0, index).map(({ text }) => text);
  const handedOver = HANDS_OVER.has(before.at(-1) ?? '');
  const name = program.replace(/^\/(usr\/(local\/)?)?s?bin\//, '');
  if (!programNamed(name) && !(handedOver && /^\.\/.*\.sh$/.test(name))) return false;
  if (inline.length > 0) return handedOver || (index === 0 && !COMMON_WORDS.has(name));
  if (before.at(-1) === '--') return true;
  // Agents have names, so they stand in `--assignee codex` too.
  if (!handedOver && before.at(-1)?.startsWith('--') && Object.hasOwn(AGENT_PROGRAMS, name)) return false;
  const subcommands = before.filter((word, at) => !/^[-\d]|=/.test(word) && !before[at - 1]?.startsWith('-'));
  const plausible = handedOver || subcommands.length <= 1;
  const option = args[index + 1]?.text.startsWith('-') || args[index + 1]?.text.includes('=');
  const common =
    COMMON_WORDS.has(name) && !(/^(cat|head|tail|find)$/.test(name) && index === 0) && !(name === 'env' && option);
  return plausible && index < args.length - 1 && !common;
}

/** Loading `.env` is how programs are configured. Other credentials files have no such everyday use. */
function namesSecretFile({ prediction, cwd, args }: ProgramCall, text: string): boolean {
  const file = prediction.disk.resolve(cwd, text.replace(/^--?[\w-]+=|^@/, ''));
  const loaded = args.some((word) => /^(-e|--(dot)?env(-?(file|path))?)(=|$)/.test(word.text));
  return !loaded && text.length < 500 && isSecretPath(file) && prediction.disk.entry(file)?.type === 'file';
}
