import path from 'node:path';
import picomatch from 'picomatch';
import { isToolOutput } from '../../../catalog/caches';
import type { Origin } from '../../../model/origin';
import { type Data, linesIn, literal, originsOf, unresolved, withoutSecrets } from '../../data';
import type { Content } from '../../disk/entry';
import { ENVIRONMENT_LISTING, WHOLE_ENVIRONMENT } from '../../shell/environment';
import { gnuOptions, Options } from '../options';
import type { Program, ProgramCall, ProgramResult, ProgramTable } from '../program';
import { expanded, onDemand, possibleLines } from './filters';
import { escaped, posixRegex } from './posix-regex';
import { type LineSearch, LONGEST_LINE, mayMatch, searchIn, secretsListed, secretsNamed } from './secret-lines';

const PATTERN = '-e --regexp';
const CONTEXT = '-A -B -C -m --after-context --before-context --context --max-count';
const LARGEST_FILTERED = 1_000_000;
const ONLY_NAMES = '-l --files-with-matches';
const NO_LINES = `${ONLY_NAMES} --files-without-match -c --count -q --quiet --silent --files`;

interface Searcher {
  valued: string;
  /** Options that pick files by a glob. */
  globs: string;
  runs?: string;
  /** It goes into folders unasked, and passes over hidden and ignored files. */
  recursive?: true;
}

const GREP: Searcher = { valued: '-d -D --exclude --exclude-dir --exclude-from --label', globs: '--include' };
const RIPGREP: Searcher = {
  valued:
    '-t -T -r -j -M -E -d --type --type-not --type-add --replace --threads --max-depth --max-columns --color --sort --pre-glob',
  globs: '-g --glob --iglob',
  runs: '--pre --hostname-bin',
  recursive: true,
};
const SILVER: Searcher = { valued: '--ignore --ignore-dir --depth', globs: '-G', runs: '--pager', recursive: true };

function searcher(spec: Searcher): Program {
  const valued = `${PATTERN} -f --file ${CONTEXT} ${spec.valued} ${spec.globs} ${spec.runs ?? ''}`.trim();
  return async (call) => {
    const { prediction } = call;
    const options = gnuOptions(call.args, { valued });
    for (const program of options.values(spec.runs ?? '')) await call.run([program, unresolved('$FILE')]);
    const patternFirst = !options.has(`${PATTERN} -f --file --files`);
    const patterns = patternFirst ? options.operands.slice(0, 1) : options.values(PATTERN);
    const recursive = spec.recursive ? !call.stdin : options.has('-r -R --recursive --dereference-recursive');
    const named = options.operands.slice(patternFirst ? 1 : 0);
    const places = named.length === 0 && recursive ? [literal('.')] : named;

    const showsLines = !options.has(NO_LINES) && !(options.has('-L') && !spec.recursive);
    const search = lineSearchOf(call, options, patterns, spec);
    const read: Origin[] = places.length === 0 ? originsOf(call.stdin) : [];
    for (const word of places)
      if (word.text === '-') read.push(...originsOf(call.stdin));
      else {
        const origins = word.origins.filter(({ names }) => !names);
        if (!word.known) read.push(...(await prediction.readWord(call.cwd, { ...word, origins })).origins);
        const files = word.known
          ? [prediction.disk.resolve(call.cwd, word.text)]
          : word.origins.flatMap(({ names }) => names ?? []);
        for (const file of files)
          read.push(...(await searchIn(prediction, file, showsLines ? search : undefined, recursive)));
      }
    for (const { text } of recursive && options.has(`${ONLY_NAMES} --files`) ? places : [])
      read.push(...(await secretsNamed(prediction, prediction.disk.resolve(call.cwd, text), search)));
    for (const word of options.values('-f --file')) read.push(...(await prediction.readWord(call.cwd, word)).origins);
    const isSafe = !showsLines || showsOnlyNames(call, options, patterns, read);
    const origins = [...(isSafe ? withoutSecrets(read) : read), ...originsOf(...call.args)];
    const output = (linesOf: typeof expanded) => {
      const matches = matcher(call, options, patterns, spec);
      if (!matches || !call.args.every((word) => word.known)) return Promise.resolve(undefined);
      return places.length === 0
        ? matchingLines(call, options, matches, linesOf)
        : matchingFiles(call, options, places, matches, spec);
    };
    const saved = () => filteredFile(call, options, places, () => matcher(call, options, patterns, spec));
    return { stdout: { ...onDemand(() => output(expanded), origins), among: () => output(possibleLines), saved } };
  };
}

