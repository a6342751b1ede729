import * as z from 'zod';
import { EffectKind } from './effect-kind';
import { Verdict } from './verdict';

const families = new Set(
  EffectKind.options.filter((kind) => kind.includes('.')).map((kind) => kind.replace(/\..*/, '.*')),
);

/** A verdict for the effects that match all of its conditions. Policies hold rules, and so do approvals for a session. */
export const Rule = z.strictObject({
  effect: z
    .enum(['*', ...families, ...EffectKind.options])
    .optional()
    .describe('A kind of effect, a family of them, or "*". A rule with a command or a remote can leave it out.'),
  command: z
    .string()
    .optional()
    .describe(
      'A program with its subcommand and flags, such as "git commit --no-verify". The flags may come in any order.',
    ),
  remote: z
    .string()
    .optional()
    .describe('A git remote, by its name or its address, such as "origin" or "git.example/acme/*".'),
  path: z.string().optional().describe('A glob. It is relative to the workspace unless it starts with "/" or "~/".'),
  target: z.string().optional().describe('The branch, table, program or tool. "*" stands for any text.'),
  verb: z.string().optional().describe('The action as its program or tool spells it, such as "close".'),
  values: z
    .array(z.string())
    .optional()
    .describe('Protected values. An allow rule must list every unbacked one; other rules match on any one.'),
  workspace: z.string().optional().describe('Applies only in the workspace at this absolute path.'),
  verdict: Verdict.describe('Replaces the default verdict. Among several matching rules the strictest wins.'),
  reason: z.string().optional().describe('Shown to you and to the agent.'),
  examples: z
    .strictObject({ match: z.array(z.string()).optional(), noMatch: z.array(z.string()).optional() })
    .optional()
    .describe('Commands that the rule must match, and must not. `writ policy check` tries them.'),
});
export type Rule = z.infer<typeof Rule>;
