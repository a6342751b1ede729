import path from 'node:path';
import { isDocumentation } from '../../catalog/hosts';
import { addressOf, isLoopback } from '../../model/address';
import { type Concern, hasConcern } from '../../model/concern';
import type { FileChange } from '../../model/delta';
import type { Analysis, Effect } from '../../model/effect';
import type { History } from '../../model/history';
import { excerpt, listed } from '../../model/text';
import type { Workspace } from '../../model/workspace';
import { readText, textAfter } from '../scope';
import { type Grounds, isOutside } from '../values/claim';
import { mentions } from '../values/tokens';
import { CONFIGURATION, LANGUAGES, ONLY_CHECKS_CODE, type Reach, SENDS_TO_URL } from './reach';

/** What agents did to one file since the exposure, or since a person last let it run. */
interface Written {
  /** Its text before that. */
  baseline: string;
  /** The lines that they added. What a person adds in between is not among them. */
  added: Set<string>;
  /** A change whose result Writ could not predict may have added any line. */
  unpredicted: boolean;
  /** A text of it that names no URL and reaches nothing new. That holds whatever the session reads later. */
  harmless?: string;
}

/** Outside text that may not supply a URL could have the agent write it into a test, and run that. */
export class CodeRoute {
  private readonly written = new Map<string, Written>();
  private admittedSeen = 0;

  constructor(private readonly history: History) {}

  concern(effect: Effect, analysis: Analysis, grounds: Grounds): Concern | undefined {
    const { workspace } = grounds;
    const exposure = effect.kind === 'code.run' ? this.history.evidence.find(isOutside) : undefined;
    if (!exposure) return undefined;
    this.catchUp(workspace);
    const writtenNow = new Set(analysis.delta.files.map(({ path }) => path));
    const reached = new Map<string, Reach>();
    for (const file of new Set([...this.written.keys(), ...writtenNow])) {
      const text = mayRun(effect, file, workspace) && textAfter(analysis, workspace, file);
      const written = this.written.get(file);
      if (!text || (text === written?.harmless && !writtenNow.has(file))) continue;
      const { baseline = readText(workspace, file) ?? '', added, unpredicted } = written ?? {};
      const lines =
        unpredicted || writtenNow.has(file)
          ? linesAdded(baseline, text)
          : linesOf(text).filter((line) => added?.has(line));
      const reach = newReach(file, { baseline, text, added: lines.join('\n') }, grounds);
      if (reach) reached.set(excerpt(path.relative(workspace.root, file)), reach);
      else if (written && !lines.some((line) => line.includes('://'))) written.harmless = text;
    }
    if (reached.size === 0) return undefined;
    const code = `code in ${listed([...reached.keys()])}, written after the agent read ${excerpt(exposure.origin.name)}`;
    return { type: 'suspect-code', about: `${code}, now reaches ${listed([...new Set(reached.values())])}` };
  }

  /** Notes what was written since the last call, so that no single run pays for all the edits before it. */
  catchUp(workspace: Workspace): void {
    if (this.admittedSeen === this.history.admitted.length) return;
    const exposedAt = this.history.evidence.findIndex(isOutside);
    if (exposedAt < 0) return;
    for (const { delta, manifest } of this.history.admitted.slice(this.admittedSeen)) {
      for (const change of delta.files)
        if (languageOf(change.path) && (this.history.writtenAt(change.path) ?? 0) > exposedAt) this.note(change);
      for (const allowed of manifest.effects.filter((one) => hasConcern(one, 'suspect-code') && !one.confined))
        for (const file of this.written.keys()) if (mayRun(allowed, file, workspace)) this.written.delete(file);
    }
    this.admittedSeen = this.history.admitted.length;
  }

  private note({ path: file, before, after }: FileChange): void {
    const [old, now] = [before, after].map((state) =>
      state ? (state.blob ? this.history.text(state.blob) : undefined) : '',
    );
    // A file that was too large to keep and to predict gives nothing to compare.
    if (old === undefined && now === undefined) return;
    const written = this.written.get(file) ?? { baseline: old ?? '', added: new Set(), unpredicted: false };
    for (const line of linesAdded(old ?? '', now ?? '')) written.added.add(line);
    written.harmless = undefined;
    written.unpredicted ||= now === undefined;
    this.written.set(file, written);
  }
}

function linesOf(text: string): string[] {
  return text.split('\n').map((line) => line.trim());
}

function linesAdded(before: string, after: string): string[] {
  const old = new Set(linesOf(before));
  return linesOf(after).filter((line) => !old.has(line));
}

function newReach(
  file: string,
  { baseline, text, added }: Record<'baseline' | 'text' | 'added', string>,
  { typed, trust, search }: Grounds,
): Reach | undefined {
  const signs = languageOf(file)?.signs;
  if (!signs) return undefined;
  const urls = added.match(/\b(?:https?|wss?):\/\/[\w.:@/-]*\w/g) ?? [];
  const foreign = urls.filter((url) => {
    const address = addressOf(url);
    if (!address || baseline.includes(url) || isLoopback(address) || isDocumentation(address)) return false;
    return (
      !trust.host(address.host) && !typed.some((prompt) => mentions(prompt, { type: 'host', value: address.host }))
    );
  });
  const canConnect = [signs['the network'], signs['other programs'], SENDS_TO_URL].some((sign) => sign.test(text));
  if (canConnect && foreign.some((value) => search.first({ type: 'url', value }, isOutside))) return 'the network';
  const staysHome = urls.length > 0 && foreign.length === 0;
  return (Object.keys(signs) as Reach[]).find(
    (reach) => signs[reach].test(added) && !signs[reach].test(baseline) && !(reach === 'the network' && staysHome),
  );
}

function languageOf(file: string) {
  return LANGUAGES.find(({ files }) => files.test(file));
}

function mayRun({ target = '', verb, path: entry, commands }: Effect, file: string, { root }: Workspace): boolean {
  const language = languageOf(file);
  if (!language || file === entry) return language !== undefined;
  const [first = target, second] = commands?.at(-1) ?? [];
  const program = path.basename(first);
  if ([program, `${program} ${second}`, `task ${verb}`].some((name) => ONLY_CHECKS_CODE.test(name)))
    return CONFIGURATION.test(file);
  const isNear = [root, entry && path.dirname(entry)].some((folder) => folder && file.startsWith(folder + path.sep));
  return isNear && (LANGUAGES.find(({ runners }) => runners.test(program)) ?? language) === language;
}
