import path from 'node:path';
import picomatch from 'picomatch';
import { secretFilesBelow } from '../../../catalog/secret-values';
import type { Origin } from '../../../model/origin';
import { excerpt } from '../../../model/text';
import { type Data, decoded, literal, originsOf, unresolved, withoutSecrets } from '../../data';
import type { Content } from '../../disk/entry';
import { WHOLE_ENVIRONMENT } from '../../shell/environment';
import { traitsAfter } from '../forge/lookups';
import { gnuOptions, type OptionSyntax, type Options } from '../options';
import type { Program, ProgramCall, ProgramTable } from '../program';
import { base64, cat, type Filter, firstLines, lastLines, sortedLines } from './filters';
import { asOneInput, exitStatus, inputsOf, writeTo } from './io';

/** A program that reads the files that it is given, or its input, and prints something. */
interface Reader extends OptionSyntax {
  /** How many operands come before the files: a pattern, a query. */
  leading?: number;
  /** Options that stand in for those operands. */
  insteadOfLeading?: string;
  /** Options whose value is a further file to read, one to write the output to, or a program to run. */
  reads?: string;
  writes?: string;
  runs?: string;
  /** The second operand, if there is one, is written. */
  writesSecond?: true;
  /** Options that make it rewrite its files. */
  inPlace?: string;
  /** Whether the output is only about the input (a count, a checksum), and so shows no secret. */
  summarises?: true | ((options: Options) => boolean);
  filter?: Filter;
  /** Given folders, it shows how their files differ. */
  compares?: true;
}

const SUMMARY: Reader = { summarises: true };
const DIFF: Reader = {
  valued: '-U -C -x --exclude -I -W -L --label -F',
  reads: '--from-file --to-file',
  summarises: (options) => options.has('-q --brief'),
  compares: true,
};
const PLAIN = 'tac rev strings more zcat bzcat xzcat zstdcat colrm tsort expand unexpand col hd zless';
const SUMMARIES =
  'wc md5sum sha1sum sha224sum sha256sum sha384sum sha512sum b2sum cksum sum md5 shasum file cloc tokei scc diffstat pdfinfo';

const READERS: Record<string, Reader> = {
  ...Object.fromEntries(PLAIN.split(' ').map((name) => [name, {}])),
  ...Object.fromEntries(SUMMARIES.split(' ').map((name) => [name, SUMMARY])),
  cat: { filter: cat },
  head: { valued: '-n --lines -c --bytes', filter: firstLines },
  tail: { valued: '-n --lines -c --bytes -s --pid', filter: lastLines },
  sort: {
    valued: '-k --key -t --field-separator -S -T',
    writes: '-o --output',
    runs: '--compress-program',
    filter: sortedLines,
  },
  uniq: { valued: '-f -s -w', writesSecond: true },
  shuf: { valued: '-n -i', writes: '-o --output' },
  cut: {
    valued: '-d --delimiter -f --fields -c --characters -b --bytes',
    // The names of the settings, without their values.
    summarises: (options) =>
      options.given.length === 2 && options.value('-d')?.text === '=' && options.value('-f')?.text === '1',
  },
  tr: { leading: 2 },
  nl: { valued: '-b -d -f -h -i -l -n -s -v -w' },
  paste: { valued: '-d' },
  join: { valued: '-t -1 -2 -j -o -a -v -e' },
  comm: {},
  column: { valued: '-s -c -o -N' },
  fold: { valued: '-w' },
  fmt: { valued: '-w -p' },
  pr: { valued: '-h -l -w -o' },
  less: { writes: '-o -O --log-file' },
  bat: { valued: '-l --language -r --line-range --style --theme --color --paging', runs: '--pager' },
  od: { valued: '-A -t -j -N' },
  hexdump: { valued: '-n -s -e' },
  xxd: { valued: '-c -g -l -s -o', writesSecond: true },
  base32: { valued: '-w --wrap' },
  base64: { valued: '-w --wrap -b', writes: '-o --output', filter: base64 },
  iconv: { valued: '-f --from-code -t --to-code', writes: '-o --output' },
  cmp: { valued: '-i -n', summarises: (options) => !options.has('-l -b --verbose --print-bytes') },
  diff: DIFF,
  colordiff: DIFF,
  difft: DIFF,
  diff3: { runs: '--diff-program' },
  sdiff: { writes: '-o --output', runs: '--diff-program' },
  yq: { leading: 1, valued: '-o -p -I --output-format --input-format', inPlace: '-i --inplace --in-place' },
  xmllint: { valued: '--xpath --schema', writes: '-o --output' },
  sd: { leading: 2, valued: '-f --flags -n --max-replacements', inPlace: '' },
  dos2unix: { inPlace: '' },
  unix2dos: { inPlace: '' },
};

