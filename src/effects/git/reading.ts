import { isSecretPath } from '../../catalog/secrets';
import type { Origin } from '../../model/origin';
import { excerpt } from '../../model/text';
import { wordSet } from '../../model/words';
import { type Data, literal, originsOf, unresolved } from '../data';
import type { Options } from '../programs/options';
import type { Outcome } from '../programs/program';
import type { GitInvocation } from './invocation';
import { namesListed } from './listed-names';
import { outsideOrigins } from './outside-refs';
import { savedOutput } from './saved-output';
import type { Checkout } from './state/checkout';
import { checkoutAt } from './state/checkouts';
import { readOptions } from './syntax';

/** Subcommands that print what files or commits hold. */
const SHOWS_CONTENT = wordSet(`diff show log grep blame annotate cat-file whatchanged diff-tree diff-files diff-index
  range-diff difftool stash fast-export`);

export const READ_ONLY = new Set([
  ...[...SHOWS_CONTENT].filter((name) => name !== 'stash'),
  ...wordSet(`status shortlog describe rev-parse rev-list ls-files ls-tree merge-base merge-tree for-each-ref show-ref
    show-branch name-rev cherry count-objects check-ignore check-attr check-mailmap check-ref-format var version help
    verify-commit verify-tag verify-pack fsck patch-id stripspace column show-index get-tar-commit-id request-pull
    credential hash-object write-tree commit-tree mktree mktag`),
]);

const SYNTAX = `--output= -O|--open-files-in-pager -x|--extcmd= --contents= --file= --no-index -e= -S= -G= -L= --grep= -n
  --stat --numstat --shortstat --name-only --name-status --quiet --count -l|--files-with-matches`;
const NAMES_ONLY = '--stat --numstat --shortstat --name-only --name-status --quiet --count --files-with-matches';

/** A command that changes nothing in the repository. It can still write a file, start a program or show a secret. */
export async function predictReading(invocation: GitInvocation): Promise<Outcome> {
  const { call, name, args, cwd } = invocation;
  const { prediction } = call;
  prediction.report({ kind: 'file.read', verb: name, summary: `look at the repository with git ${name}` });
  const checkout = invocation.outOfSight ? undefined : await checkoutAt(prediction, cwd);
  const answer = checkout && (await knownAnswer(invocation, checkout));
  if (answer !== undefined) return { status: 'ok', stdout: literal(`${answer}\n`) };

  // Only grep's -O and difftool's -x name a program, and the first has it attached.
  const syntax = name === 'difftool' ? SYNTAX : SYNTAX.replace('-x|', '');
  const { options } = readOptions(args, syntax);
  const pager = name === 'grep' ? args.find(({ text }) => /^-[a-zA-Z]*O./.test(text)) : undefined;
  const commands = [
    ...options.values('--open-files-in-pager --extcmd'),
    ...(pager ? [{ ...pager, text: pager.text.replace(/^.*?O/, '') }] : []),
  ];
  for (const command of commands)
    await prediction.maybe(() =>
      call.script({ ...command, text: `${command.text} "$@"` }, { cwd, args: [unresolved('each file')] }),
    );

  const origins = [...originsOf(call.stdin)];
  if (name === 'credential') {
    if (args[0]?.text === 'fill') origins.push({ kind: 'command', name: "git's stored credentials", secret: true });
    else prediction.report({ kind: 'system.change', summary: "change git's stored credentials" });
  }
  if (SHOWS_CONTENT.has(name)) {
    const revisions = options.operands.slice(0, options.separator).map(({ text }) => text);
    origins.push(...(await outsideOrigins(prediction, checkout, revisions)));
    if (showsLines(name, options)) origins.push(...fileOrigins(invocation, options));
  }
  const output = options.value('--output');
  const file = output && prediction.locate(cwd, output, 'write');
  if (file) await prediction.write(file, unresolved('', origins));
  const expand = checkout && !file ? () => namesListed(invocation, checkout) : undefined;
  const changes = checkout?.store.commands;
  // It is worked out only when it is saved, by when a later stage of the pipe may have moved the revision.
  const saved = async () =>
    checkout && !file && checkout.store.commands === changes ? savedOutput(invocation, checkout) : undefined;
  return { stdout: { ...unresolved(`$(git ${name})`, file ? [] : origins), expand, saved } };
}

function showsLines(name: string, options: Options): boolean {
  if (options.has('-p -u --patch -L')) return true;
  return name !== 'log' && !options.has(NAMES_ONLY);
}

/** The files that the command names, on the disk or as `REVISION:PATH`. */
function fileOrigins({ call, cwd, name }: GitInvocation, options: Options): Origin[] {
  const { prediction } = call;
  const named = options.operands.slice(name === 'grep' && !options.has('-e') && options.separator !== 0 ? 1 : 0);
  return [...named, ...options.values('--contents --file')].flatMap(({ text }: Data): Origin[] => {
    const file = prediction.disk.resolve(cwd, text);
    if (prediction.disk.entry(file)) return options.has('--no-index') ? prediction.pack(file) : prediction.open(file);
    const stored = text.replace(/^[^:]*:(?![!^(])/, '');
    return isSecretPath(stored) ? [{ kind: 'file', name: excerpt(text), secret: true }] : [];
  });
}

/** Scripts pass these answers on to other commands, as in `git push origin "$(git branch --show-current)"`. */
async function knownAnswer({ name, args, call }: GitInvocation, checkout: Checkout): Promise<string | undefined> {
  switch ([name, ...args.map(({ text }) => text)].join(' ')) {
    case 'rev-parse --show-toplevel':
      return checkout.repository.root;
    case 'branch --show-current':
    case 'symbolic-ref --short HEAD':
      return checkout.branch();
    case 'rev-parse --abbrev-ref HEAD':
      return (await checkout.commit()) && ((await checkout.branch()) ?? 'HEAD');
    case 'rev-parse HEAD':
      return checkout.hasMoved || !call.prediction.settled ? undefined : checkout.commit();
    default:
      return undefined;
  }
}