/** `^[A-Z_]*` and its like, which stop at the `=` of a setting. */
const SETTING_NAME = /^\^(\[[A-Za-z\d_-]+\]|\[\^=\]|\\w)[*+]=?$/;
const PLAIN_VARIABLES = /^\^?(\w*PATH|\w*HOME|\w+_ENV|SHELL|LANG|TERM|PWD|PORT|DISPLAY)=?$/;

/** Whether a search of secret settings finds only their names, or the environment's plain variables. */
function showsOnlyNames(call: ProgramCall, options: Options, patterns: readonly Data[], read: readonly Origin[]) {
  const secrets = read.filter(({ secret }) => secret);
  if (secrets.length === 0 || options.others(`${PATTERN} -E -i -o`).length > 0) return false;
  const all = (form: RegExp) =>
    patterns.every(({ text, known }) => known && text.split(/\\?\|/).every((part) => form.test(part)));
  const isSettings = (origin: Origin) =>
    origin === WHOLE_ENVIRONMENT || /\.env\b/.test(path.basename(origin.path ?? ''));
  if (!secrets.every(isSettings)) return false;
  if (options.has('-o')) return all(SETTING_NAME) && (!call.stdin || call.stdin === ENVIRONMENT_LISTING);
  return call.stdin === ENVIRONMENT_LISTING && secrets.length === 1 && all(PLAIN_VARIABLES);
}

/** With these, what is printed is not just the lines that the patterns on the command line match. */
const OTHER_LINES = '-v --invert-match -f --file -z --null-data -U --multiline --passthru --passthrough';

function lineSearchOf(call: ProgramCall, options: Options, patterns: readonly Data[], spec: Searcher): LineSearch {
  const texts = (names: string) => options.values(names).map(({ text }) => text);
  const fixed = options.has('-F --fixed-strings') || call.name === 'fgrep';
  const how = {
    extended: fixed || options.has('-E -P --extended-regexp --perl-regexp') || !/^z?grep$/.test(call.name),
    ignoreCase: options.has('-i --ignore-case -S --smart-case') || call.name === 'ag',
  };
  const tests = patterns.map(({ text }) => mayMatch(fixed ? escaped(text) : text, how));
  const isOpenEnded = options.has(OTHER_LINES) || patterns.some(({ known, origins }) => !known && origins.length > 0);
  const around = [
    ...texts('-A -B -C --after-context --before-context --context'),
    ...call.args.flatMap(({ text }) => /^-[a-zA-Z]*?(\d+)$/.exec(text)?.[1] ?? []),
  ];
  const unrestricted = options.given.filter(({ name }) => name === '-u' || name === '--unrestricted').length;
  return {
    matches: (line) => isOpenEnded || tests.some((test) => test(line)),
    unpacks: call.name === 'zgrep' || (spec.recursive && options.has('-z --search-zip')),
    context: Math.max(0, ...around.map((lines) => Number(lines) || 0)),
    globs: [
      ...texts(spec.globs),
      ...texts(spec.recursive ? '-t --type' : '').map((type) => (type === 'yaml' ? '*.y{a,}ml' : `*.${type}`)),
      ...texts('--exclude --exclude-dir --ignore --ignore-dir').map((glob) => `!${glob}`),
    ],
    skipsHidden:
      spec === RIPGREP
        ? !options.has('--hidden -.') && unrestricted < 2
        : spec === SILVER && call.name === 'ag' && !options.has('--hidden -u'),
    skipsIgnored:
      spec.recursive === true &&
      call.name !== 'ack' &&
      unrestricted === 0 &&
      !options.has('--no-ignore --no-ignore-vcs -U'),
  };
}

