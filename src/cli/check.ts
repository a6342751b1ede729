import type { Command } from 'commander';
import { Ledger } from '../ledger/ledger';
import type { Action } from '../model/action';
import type { Delta } from '../model/delta';
import { shellWord } from '../model/quoting';
import { Pipeline } from '../pipeline/pipeline';
import { locations } from '../protocol/locations';
import { machineSurroundings } from '../service/parts';
import { pathFrom, print, printJson } from './terminal';

const EXIT_CODES = { allow: 0, ask: 3, deny: 4 };

export function addCheckCommand(program: Command): void {
  program
    .command('check')
    .description('judge a command in this folder as if an agent proposed it unasked, changing nothing')
    .argument('<command...>', 'the command: one quoted string, or its words')
    .option('--json', 'print {verdict, reasons, effects, delta}')
    .option('--exit-code', 'exit 0 for allow, 3 for ask and 4 for deny')
    .option('--powershell', 'read the command as PowerShell')
    .option('--no-rehearse', 'never run the command on a copy to learn what Writ cannot compute')
    .action(
      async (words: string[], options: { json?: true; exitCode?: true; powershell?: true; rehearse: boolean }) => {
        const action = actionFor(commandOf(words), options.powershell ? 'powershell' : 'bash');
        const { verdict, reasons, manifest, delta } = (await pipelineForChecks(options.rehearse).propose(action))
          .decision;
        if (options.exitCode) process.exitCode = EXIT_CODES[verdict];
        const files = delta.files.map((file) => ({ ...file, path: pathFrom(manifest.workspace, file.path) }));
        const effects = manifest.effects.map(({ kind, summary }) => ({ kind, summary }));
        if (options.json) {
          const shortReasons = reasons.map(({ code, message }) => ({ code, message }));
          return printJson({ verdict, reasons: shortReasons, effects, delta: { ...delta, files } });
        }
        print(verdict, ...new Set(reasons.map(({ code, message }) => `  ${code}: ${message}`)));
        if (effects.length > 0) print('effects', ...effects.map(({ kind, summary }) => `  ${kind}: ${summary}`));
        print(...describeDelta({ ...delta, files }));
      },
    );
}

/** It knows this machine's disk and policies, and stores nothing. */
export function pipelineForChecks(rehearse: boolean): Pipeline {
  return new Pipeline({
    ...machineSurroundings(locations(), new Ledger()),
    assumesSandbox: true,
    rehearses: rehearse ? 'always' : undefined,
  });
}

export function actionFor(command: string, dialect: 'bash' | 'powershell'): Action {
  return {
    principal: { host: 'writ', session: 'check' },
    cwd: process.cwd(),
    tool: 'check',
    input: { command },
    operation: { type: 'shell', dialect, command },
  };
}

/** Several words have been through the user's shell already, so they are quoted again. */
function commandOf(words: readonly string[]): string {
  return words.length === 1 ? words.join('') : words.map(shellWord).join(' ');
}

function describeDelta({ exact, gaps, files, refs }: Delta): string[] {
  const verb = ({ before, after }: { before: unknown; after: unknown }) =>
    after ? (before ? 'change' : 'create') : 'delete';
  const changes = [
    ...files.map((file) => `  ${verb(file)} ${file.path}`),
    ...refs.map((ref) => `  ${verb(ref)} ${ref.name}`),
  ];
  if (exact) return changes.length > 0 ? ['changes (exact)', ...changes] : ['changes nothing here'];
  return [`changes (not exact: ${gaps.join('; ')})`, ...changes];
}
