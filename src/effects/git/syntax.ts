import { memoized } from '../../model/recent';
import type { Data } from '../data';
import { Options } from '../programs/options';

/**
 * Reads a subcommand's arguments. `syntax` lists its options, as in `-f|--force -m|--message=`, where `=` takes a value.
 * Each is then known by its last spelling. As in git, `--forc` is `--force`, and `--no-force` takes it back.
 */
export function readOptions(args: readonly Data[], syntax: string): { options: Options; unlisted: string[] } {
  const { names, valued } = tablesOf(syntax);
  const completed = (name: string) => {
    if (names.has(name) || !/^--./.test(name)) return name;
    const candidates = [...names.keys()].filter((known) => known.startsWith(name));
    return (candidates.length === 1 && candidates[0]) || name;
  };
  const abbreviated = args.map(({ text }) => text).filter((text) => valued.includes(completed(text)));
  const options = new Options(args, { valued: [...valued, ...abbreviated].join(' ') });

  const unlisted: string[] = [];
  let given: Options['given'] = [];
  for (const option of options.given) {
    const name = names.get(completed(option.name));
    const negated = names.get(option.name.replace(/^--no-/, '--'));
    if (option.name.startsWith('--no-')) given = given.filter((earlier) => earlier.name !== negated);
    if (!name && !negated) unlisted.push(option.name);
    given.push({ ...option, name: name ?? option.name });
  }
  options.given.splice(0, options.given.length, ...given);
  return { options, unlisted };
}

/** The name of each spelling, and the spellings that take a value. */
const tablesOf = memoized(
  (syntax) => {
    const groups = syntax.trim().split(/\s+/);
    const spellingsOf = (group: string) => group.replace(/=$/, '').split('|');
    const names = new Map(
      groups.map(spellingsOf).flatMap((all) => all.map((one) => [one, all.at(-1) ?? one] as const)),
    );
    return { names, valued: groups.filter((group) => group.endsWith('=')).flatMap(spellingsOf) };
  },
  { most: 200, longest: Infinity },
);