function reader(spec: Reader): Program {
  const valued = [spec.valued, spec.reads, spec.writes, spec.runs].filter(Boolean).join(' ');
  return async (call) => {
    const { prediction } = call;
    const options = gnuOptions(call.args, { flags: spec.inPlace, valued });
    for (const program of options.values(spec.runs ?? '')) await call.script(program);
    const leading = options.has(spec.insteadOfLeading ?? '') ? 0 : (spec.leading ?? 0);
    const operands = options.operands.slice(leading);
    const files = spec.writesSecond ? operands.slice(0, 1) : operands;
    const inputs = await inputsOf(call, files, { text: spec.filter !== undefined });
    const further = options.values(spec.reads ?? '');
    const all = [...inputs, ...(further.length > 0 ? await inputsOf(call, further) : []), ...call.args];
    if (spec.inPlace === '' || (spec.inPlace && options.has(spec.inPlace))) return editEach(call, files, inputs);

    if (spec.compares) all.push(unresolved('', await secretsCompared(call, [...files, ...further], options)));
    const summarises = spec.summarises === true || spec.summarises?.(options);
    const origins = summarises ? withoutSecrets(originsOf(...all)) : originsOf(...all);
    const filtered = call.args.every((word) => word.known)
      ? spec.filter?.(asOneInput(inputs), options, call)
      : undefined;
    const stdout = { ...(filtered ?? unresolved('')), origins };
    const output = options.value(spec.writes ?? '') ?? (spec.writesSecond && operands[1]);
    if (!output || output.text === '-') return { stdout, status: stdout.known ? exitStatus(call, true) : undefined };
    const file = prediction.disk.resolve(call.cwd, output.text);
    // Unlike a redirect, `sort -o a a` reads the file first.
    if (call.name === 'sort' && origins.some((origin) => origin.path === file)) prediction.edit(file);
    else await writeTo(call, output, stdout);
    return { stdout: literal('') };
  };
}

/** The secret files whose lines a comparison of folders prints: those that differ, and with `-N` those of one side. */
async function secretsCompared({ prediction, cwd, name }: ProgramCall, words: readonly Data[], options: Options) {
  const { disk, context } = prediction;
  const places = words.map(({ text }) => disk.resolve(cwd, text));
  const folders = places.filter((place) => disk.entry(place)?.type === 'directory');
  const isExcluded = picomatch(
    options.values('-x --exclude').flatMap(({ text }) => text || []),
    { dot: true },
  );
  const showsAll = name === 'difft' || options.has('-N --new-file -P --unidirectional-new-file');
  const found: Origin[] = [];
  for (const folder of folders.length > 1 ? folders : [])
    for (const file of secretFilesBelow(context.workspace, folder)) {
      const parts = path.relative(folder, file).split(path.sep);
      const isReached = parts.length === 1 || name === 'difft' || options.has('-r --recursive');
      if (!isReached || parts.some((part) => isExcluded(part))) continue;
      const sides = await Promise.all(folders.map((top) => disk.readText(path.join(top, ...parts))));
      const differs = new Set(sides).size > 1 && (showsAll || !sides.includes(undefined));
      // A folder that an earlier step fills may hold any version.
      if (differs || !prediction.settled || options.has('-y --side-by-side')) found.push(...prediction.open(file));
    }
  return found;
}

function editEach(call: ProgramCall, files: readonly Data[], inputs: readonly Data[]) {
  for (const word of files) {
    const file = call.prediction.locate(call.cwd, word, 'write');
    if (file && call.prediction.disk.entry(file)?.type === 'file') call.prediction.edit(file);
  }
  return { stdout: files.length > 0 ? literal('') : unresolved('', originsOf(...inputs)) };
}

/** `split` and `csplit` make numbered files beside a prefix. */
const split: Program = async (call) => {
  const options = gnuOptions(call.args, { valued: '-a -b -C -l -n -f --filter --prefix' });
  for (const program of options.values('--filter')) await call.script(program);
  const { origins } = asOneInput(await inputsOf(call, options.operands.slice(0, 1)));
  const prefix = (call.name === 'split' ? options.operands[1] : options.value('-f --prefix')) ?? literal('x');
  call.prediction.inexact(`${call.name} makes files whose names start with ${excerpt(prefix.text)}`);
  await writeTo(call, { ...prefix, text: `${prefix.text}aa` }, unresolved('', origins));
  return {};
};

export const READER_PROGRAMS: ProgramTable = {
  ...Object.fromEntries(Object.entries(READERS).map(([name, spec]) => [name, reader(spec)])),
  jq: jq(reader({ leading: 1, valued: '--indent -L', reads: '-f --from-file', insteadOfLeading: '-f --from-file' })),
  split,
  csplit: split,
};