function matcher(call: ProgramCall, options: Options, patterns: readonly Data[], spec: Searcher) {
  const understood = `${PATTERN} ${ONLY_NAMES} ${spec.globs} -r -R --recursive -E -F -i -v -I -s -Z -0 --null --exclude --exclude-dir`;
  // Leaving these out only finds more.
  const narrowing = options.has('-v') ? '' : '-w -x -t --type -T --type-not';
  if (options.others(`${understood} ${narrowing}`).length > 0) return undefined;
  const extended = options.has('-E') || call.name !== 'grep';
  const fixed = options.has('-F') || call.name === 'fgrep';
  const regexes = patterns.map(({ text }) =>
    posixRegex(fixed ? escaped(text) : text, fixed || extended, options.has('-i') ? 'i' : ''),
  );
  if (regexes.includes(undefined)) return undefined;
  call.prediction.inexact(`Writ only estimates what ${call.name} finds`);
  return (line: string) =>
    regexes.some((regex) => regex?.test(line.slice(0, LONGEST_LINE).replace(/\n$/, ''))) !== options.has('-v');
}

async function matchingLines(
  call: ProgramCall,
  options: Options,
  matches: (line: string) => boolean,
  linesOf: typeof expanded,
) {
  const text = call.stdin && !options.has(ONLY_NAMES) ? await linesOf(call.stdin) : undefined;
  return text && linesIn(text).filter(matches).join('');
}

/** What is left of a file, for `grep -v x a > b && mv b a`, which is an edit of it. */
async function filteredFile(
  { prediction: { disk }, cwd, args }: ProgramCall,
  options: Options,
  [place, other]: readonly Data[],
  matching: () => ((line: string) => boolean) | undefined,
): Promise<Content | undefined> {
  const entry = place && !other ? disk.entry(disk.resolve(cwd, place.text)) : undefined;
  const isPlain = args.every((word) => word.known) && options.others(`${PATTERN} -E -F -i -v`).length === 0;
  if (entry?.type !== 'file' || !isPlain) return undefined;
  const [bytes, matches] = [await disk.load(entry.content), matching()];
  const lines = bytes && bytes.length <= LARGEST_FILTERED && linesIn(Buffer.from(bytes).toString());
  if (!matches || !lines || lines.some((line) => line.length > LONGEST_LINE)) return undefined;
  return { from: 'bytes', bytes: Buffer.from(lines.filter(matches).join('')), keeps: entry.content };
}

/** The files that `grep -l` would list, for `xargs sed -i` and its like. */
async function matchingFiles(
  call: ProgramCall,
  options: Options,
  places: readonly Data[],
  matches: (line: string) => boolean,
  spec: Searcher,
) {
  if (!options.has(ONLY_NAMES)) return undefined;
  const { disk } = call.prediction;
  const globs = (names: string) =>
    options
      .values(names)
      .map(({ text }) => text)
      .filter(Boolean);
  const anyOf = (patterns: string[]) => picomatch(patterns, { dot: true, basename: true });
  const picked = globs(spec.globs).filter((glob) => !glob.startsWith('!'));
  const included = picked.length > 0 ? anyOf(picked) : () => true;
  const excluded = anyOf(globs('--exclude --exclude-dir'));
  const skipped = (file: string) =>
    excluded(file) || (!!spec.recursive && (path.basename(file).startsWith('.') || isToolOutput(path.basename(file))));
  const found: string[] = [];
  for (const { text } of places) {
    const top = disk.resolve(call.cwd, text);
    const files = disk.filesBelow(top, (folder) => folder !== top && skipped(folder));
    if (!files) return undefined;
    for (const file of files.filter((each) => each === top || (included(path.relative(top, each)) && !skipped(each))))
      if (linesIn((await disk.readText(file)) ?? '').some(matches))
        found.push(file === top ? text : `${text.replace(/\/$/, '')}/${path.relative(top, file)}`);
  }
  return found.map((file) => file + (options.has('-Z -0 --null') ? '\0' : '\n')).join('');
}

export const SEARCH_PROGRAMS: ProgramTable = {
  grep: searcher(GREP),
  egrep: searcher(GREP),
  fgrep: searcher(GREP),
  zgrep: searcher(GREP),
  rg: searcher(RIPGREP),
  ag: searcher(SILVER),
  ack: searcher(SILVER),
  fd,
  fdfind: fd,
};

const VALUED = '-e --extension -t --type';
const MOST_FILES = 500;

