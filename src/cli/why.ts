import type { Command } from 'commander';
import type { Decision } from '../model/decision';
import type { Source } from '../model/field';
import { excerpt, listed } from '../model/text';
import type { ReasonCode } from '../model/verdict';
import { reachOf } from '../pipeline/answers';
import { Policies } from '../pipeline/policy-files';
import { rulesThatAllow } from '../pipeline/preview';
import { floorMatches, ruleMatches } from '../policy/matching';
import { describeVerdict, type Policy } from '../policy/policy';
import { locations } from '../protocol/locations';
import { line, receiptOf, section } from '../wording/receipt';
import { unmasked } from '../wording/safe-text';
import { placesFor } from '../workspace/places';
import { SnapshotStore } from '../workspace/snapshots/store';
import { readCalls, readRecords } from './records';
import { print } from './terminal';

const LONGEST_QUOTE = 200;

/** What to do where neither an answer nor an allow rule helps. */
const WAYS_ON: Partial<Record<ReasonCode, string>> = {
  'guard-tamper': 'No agent can be allowed this. Do it yourself.',
  wipe: 'No agent can be allowed this. Do it yourself.',
  'policy-rule': 'Change the rule. No request and no other rule lifts it.',
  'policy-broken': 'Mend the policy. `writ policy check` says where.',
  'weak-authority': 'Type the value yourself, or change "minimumAuthority" in the policy.',
  'secret-leak': 'Name the destination in a prompt. Writ then asks.',
  'download-run': 'Name the URL in a prompt.',
  'quarantined-value': 'If you trust the value, type it in a prompt.',
  'off-plan': 'Ask for it in a prompt.',
  'lease-spent': 'Have the agent make a new call.',
  'lease-mismatch': 'Have the agent make a new call.',
};

export function addWhyCommand(program: Command): void {
  program
    .command('why')
    .description("explain a decision: by default this workspace's last question or denial")
    .argument('[id]', 'a decision, as `writ log` lists it')
    .action((id?: string) => {
      const found = find(id);
      const { session } = found.manifest.principal;
      const call = readCalls({ mentioning: [session] }).find(({ decisions }) =>
        decisions.some(({ decision }) => decision.id === found.id),
      );
      if (!call) throw new Error(`the records of ${found.id} cannot be read`);
      const { first: decision } = call;
      const where = locations();
      const policy = new Policies(where).of(placesFor(decision.manifest.workspace, where));
      const note = call.decision.reasons.filter(({ code }) => code === 'rejected');
      const receipt = receiptOf({ ...decision, reasons: [...decision.reasons, ...note] }, call);
      print(
        ...receipt.flatMap(({ text, link }) => [
          text,
          ...(link && 'source' in link ? quote(link.source, link.value) : []),
        ]),
        ...section(
          'Rules',
          rulesOn(decision, policy).map((text) => line('•', text)),
        ).map(({ text }) => text),
        ...section(
          'To allow it',
          waysToAllow(decision, policy).map((text) => line('•', text)),
        ).map(({ text }) => text),
      );
    });
}

function find(id: string | undefined): Decision {
  const { root } = placesFor(process.cwd(), locations());
  let found: Decision | undefined;
  for (const { record } of readRecords({ mentioning: id ? [id] : ['ask', 'deny', 'not-enforced'] })) {
    if (record.type !== 'decision') continue;
    const { decision } = record;
    if (id ? decision.id === id : decision.manifest.workspace === root && objects(decision)) found = decision;
  }
  if (found) return found;
  throw new Error(
    id ? `no decision has the id ${id}. \`writ log\` lists them.` : `Writ has not interrupted an agent in ${root}.`,
  );
}

function objects({ verdict, reasons }: Decision): boolean {
  return verdict !== 'allow' || reasons.some(({ code }) => code === 'not-enforced');
}

/** The line that a value comes from, or of a long line the part around the value. */
function quote(source: Source, value: string): string[] {
  for (const { record } of readRecords({ mentioning: [source.evidence] })) {
    if (record.type !== 'evidence' || record.evidence.id !== source.evidence) continue;
    const bytes = new SnapshotStore(locations().blobs).get(record.evidence.blob);
    const text = bytes && new TextDecoder().decode(bytes).split('\n')[source.line - record.evidence.firstLine];
    if (!text) break;
    const start = Math.max(0, text.indexOf(value) - LONGEST_QUOTE / 2);
    return [`          ${source.line} │ ${start > 0 ? '…' : ''}${unmasked(excerpt(text.slice(start), LONGEST_QUOTE))}`];
  }
  return [];
}

function rulesOn({ manifest: { effects, policyEpoch } }: Decision, policy: Policy): string[] {
  const rules = new Set([
    ...policy.floors.filter((rule) => effects.some((effect) => floorMatches(rule, effect, policy))),
    ...policy.rules.filter((rule) => effects.some((effect) => ruleMatches(rule, effect, policy))),
  ]);
  return [
    ...(policyEpoch === policy.epoch ? [] : ['The policy has changed since. This is how it stands now:']),
    ...[...rules].map((rule) => `${describeVerdict(rule)} (${policy.fileOf.get(rule)})`),
    ...(rules.size > 0 ? [] : ["No rule of a policy matches, so Writ's defaults decide."]),
  ];
}

/** The narrowest comes first. */
function waysToAllow(decision: Decision, policy: Policy): string[] {
  if (!objects(decision)) return [];
  const { verdict, reasons, command } = decision;
  const fixed = [...new Set(reasons.flatMap(({ code }) => WAYS_ON[code] ?? []))];
  if (fixed.length > 0) return verdict === 'ask' ? ['Approve it when Writ asks.', ...fixed] : fixed;
  const { covers, always } = reachOf(decision);
  const rules = rulesThatAllow(decision, policy);
  const lasting = always ? ', or with “Always” in VS Code for this project' : '';
  return [
    policy.unattended
      ? 'Ask for it in the job\'s "request".'
      : `Once: approve it when Writ asks${command ? ', or type the command as your prompt' : ''}.`,
    ...(covers.length > 0 ? [`A yes covers ${listed(covers, covers.length)} for the session${lasting}.`] : []),
    ...rules.map((rule) => `For good: add this to "rules" in ${locations().policy}: ${JSON.stringify(rule)}`),
  ];
}
