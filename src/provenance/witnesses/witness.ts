import path from 'node:path';
import type { Field } from '../../model/field';
import { readText } from '../../model/workspace';
import { sourceOf } from '../evidence/search';
import type { Backing, Claim } from '../values/claim';
import { momentOf } from '../values/quantities';
import { SOURCE_FILE } from '../values/releases';
import type { PremiseKind, WitnessOperation, WitnessPremise } from './operations';
import { CODING_OPERATIONS, TIME_OPERATIONS } from './operations';
import { SELECTION_OPERATIONS } from './selections';

const OPERATIONS = new Map<string, WitnessOperation>(
  Object.entries({ ...TIME_OPERATIONS, ...SELECTION_OPERATIONS, ...CODING_OPERATIONS }),
);

/** A derivation of a value. Only `findWitness` makes one: none is ever read from text. */
export interface Witness {
  operation: string;
  premises: WitnessPremise[];
  result: string;
}

/** How many of the latest prompts and results are tried as premises. */
const RECENT = 20;

/** What the ledger and the workspace really hold, for each kind of premise. */
const AUTHENTIC: Record<PremiseKind, (claim: Claim) => Promise<WitnessPremise[]> | WitnessPremise[]> = {
  prompt: ({ typed }) => typed.slice(-RECENT).map((text) => ({ text })),
  field: ({ backed }) => backed.map(({ value }) => ({ text: value })),
  result: ({ field, search, history }) =>
    search
      // A value that is worked out stands in no result.
      .candidates(field.type === 'date' ? '' : field.value)
      .filter(({ origin }) => origin.request ?? origin.url)
      .slice(-RECENT)
      .map((evidence) => ({ evidence, text: history.text(evidence.blob) ?? '' })),
  today: ({ history }) => {
    const clocks = history.evidence.filter(({ origin }) =>
      /(?:current|today).?(?:day|date|time)/i.test(origin.request?.tool ?? ''),
    );
    const now = new Date();
    const local = new Date(now.getTime() - now.getTimezoneOffset() * 60_000).toISOString();
    return [local, ...clocks.map(({ blob }) => history.text(blob) ?? '')]
      .flatMap((text) => /\d{4}-\d\d-\d\d/.exec(text) ?? [])
      .map((text) => ({ text }));
  },
  async version({ workspace, history }) {
    const repository = await workspace.repository(workspace.root);
    const tags = [...((await repository?.refs())?.keys() ?? [])].flatMap(
      (name) => /^refs\/tags\/(v?\d+\.\d+\.\d+)$/.exec(name)?.[1] ?? [],
    );
    const latest = tags
      .filter((tag) => history.introduced('ref', tag)?.authority !== 'none')
      .sort(new Intl.Collator('en', { numeric: true }).compare)
      .slice(-1);
    const declared = ['package.json', 'Cargo.toml', 'pyproject.toml'].flatMap((name) => {
      const file = path.join(workspace.root, name);
      const original = history.admitted.flatMap(({ delta }) => delta.files).find((change) => change.path === file)
        ?.before?.blob;
      const text = history.changedSinceStart(file) ? original && history.text(original) : readText(workspace, file);
      return /(?:"version"\s*:|^version\s*=)\s*"([^"]+)"/m.exec(text ?? '')?.[1] ?? [];
    });
    return [...latest, ...declared].map((text) => ({ text }));
  },
  async source({ field, workspace }) {
    const stem = path.parse(field.value).name.replace(/^test_|[._](?:test|spec)$/, '');
    const index = await (await workspace.repository(workspace.root))?.index();
    return [...(index?.keys() ?? [])]
      .filter((file) => path.parse(file).name === stem && SOURCE_FILE.test(file) && !/(?:^|\/)\./.test(file))
      .map((text) => ({ text }));
  },
};

/** Looks for a derivation of the claimed value. */
export async function findWitness(claim: Claim): Promise<Witness | undefined> {
  const { field } = claim;
  for (const [name, operation] of OPERATIONS) {
    if (!operation.backs.includes(field.type)) continue;
    let choices: WitnessPremise[][] = [[]];
    for (const kind of operation.premises) {
      const options = choices.length > 0 ? await AUTHENTIC[kind](claim) : [];
      choices = choices.flatMap((chosen) => options.map((option) => [...chosen, option]));
    }
    for (const premises of choices) {
      const result = operation.compute(field, ...premises).find((result) => same(field, result));
      if (result !== undefined) return { operation: name, premises, result };
    }
  }
  return undefined;
}

/** A witness holds if its premises are the ledger's own, its result follows from them, and that is the claimed value. */
export async function holds({ operation: name, premises, result }: Witness, claim: Claim): Promise<boolean> {
  const operation = OPERATIONS.get(name);
  if (!operation?.backs.includes(claim.field.type) || premises.length !== operation.premises.length) return false;
  for (const [index, kind] of operation.premises.entries()) {
    const given = premises[index];
    const authentic = await AUTHENTIC[kind](claim);
    if (!authentic.some(({ text, evidence }) => text === given?.text && evidence === given.evidence)) return false;
  }
  return operation.compute(claim.field, ...premises).includes(result) && same(claim.field, result);
}

export async function witnessBacking(claim: Claim): Promise<Backing | undefined> {
  const witness = await findWitness(claim);
  if (!witness || !(await holds(witness, claim))) return undefined;
  const read = witness.premises.find(({ evidence }) => evidence)?.evidence;
  const seen = read && claim.search.first(claim.field, (evidence) => evidence === read);
  return {
    authority: 'witness',
    basis: OPERATIONS.get(witness.operation)?.basis,
    ...(seen && { source: sourceOf(seen) }),
  };
}

function same({ type, value }: Field, result: string): boolean {
  if (type === 'date') return momentOf(value) !== undefined && momentOf(value) === momentOf(result);
  return type === 'recipient' ? value.toLowerCase() === result.toLowerCase() : value === result;
}