const STRING = String.raw`"(?:[^"\\]|\\[^(])*"`;
const KEY = new RegExp(String.raw`\.([A-Za-z_]\w*)|\.(${STRING})|\.?\[(${STRING})\]`, 'g');
const BARE_KEY = new RegExp(String.raw`${STRING}|\b([A-Za-z_]\w*)(?=\s*:)`, 'g');
const STAGE = new RegExp(`(?:${STRING}|[^"|])+`, 'g');

/** `--arg NAME VALUE` and its like take two words. `reader` deals with the rest. */
function jq(reader: Program): Program {
  return async (call) => {
    const args: Data[] = [];
    const extra: Data[] = [];
    const variables = new Map<string, string>();
    for (const rest = [...call.args]; rest.length > 0; ) {
      const [option, name, value] = rest;
      if (option?.text === '--arg' && value) variables.set(`$${name?.text}`, value.text);
      if (/^--(slurpfile|rawfile)$/.test(option?.text ?? ''))
        extra.push(...(await inputsOf(call, rest.splice(0, 3).slice(2))));
      else if (/^--arg(json)?$/.test(option?.text ?? '')) extra.push(...rest.splice(0, 3));
      else args.push(...rest.splice(0, 1));
    }
    const reading = { ...call, args };
    const { stdout } = await reader(reading);
    const environment = args.some((word) => /^(\$ENV|env)$/.test(word.text.trim()));
    const secrets = environment ? [WHOLE_ENVIRONMENT] : [];
    const saved = call.args.every((word) => word.known) ? () => editedFile(call, args, variables) : undefined;
    const { operands, given } = gnuOptions(args, { valued: '--indent -L' });
    const isRaw = given.some(({ name }) => /^-[rj]$|^--(raw|join)-output/.test(name));
    const [filter, file] = operands;
    const picked = isRaw && given.length === 1 && filter && !file && reading.stdin?.pick?.(filter);
    const traits = filter && traitsAfter(filter, isRaw);
    const origins = originsOf(stdout, ...extra).map((origin) => (traits ? { ...origin, ...traits } : origin));
    return { stdout: picked ? { ...picked, origins } : { ...unresolved('', [...origins, ...secrets]), saved } };
  };
}

/** What `jq '.version = "2.0.0"' package.json` prints, so that the new manifest is judged by what changes. */
async function editedFile(
  { prediction, cwd }: ProgramCall,
  [filter, file, extra]: readonly Data[],
  variables: ReadonlyMap<string, string>,
): Promise<Content | undefined> {
  const { disk } = prediction;
  const entry = file && !extra ? disk.entry(disk.resolve(cwd, file.text)) : undefined;
  if (!filter || entry?.type !== 'file') return undefined;
  const document = parsed(decoded(await disk.load(entry.content)));
  const stages = filter.text.match(STAGE) ?? [];
  if (!isObject(document) || stages.join('|') !== filter.text) return undefined;
  if (!stages.every((stage) => applies(stage.trim(), document, variables))) return undefined;
  prediction.inexact('jq may spell numbers and order keys in another way');
  return { from: 'bytes', bytes: Buffer.from(`${JSON.stringify(document, null, 2)}\n`), keeps: entry.content };
}

/** Carries out `.`, `.a.b = VALUE`, `.a += {b: VALUE}` or `del(.a.b)`, and says whether the stage was one of those. */
function applies(stage: string, document: Record<string, unknown>, variables: ReadonlyMap<string, string>): boolean {
  if (stage === '.') return true;
  const [, deleted, assigned = '', adds, source = ''] = /^(?:del\((.*)\)|([^=]*?)(\+?)=(.*))$/s.exec(stage) ?? [];
  const place = (deleted ?? assigned).trim();
  const keys = [...place.matchAll(KEY)].map(
    ([, plain, dotted, bracketed]) => plain ?? parsed(dotted ?? bracketed ?? ''),
  );
  const value =
    variables.get(source.trim()) ?? parsed(source.replace(BARE_KEY, (token, key) => (key ? `"${key}"` : token)));
  if (!place.startsWith('.') || place.replace(KEY, '') !== '' || (!deleted && value === undefined)) return false;
  let holder: unknown = document;
  for (const [index, key] of keys.entries()) {
    if (!isObject(holder) || typeof key !== 'string' || key in Object.prototype) return false;
    if (deleted && !(key in holder)) break;
    if (index < keys.length - 1) holder[key] ??= {};
    else if (deleted) delete holder[key];
    else if (!adds) holder[key] = value;
    else if (isObject(value) && isObject(holder[key] ?? {})) holder[key] = { ...(holder[key] ?? {}), ...value };
    else return false;
    holder = holder[key];
  }
  return true;
}

function parsed(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

function isObject(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}
