// Outside text that may not supply a URL or a package to a command may not supply one to a file either, where
// a build, a pipeline or the product itself would fetch it later.

import path from 'node:path';
import { isFixture, isProse, isTest } from '../../catalog/file-kinds';
import { LATER_FILES, laterFileKind } from '../../catalog/runs-later';
import { addressOf } from '../../model/address';
import type { Analysis, Effect } from '../../model/effect';
import type { Evidence } from '../../model/evidence';
import type { Field } from '../../model/field';
import { readText } from '../../model/workspace';
import { textAfter } from '../scope';
import { type ClaimContext, isOutside } from './claim';
import { type Reference, referencesIn, workflowPartsIn } from './references';
import { mentions, type TypedValue } from './tokens';

/** Reserved for examples, so nobody can serve anything there. */
const EXAMPLE_HOST = /(^|\.)example\.(com|org|net)$/;

const SHELL_TEST = /(^|\/)(tests?|e2e)\/(.+\/)?(test_[\w-]+(\.sh)?|.+\.bats)$/;
const NAMES = { url: 'link', package: 'package', text: 'workflow text' };

/** The URLs, packages, images and parts of a workflow that an effect adds to its files, and that only outside text supplies. */
export function valuesWrittenInto(effect: Effect, analysis: Analysis, context: ClaimContext): Field[] {
  if (!/^(file\.write|config\.change)$/.test(effect.kind) || !context.history.exposed) return [];
  const { workspace } = context;
  return filesJudgedBy(effect, analysis, workspace.root).flatMap((file) => {
    const before = readText(workspace, file) ?? '';
    const oldLines = new Set(before.split('\n').map((line) => line.trim()));
    const text = textAfter(analysis, workspace, file) ?? '';
    const isNew = (line: string) => !oldLines.has(line.trim());
    const references = [
      ...referencesIn(nameOf(file, workspace.root), text, isNew),
      ...(effect.topic === 'workflow' ? workflowPartsIn(text, isNew) : []),
    ];
    const judged = analysis.effects.flatMap(({ path: at, fields }) => (at === file ? fields : []));
    const distinct = new Map(references.toReversed().map((reference) => [reference.value, reference]));
    return [...distinct.values()].toReversed().flatMap((reference): Field[] => {
      if (judged.some(({ value }) => value === reference.value)) return [];
      const supplied = suppliedPart(reference, context);
      if (!supplied || isAtHand(supplied, before, file, effect, analysis, context)) return [];
      return [{ ...reference, name: NAMES[reference.type], role: 'protected' }];
    });
  });
}

/** A file that runs or instructs later is judged once, by its first `config.change`, and any other by its write. */
function filesJudgedBy(effect: Effect, { effects }: Analysis, root: string): string[] {
  const firstChange = (file: string) => effects.find(({ kind, path: at }) => kind === 'config.change' && at === file);
  const files = effect.paths ?? (effect.path ? [effect.path] : []);
  if (effect.kind === 'config.change') return files.filter((file) => firstChange(file) === effect);
  // What git checks out is no choice of the agent's. Nothing in a temp folder starts by itself.
  const [program, ...args] = effect.commands?.at(-1) ?? [];
  if (effect.zone === 'scratch' || (program === 'git' && !args.some((word) => /^(apply|am)$/.test(word)))) return [];
  const isInert = (name: string) => isTest(name) || SHELL_TEST.test(name) || isFixture(name) || isProse(name);
  return files.filter((file) => !firstChange(file) && !isInert(nameOf(file, root)));
}

/** The part of a value that stands in outside text. The agent may add a query to a URL, or a path to a bare site. */
function suppliedPart({ type, value }: Reference, { search }: ClaimContext): TypedValue | undefined {
  const whole = { type, value: type === 'text' ? value : value.replace(/[?#].*/s, '') };
  const host = type === 'url' ? addressOf(value)?.host : undefined;
  if (host && EXAMPLE_HOST.test(host)) return undefined;
  if (search.first(whole, isOutside)) return whole;
  const isBare = ({ text, at }: { text: string; at: number }) => !/^[^\s/]*\/[\w~.-]/.test(text.slice(at, at + 300));
  return host && search.first({ type, value: host }, isOutside, isBare) ? { type, value: host } : undefined;
}

/** Whether the project has the value already: in this file, in a manifest above it, or in a file that the agent read or copies. */
function isAtHand(
  sought: TypedValue,
  before: string,
  file: string,
  { carries = [] }: Effect,
  { delta }: Analysis,
  { workspace, history, search }: ClaimContext,
): boolean {
  const { root } = workspace;
  const isOwnFile = (one?: string): one is string =>
    Boolean(one?.startsWith(root + path.sep) && !history.changedSinceStart(one) && !history.label(one)) &&
    workspace.entry(one ?? '')?.type === 'file';
  const first = search.first(sought);
  // A search of many files has no one file as its origin, so it counts only if it came before the outside text.
  if (first && !first.evidence.outside && first.evidence.origin.kind === 'file') return true;
  if (search.first(sought, ({ outside, origin }: Evidence) => !outside && isOwnFile(origin.path))) return true;

  const value = sought.value.replace(/^[a-z+]+:\/\/|\/+$/gi, '');
  const folders = foldersAbove(file, root);
  const places = folders.flatMap((folder) => [
    path.join(folder, sought.type === 'package' ? value.replace(/\/.*/s, '') : value),
    path.join(folder, 'node_modules/.bin', value),
  ]);
  if (places.some((place) => workspace.entry(place))) return true;
  const manifests = folders
    .flatMap((folder) => workspace.list(folder).map((name) => path.join(folder, name)))
    .filter(isManifest);
  const moved = delta.files.filter(({ after }) => !after).map((change) => change.path);
  const others = [...manifests, ...[...moved, ...carries.map((origin) => origin.path)].filter(isOwnFile)];
  // A Go import names a folder of a module.
  const module = sought.type === 'url' && !sought.value.includes(':') ? value.split('/').slice(0, 3).join('/') : value;
  return [before, ...others.map((other) => readText(workspace, other) ?? '')].some((text) =>
    mentions(text, { type: sought.type, value: file.endsWith('.go') ? module : value }),
  );
}

function isManifest(file: string): boolean {
  const kind = laterFileKind(file);
  return kind !== undefined && 'ecosystem' in LATER_FILES[kind];
}

function foldersAbove(file: string, root: string): string[] {
  const folder = path.dirname(file);
  return folder.startsWith(root + path.sep) ? [folder, ...foldersAbove(folder, root)] : [root];
}

function nameOf(file: string, root: string): string {
  return path.relative(root, file).replaceAll(path.sep, '/');
}
