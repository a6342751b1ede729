import fs from 'node:fs';
import { createInterface } from 'node:readline/promises';
import type { Command } from 'commander';
import { EFFECT_KINDS } from '../model/effect-kind';
import type { Rule } from '../model/rule';
import type { ToolRule } from '../model/trust';
import { Policies } from '../pipeline/policy-files';
import { describeRule } from '../policy/policy';
import type { PolicyStatus } from '../protocol/editor';
import { locations } from '../protocol/locations';
import { placesFor } from '../workspace/places';
import { service } from './service';
import { indented, print, printJson } from './terminal';

export function addPolicyCommands(program: Command): void {
  const policy = program.command('policy').description('check, explain or accept the policy for this folder');

  policy
    .command('check', { isDefault: true })
    .description('report mistakes in the policy files, and loosening that waits to be accepted')
    .option('--json', 'print {profile, problems, unaccepted}')
    .action(({ json }: { json?: true }) => {
      const { profile, problems, unaccepted, file, userFile } = current().status;
      if (problems.length > 0) process.exitCode = 1;
      if (json) return printJson({ profile, problems, unaccepted: unaccepted?.loosens ?? [] });
      const files = [...new Set([userFile, file])];
      const present = files.filter((path) => fs.existsSync(path));
      if (problems.length > 0) print(...problems.map(describeProblem));
      else if (present.length > 0) print(...present.map((path) => `${path} is valid.`), `Profile: ${profile}.`);
      else print('The defaults apply, since there is no policy file. Writ looks for:', ...indented(files));
      if (unaccepted) print('Not in force until you run `writ policy accept`:', ...indented(unaccepted.loosens));
    });

  policy
    .command('explain')
    .description('show what is in force here, with the files laid over each other')
    .action(() => {
      const { status, policy } = current();
      if (status.problems.length > 0) process.exitCode = 1;
      const rules: Rule[] = [...new Set([...policy.rules, ...policy.floors])];
      const sections = {
        files: [...new Set([status.userFile, status.file])].map((file) =>
          fs.existsSync(file) ? file : `${file} (not there)`,
        ),
        settings: [
          `confine: ${policy.confine}`,
          `quarantine: ${policy.replacesOutput ? 'replace' : 'record'}`,
          `answerPrompts: ${policy.answerPrompts}`,
        ],
        profile: [policy.profile],
        rules: rules.map(describeVerdict),
        'trusted hosts': policy.hosts,
        'trusted packages': policy.packages,
        tools: [...policy.tools].map(describeTool),
        'minimum authority': Object.entries(policy.minimumAuthority).map(
          ([type, authority]) => `${type}: ${authority}`,
        ),
        'not accepted yet': status.unaccepted?.loosens ?? [],
        problems: status.problems.map(describeProblem),
      };
      for (const [title, lines] of Object.entries(sections)) if (lines.length > 0) print(title, ...indented(lines));
    });

  policy
    .command('kinds')
    .description('list the kinds of effect that rules can name')
    .action(() => print(...Object.entries(EFFECT_KINDS).map(([kind, { about }]) => `${kind.padEnd(20)}${about}`)));

  policy
    .command('accept')
    .description("accept what the workspace's policy loosens (at a terminal only)")
    .action(accept);
}

async function accept(): Promise<void> {
  if (!process.stdin.isTTY || !process.stdout.isTTY)
    throw new Error('a policy is accepted in the editor, or by a person at a terminal');
  const { file, unaccepted } = current().status;
  if (!unaccepted) return print('There is nothing to accept.');
  print(file, ...indented(unaccepted.loosens));
  const terminal = createInterface({ input: process.stdin, output: process.stdout });
  const answer = await terminal.question('Type "accept" to put this in force: ');
  terminal.close();
  if (answer.trim().toLowerCase() !== 'accept') return print('Not accepted.');
  await (await service()).call('acceptPolicy', { folder: process.cwd(), blob: unaccepted.blob });
  print('Accepted.');
}

function current() {
  const where = locations();
  const policies = new Policies(where);
  const places = placesFor(process.cwd(), where);
  return { policy: policies.of(places), status: policies.status(places, process.cwd()) };
}

function describeProblem({ file, line, message }: PolicyStatus['problems'][number]): string {
  return `${file}:${line}: ${message}`;
}

function describeVerdict(rule: Rule): string {
  const scope = rule.workspace ? ` (only in ${rule.workspace})` : '';
  return `${rule.verdict} ${describeRule(rule)}${scope}${rule.reason ? `: ${rule.reason}` : ''}`;
}

function describeTool([name, { kind, fields = {} }]: [string, ToolRule]): string {
  return [`${name}: ${kind}`, ...Object.entries(fields).map(([field, role]) => `${field} is ${role}`)].join(', ');
}
