import { excerpt } from '../../model/text';
import { wordSet } from '../../model/words';
import { literal } from '../data';
import type { Finding } from '../finding';
import { followOn, lossOf, reportThere } from '../programs/other-machine';
import { predictShell, shellFor } from '../shell/shell';
import { inputNamed, inputsNamed, type ToolCall } from './call';

const SHELL_WORDS = wordSet('shell bash terminal process ssh pod container');
/** A tool with one of these in its name may take the commands of a database or a game as well. */
const RUN_WORDS = wordSet('command commands exec execute');
const SHELL_LANGUAGE = /^(?:shell|sh|bash|zsh)$/i;
const OTHER_MACHINES = wordSet('ssh remote docker container pod pods kubernetes kubectl k8s');
const MACHINE_INPUT = /^(?:host|server|connection|container|pod|instance)(?:_?(?:name|id|alias))?$/i;

/** The shell code in a call's input. */
function scriptsOf(call: ToolCall): string[] {
  const language = inputNamed(call, 'language', 'lang', 'runtime');
  if (language !== undefined)
    return SHELL_LANGUAGE.test(language) ? inputsNamed(call, 'code', 'script', 'command', 'cmd') : [];
  const isShell = call.fullName.some((word) => SHELL_WORDS.has(word));
  if (!isShell && !call.words.some((word) => RUN_WORDS.has(word))) return [];
  const given = inputsNamed(call, 'command', 'commands', 'cmd', 'cmdString', ...(isShell ? ['script'] : []));
  const args = inputsNamed(call, 'args', 'arguments');
  const quoted = (words: string[]) => words.map((word) => `'${word.replaceAll("'", `'\\''`)}'`).join(' ');
  if (Array.isArray((call.input as { command?: unknown }).command)) return [quoted(given)];
  return given.map((code) => `${code} ${quoted(args)}`);
}

/**
 * Follows the shell code that a tool is given, here or on the machine that its name or its input points to.
 * Says what that adds to the call's own effect.
 */
export async function followShellCode(call: ToolCall): Promise<Partial<Finding>> {
  const { prediction, name, fullName, inputs } = call;
  const scripts = scriptsOf(call);
  if (scripts.length === 0) return {};
  const place = `where ${excerpt(name, 60)} runs`;
  const folder = inputNamed(call, 'cwd', 'workdir', 'workingDirectory', 'working_directory', 'directory');
  const command = scripts.length > 1 ? scripts.map((code) => `(\n${code}\n)`).join('\n') : scripts.join('');
  const there = await followOn({ prediction, script: shellFor(prediction) }, place, literal(command), folder);

  if (fullName.some((word) => OTHER_MACHINES.has(word)) || inputs.some((input) => MACHINE_INPUT.test(input.name))) {
    prediction.shows(reportThere({ prediction }, there).stdout?.origins ?? []);
    const loss = lossOf(there.deleted, place);
    if (!there.onlyReads)
      prediction.report({ kind: 'remote.run', summary: `run "${excerpt(command, 80)}" ${place}`, ...loss });
    return there.onlyReads ? { stakes: 'ordinary' } : {};
  }

  const cwd = prediction.toolPath(prediction.context.workspace.root, folder ?? '.');
  const { effects } = await prediction.watch(() =>
    predictShell(prediction, { type: 'shell', dialect: 'bash', command }, cwd),
  );
  // Where nothing here answers to what it deletes, the tool's shell may be in another folder or on another machine.
  if (there.deleted.length > 0 && prediction.disk.hasNoSteps) return lossOf(there.deleted, place);
  return effects.some(({ unfamiliar }) => unfamiliar) ? {} : { stakes: 'ordinary' };
}
