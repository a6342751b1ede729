import path from 'node:path';
import { isToolOutput } from '../../../catalog/caches';
import type { Origin } from '../../../model/origin';
import { excerpt } from '../../../model/text';
import { giveWay } from '../../../model/turns';
import { type Data, literal, originsOf, unresolved } from '../../data';
import type { PredictedDisk } from '../../disk/predicted-disk';
import { slashed } from '../../paths/spelling';
import type { Program, ProgramCall } from '../program';
import { onDemand } from './filters';
import { writeTo } from './io';
import { escaped } from './posix-regex';
import { secretsListed } from './secret-lines';

const MOST_VISITED = 30_000;
/** A command that is run for more files than this is followed once, for an unresolved path. */
const MOST_RUNS = 500;

/** An action on one file. It is not `sure` where a test before it could not be worked out. */
interface Hit {
  action: Primary;
  file: string;
  spelled: string;
  sure: boolean;
}

interface Search {
  call: ProgramCall;
  starts: readonly Data[];
  expression: Expression;
  primaries: readonly Primary[];
}

export const find: Program = async (call) => {
  const { prediction } = call;
  const args = call.args.filter((word, index) => index > 1 || !/^-[HLPEXsx]$/.test(word.text));
  const end = args.findIndex((word) => /^(-.|[(!]$)/.test(word.text));
  const named = end < 0 ? args : args.slice(0, end);
  const parsed = parseFind(end < 0 ? [] : args.slice(end));
  const origins = originsOf(...call.args);
  if (!parsed) {
    const mayAct = args.some(({ known, text }) => !known || text === '-delete' || RUNS.test(text) || WRITES.test(text));
    if (mayAct) prediction.unknown('run find with an expression that Writ cannot read');
    return { stdout: unresolved('', origins) };
  }
  const search = { call, starts: named.length > 0 ? named : [literal('.')], ...parsed };
  const actions = parsed.primaries.filter(({ name }) => name === '-delete' || RUNS.test(name));
  for (const {
    name,
    args: [file],
  } of parsed.primaries)
    if (file && WRITES.test(name)) await writeTo(call, file, unresolved('', origins));
  if (actions.length === 0)
    return { stdout: onDemand(() => listing(search), [...origins, ...(await secretsMet(search))]) };

  if (args.length < call.args.length) prediction.inexact('find may follow links');
  const hits = await walk(search);
  const outputs: (Data | undefined)[] = [];
  for (const action of actions)
    outputs.push(
      ...(await act(
        search,
        action,
        hits?.filter((hit) => hit.action === action),
      )),
    );
  if (actions.length > 1) prediction.inexact("Writ does not follow the order of find's actions");
  return { stdout: unresolved('', [...origins, ...originsOf(...outputs)]) };
};

/** With no action of its own, find prints what it matches. */
function printing(search: Search): Search {
  const print: Primary = { type: 'primary', name: '-print', args: [] };
  const acts = search.primaries.some(({ name }) => /^-print0?$/.test(name) || RUNS.test(name));
  return acts ? search : { ...search, expression: { type: 'and', left: search.expression, right: print } };
}

/** Tries the search on each secret file by itself, which also works in a tree that is too large to walk. */
async function secretsMet(search: Search): Promise<Origin[]> {
  const { prediction, cwd } = search.call;
  const origins: Origin[] = [];
  for (const { text } of search.starts.filter(({ known }) => known)) {
    const top = prediction.disk.resolve(cwd, text);
    const meets = async (file: string) => {
      const starts = [literal(`${text.replace(/\/$/, '')}/${slashed(path.relative(top, file))}`)];
      return (await walk({ ...printing(search), starts, primaries: [] }))?.length !== 0;
    };
    origins.push(...(await secretsListed(prediction, top, meets)));
  }
  return origins;
}

async function listing(search: Search): Promise<string | undefined> {
  if (search.primaries.some(({ name }) => /^-(printf|ls|quit)$/.test(name) || WRITES.test(name))) return undefined;
  const hits = await walk(printing(search));
  if (hits?.some((hit) => !hit.sure)) search.call.prediction.inexact('find may list fewer files');
  return hits?.map(({ action, spelled }) => spelled + (action.name === '-print0' ? '\0' : '\n')).join('');
}

/** Every action that the search may take, in order. Nothing where the tree is not known, or too large. */
async function walk({ call, starts, expression, primaries }: Search): Promise<Hit[] | undefined> {
  const { disk } = call.prediction;
  const limit = (name: string) =>
    Number(primaries.findLast((primary) => primary.name === name)?.args[0]?.text ?? Number.NaN);
  const [least, most] = [limit('-mindepth'), limit('-maxdepth')];
  const deletes = primaries.some(({ name }) => name === '-delete');
  const depthFirst = deletes || primaries.some(({ name }) => name === '-depth');
  const hits: Hit[] = [];
  let visited = 0;

  async function visit(file: string, spelled: string, depth: number): Promise<void> {
    await giveWay();
    let pruned = false;
    const evaluate = async (part: Expression, sure: boolean): Promise<boolean | undefined> => {
      if (part.type === 'not')
        return evaluate(part.operand, sure).then((value) => (value === undefined ? value : !value));
      if (part.type !== 'primary') {
        const decides = part.type === 'or';
        const left = await evaluate(part.left, sure);
        if (left === decides) return left;
        const right = await evaluate(part.right, sure && left !== undefined);
        return left === undefined && right !== decides ? undefined : right;
      }
      if (part.name === '-prune') pruned ||= sure;
      else if (/^-(print0?|delete)$/.test(part.name) || RUNS.test(part.name))
        hits.push({ action: part, file, spelled, sure });
      else return passes(part, file, spelled, disk);
      if (!sure && part.name === '-prune') call.prediction.inexact('find may pass over some folders');
      return RUNS.test(part.name) && !part.batched ? undefined : true;
    };
    const test = () => (depth < least ? undefined : evaluate(expression, true));
    if (!depthFirst) await test();
    if (!pruned && !(depth >= most) && visited < MOST_VISITED && disk.entry(file)?.type === 'directory')
      for (const name of disk.list(file))
        if (visited++ < MOST_VISITED)
          await visit(path.join(file, name), `${spelled.replace(/\/$/, '')}/${name}`, depth + 1);
    if (depthFirst) await test();
  }

  for (const start of starts) {
    if (!start.known) return undefined;
    const top = disk.resolve(call.cwd, start.text, false);
    if (disk.entry(top)) await visit(top, start.text, 0);
  }
  return visited < MOST_VISITED ? hits : undefined;
}

async function act(search: Search, action: Primary, hits: readonly Hit[] | undefined): Promise<(Data | undefined)[]> {
  const { call } = search;
  const { prediction } = call;
  const whenHit = <Result>(sure: boolean, step: () => Promise<Result>) => (sure ? step() : prediction.maybe(step));
  if (action.name === '-delete') {
    if (!hits) deleteUnlisted(search);
    await whenHit(hits?.every((hit) => hit.sure) ?? true, async () => {
      const { disk } = prediction;
      for (const { file, spelled } of hits ?? []) {
        if (spelled !== '.' && (disk.entry(file)?.type !== 'directory' || disk.list(file).length === 0))
          disk.remove(file);
        await giveWay();
      }
    });
    return [];
  }
  const run = (paths: readonly Data[], cwd = call.cwd) => {
    const words = action.args.flatMap((word) =>
      word.text.includes('{}')
        ? paths.map((each) => ({
            ...word,
            text: word.text.replaceAll('{}', () => each.text),
            known: word.known && each.known,
            origins: originsOf(word, each),
          }))
        : word,
    );
    return call.run(words, { cwd });
  };
  if (!hits || (hits.length > MOST_RUNS && !action.batched)) {
    const anyHit = unresolved('$(find)', await secretsMet(search));
    return [(await prediction.maybe(() => run([anyHit]))).stdout];
  }
  const sure = hits.every((hit) => hit.sure) && !action.name.startsWith('-ok');
  const before = prediction.disk.touched().length;
  const outputs = await whenHit(sure, async () => {
    if (action.batched && action.name === '-exec')
      return hits.length > 0 ? [await run(hits.map((hit) => literal(hit.spelled)))] : [];
    const outcomes = [];
    for (const { file, spelled } of hits)
      outcomes.push(
        await (action.name.endsWith('dir')
          ? run([literal(`./${path.basename(file)}`)], path.dirname(file))
          : run([literal(spelled)])),
      );
    return outcomes;
  });
  const inAnyOrder = hits.length < 2 || /^(rm|chmod|sed|touch)$/.test(action.args[0]?.text ?? '');
  if (!inAnyOrder && prediction.disk.touched().length !== before)
    prediction.inexact('find meets files in no set order');
  return outputs.map((outcome) => outcome.stdout);
}

/** In a tree that cannot be listed, `-delete` is judged only where it takes everything, or where nothing can be lost. */
function deleteUnlisted({ call, starts, primaries }: Search): void {
  const { prediction } = call;
  const takesAll = primaries.every(({ name }) => /^-(delete|type|mindepth|depth|xdev|print)$/.test(name));
  prediction.inexact('find deletes in more files than Writ lists');
  for (const start of starts) {
    const top = prediction.locate(call.cwd, start, 'delete');
    if (top && takesAll) prediction.disk.remove(top);
    else if (top && prediction.zone(top) !== 'scratch' && !isToolOutput(prediction.shown(top)))
      prediction.unknown(
        `delete what find matches in ${excerpt(prediction.shown(top))}, which holds too many files to check`,
      );
  }
}

export type Expression =
  { type: 'and' | 'or'; left: Expression; right: Expression } | { type: 'not'; operand: Expression } | Primary;

/** A test or an action, with its arguments. `batched` is `-exec ... +`. */
export interface Primary {
  type: 'primary';
  name: string;
  args: Data[];
  batched?: boolean;
}

const RUNS = /^-(exec|execdir|ok|okdir)$/;
const WRITES = /^-(fprint0?|fprintf|fls)$/;
const NO_ARGUMENT = `-print -print0 -delete -prune -quit -ls -true -false -empty -depth -xdev -mount -follow -daystart
  -readable -writable -executable -nouser -nogroup -noleaf -ignore_readdir_race`.split(/\s+/);

/** The expression that follows find's starting points. Nothing if it is not well formed. */
function parseFind(words: readonly Data[]): { expression: Expression; primaries: Primary[] } | undefined {
  const rest = [...words];
  const primaries: Primary[] = [];
  const skip = (...names: string[]) => names.includes(rest[0]?.text ?? '') && rest.shift();

  function either(): Expression | undefined {
    const left = both();
    if (!left || !skip('-o', '-or')) return left;
    const right = either();
    return right && { type: 'or', left, right };
  }
  function both(): Expression | undefined {
    const left = single();
    if (!left || [undefined, ')', '-o', '-or'].includes(rest[0]?.text)) return left;
    skip('-a', '-and');
    const right = both();
    return right && { type: 'and', left, right };
  }
  function single(): Expression | undefined {
    if (skip('!', '-not')) {
      const operand = single();
      return operand && { type: 'not', operand };
    }
    if (skip('(')) {
      const inner = either();
      return skip(')') ? inner : undefined;
    }
    const word = rest.shift();
    if (!word?.known || !word.text.startsWith('-')) return undefined;
    const primary: Primary = { type: 'primary', name: word.text, args: [] };
    if (RUNS.test(word.text)) {
      const end = rest.findIndex(({ text }, index) => text === ';' || (text === '+' && rest[index - 1]?.text === '{}'));
      if (end < 1) return undefined;
      primary.args = rest.splice(0, end);
      primary.batched = rest.shift()?.text === '+';
    } else if (!NO_ARGUMENT.includes(word.text)) primary.args = rest.splice(0, word.text === '-fprintf' ? 2 : 1);
    primaries.push(primary);
    return primary;
  }

  const expression = rest.length === 0 ? ({ type: 'primary', name: '-true', args: [] } satisfies Primary) : either();
  return expression && rest.length === 0 ? { expression, primaries } : undefined;
}

/** Whether a file passes a test. Nothing for the tests that Writ does not follow, such as those of age and size. */
export async function passes({ name, args: [word] }: Primary, file: string, spelled: string, disk: PredictedDisk) {
  const entry = disk.entry(file);
  if (/^-(true|depth|maxdepth|mindepth|xdev|mount|noleaf|daystart)$/.test(name)) return true;
  if (name === '-false') return false;
  if (name === '-empty')
    return entry?.type === 'directory'
      ? disk.list(file).length === 0
      : entry?.type === 'file' && (await disk.read(file))?.length === 0;
  if (!word?.known) return undefined;
  if (name === '-type' && /^[fdl]$/.test(word.text))
    return entry?.type === { f: 'file', d: 'directory', l: 'symlink' }[word.text];
  const subject = /^-i?name$/.test(name)
    ? path.basename(spelled)
    : /^-i?(path|wholename)$/.test(name)
      ? spelled
      : undefined;
  return subject === undefined ? undefined : wildcard(word.text, name.startsWith('-i'))?.test(subject);
}

/** In find's patterns, `*` also matches a slash and a leading dot. */
function wildcard(pattern: string, ignoreCase: boolean): RegExp | undefined {
  if (/\\|\[(?![!^]?[\w.-]+\])/.test(pattern) || pattern.split('*').length > 5) return undefined;
  const source = pattern.replace(/\[[^\]]*\]|./gs, (part) =>
    part === '*' ? '.*' : part === '?' ? '.' : part.length > 1 ? part.replace('[!', '[^') : escaped(part),
  );
  return new RegExp(`^${source}$`, ignoreCase ? 'si' : 's');
}
