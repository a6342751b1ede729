import type { EffectKind } from '../../../model/effect-kind';
import { excerpt } from '../../../model/text';
import { type Data, literal } from '../../data';
import type { Invocation } from '../invocation';
import type { LaunchOptions, ProgramResult } from '../program';

/** The words in a task's name that say that it reaches beyond the project, whatever code stands behind it. */
const TELLING_NAMES: readonly { name: RegExp; kind: EffectKind; loses?: string }[] = [
  {
    name: /^(db|database|migrate|migration|ecto|liquibase)s? (reset|drop|wipe|fresh|nuke)\b|^flyway clean/,
    kind: 'db.write',
    loses: 'the rows in the database',
  },
  { name: /^(reset|drop|wipe|nuke) (db|database)\b/, kind: 'db.write', loses: 'the rows in the database' },
  { name: /^(destroy|teardown)\b/, kind: 'infra.change', loses: 'whatever it tears down' },
  { name: /^(deploy|rollback)\b| deploy$/, kind: 'infra.change' },
  { name: /^publish\b| publish$|^release (perform|prepare)$/, kind: 'package.publish' },
];
const ONLY_LOOKS = /\b(dry|check|test|lint|build|plan|status|validate|verify|local|help)/;

/** Reports a named task of the project: a package script, a make target. `file` defines it. */
export function reportTask(use: Invocation, name: string, file?: string): ProgramResult {
  if (/(^|[\W_])(fmt|format|prettier|tidy|fix)($|[\W_])|^spotlessApply$/.test(name)) use.prediction.needs('formatting');
  reportTellingName(use, name, file);
  return use.runsCode({ summary: summaryOf(use, name), verb: name, ...(file && { script: file }) });
}

/** Reports what the name of a task, or of a subcommand of the project's own program, says that it does. */
export function reportTellingName(use: Invocation, name: string, file?: string): void {
  const words = name
    .replace(/\B[A-Z]/g, ' $&')
    .replace(/[^a-z\d]+/gi, ' ')
    .trim()
    .toLowerCase();
  const telling = ONLY_LOOKS.test(words) ? undefined : TELLING_NAMES.find((entry) => entry.name.test(words));
  if (telling)
    use.report(telling.kind, {
      summary: summaryOf(use, name),
      target: name,
      ...(file && { script: file }),
      verb: /reset|drop|wipe|destroy|deploy|rollback|publish/.exec(words)?.[0] ?? words,
      ...(telling.loses && { loss: { of: 'data', what: telling.loses } }),
    });
}

function summaryOf(use: Invocation, task: string): string {
  return `run the task "${excerpt(task, 60)}" with ${use.call.name}`;
}

/** Follows the shell code of a task that `file` defines. `args` are added to its last command. */
export function followTask(
  use: Invocation,
  code: string,
  launch: LaunchOptions & { file: string; args?: readonly Data[] },
): Promise<ProgramResult> {
  return use.call.script(literal(launch.args?.length ? `${code.trimEnd()} "$@"` : code), launch);
}
