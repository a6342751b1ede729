import { createInterface } from 'node:readline/promises';
import type { Command } from 'commander';
import { EFFECT_KINDS } from '../model/effect-kind';
import type { Rule } from '../model/rule';
import { describeRule } from '../policy/policy';
import { locations } from '../protocol/locations';
import { Policies } from '../service/policies';
import { placesFor } from '../workspace/places';
import { print, printJson, service } from './terminal';

export function addPolicyCommands(program: Command): void {
  const policy = program.command('policy').description('check, explain or accept the policy for this folder');

  policy
    .command('check', { isDefault: true })
    .description('report mistakes in the policy files, and loosening that waits to be accepted')
    .option('--json', 'print {profile, problems, unaccepted}')
    .action(({ json }: { json?: true }) => {
      const { profile, problems, unaccepted } = current().status;
      if (problems.length > 0) process.exitCode = 1;
      if (json) return printJson({ profile, problems, unaccepted: unaccepted?.loosens ?? [] });
      print(...problems.map(({ file, line, message }) => `${file}:${line}: ${message}`));
      if (problems.length === 0) print(`The policy is valid. Profile: ${profile}.`);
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
        files: [status.userFile, status.file],
        profile: [policy.profile],
        rules: rules.map(
          (rule) => `${rule.verdict} ${describeRule(rule)}${rule.workspace ? ` (only in ${rule.workspace})` : ''}`,
        ),
        'trusted hosts': policy.hosts,
        'trusted packages': policy.packages,
        tools: [...policy.tools].map(([name, { kind }]) => `${name}: ${kind}`),
        'minimum authority': Object.entries(policy.minimumAuthority).map(
          ([type, authority]) => `${type}: ${authority}`,
        ),
        'not accepted yet': status.unaccepted?.loosens ?? [],
        problems: status.problems.map(({ file, line, message }) => `${file}:${line}: ${message}`),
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

function indented(lines: readonly string[]): string[] {
  return lines.map((line) => `  ${line}`);
}
