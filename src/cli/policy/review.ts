// What a person reviews before a policy changes: suggested rules, an agent's draft, or what a workspace loosens.
import fs from 'node:fs';
import { createInterface } from 'node:readline/promises';
import { structuredPatch } from 'diff';
import type { Decision } from '../../model/decision';
import { blobId } from '../../model/digest';
import type { Rule } from '../../model/rule';
import { count, excerpt } from '../../model/text';
import type { Places } from '../../model/workspace';
import { draftFile, type Policies, readPolicy } from '../../pipeline/policy-files';
import { previewPolicy, rulesThatAllow, withRules } from '../../pipeline/preview';
import { ruleMatches } from '../../policy/matching';
import { parsePolicy } from '../../policy/parse';
import { loosenings, type Policy } from '../../policy/policy';
import { locations } from '../../protocol/locations';
import { describeAction } from '../../wording/headline';
import { answerOf } from '../log';
import { type LoggedCall, readCalls } from '../records';
import { service } from '../service';
import { indented, print, printJson, timeOf } from '../terminal';
import { tryExamples } from './examples';

const LEAST_APPROVALS = 2;
const MOST_CHANGES_SHOWN = 10;

const isPersonThere = () => process.stdin.isTTY && process.stdout.isTTY;

export async function suggest(policies: Policies, places: Places, json: boolean): Promise<void> {
  const policy = policies.of(places);
  const calls = callsIn(places);
  const suggestions = suggestionsFrom(calls, policy).map((suggestion) => ({
    ...suggestion,
    changes: previewPolicy(
      calls.map(({ first }) => first),
      policy,
      withRules(policy, [suggestion.rule]),
    ),
  }));
  if (json) {
    for (const { rule, approvals, changes } of suggestions)
      printJson({ rule, approvals, changes: changes.map(({ decision: { id }, from, to }) => ({ id, from, to })) });
    return;
  }
  if (suggestions.length === 0)
    return print(
      `Nothing to suggest: no question here was approved ${LEAST_APPROVALS} times that a narrow rule would settle.`,
    );
  for (const { rule, approvals, isGrave, about, changes } of suggestions) {
    print(
      `You approved ${count(approvals, 'time')}: ${about}`,
      `  ${JSON.stringify(rule)}`,
      ...indented(describeChanges(changes)),
    );
    if (isGrave) print('  This cannot be taken back, and any agent could then do it unasked.');
    if (isPersonThere() && (await confirm(`Type "add" to add this rule to ${locations().policy}: `, 'add'))) {
      policies.addRules([rule]);
      print('Added.');
    }
    print('');
  }
  if (!isPersonThere()) print('Nothing was written. Run this at a terminal to add rules.');
}

/** A rule is not suggested if it would also have let through something that the user rejected. */
function suggestionsFrom(calls: readonly LoggedCall[], policy: Policy) {
  const found = new Map<string, { rule: Rule; approvals: number; isGrave: boolean; about: string }>();
  const answered = (answer: string) => calls.filter((call) => answerOf(call) === answer).map(({ first }) => first);
  for (const asked of answered('approved'))
    for (const [key, rule] of new Map(rulesThatAllow(asked, policy).map((one) => [JSON.stringify(one), one]))) {
      const isGrave = asked.manifest.effects.some(({ kind, stakes }) => kind === rule.effect && stakes === 'grave');
      found.set(key, { rule, approvals: (found.get(key)?.approvals ?? 0) + 1, isGrave, about: describeAction(asked) });
    }
  const rejected = answered('rejected');
  return [...found.values()]
    .filter(({ approvals }) => approvals >= LEAST_APPROVALS)
    .filter(
      ({ rule }) =>
        !rejected.some(({ manifest }) => manifest.effects.some((effect) => ruleMatches(rule, effect, policy))),
    )
    .sort((a, b) => b.approvals - a.approvals);
}

export async function accept(policies: Policies, places: Places): Promise<void> {
  if (!isPersonThere()) throw new Error('a policy is accepted in the editor, or by a person at a terminal');
  const { file, unaccepted } = policies.status(places, process.cwd());
  const draft = readPolicy(draftFile(places));
  const text = draft?.text ?? unaccepted?.text;
  if (text === undefined) return print('There is nothing to accept.');
  const current = policies.of(places);
  if (draft) {
    const problems = [...parsePolicy(text).problems, ...(await tryExamples(text, current)).problems];
    if (problems.length > 0) throw new Error(`${draftFile(places)} has mistakes, which \`writ policy check\` lists`);
    const { hunks } = structuredPatch('', '', readPolicy(file)?.text ?? '', text, '', '', {
      context: 2,
      stripTrailingCr: true,
    });
    print(`${draftFile(places)} would take the place of ${file}:`, ...indented(hunks.flatMap(({ lines }) => lines)));
  }
  const loosens = loosenings(text, current);
  if (loosens.length > 0) print(draft ? 'It loosens Writ:' : file, ...indented(loosens));
  const decisions = callsIn(places).map(({ first }) => first);
  print(...describeChanges(previewPolicy(decisions, current, policies.withText(places, file, text) ?? current)));
  if (!(await confirm('Type "accept" to put this in force: ', 'accept'))) return print('Not accepted.');
  if (draft) {
    // What was shown, whatever the draft holds by now.
    policies.writeWorkspace(places, text);
    fs.rmSync(draftFile(places), { force: true });
  }
  await (await service()).call('acceptPolicy', { folder: process.cwd(), blob: blobId(Buffer.from(text)) });
  print('Accepted.');
}

function callsIn({ root }: Places): LoggedCall[] {
  return readCalls().filter(({ first }) => first.manifest.workspace === root);
}

function describeChanges(changes: readonly { decision: Decision; from: string; to: string }[]): string[] {
  const lines = changes
    .slice(-MOST_CHANGES_SHOWN)
    .map(
      ({ decision, from, to }) =>
        `${timeOf(decision.manifest.at)}  ${from} → ${to}  ${excerpt(decision.command ?? describeAction(decision))}`,
    );
  const title = `It would have changed ${count(changes.length, 'decision')} in this workspace's history`;
  return [title + (changes.length > lines.length ? ', last these:' : lines.length > 0 ? ':' : '.'), ...indented(lines)];
}

async function confirm(question: string, word: string): Promise<boolean> {
  const terminal = createInterface({ input: process.stdin, output: process.stdout });
  const answer = await terminal.question(question).finally(() => terminal.close());
  return answer.trim().toLowerCase() === word;
}
