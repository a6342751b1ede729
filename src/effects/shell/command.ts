import type { Assignment, Command, Function as FunctionNode, Word } from 'unbash';
import { excerpt } from '../../model/text';
import { wordSet } from '../../model/words';
import { type Data, joined, literal, unresolved } from '../data';
import { TooComplex } from '../effort';
import { assign } from './assignments';
import type { Bash } from './bash';
import { BUILTINS } from './builtins';
import { DECLARATIONS, declare } from './builtins/declare';
import { launch } from './launch';
import { redirected } from './redirects';
import { type Flow, mapFlow, mergeFlows, type ShellState, wordsOfChoices } from './state';
import { setVariable, withVariable } from './variables';
import { expandAssignmentWord, expandWords } from './words';

const MOST_WORDS = 20_000;
/** Zsh lacks these, or takes other options. */
const BASH_BUILTINS = wordSet('shopt mapfile readarray read getopts shift');

/** A simple command: assignments, words and redirections. */
export async function runCommand(bash: Bash, node: Command): Promise<Flow> {
  const alias = node.name && bash.state.aliases.get(node.name.text);
  if (alias && node.name) return runAlias(bash, node, node.name, alias);
  if (node.name && DECLARATIONS.has(node.name.text) && !bash.state.functions.has(node.name.text)) {
    const name = node.name.text;
    return redirected(bash, node.redirects, () => declare(bash, name, node.args));
  }

  bash.mayRefuse = false;
  const words = await wordsOf(bash, node);
  const { mayRefuse, state } = bash;
  if (words.length > MOST_WORDS) throw new TooComplex(`has more than ${MOST_WORDS} words`);
  const assignments = node.prefix.filter((item) => item.type === 'Assignment');
  if (words.length === 0) return runWithoutWords(bash, node, assignments);
  const steps = async () => {
    const keep = words.length === 1 && words[0]?.text === 'exec';
    const outer = bash.state.variables;
    for (const assignment of assignments) await assign(bash, assignment, { exported: true });
    const flow = await redirected(bash, node.redirects, () => dispatch(bash, words), { keep });
    return restored(flow, new Map(assignments.map(({ name }) => [name, outer])));
  };
  const texts = words.map((word) => word.text);
  const cause = { script: bash.source.file, span: bash.walk.spans.get(node) };
  const flow = await bash.walk.maybe(() => bash.walk.prediction.during(texts, steps, cause), mayRefuse);
  return mayRefuse ? mergeFlows(flow, { failed: state }) : flow;
}

async function wordsOf(bash: Bash, node: Command): Promise<Data[]> {
  const given = node.name ? [node.name, ...node.args] : [];
  if (given.every((word) => word.type === 'Word')) return expandWords(bash, given);
  const words: Data[][] = [];
  for (const word of given)
    words.push(word.type === 'Word' ? await expandWords(bash, [word]) : await expandAssignmentWord(bash, word));
  return words.flat();
}

async function runWithoutWords(bash: Bash, node: Command, assignments: readonly Assignment[]): Promise<Flow> {
  for (const assignment of assignments) await assign(bash, assignment);
  const substitutes = node.name || assignments.some(({ text }) => /\$\((?!\()|`/.test(text));
  const status = substitutes ? undefined : 'ok';
  return redirected(bash, node.redirects, async () => {
    // `$(< file)` gives the file's text.
    const { input } = bash.streams.get(0) ?? {};
    // Zsh runs `cat` where there are only redirections.
    const copies = node.redirects[0]?.operator === '<' || (input && node.redirects.length > 0 && bash.dialect.isZsh());
    if (input && assignments.length === 0 && copies) await bash.print(input);
    return bash.end(status);
  });
}

/** Whether an alias applies depends on the shell and on the line that defined it, so both readings are followed. */
async function runAlias(bash: Bash, node: Command, name: Word, alias: Data): Promise<Flow> {
  const { aliases } = bash.state;
  const plain = { ...bash.state, aliases: new Map([...aliases].filter(([other]) => other !== name.text)) };
  const source = joined([alias, ...node.args.map((word) => literal(word.text))], ' ');
  const flow = mergeFlows(
    await bash.branch(plain, true, () => redirected(bash, node.redirects, () => bash.runSource(source))),
    await bash.branch(plain, true, () => runCommand(bash, node)),
  );
  return mapFlow(flow, (state) => ({ ...state, aliases }));
}

async function dispatch(bash: Bash, words: readonly Data[]): Promise<Flow> {
  const [name, ...args] = words;
  if (name?.choices) return dispatchEach(bash, name, args);
  const definitions = (name?.known && bash.state.functions.get(name.text)) || [undefined];
  if (name && definitions[0]) bash.walk.first(`call of ${name.text}`);
  const { state } = bash;
  const flows: Flow[] = [];
  for (const definition of definitions) {
    const steps = () => (definition ? callFunction(bash, definition, args) : runWords(bash, words));
    flows.push(await bash.branch(state, definitions.length > 1, steps));
  }
  return mergeFlows(...flows);
}

/** `$PM test`, where the variable holds one of a few names. */
async function dispatchEach(bash: Bash, name: Data, args: readonly Data[]): Promise<Flow> {
  const { state } = bash;
  const flows: Flow[] = [];
  bash.walk.prediction.inexact(`${excerpt(name.text)} is known only when it runs`);
  for (const choice of wordsOfChoices(name)) {
    const words = [...choice, ...args];
    const steps = () =>
      bash.walk.prediction.during(
        words.map(({ text }) => text),
        () => dispatch(bash, words),
      );
    flows.push(await bash.branch(state, true, steps));
  }
  return mergeFlows(...flows);
}

/** Runs a builtin or a program, passing over functions. */
async function runWords(bash: Bash, words: readonly Data[]): Promise<Flow> {
  const [name, ...args] = words;
  if (!name) return bash.end('ok');
  const builtin = name.known ? BUILTINS.get(name.text) : undefined;
  if (BASH_BUILTINS.has(name.text) && bash.dialect.isZsh())
    bash.walk.prediction.inexact(`zsh's ${name.text} is not bash's`);
  if (builtin) return builtin(bash, args, (inner) => runWords(bash, inner));
  const { status, stdout, proof } = await launch(bash.walk, words, bash.process());
  await bash.print(stdout);
  await bash.print(unresolved(''), 2);
  const { ok, failed } = bash.end(status);
  return { ok: ok && proof ? { ...ok, succeeded: [...ok.succeeded, proof] } : ok, failed };
}

async function callFunction(bash: Bash, { body }: FunctionNode, args: readonly Data[]): Promise<Flow> {
  const locals = new Map([['@', bash.state.variables]]);
  const { loops, jumps } = bash;
  const since = jumps.length;
  setVariable(bash, '@', args);
  bash.frames.push(locals);
  bash.loops = 0;
  const flow = await bash.walk.nested(() =>
    body.type === 'CompoundList' ? bash.runList(body.commands) : bash.run(body),
  );
  bash.frames.pop();
  bash.loops = loops;
  const returned = bash.land(since, (jump) => jump.kind === 'return');
  return restored(mergeFlows(flow, returned), locals);
}

/** Gives each named variable the value that it has among the variables beside its name. */
function restored(flow: Flow, earlier: ReadonlyMap<string, ShellState['variables']>): Flow {
  return mapFlow(flow, (state) =>
    [...earlier].reduce((current, [name, variables]) => withVariable(current, name, variables.get(name)), state),
  );
}
