import path from 'node:path';
import type { Origin } from '../../../model/origin';
import { type Data, literal, originsOf, unresolved } from '../../data';
import { predatesSession } from '../../formats/declared';
import { isSecretName, secretVariable, WHOLE_ENVIRONMENT } from '../../shell/environment';
import type { Invocation } from '../invocation';
import { type Handler, withOptions } from '../subcommands';
import { followTask, reportTask } from './task';

interface Makefile {
  variables: Map<string, string>;
  rules: Map<string, { needs: string[]; recipe: string[] }>;
}

/** Stands for what only make can work out. The shell sees an unresolved value. */
const UNRESOLVED = '${MAKE_VALUE}';
const REFERENCE = /\$(?:\$|[@<^*?]|\(((?:[^()]|\((?:[^()]|\([^()]*\))*\))*)\)|\{([^{}]*)\})/g;
const ASSIGNMENT = /^(?:export\s+|override\s+)?([\w.-]+)\s*([?+:!]{0,2})=\s*(.*)/s;
const LONGEST = 20_000;

function expand(text: string, variables: ReadonlyMap<string, string>, depth = 0): string {
  let room = LONGEST;
  return text.replace(REFERENCE, (whole, round?: string, curly?: string) => {
    const name = round ?? curly ?? whole.slice(1);
    if (whole === '$$') return '$';
    if (depth > 6 || room < 0) return UNRESOLVED;
    const value = name.startsWith('shell ') ? `$$(${name.slice(6)})` : variables.get(name);
    const expanded = value === undefined ? UNRESOLVED : expand(value, variables, depth + 1);
    room -= expanded.length + 100;
    return expanded;
  });
}

