import type { Effect } from '../../model/effect';
import type { AttributedEffect } from '../../model/manifest';
import type { Rule } from '../../model/rule';
import { assess, commandEffects } from '../../pipeline/assess';
import { type Anchors, floorMatches, ruleMatches } from '../../policy/matching';
import { type PolicyProblem, parsePolicy } from '../../policy/parse';
import { describeVerdict } from '../../policy/policy';
import { actionFor, pipelineForChecks } from '../check';

/** Judges each example of a policy's rules in this folder, as `writ check` would. Nothing is run. */
export async function tryExamples(
  text: string,
  anchors: Anchors,
): Promise<{ tried: number; problems: PolicyProblem[] }> {
  const pipeline = pipelineForChecks(false);
  const problems: PolicyProblem[] = [];
  let tried = 0;
  for (const rule of parsePolicy(text).file.rules ?? []) {
    const { match = [], noMatch = [] } = rule.examples ?? {};
    for (const [index, command] of [...match, ...noMatch].entries()) {
      const action = actionFor(command, 'bash');
      const { effects, analysis } = await assess(action, pipeline.session(action));
      const isWanted = index < match.length;
      tried++;
      if (matches({ ...rule, workspace: undefined }, effects, commandEffects(analysis), anchors) === isWanted) continue;
      const line = text.slice(0, Math.max(0, text.indexOf(JSON.stringify(command)))).split('\n').length;
      const found = [...new Set(effects.map(({ kind }) => kind))].join(', ') || 'none';
      const message = `the rule (${describeVerdict(rule)}) ${isWanted ? 'does not match' : 'matches'} "${command}", whose effects here are: ${found}`;
      problems.push({ line, message });
    }
  }
  return { tried, problems };
}

function matches(
  rule: Rule,
  effects: readonly AttributedEffect[],
  commands: readonly Effect[],
  anchors: Anchors,
): boolean {
  const stops = rule.verdict !== 'allow';
  const bare =
    stops || effects.length === 0 ? commands.map((effect) => ({ ...effect, fields: [], introduces: undefined })) : [];
  return [...effects, ...((rule.command ?? rule.target) ? bare : [])].some((effect) =>
    (stops ? floorMatches : ruleMatches)(rule, effect, anchors),
  );
}
