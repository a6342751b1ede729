import * as z from 'zod';
import { Authority, FieldType } from '../model/field';
import { Rule } from '../model/rule';
import { messageOf } from '../model/text';
import { ToolRule } from '../model/trust';
import { faultInPattern } from './commands';
import { compileGlob } from './glob';
import { withSlashes } from './matching';

/** From loose to strict. */
export const Profile = z.enum(['observe', 'balanced', 'strict']);
export type Profile = z.infer<typeof Profile>;

/** From loose to strict. */
export const Confine = z.enum(['never', 'exposed', 'always']);
export type Confine = z.infer<typeof Confine>;

const Host = z
  .string()
  .regex(/^(?:[^\s/:@]+|\[[\da-f:]+\])$/, 'give the bare name, such as "docs.example", with no scheme, port or slash');

export const PolicyRule = Rule.superRefine(({ effect, command, remote, path = '' }, context) => {
  const refuse = (key: keyof Rule, message?: string) =>
    message && context.addIssue({ code: 'custom', path: [key], message });
  if ((effect ?? command ?? remote) === undefined) refuse('effect', 'a rule needs an effect, a command or a remote');
  if (command !== undefined) refuse('command', faultInPattern(command));
  try {
    compileGlob(withSlashes(path));
  } catch (error) {
    refuse('path', messageOf(error));
  }
});

/** An OpenTelemetry collector. */
export const Collector = z.strictObject({
  otlp: z
    .url({ protocol: /^https?$/, error: 'give a URL that starts with http:// or https://' })
    .describe('Its OTLP/HTTP address, without "/v1/logs".'),
  headers: z.record(z.string(), z.string()).optional().describe('HTTP headers to send.'),
});
export type Collector = z.infer<typeof Collector>;

/** A policy file: an administrator's, the user's own or a workspace's. */
export const PolicyFile = z.strictObject({
  $schema: z.string().optional(),
  version: z.literal(1).describe('The version of this format.'),
  profile: Profile.optional().describe(
    '"balanced" is quiet on ordinary work, "strict" also asks before edits and unfamiliar programs, and "observe" records and never blocks.',
  ),
  rules: z.array(PolicyRule).optional().describe('Verdicts that replace the defaults.'),
  trust: z
    .strictObject({
      hosts: z.array(Host).optional().describe('Hosts whose URLs are backed. "*.example" covers subdomains.'),
      packages: z.array(z.string()).optional().describe('Packages that may be added. "*" stands for any text.'),
    })
    .optional()
    .describe('Values that the policy backs.'),
  tools: z.record(z.string(), ToolRule).optional().describe('MCP tools, by the name that the agent calls.'),
  minimumAuthority: z
    .partialRecord(FieldType, Authority.exclude(['none']))
    .optional()
    .describe(
      'The least backing for values of a type. From most to least: user, approval, policy, workspace, witness, release.',
    ),
  quarantine: z
    .enum(['record', 'replace'])
    .optional()
    .describe(
      '"replace" also takes quarantined spans out of the output that the agent gets, where its host allows that.',
    ),
  confine: Confine.optional().describe(
    'When tests, builds and unfamiliar programs run in a sandbox: once the agent has read outside text ("exposed"), "always" or "never".',
  ),
  answerPrompts: z
    .boolean()
    .optional()
    .describe("Answer the agent's own permission prompts for actions whose whole effect Writ knows and allows."),
  export: Collector.optional().describe(
    "Send every decision to this collector. It has no effect in a workspace's policy.",
  ),
  unattended: z
    .strictObject({ request: z.string().optional().describe('What the agent is to do. It counts as typed by you.') })
    .optional()
    .describe(
      "Nobody is there, as in CI: Writ denies what it would ask about, and prompts are outside text. It has no effect in a workspace's policy.",
    ),
  locked: z
    .boolean()
    .optional()
    .describe('Neither a pause nor the off switch has any effect. Only for a managed policy.'),
});
export type PolicyFile = z.infer<typeof PolicyFile>;

const HEADERS = {
  user: '// Your own policy for Writ. It applies at once, in every workspace.',
  workspace: `// Writ's policy for this workspace.
// What tightens Writ applies at once. What loosens it waits until you accept it.`,
};

/** A policy that changes nothing yet. */
export function starterPolicy(layer: keyof typeof HEADERS): string {
  return `${HEADERS[layer]}
// \`writ policy check\` checks it. In VS Code, Ctrl+Space shows what can go here.
{
  "version": 1,
  "rules": [
    // { "effect": "file.write", "path": "migrations/**", "verdict": "ask" },
    // { "command": "git commit --no-verify", "verdict": "deny", "examples": { "match": ["git commit -nm wip"] } }
  ]
}
`;
}
