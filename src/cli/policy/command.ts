import fs from 'node:fs';
import path from 'node:path';
import type { Command } from 'commander';
import { EFFECT_KINDS } from '../../model/effect-kind';
import type { Rule } from '../../model/rule';
import { count } from '../../model/text';
import type { ToolRule } from '../../model/trust';
import { draftFile, Policies, readPolicy } from '../../pipeline/policy-files';
import { parsePolicy } from '../../policy/parse';
import { describeVerdict } from '../../policy/policy';
import { starterPolicy } from '../../policy/schema';
import type { PolicyStatus } from '../../protocol/editor';
import { locations } from '../../protocol/locations';
import { placesFor } from '../../workspace/places';
import { indented, print, printJson } from '../terminal';
import { tryExamples } from './examples';
import { accept, suggest } from './review';

export function addPolicyCommands(program: Command): void {
  const policy = program.command('policy').description('start, check, explain or change the policy for this folder');

  policy
    .command('check', { isDefault: true })
    .description("report mistakes in the policy files, try their rules' examples, and list what waits to be accepted")
    .option('--file <path>', 'check this file instead, such as a managed policy before it is installed')
    .option('--json', 'print {profile, problems, unaccepted}')
    .action(check);

  policy
    .command('init')
    .description("start this workspace's policy file")
    .option('--user', 'start your own policy instead, which holds in every workspace')
    .action(({ user }: { user?: true }) => {
      const { status } = current();
      const file = user ? status.userFile : status.file;
      if (fs.existsSync(file)) throw new Error(`${file} is there already`);
      fs.mkdirSync(path.dirname(file), { recursive: true });
      fs.writeFileSync(file, starterPolicy(user ? 'user' : 'workspace'), { flag: 'wx' });
      print(`Wrote ${file}. Add rules to it, and run \`writ policy check\`.`);
    });

  policy
    .command('explain')
    .description('show what is in force here, with the files laid over each other')
    .action(() => {
      const { status, policy, files } = current();
      if (status.problems.length > 0) process.exitCode = 1;
      const rules: Rule[] = [...new Set([...policy.rules, ...policy.floors])];
      const sections = {
        files: files.map((file) => (fs.existsSync(file) ? file : `${file} (not there)`)),
        settings: [
          `confine: ${policy.confine}`,
          `quarantine: ${policy.replacesOutput ? 'replace' : 'record'}`,
          `answerPrompts: ${policy.answerPrompts}`,
          ...(policy.locked ? ['locked: no pause, and no off switch'] : []),
          ...(policy.unattended ? ['unattended: what would ask is denied'] : []),
          ...policy.collectors.map(({ otlp }) => `export: ${new URL(otlp).host}`),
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
    .command('suggest')
    .description('turn the questions that you keep approving into rules (added at a terminal only)')
    .option('--json', 'print {rule, approvals, changes} for each, and write nothing')
    .action(({ json = false }: { json?: boolean }) => {
      const { policies, places } = current();
      return suggest(policies, places, json);
    });

  policy
    .command('accept')
    .description("accept an agent's draft, or what the workspace's policy loosens (at a terminal only)")
    .action(() => {
      const { policies, places } = current();
      return accept(policies, places);
    });

  policy
    .command('unattended')
    .description('set your own policy up for a CI job: deny what would ask, and treat prompts as outside text')
    .argument('[request]', 'what the agent is to do, which counts as typed by you')
    .action((request?: string) => {
      current().policies.configure({ unattended: request ? { request } : {} });
      print(`Writ now runs unattended. To end that, take "unattended" out of ${locations().policy}.`);
    });
}

async function check(options: { file?: string; json?: true }): Promise<void> {
  const { policy, status, places, files } = current();
  const { profile, unaccepted } = status;
  if (options.file && !fs.existsSync(options.file)) throw new Error(`there is no file ${options.file}`);
  const draft = draftFile(places);
  const present = options.file ? [options.file] : [...files, draft].filter((file) => fs.existsSync(file));
  const problems = options.file ? [] : [...status.problems];
  const valid: string[] = [];
  for (const file of present) {
    const text = readPolicy(file)?.text ?? '';
    const examples = await tryExamples(text, policy);
    // The status has the mistakes of the files that are in force.
    const mistakes = file === draft || options.file ? parsePolicy(text).problems : [];
    problems.push(...[...mistakes, ...examples.problems].map((problem) => ({ file, ...problem })));
    valid.push(
      `${file} is valid${examples.tried > 0 ? `, and its rules fit their ${count(examples.tried, 'example')}` : ''}.`,
    );
  }
  if (problems.length > 0) process.exitCode = 1;
  if (options.json) return printJson({ profile, problems, unaccepted: unaccepted?.loosens ?? [] });
  if (problems.length > 0) print(...problems.map(describeProblem));
  else if (present.length > 0) print(...valid, ...(options.file ? [] : [`Profile: ${profile}.`]));
  else print('The defaults apply, since there is no policy file. Writ looks for:', ...indented(files));
  if (options.file) return;
  print(...policy.ignored.map(({ file, key }) => `${file}: "${key}" has no effect in this file.`));
  if (present.includes(draft)) print('The draft is not in force until you review it with `writ policy accept`.');
  if (unaccepted) print('Not in force until you run `writ policy accept`:', ...indented(unaccepted.loosens));
}

function current() {
  const where = locations();
  const policies = new Policies(where);
  const places = placesFor(process.cwd(), where);
  const files = policies.filesOf(places).map(({ file }) => file);
  return { policies, places, files, policy: policies.of(places), status: policies.status(places, process.cwd()) };
}

function describeProblem({ file, line, message }: PolicyStatus['problems'][number]): string {
  return `${file}:${line}: ${message}`;
}

function describeTool([name, { kind, fields = {} }]: [string, ToolRule]): string {
  return [`${name}: ${kind}`, ...Object.entries(fields).map(([field, role]) => `${field} is ${role}`)].join(', ');
}
