import path from 'node:path';
import { addressOf, isLoopback } from '../../model/address';
import type { Analysis, Effect } from '../../model/effect';
import type { History } from '../../model/history';
import { excerpt } from '../../model/text';
import type { EvidenceSearch } from '../evidence/search';
import { type ProvenanceScope, readText, textAfter } from '../scope';
import { isOutside } from '../values/claim';
import { isDocumentation } from '../values/known-hosts';
import { mentions } from '../values/tokens';
import { LANGUAGES, ONLY_READS_CODE, type Reach } from './reach';

type Language = (typeof LANGUAGES)[number];

/** Outside text that may not supply a URL could have the agent write it into a test, and run that. */
export class CodeRoute {
  /** For each code file written since the exposure, the blob that it had before, or when a person last let it run. */
  private readonly baselines = new Map<string, string | undefined>();
  private admittedSeen = 0;

  constructor(
    private readonly history: History,
    private readonly search: EvidenceSearch,
  ) {}

  concern(effect: Effect, analysis: Analysis, typed: readonly string[], scope: ProvenanceScope): string | undefined {
    const exposure = effect.kind === 'code.run' ? this.history.evidence.find(isOutside) : undefined;
    if (!exposure) return undefined;
    this.catchUp();
    const files = new Map([
      ...analysis.delta.files.map(({ path, before }) => [path, before?.blob ?? undefined] as const),
      ...this.baselines,
    ]);
    for (const [file, baseline] of files) {
      const language = LANGUAGES.find(({ files }) => files.test(file));
      if (!language || !mayRun(effect, file, language, scope)) continue;
      const before = this.baselines.has(file)
        ? baseline && this.history.text(baseline)
        : readText(scope.workspace, file);
      const reach = this.newReach(
        language,
        before ?? '',
        textAfter(analysis, scope.workspace, file) ?? '',
        typed,
        scope,
      );
      if (!reach) continue;
      const name = excerpt(file.startsWith(scope.workspace.root) ? path.relative(scope.workspace.root, file) : file);
      return `${name}, ${MARK} ${excerpt(exposure.origin.name)}, now reaches ${reach}`;
    }
    return undefined;
  }

  private catchUp(): void {
    const exposedAt = this.history.evidence.findIndex(isOutside);
    for (const { delta, manifest } of this.history.admitted.slice(this.admittedSeen)) {
      for (const { path: file, before } of delta.files)
        if (!this.baselines.has(file) && (this.history.writtenAt(file) ?? 0) > exposedAt)
          this.baselines.set(file, before?.blob ?? undefined);
      if (manifest.effects.some(({ concern }) => concern?.includes(MARK))) this.baselines.clear();
    }
    this.admittedSeen = this.history.admitted.length;
  }

  private newReach(
    { signs }: Language,
    before: string,
    after: string,
    typed: readonly string[],
    { trust }: ProvenanceScope,
  ): Reach | undefined {
    const hosts = (text: string) =>
      [...text.matchAll(/\b(?:https?|wss?):\/\/[\w.:@-]+/g)].flatMap(([url]) => addressOf(url) ?? []);
    const known = new Set(hosts(before).map(({ host }) => host));
    const all = hosts(after);
    const foreign = all.filter(
      (address) =>
        !(known.has(address.host) || isLoopback(address) || isDocumentation(address) || trust.host(address.host)) &&
        !typed.some((text) => mentions(text, { type: 'host', value: address.host })),
    );
    const planted = foreign.some(({ host }) => this.search.first({ type: 'host', value: host }, isOutside));
    if (planted && (signs['the network'].test(after) || signs['other programs'].test(after))) return 'the network';
    return (Object.keys(signs) as Reach[]).find(
      (reach) =>
        signs[reach].test(after) &&
        !signs[reach].test(before) &&
        !(reach === 'the network' && all.length > 0 && foreign.length === 0),
    );
  }
}

const MARK = 'written after the agent read';

function mayRun(
  { target = '', path: entry, commands }: Effect,
  file: string,
  language: Language,
  { workspace }: ProvenanceScope,
): boolean {
  if (file === entry) return true;
  const [first = target, second] = commands?.at(-1) ?? [];
  const program = path.basename(first);
  if (ONLY_READS_CODE.test(program) || ONLY_READS_CODE.test(`${program} ${second}`)) return false;
  const near =
    file.startsWith(workspace.root + path.sep) ||
    (entry !== undefined && file.startsWith(path.dirname(entry) + path.sep));
  const only = LANGUAGES.find(({ runners }) => runners.test(program));
  return near && (only === undefined || only === language);
}
