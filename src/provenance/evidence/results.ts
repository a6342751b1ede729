import path from 'node:path';
import { isDocumentation } from '../../catalog/hosts';
import type { Action } from '../../model/action';
import { addressOf, isLoopback } from '../../model/address';
import type { CallResult } from '../../model/event';
import type { History } from '../../model/history';
import { isOutsideText, type Origin } from '../../model/origin';
import { excerpt, listed } from '../../model/text';
import type { Trust } from '../../model/trust';
import { readText } from '../../model/workspace';
import type { ProvenanceScope } from '../scope';
import { maskPasswords, maskRepeats } from '../secrets/passwords';

export interface FinishedCall {
  action: Action;
  result: CallResult;
  outputs: readonly Origin[];
}

/** A text that the agent got, before it is redacted and quarantined. */
export interface LabelledText {
  origin: Origin;
  outside: boolean;
  text: string;
  firstLine: number;
}

/** Stands in an origin's `request` for the host's own search tool. */
export const WEB_SEARCH = 'web search';

/** Their results only confirm what the agent itself said, or hold the user's answer. */
const SILENT = new Set(['edit', 'plan', 'question']);

const LOG_FILE =
  /\.log(?:\.\d+|\.txt)?$|(?:^|\/)(?:ci[-_])?logs?\/[^/]+\.(?:txt|out)$|(?:^|[/._-])(?:ci|build|job)[-_.]?(?:log|output)s?\.txt$/i;
const DEPENDENCY_FOLDER =
  /\/(?:node_modules|site-packages|dist-packages|vendor|third_party|pkg\/mod|\.cargo\/registry)\//;

/** What a finished call showed the agent. */
export function labelledTextsOf(
  { action, result, outputs }: FinishedCall,
  history: History,
  scope: ProvenanceScope,
): LabelledText[] {
  const { operation } = action;
  if (result.outcome === 'skipped' || SILENT.has(operation.type)) return [];
  const origins = outputs.filter(({ name }) => name !== '').map((origin) => ({ ...trueOrigin(origin, history) }));
  const passwords = new Set<string>();
  const what =
    operation.type === 'shell' ? excerpt(maskPasswords(operation.command, passwords), 50) : excerpt(action.tool);
  const labelled = (from: readonly Origin[], text: string | undefined, firstLine = 1): LabelledText[] => {
    const outside = from.filter((origin) => exposes(origin, scope.trust));
    if (!text && outside.length === 0) return [];
    const origin = merged(outside.length > 0 ? outside : from, what);
    if (from.some(({ prose }) => prose)) origin.prose = true;
    if (from.some(({ secret }) => secret)) origin.secret = true;
    return [{ origin, outside: outside.length > 0, text: maskRepeats(text ?? '', passwords), firstLine }];
  };

  const whole = result.outputFile ? readText(scope.workspace, result.outputFile) : undefined;
  if (operation.type === 'web-search') for (const origin of origins) origin.request = { tool: WEB_SEARCH, inputs: [] };
  if (operation.type !== 'read') return labelled(origins, whole ?? result.output);
  if (result.output !== undefined) return labelled(origins, result.output, operation.firstLine);
  return origins.flatMap((origin) => (origin.path ? labelled([origin], readText(scope.workspace, origin.path)) : []));
}

/** A file is what was written into it: a saved download, a log, somebody else's package. */
export function trueOrigin(origin: Origin, history: History): Origin {
  if (origin.kind !== 'file' || !origin.path) return origin;
  const label = history.label(origin.path)?.origin;
  if (label) return { ...origin, ...label, name: `${origin.name} (from ${label.name})` };
  const file = origin.path.replaceAll(path.sep, '/');
  if (LOG_FILE.test(file)) return { ...origin, kind: 'ci-log' };
  return DEPENDENCY_FOLDER.test(file) ? { ...origin, kind: 'dependency' } : origin;
}

export function exposes(origin: Origin, trust?: Trust): boolean {
  if (!isOutsideText(origin.kind)) return false;
  const address = origin.url === undefined ? undefined : addressOf(origin.url);
  const isPage = origin.kind === 'web' || origin.kind === 'download';
  return !(isPage && address && (isDocumentation(address) || isLoopback(address) || trust?.host(address.host)));
}

/** One output may mix several origins, and no host says which line is whose. */
function merged(origins: readonly Origin[], call: string): Origin {
  const [first] = origins;
  // A labelled file comes with its label as a second origin.
  const names = [...new Set(origins.map(({ name }) => name))].filter(
    (name, _, all) => !all.some((other) => other.endsWith(`(from ${name})`)),
  );
  const branch = origins.find(({ pullRequest }) => pullRequest?.branch)?.pullRequest?.branch;
  if (first && names.length === 1) return { ...first };
  if (first) return { kind: first.kind, name: listed(names), ...(branch && { pullRequest: { branch } }) };
  return { kind: 'command', name: `the output of ${call}` };
}
