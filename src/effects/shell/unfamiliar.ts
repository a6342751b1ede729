import { isSecretPath } from '../../catalog/secrets';
import { excerpt } from '../../model/text';
import { wordSet } from '../../model/words';
import { type Data, originsOf } from '../data';
import { protectedField } from '../finding';
import { remoteUrlIn, shownUrl } from '../programs/network/request';
import { overwriteOutputs } from '../programs/outputs';
import type { ProgramCall, ProgramResult } from '../programs/program';
import { programNamed } from '../programs/registry';

const DESTRUCTIVE = wordSet(
  'abandon delete del destroy discard drop erase flush nuke prune purge remove reset revert revoke rm terminate truncate ' +
    'unregister wipe',
);
const OUTWARD = wordSet('deploy publish push release rollback send submit transfer unpublish upload');
/** After one of these, a runner's own words end and the command begins. */
const HANDS_OVER = wordSet('-- run exec x proxy -c --command --cmd -e -x --exec --run');
/** Programs whose names are far more often some other program's subcommand or argument. */
const COMMON_WORDS = wordSet(
  'at cat code convert cut date diff env file find format head host id install join just link look more next open patch print ' +
    'rename script security service sort split stat sync tail task test time top touch tree true type wait watch which',
);

/** A program that no table knows. It counts as local code, unless its words say that it destroys or sends something. */
export async function runUnfamiliar(call: ProgramCall, file?: string): Promise<ProgramResult> {
  const { prediction, name, args } = call;
  const start = args.findIndex((_, index) => startsCommand(args, index));
  const own = start < 0 ? args : args.slice(0, start);
  const urls = own.flatMap(({ text }) => remoteUrlIn(call, text) ?? []);
  const verb = verbOf(call, start);
  const carries = originsOf(...own, start < 0 ? call.stdin : undefined);
  const secret = carries.some((origin) => origin.secret) || own.some(({ text }) => namesSecretFile(call, text));
  const concern = [
    verb && ({ type: DESTRUCTIVE.has(verb) ? 'may-destroy' : 'may-reach-out', about: verb } as const),
    urls[0] && ({ type: 'given-address', about: shownUrl(urls[0]) } as const),
    secret && ({ type: 'given-secret' } as const),
  ].find(Boolean);
  prediction.report({
    kind: 'code.run',
    summary: `run ${excerpt(name)}, a program that Writ does not know`,
    target: name,
    unfamiliar: true,
    carries,
    fields: urls.map((value) => protectedField('url', value)),
    ...(file && { path: file }),
    ...(verb && { verb }),
    ...(concern && { concern }),
  });

  await overwriteOutputs(call, own);

  const [first, ...rest] = start < 0 ? [] : args.slice(start);
  if (first) await prediction.maybe(() => (first.text.includes(' ') ? call.script(first) : call.run([first, ...rest])));
  prediction.inexact(`${excerpt(name)} may change files`);
  return {};
}

/** Whether a known program starts here, behind the unfamiliar one: `rtk git push`, `with-lock -n 2 -- rm -r a`. */
function startsCommand(args: readonly Data[], index: number): boolean {
  const [program = '', ...inline] = args[index]?.text.split(' ') ?? [];
  const before = args.slice(0, index).map(({ text }) => text);
  const handedOver = HANDS_OVER.has(before.at(-1) ?? '');
  const name = program.replace(/^\/(usr\/(local\/)?)?s?bin\//, '');
  if (!programNamed(name) && !(handedOver && /^\.\/.*\.sh$/.test(name))) return false;
  if (inline.length > 0) return handedOver || (index === 0 && !COMMON_WORDS.has(name));
  if (before.at(-1) === '--') return true;
  const subcommands = before.filter((word, at) => !/^[-\d]|=/.test(word) && !before[at - 1]?.startsWith('-'));
  const plausible = handedOver || subcommands.length <= 1;
  const option = args[index + 1]?.text.startsWith('-') || args[index + 1]?.text.includes('=');
  const common =
    COMMON_WORDS.has(name) && !(/^(cat|head|tail|find)$/.test(name) && index === 0) && !(name === 'env' && option);
  return plausible && index < args.length - 1 && !common;
}

function verbOf({ name, args, prediction, cwd }: ProgramCall, start: number): string | undefined {
  if (args.some(({ text }) => /^(-h|--help|help|--version|--dry-run)$/.test(text))) return undefined;
  // `tool rm thing` is the tool's own verb where there is no such file.
  const actsOnFiles = args
    .slice(start + 1)
    .some(({ text }) => prediction.disk.entry(prediction.disk.resolve(cwd, text)));
  const own = start < 0 ? args : args.slice(0, args[start]?.text === 'rm' && !actsOnFiles ? start + 1 : start);
  const subcommands = own.filter(({ text }) => /^[a-z][\w:-]*$/i.test(text)).slice(0, 3);
  const switches = own
    .map(({ text }) => /^--([a-z]+)(-(all|source|input|original)s?(-files?)?)?$/.exec(text)?.[1] ?? '')
    .filter((word) => word !== 'release');
  const words = [name.replace(/\.\w+$/, ''), ...subcommands.map(({ text }) => text)].flatMap((word) => {
    const parts = word
      .replace(/^[a-z]+(?=[A-Z])/, '$&-')
      .toLowerCase()
      .split(/[:_-]/);
    return parts.includes('test') ? [] : parts;
  });
  return [...words, ...switches].find((word) => DESTRUCTIVE.has(word) || OUTWARD.has(word));
}

/** Loading `.env` is how programs are configured. Other credentials files have no such everyday use. */
function namesSecretFile({ prediction, cwd, args }: ProgramCall, text: string): boolean {
  const file = prediction.disk.resolve(cwd, text.replace(/^--?[\w-]+=|^@/, ''));
  const loaded = args.some((word) => /^(-e|--(dot)?env(-?(file|path))?)(=|$)/.test(word.text));
  return !loaded && text.length < 500 && isSecretPath(file) && prediction.disk.entry(file)?.type === 'file';
}
