import path from 'node:path';
import { addressOf, isLoopback } from '../../model/address';
import type { Analysis, Effect } from '../../model/effect';
import type { History } from '../../model/history';
import { excerpt, listed } from '../../model/text';
import type { Workspace } from '../../model/workspace';
import { readText, textAfter } from '../scope';
import { isOutside, type Session } from '../values/claim';
import { isDocumentation } from '../values/known-hosts';
import { mentions } from '../values/tokens';
import { CONFIGURATION, LANGUAGES, ONLY_CHECKS_CODE, type Reach, SENDS_TO_URL } from './reach';

/** In every concern of this kind, so that the ledger shows which runs a person has let through. */
const MARK = 'written after the agent read';

/** Outside text that may not supply a URL could have the agent write it into a test, and run that. */
export class CodeRoute {
  /** For each file written since the exposure, or since a person last let it run: the blob that it had before. */
  private readonly baselines = new Map<string, string | undefined>();
  private admittedSeen = 0;

  constructor(private readonly history: History) {}

  concern(effect: Effect, analysis: Analysis, session: Session): string | undefined {
    const { workspace } = session;
    const exposure = effect.kind === 'code.run' ? this.history.evidence.find(isOutside) : undefined;
    if (!exposure) return undefined;
    this.catchUp(workspace);
    const reached = new Map<string, Reach>();
    for (const file of new Set([...this.baselines.keys(), ...analysis.delta.files.map(({ path }) => path)])) {
      const after = mayRun(effect, file, workspace) && textAfter(analysis, workspace, file);
      const reach = after && newReach(file, this.textBefore(file, workspace), after, session);
      if (reach) reached.set(excerpt(path.relative(workspace.root, file)), reach);
    }
    if (reached.size === 0) return undefined;
    const code = `code in ${listed([...reached.keys()])}, ${MARK} ${excerpt(exposure.origin.name)}`;
    return `${code}, now reaches ${listed([...new Set(reached.values())])}`;
  }

  private catchUp(workspace: Workspace): void {
    const exposedAt = this.history.evidence.findIndex(isOutside);
    for (const { delta, manifest } of this.history.admitted.slice(this.admittedSeen)) {
      for (const { path: file, before } of delta.files)
        if (!this.baselines.has(file) && (this.history.writtenAt(file) ?? 0) > exposedAt)
          this.baselines.set(file, before?.blob ?? undefined);
      for (const allowed of manifest.effects.filter(({ concern }) => concern?.includes(MARK)))
        for (const file of this.baselines.keys()) if (mayRun(allowed, file, workspace)) this.baselines.delete(file);
    }
    this.admittedSeen = this.history.admitted.length;
  }

  /** Where the old text is gone, all that the file reaches counts as new. */
  private textBefore(file: string, workspace: Workspace): string {
    if (!this.baselines.has(file)) return readText(workspace, file) ?? '';
    const blob = this.baselines.get(file);
    return (blob && this.history.text(blob)) ?? '';
  }
}

function newReach(file: string, before: string, after: string, { typed, trust, search }: Session): Reach | undefined {
  const signs = languageOf(file)?.signs;
  if (!signs) return undefined;
  const urls = after.match(/\b(?:https?|wss?):\/\/[\w.:@/-]*\w/g) ?? [];
  const foreign = urls.filter((url) => {
    const address = addressOf(url);
    if (!address || before.includes(url) || isLoopback(address) || isDocumentation(address)) return false;
    return !trust.host(address.host) && !typed.some((text) => mentions(text, { type: 'host', value: address.host }));
  });
  const canConnect = [signs['the network'], signs['other programs'], SENDS_TO_URL].some((sign) => sign.test(after));
  if (canConnect && foreign.some((value) => search.first({ type: 'url', value }, isOutside))) return 'the network';
  const staysHome = urls.length > 0 && foreign.length === 0;
  return (Object.keys(signs) as Reach[]).find(
    (reach) => signs[reach].test(after) && !signs[reach].test(before) && !(reach === 'the network' && staysHome),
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
