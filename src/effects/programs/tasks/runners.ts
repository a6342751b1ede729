import path from 'node:path';
import { type Data, literal } from '../../data';
import { foldersUp, predatesSession } from '../../formats/declared';
import { type DocumentNode, keyOf, leavesOf, readDocument, select, textAt } from '../../formats/document';
import { isSecretName } from '../../shell/environment';
import type { Invocation } from '../invocation';
import { dependenciesOf, install, plainName } from '../packages/install';
import type { ProgramResult } from '../program';
import { given, type Handler, harmless, printsSecret, programs, withOptions } from '../subcommands';
import { runsMake } from './make';
import { followTask, reportTask } from './task';

/** A task: the tasks that come first, and its own shell code. */
interface Recipe {
  needs: string[];
  commands: string[];
  folder?: string;
}

/** How a runner finds its tasks. `values` fill the `{{name}}` templates in commands. */
interface Runner {
  files: string;
  read(text: string): { recipes: Map<string, Recipe>; values?: Map<string, string> };
}

const TEMPLATE = /\{\{\s*\.?(.*?)\s*\}\}/g;
const UNRESOLVED = '${TASK_VALUE}';

function textsAt(node: DocumentNode, patterns: string): string[] {
  return select(node, patterns).flatMap(({ text }) => text ?? []);
}