/** `fd` only lists, unless it is told to run something. */
async function fd(call: ProgramCall): Promise<ProgramResult> {
  const at = call.args.findIndex((word) => /^(-[xX]|--exec(-batch)?)$/.test(word.text));
  const own = at < 0 ? call.args : call.args.slice(0, at);
  const names = () => filesFound(call, own);
  const secrets = await secretsFound(call, own);
  const lines = async () =>
    names()
      ?.map((name) => `${name}\n`)
      .join('');
  if (at < 0) return { stdout: onDemand(lines, [...originsOf(...call.args), ...secrets]) };
  const words = call.args.slice(at + 1).filter((word) => word.text !== ';');
  const isPlaceholder = (word: Data) => /\{[/.]*\}/.test(word.text);
  const template = words.some(isPlaceholder) ? words : [...words, literal('{}')];
  const found = template.every((word) => word.text === '{}' || !isPlaceholder(word)) ? names() : undefined;
  const files = found?.map((name) => literal(name)) ?? [unresolved('$(fd)', secrets)];
  const outputs: (Data | undefined)[] = [];
  await call.prediction.maybe(async () => {
    for (const file of files)
      outputs.push((await call.run(template.map((word) => (isPlaceholder(word) ? file : word)))).stdout);
  });
  return { stdout: unresolved('', originsOf(...outputs)) };
}

/** Of fd's options, only those that name files narrow this. */
async function secretsFound({ prediction, cwd }: ProgramCall, args: readonly Data[]): Promise<Origin[]> {
  const valued = `${VALUED} -d --max-depth --min-depth -E --exclude -S --size -c --color -j --changed-within --changed-before`;
  const options = new Options(args, { valued });
  const [pattern = literal(''), ...places] = options.operands;
  const endings = options.values('-e --extension').map(({ text }) => text.toLowerCase());
  const isExcluded = picomatch(
    options.values('-E --exclude').flatMap(({ text }) => text || []),
    { dot: true },
  );
  const matches = (name: string) => {
    if (!pattern.known || !pattern.text || options.has('-p --full-path')) return true;
    if (options.has('-g --glob')) return picomatch.isMatch(name, pattern.text, { dot: true, nocase: true });
    return mayMatch(options.has('-F --fixed-strings') ? escaped(pattern.text) : pattern.text, { ignoreCase: true })(
      name,
    );
  };
  const origins: Origin[] = [];
  for (const { text } of places.length > 0 ? places : [literal('.')]) {
    const top = prediction.disk.resolve(cwd, text);
    const lists = (file: string) => {
      const [parts, name] = [path.relative(top, file).split(path.sep), path.basename(file)];
      const isHidden = !options.has('-H --hidden -u --unrestricted') && parts.some((part) => part.startsWith('.'));
      const hasEnding = endings.length === 0 || endings.some((ending) => name.toLowerCase().endsWith(ending));
      return !isHidden && hasEnding && !parts.some((part) => isExcluded(part)) && matches(name);
    };
    origins.push(...(await secretsListed(prediction, top, lists)));
  }
  return origins;
}

/** For a search that is plainly for files. Writ reads no ignore file here, which only finds more. */
function filesFound({ prediction, cwd }: ProgramCall, args: readonly Data[]): string[] | undefined {
  const options = new Options(args, { valued: VALUED });
  const endings = options.values('-e --extension').map(({ text }) => `.${text.replace(/^\./, '')}`.toLowerCase());
  const types = options.values('-t --type');
  const isPlain = options.others(VALUED).length === 0 && args.every((word) => word.known);
  const onlyFiles = endings.length + types.length > 0 && types.every(({ text }) => /^f(ile)?$/.test(text));
  const [pattern = '.', ...places] = options.operands.map(({ text }) => text);
  const regex = posixRegex(pattern, true, 'i');
  if (!isPlain || !onlyFiles || !regex) return undefined;
  prediction.inexact('Writ only estimates what fd finds');
  const isSkipped = (file: string) => path.basename(file).startsWith('.') || isToolOutput(path.basename(file));
  const found: string[] = [];
  for (const place of places.length > 0 ? places : ['.']) {
    const top = prediction.disk.resolve(cwd, place);
    const files = prediction.disk.filesBelow(top, (folder) => folder !== top && isSkipped(folder));
    if (!files) return undefined;
    for (const file of files) {
      const name = path.basename(file);
      const hasEnding = endings.length === 0 || endings.some((ending) => name.toLowerCase().endsWith(ending));
      if (hasEnding && !isSkipped(file) && regex.test(name)) found.push(path.join(place, path.relative(top, file)));
    }
  }
  return found.length <= MOST_FILES ? found : undefined;
}
