import type { EffectKind } from '../../../model/effect-kind';
import type { Field } from '../../../model/field';
import type { EvidenceKind } from '../../../model/origin';
import { excerpt } from '../../../model/text';
import type { Data } from '../../data';
import { protectedField } from '../../finding';
import { reportIncomingHook } from '../../git/hooks';
import { type Invocation, printing } from '../invocation';
import type { Handler } from '../subcommands';
import { actOnForge, branchField, nameOf, pullRequestOf, readForge, subjectOf } from './subject';

/** The options that carry text and people. A short one counts only where its subcommand gives it a value. */
const TEXT_OPTIONS = {
  title: '-t --title --subject',
  body: '-b --body --description --message --notes -n',
  comment: '-c --comment',
};
/** What else an edit can change. A bot may act on a label, and a base decides where the work lands. */
const SETTING_OPTIONS = {
  label: '-l --label --add-label --remove-label --unlabel',
  base: '-B --base --target-branch',
  reviewer: '--remove-reviewer --remove-assignee',
};
const GLAB_BODY = '-d -m --description --message -N --notes';
const PEOPLE = '-a --assignee --add-assignee -r --reviewer --add-reviewer';
const USUAL_BASES = /^(main|master|develop|dev|trunk)$/;

async function textsOf(use: Invocation): Promise<[string, Data][]> {
  const options = use.call.name === 'glab' ? { ...TEXT_OPTIONS, body: GLAB_BODY } : TEXT_OPTIONS;
  const isEdit = /^(edit|update)$/.test(use.verb);
  const texts = Object.entries({ ...options, ...(isEdit && SETTING_OPTIONS) }).flatMap(([name, spellings]) =>
    use.values(spellings).map((text): [string, Data] => [name, text]),
  );
  for (const file of use.values('-F --body-file --notes-file')) texts.push(['body', await use.read(file)]);
  return texts;
}

async function addresseesOf(use: Invocation): Promise<Field[]> {
  // For `close`, `-r` is the reason.
  const people = use.values(use.verb === 'close' ? '' : PEOPLE).flatMap(({ text }) => text.split(','));
  const fields = people.filter((name) => name !== '@me').map((name) => protectedField('recipient', name));
  const branches = use.call.name === 'glab' ? '-b --target-branch -s --source-branch' : '-B --base -H --head';
  for (const { text } of use.values(branches))
    if (!USUAL_BASES.test(text)) fields.push(await branchField(use, text.replace(/^[\w-]+:/, ''), { orRemote: true }));
  return fields;
}

/** Reads one numbered thing: `reads('issue')`, `reads('CI run', 'ci-log', 'the log of')`. */
export function reads(noun: string, kind: EvidenceKind = 'issue', part = ''): Handler {
  return async (use) => {
    const subject = subjectOf(use, use.operands[0]);
    const pullRequest = /^(pr|mr)$/.test(use.subcommand[0] ?? '') ? await pullRequestOf(use.call, subject) : undefined;
    return readForge(use, subject, { kind, name: `${part} ${nameOf(noun, subject)}`.trim(), pullRequest });
  };
}

export function lists(name: string, kind: EvidenceKind = 'issue'): Handler {
  return (use) => readForge(use, subjectOf(use), { kind, name });
}

export const listsPullRequests: Handler = async (use) => {
  const subject = { ...subjectOf(use), branch: use.value('-H --head --source-branch')?.text };
  const found = subject.branch === undefined ? undefined : await pullRequestOf(use.call, subject);
  const pullRequest = found && ({ ...found, searched: true } as const);
  return readForge(use, subject, { kind: 'issue', name: 'the list of pull requests', pullRequest });
};

/** Acts on each issue or pull request among its operands. `phrase` has `%` where that is named. */
export function actsOn(noun: string, kind: EffectKind, phrase: string, verb?: string): Handler {
  return async (use) => {
    const texts = await textsOf(use);
    const fields = await addresseesOf(use);
    let outcome = {};
    for (const operand of use.operands.length > 0 ? use.operands : [undefined]) {
      const subject = subjectOf(use, operand);
      outcome = await actOnForge(use, kind, subject, {
        summary: phrase.replace('%', () => nameOf(noun, subject)),
        verb: verb ?? use.verb,
        texts,
        fields,
        ...(use.verb === 'close' &&
          use.enabled('-d --delete-branch') && { concern: { type: 'deletes-unmerged-branch' } }),
        ...(use.enabled('--admin') && { concern: { type: 'skips-checks' } }),
        ...(use.verb === 'delete' && { loss: { of: 'data', what: nameOf(noun, subject) } }),
      });
    }
    return outcome;
  };
}

/** Acts on the repository, or on something in it that has no number. */
export function changes(kind: EffectKind, { loses = '', sendsFiles = false } = {}): Handler {
  return async (use) => {
    const [first, ...rest] = use.operands;
    const namesRepository = use.subcommand[0] === 'repo' && first !== undefined;
    const texts = use.subcommand[0] === 'secret' ? [] : await textsOf(use);
    const files = [
      ...(sendsFiles ? (use.subcommand[0] === 'gist' ? use.operands : rest) : []),
      ...use.values('--env-file'),
    ];
    const origins = [...use.origins, ...texts.flatMap(([, text]) => text.origins)];
    for (const file of files)
      origins.push(...(await use.read({ ...file, text: file.text.replace(/#.*/, '') })).origins);
    return actOnForge(use, kind, namesRepository ? { repository: first.text } : subjectOf(use), {
      summary: `run ${use.title}`,
      fields: kind === 'forge.ci' && first && /^\d+$/.test(first.text) ? [protectedField('id', first.text)] : [],
      target: first?.text ?? use.subcommand[0],
      verb: kind === 'package.publish' && use.verb === 'create' ? use.subcommand.join(' ') : use.verb,
      texts,
      carries: origins,
      ...(loses && { loss: { of: 'data', what: excerpt(`${loses} ${first?.text ?? ''}`) } }),
    });
  };
}

/** Brings a pull request's branch into the work tree. Git refuses to overwrite edits, unless it is forced. */
export const checksOut: Handler = async (use) => {
  await reportIncomingHook(use.prediction, use.call.cwd);
  const subject = subjectOf(use, use.operands[0]);
  use.prediction.inexact('the files of a pull request are not known before it is fetched');
  use.report('git.fetch', {
    summary: `check out ${nameOf('pull request', subject)}`,
    target: `pull/${subject.number ?? 0}/head`,
    ...(use.has('-f --force') && { concern: { type: 'resets-branch' } }),
  });
  return printing({
    kind: 'command',
    name: `the output of ${use.title}`,
    pullRequest: await pullRequestOf(use.call, subject),
  });
};

export const clones: Handler = (use) => {
  const [repository] = use.operands;
  use.prediction.inexact('the files of a repository are not known before it is cloned');
  if (!repository) return {};
  return actOnForge(
    use,
    'git.fetch',
    { repository: repository.text },
    { summary: `clone ${excerpt(repository.text)}` },
  );
};

/** Saves a release's or a run's files, under names that only the forge knows. */
export const downloads: Handler = async (use) => {
  const subject = subjectOf(use);
  const origin = { kind: 'download', name: `the files of ${use.title}` } as const;
  const output = use.value('-O --output');
  if (output && output.text !== '-') await use.write(output, [origin]);
  else use.prediction.inexact('the names of the downloaded files are not known');
  await actOnForge(use, 'forge.read', subject, { summary: `download ${origin.name}` });
  return { stdout: { text: '', known: false, origins: output?.text === '-' ? [origin] : [] } };
};