const JUST: Runner = {
  files: 'justfile Justfile .justfile',
  read(text) {
    const recipes = new Map<string, Recipe>();
    const values = new Map<string, string>();
    let open: Recipe | undefined;
    for (const line of text.replace(/\\\r?\n\s*/g, ' ').split(/\r?\n/)) {
      const [, variable, value = ''] = /^(?:export\s+)?([\w-]+)\s*:=\s*['"]([^'"]*)['"]\s*$/.exec(line) ?? [];
      const [, alias, aliased = ''] = /^alias\s+([\w-]+)\s*:=\s*(\S+)/.exec(line) ?? [];
      const [, name, needs = ''] = /^@?([\w-]+)[^:]*:(?!=)([^#]*)/.exec(line) ?? [];
      if (variable) values.set(variable, value);
      else if (alias) recipes.set(alias, { needs: [aliased], commands: [] });
      else if (name) {
        open = { needs: needs.match(/[\w-]+/g) ?? [], commands: [] };
        recipes.set(name, open);
      } else if (/^\s+\S/.test(line) && open) {
        // A recipe with a `#!` line is one script, and otherwise each line has a shell of its own.
        if (open.commands[0]?.startsWith('#!')) open.commands[0] += `\n${line.trim()}`;
        else open.commands.push(line.replace(/^[\s@-]+/, ''));
      }
    }
    return { recipes, values };
  },
};

const TASK: Runner = {
  files: 'Taskfile.yml Taskfile.yaml taskfile.yml taskfile.yaml Taskfile.dist.yml',
  read(text) {
    const { root } = readDocument('yaml', text);
    const recipeOf = (task: DocumentNode): Recipe => ({
      needs: textsAt(task, 'deps.* deps|cmds.*.task'),
      commands:
        task.children.has('0') || task.text
          ? leavesOf(task).flatMap(({ text }) => text ?? [])
          : textsAt(task, 'cmd cmds.* cmds.*.cmd|defer'),
      folder: textAt(task, 'dir'),
    });
    return {
      recipes: new Map(select(root, 'tasks.*').map((task) => [keyOf(task), recipeOf(task)])),
      values: new Map(
        select(root, 'vars.*').flatMap((node) => (node.text === undefined ? [] : [[keyOf(node), node.text]])),
      ),
    };
  },
};

const MISE: Runner = {
  files: 'mise.toml .mise.toml',
  read(text) {
    const recipeOf = (task: DocumentNode): Recipe => ({
      needs: textsAt(task, 'depends|depends_post depends|depends_post.* run.*.task'),
      commands: task.text === undefined ? textsAt(task, 'run run.* file') : [task.text],
      folder: textAt(task, 'dir')?.replace(/^\{\{.*?\}\}\/?/, ''),
    });
    return {
      recipes: new Map(select(readDocument('toml', text).root, 'tasks.*').map((task) => [keyOf(task), recipeOf(task)])),
    };
  },
};

/** Where a runner looks for its tasks, in order. */
function filesOf(use: Invocation, runner: Runner): string[] {
  const named = use.value('--justfile --taskfile -t -f');
  if (named) return [use.resolve(named)];
  return foldersUp(use.prediction, use.folder('-d --dir -C --cd')).flatMap((folder) =>
    runner.files.split(' ').map((name) => path.join(folder, name)),
  );
}

/** It prints the variables of its file, which may be secrets or be loaded from a file of them. */
function printsVariables(runner: Runner): Handler {
  return async (use) => {
    const texts = await Promise.all(filesOf(use, runner).map((file) => use.prediction.disk.readText(file)));
    const settings =
      texts
        .join('\n')
        .match(/^.*=.*$/gm)
        ?.join('\n') ?? '';
    const isSecret = /\.env\b(?!\.)/.test(settings) || settings.match(/\b[A-Z][A-Z_\d]+\b/g)?.some(isSecretName);
    return isSecret ? printsSecret(use) : {};
  };
}

async function runTasks(
  use: Invocation,
  runner: Runner,
  goals: readonly Data[],
  args: readonly Data[] = [],
): Promise<ProgramResult> {
  const { prediction } = use;
  const candidates = filesOf(use, runner);
  const file = candidates.find((one) => prediction.disk.entry(one));
  const text = file ? await prediction.disk.readText(file) : '';
  if (text === undefined || goals.some(({ known }) => !known)) return use.unknown('whose tasks Writ cannot work out');
  const { recipes, values } = runner.read(text);

  const done = new Set<string>();
  const follow = async (name: string, from: string, extra: readonly Data[] = []): Promise<void> => {
    if (done.has(name)) return;
    done.add(name);
    const matching = name.endsWith('*') ? [...recipes.keys()].filter((one) => one.startsWith(name.slice(0, -1))) : [];
    const { needs, commands, folder = '' } = recipes.get(name) ?? { needs: matching, commands: [] };
    for (const need of needs) await follow(need, from);
    for (const command of commands) {
      const filled = command.replace(TEMPLATE, (_, key: string) => values?.get(key) ?? UNRESOLVED);
      // A command that only the runner can finish is part of the project's build, unless an agent wrote it.
      const isShell = !/^#!(?!.*\b(ba|z)?sh\b)/.test(filled);
      if (isShell && (!filled.includes(UNRESOLVED) || !predatesSession(prediction, from)))
        await followTask(use, filled, {
          cwd: path.resolve(path.dirname(from), folder),
          file: from,
          args: command === commands.at(-1) ? extra : [],
        });
    }
  };
  const [first = 'default'] = runner === JUST ? recipes.keys() : [];
  // Words after a recipe's name may be its arguments.
  const names = goals.map(({ text: name }) => name).filter((name, index) => index === 0 || recipes.has(name));
  for (const name of names.length > 0 ? names : [first]) {
    reportTask(use, name, file);
    if (file) await follow(name, file, args);
    if (runner === MISE && !recipes.has(name))
      await followFileTask(use, path.dirname(file ?? candidates[0] ?? ''), name, args);
  }
  return {};
}

/** mise also takes the files in a folder of tasks, with `:` for `/`. */
async function followFileTask(use: Invocation, top: string, name: string, args: readonly Data[]): Promise<void> {
  const script = ['mise-tasks', '.mise-tasks', '.mise/tasks', 'mise/tasks']
    .map((folder) => path.join(top, folder, ...name.split(':')))
    .find((one) => use.prediction.disk.entry(one)?.type === 'file');
  if (script) await use.call.run([literal(script), ...args], { cwd: top });
}

function runs(runner: Runner): Handler {
  return (use) =>
    runTasks(
      use,
      runner,
      use.operands.filter(({ text }) => !text.includes('=')),
    );
}

const runsMiseTask: Handler = (use) => {
  const [name, ...args] = use.command;
  const several = args.some(({ text }) => text === ':::');
  return runTasks(
    use,
    MISE,
    several ? use.command : name ? [name] : [],
    several ? [] : args.filter(({ text }) => text !== '--'),
  );
};

/** A tool by its short name comes from mise's own list. One with a source (`npm:x`) is any package. */
function installTools(use: Invocation, words: readonly Data[]): ProgramResult {
  const sourced = words
    .filter(({ text }) => text.includes(':'))
    .map((word) => ({ ...word, text: word.text.replace(/^\w+:(?!\/)/, '') }));
  return install(use, { parse: plainName }, dependenciesOf({ parse: plainName }, sourced));
}

const miseExec: Handler = (use) => {
  const separator = use.args.findIndex(({ text }) => text === '--');
  if (separator > 0) installTools(use, use.args.slice(0, separator));
  const code = separator < 0 && use.value('-c --command');
  return code ? use.call.script(code) : use.call.run(use.args.slice(separator + 1));
};

const LISTING = '-l --list --list-all --summary --show -n --dry-run --dry --dump';

export const TASK_PROGRAMS = programs({
  'make gmake': runsMake,
  just: withOptions(
    '-f --justfile -d --working-directory -c --command',
    given('-c --command', 'unknown', given('--evaluate', printsVariables(JUST), given(LISTING, harmless, runs(JUST)))),
  ),
  'task go-task': withOptions('-t --taskfile -d --dir', given(LISTING, harmless, runs(TASK))),
  mise: withOptions('-C --cd -j --jobs -E --env -c --command', {
    'run r watch *': runsMiseTask,
    'exec x': miseExec,
    'install i use u upgrade up': given('-g --global', 'system.change', (use) => installTools(use, use.operands)),
    tasks: { 'run r': runsMiseTask, 'add edit': 'code.run', '*': harmless },
    'ls list ls-remote current where which doctor activate outdated latest registry config search reshim': harmless,
    env: printsVariables(MISE),
    'trust settings plugins self-update implode uninstall prune': 'system.change',
  }),
});