/** Both branches of a condition are read: their recipes add up, and the later assignment wins. */
function parse(text: string, makefile: Makefile): string[] {
  const { variables, rules } = makefile;
  const includes: string[] = [];
  let open: string[][] = [];
  for (const line of text.replace(/\\\r?\n\s*/g, ' ').split(/\r?\n/)) {
    if (line.startsWith('\t')) {
      for (const recipe of open) recipe.push(line);
      continue;
    }
    const statement = line.replace(/#.*/, '').trim();
    const [, name, operator, value = ''] = ASSIGNMENT.exec(statement) ?? [];
    const [, targets, needs = '', inline] = /^([^:=]+)::?([^;=]*)(?:;(.*))?$/.exec(statement) ?? [];
    const words = (list: string) =>
      expand(list, variables)
        .split(/[\s|]+/)
        .filter(Boolean);
    if (name) {
      const earlier = variables.get(name);
      if (operator === '?' && earlier !== undefined) continue;
      variables.set(
        name,
        operator === '+' ? `${earlier ?? ''} ${value}` : operator === '!' ? `$(shell ${value})` : value,
      );
    } else if (/^-?include\s/.test(statement)) includes.push(...words(statement).slice(1));
    else if (targets)
      open = words(targets).map((target) => {
        const rule = rules.get(target) ?? { needs: [], recipe: [] };
        rules.set(target, rule);
        rule.needs.push(...words(needs));
        if (inline) rule.recipe.push(inline);
        return rule.recipe;
      });
  }
  return includes;
}

async function load(use: Invocation, file: string, cwd: string) {
  const defaults = { MAKE: 'make', RM: 'rm -f', CC: 'cc', CXX: 'c++', CURDIR: cwd, PWD: cwd, HOME: '$$HOME' };
  const makefile: Makefile = { variables: new Map(Object.entries(defaults)), rules: new Map() };
  const files = new Set([file]);
  const names = Object.keys(use.prediction.context.workspace.environment ?? {});
  let isOwn = true;
  for (const one of files) {
    const entry = use.prediction.disk.entry(one);
    // Included settings may be secrets, and hold no recipes.
    const isSettings = /\.env\b/.test(path.basename(one));
    const read = await use.prediction.disk.readText(one);
    if (isSettings) names.push(...(read?.match(/\w+(?= *[:?]?= *\S)/g) ?? []));
    const text = isSettings ? '' : read;
    if (entry && text === undefined) use.unknown('whose makefile Writ cannot read');
    if (entry && text) isOwn &&= predatesSession(use.prediction, one);
    for (const name of parse(text ?? '', makefile)) files.add(path.resolve(cwd, name));
  }
  return { ...makefile, isOwn, secrets: names.filter(isSecretName) };
}

/** The secrets that make fills into a line, from the environment or from included settings. */
function secretsIn(line: string, variables: ReadonlyMap<string, string>, secrets: readonly string[]): Origin[] {
  if (secrets.length === 0) return [];
  const filled = expand(line, new Map([...variables, ...secrets.map((name) => [name, `\0${name}\0`] as const)]));
  return secrets.filter((name) => filled.includes(`\0${name}\0`)).map(secretVariable);
}

const make: Handler = async (use) => {
  const cwd = use.folder('-C --directory');
  const names = use.value('-f --file --makefile')
    ? [use.value('-f --file --makefile')?.text ?? '']
    : ['GNUmakefile', 'makefile', 'Makefile'];
  if (names[0] === '-' || use.has('--eval -E')) return use.unknown('whose rules are not in a file');
  const file = names
    .map((name) => use.prediction.disk.resolve(cwd, name))
    .find((one) => use.prediction.disk.entry(one));
  const { variables, rules, isOwn, secrets } = await load(use, file ?? path.join(cwd, 'Makefile'), cwd);
  const goals: string[] = [];
  for (const { text } of use.operands) {
    const [, name, , value = ''] = ASSIGNMENT.exec(text) ?? [];
    if (name) variables.set(name, value);
    else if (!/^\d+$/.test(text)) goals.push(text);
  }
  if (goals.length === 0)
    goals.push(variables.get('.DEFAULT_GOAL') ?? [...rules.keys()].find((name) => !/^\.|%/.test(name)) ?? 'all');
  const onlyPrints = use.has('-n --dry-run --just-print');
  const runs = !onlyPrints && !use.has('-q --question');
  const echoes = runs && !use.has('-s --silent --quiet') && !rules.has('.SILENT');
  // Its database holds every variable, those of the environment too.
  const printed = use.has('-p --print-data-base') ? [WHOLE_ENVIRONMENT] : [];

  const outputs: (Data | undefined)[] = [];
  const done = new Set<string>();
  const follow = async (target: string, from: string): Promise<void> => {
    const rule = rules.get(target);
    if (!rule || done.has(target)) return;
    done.add(target);
    for (const need of rule.needs) await follow(need, from);
    const automatic = new Map([...variables, ['@', target], ['<', rule.needs[0] ?? ''], ['^', rule.needs.join(' ')]]);
    for (const line of rule.recipe) {
      const [prefix = ''] = /^[\s@+-]*/.exec(expand(line, automatic)) ?? [];
      const command = expand(line, automatic).slice(prefix.length);
      if (onlyPrints || (echoes && !prefix.includes('@'))) printed.push(...secretsIn(line, automatic, secrets));
      // A line that only make can finish is part of the project's build, unless an agent wrote it.
      if (runs && (!isOwn || !command.includes(UNRESOLVED)))
        outputs.push((await followTask(use, command, { cwd, file: from })).stdout);
    }
  };
  for (const goal of goals) {
    if (runs) reportTask(use, goal, file);
    if (file) await follow(goal, file);
  }
  // These run while make reads the file, whatever the goal.
  for (const value of isOwn || !file ? [] : variables.values())
    if (value.includes('$(shell ')) await use.call.script(literal(`: ${expand(value, variables)}`), { cwd, file });
  if (!runs) use.runsCode();
  return printed.length > 0 ? { stdout: unresolved('', [...printed, ...originsOf(...outputs)]) } : {};
};

export const runsMake = withOptions('-C --directory -f --file --makefile -I --include-dir -o -W -E --eval', make);
