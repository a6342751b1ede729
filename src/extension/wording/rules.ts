import { EffectKind, traitsOf } from '../../model/effect-kind';
import type { Rule } from '../../model/rule';
import { listed } from '../../model/text';
import { asciiOnly, oneLine, unmasked } from './safe-text';

function inWords({ effect, path, target, verb, values = [] }: Rule): string {
  const kind = EffectKind.safeParse(effect).data;
  const subjects = [...new Set([...(target ? [target] : []), ...values])].map(asciiOnly);
  const what = [verb && `"${oneLine(verb)}"`, listed(subjects, subjects.length)].filter(Boolean).join(' with ');
  const limits = [what, path && oneLine(path)].filter(Boolean).join(' in ');
  return `• ${kind ? traitsOf(kind).about : effect}: only ${limits}`;
}

/** What "always" would allow, in words and then as it will be written. Plain text. */
export function describeRules(rules: Rule[]): string {
  return [
    'In this workspace, any agent could then do this without asking:',
    rules.map(inWords).join('\n'),
    'Writ adds this to your own policy, where you can take it out again:',
    rules.map((rule) => unmasked(JSON.stringify(rule, null, 1).replace(/\n */g, ' '))).join('\n'),
  ].join('\n\n');
}
