import type { Node } from 'web-tree-sitter';
import { excerpt } from '../../../model/text';
import { childrenOf, parseWith } from '../../code/grammars';
import { type Data, joined, literal, originsOf, unresolved } from '../../data';
import { TooComplex } from '../../effort';
import type { ProgramCall } from '../../programs/program';
import { isSecretName, secretVariable } from '../environment';
import { isReadable, reportUnreadable } from '../script-files';
import { anyWords } from '../state';
import { argumentsOf, expandString } from './arguments';
import { runCmdlet } from './cmdlets';
import { invokeMethod } from './dotnet';
import type { Argument, Objects, PowerShell } from './session';

/** What one node costs, in steps. */
const NODE = 0.2;
const DEEPEST = 600;
const MOST_ROUNDS = 200;

/** Reads PowerShell from top to bottom. Every branch counts, and what a branch assigns is not known after it. */
export class PowerShellReader implements PowerShell {
  readonly variables = new Map<string, Objects>();
  readonly exported = new Map<string, Data>();
  readonly folders: (string | undefined)[] = [];
  cwd: string | undefined;
  source = '';
  isStreaming = false;
  private readonly functions = new Map<string, { node: Node; source: string }>();
  private readonly cleanUp: (() => void)[] = [];

  private depth = 0;

  constructor(readonly call: ProgramCall) {
    this.cwd = call.cwd;
  }

  async runToEnd(code: Data): Promise<Objects> {
    try {
      return await this.run(code);
    } finally {
      for (const release of this.cleanUp) release();
    }
  }

  async run(code: Data): Promise<Objects> {
    if (!isReadable(code)) {
      reportUnreadable(this.call.prediction, code, 'PowerShell');
      return [];
    }
    // PowerShell takes typographic quotes and dashes for plain ones.
    const plain = code.text
      .replace(/[‘’‚‛]/g, "'")
      .replace(/[“”„]/g, '"')
      .replace(/[–—―]/g, '-');
    const source = withOutFile(plain);
    const tree = await parseWith('powershell', `${masked(source)}\n`);
    this.cleanUp.push(() => tree.delete());
    if (tree.rootNode.hasError && childrenOf(tree.rootNode).length > 0)
      this.unknown('PowerShell that Writ cannot parse');
    return this.within(source, () => this.evaluate(tree.rootNode));
  }

  unknown(what: string): Objects {
    this.call.prediction.unknown(`run ${excerpt(what)}`);
    return [anyWords('$(…)')];
  }

  textOf(node: Node | null | undefined): string {
    return node ? this.source.slice(node.startIndex, node.endIndex) : '';
  }

  variable(spelling: string): Objects {
    const name = nameOf(spelling);
    const { home, temp } = this.call.prediction.context.workspace;
    const places = {
      home,
      'env:home': home,
      'env:userprofile': home,
      'env:temp': temp[0],
      'env:tmp': temp[0],
      pwd: this.cwd,
    };
    const known = new Map(Object.entries({ ...places, true: 'True', false: 'False', null: '' })).get(name);
    const secret =
      name.startsWith('env:') && isSecretName(name.slice(4)) ? [secretVariable(name.slice(4).toUpperCase())] : [];
    return this.variables.get(name) ?? [known === undefined ? unresolved(spelling, secret) : literal(known)];
  }

  async forEach(objects: Objects, body: Node | undefined, name = '_'): Promise<Objects> {
    const rounds = objects.length > MOST_ROUNDS ? [anyWords(`$${name}`, ...objects)] : objects;
    const output: Data[] = [];
    for (const item of rounds) {
      this.variables.set(name, [item]);
      output.push(...(await this.maybe(() => this.evaluate(body))));
    }
    return output;
  }

  async evaluate(node: Node | null | undefined): Promise<Objects> {
    if (!node) return [];
    this.call.prediction.effort.spend(NODE);
    if (++this.depth > DEEPEST) throw new TooComplex('holds PowerShell that is nested too deeply');
    const objects = await this.evaluateNode(node, childrenOf(node));
    this.depth--;
    return objects;
  }

  private async evaluateNode(node: Node, parts: readonly Node[]): Promise<Objects> {
    const text = this.textOf(node);
    const [first, second] = parts;
    switch (node.type) {
      case 'variable':
        return this.variable(text);
      case 'integer_literal':
        return [literal(text)];
      case 'string_literal':
        return [await expandString(this, node)];
      case 'pipeline_chain':
        return this.runPipeline(parts);
      case 'assignment_expression':
        return this.assign(
          this.textOf(first),
          await this.evaluate(node.childForFieldName('value')),
          this.textOf(second),
        );
      case 'invokation_expression':
        return invokeMethod(this, parts);
      case 'member_access': {
        const objects = first?.type === 'type_literal' ? [] : await this.evaluate(first);
        return /^(fullname|path|content)$/i.test(this.textOf(second)) ? objects : [anyWords(text, ...objects)];
      }
      case 'foreach_statement':
        return this.forEach(await this.evaluate(second), parts.at(-1), nameOf(this.textOf(first)));
      case 'statement_block':
      case 'script_block_expression':
        return [anyWords('$(…)', ...(await this.maybe(() => this.evaluateAll(parts))))];
      case 'while_statement':
      case 'do_statement':
      case 'for_statement':
        await this.maybe(() => this.evaluateAll(parts));
        return this.evaluateAll(parts);
      case 'function_statement':
        this.functions.set(this.textOf(first).toLowerCase(), { node, source: this.source });
        return [];
      case 'script_parameter':
        return this.assign(
          this.textOf(parts.find(({ type }) => type === 'variable')),
          [anyWords(text, ...(await this.evaluateAll(parts)))],
          '=',
        );
      case 'class_statement':
        return this.unknown('a PowerShell class');
      default: {
        const objects = await this.evaluateAll(parts);
        if (node.type === 'additive_expression' && objects.length === 2 && node.children[1]?.text === '+')
          return [joined(objects)];
        // The grammar wraps every value in one node for each level of precedence.
        const passes =
          (parts.length === 1 && this.textOf(first) === text) ||
          /^(program|pipeline|statement_list|script_block|array_|sub_|parenthesized|argument_|empty_)/.test(node.type);
        return passes ? objects : [anyWords(text, ...objects)];
      }
    }
  }

  private async evaluateAll(nodes: readonly Node[]): Promise<Objects> {
    const objects: Objects[] = [];
    for (const node of nodes) if (node.type !== 'pipeline_chain_tail') objects.push(await this.evaluate(node));
    return objects.flat();
  }

  private async runPipeline(stages: readonly Node[]): Promise<Objects> {
    let objects: Objects | undefined;
    const outer = this.isStreaming;
    this.isStreaming = /^(get-content|gc|cat|type|import-csv|select-string|sls)\s/i.test(this.textOf(stages[0]));
    for (const stage of stages)
      objects = stage.type === 'command' ? await this.runStage(stage, objects) : await this.evaluate(stage);
    this.isStreaming = outer;
    return objects ?? [];
  }

  private async runStage(node: Node, input: Objects | undefined): Promise<Objects> {
    const { args, redirections } = await argumentsOf(this, node);
    const [command, ...rest] = args;
    const defined = this.functions.get(command?.objects[0]?.text.toLowerCase() ?? '');
    let output: Objects;
    if (defined)
      output = await this.within(defined.source, () => this.maybe(() => this.evaluateAll(childrenOf(defined.node))));
    else if (command?.block) output = await this.evaluate(command.block);
    else output = await runCmdlet(this, command?.objects[0] ?? unresolved(''), rest, input);
    for (const { operator, target } of redirections) {
      const flags: Argument[] = operator.endsWith('>>') ? [{ objects: [literal('-Append')], bare: true }] : [];

      await runCmdlet(this, literal('out-file'), [target, ...flags], [unresolved('', originsOf(...output))]);
      if (!/^[2-6]/.test(operator)) output = [];
    }
    return output;
  }

  private assign(target: string, objects: Objects, operator: string): Objects {
    const spelling = /\$\{?[\w:]+\}?/.exec(target)?.[0] ?? '';
    const name = nameOf(spelling);
    if (/^(function|alias|[a-z]):/.test(name)) return this.unknown(`an assignment to ${spelling}`);
    // `$HOME` is read-only: the assignment fails, and the next statement runs with the real home folder.
    if (name === 'home') return [];
    const whole = operator === '=' && target.endsWith(spelling);
    const value = whole ? objects : [anyWords(spelling, ...objects, ...this.variable(spelling))];
    for (const [other] of target.matchAll(/\$[\w:]+/g))
      this.variables.set(nameOf(other), [anyWords(other, ...objects)]);
    if (name !== 'null') this.variables.set(name, value);
    else this.variables.delete(name);
    if (name.startsWith('env:')) this.exported.set(name.slice(4).toUpperCase(), joined(value, ' '));
    return [];
  }

  private async maybe(steps: () => Promise<Objects>): Promise<Objects> {
    const [before, cwd] = [new Map(this.variables), this.cwd];
    const output = await this.call.prediction.maybe(steps);
    for (const [name, objects] of this.variables)
      if (objects !== before.get(name))
        this.variables.set(name, [anyWords(`$${name}`, ...objects, ...(before.get(name) ?? []))]);
    if (this.cwd !== cwd) this.cwd = undefined;
    return output;
  }

  private async within(source: string, steps: () => Promise<Objects>): Promise<Objects> {
    const outer = this.source;
    this.source = source;
    const output = await steps();
    this.source = outer;
    return output;
  }
}

function nameOf(spelling: string): string {
  return spelling
    .toLowerCase()
    .replace(/^[$@]\{?((script|global|local|using):)?|\}$/g, '')
    .replace(/^psitem$/, '_');
}

/** Comments and strings, in which nothing is masked, or else a bare word with what is stuck to its end. */
const TOKEN =
  /<#.*?#>|(?<![^\s;])#[^\n]*|@'\r?\n.*?\n'@|@"\r?\n.*?\n"@|'(?:''|[^'])*'|"(?:`.|""|[^"`])*"|[\d*]?>&\d|(?:`[^\n]|@\{[\w-]+\}|[^\s;|&(){}'"`])+/gs;

/** Words that are fine for PowerShell as arguments or command names, and that the grammar rejects or misreads. */
const TROUBLESOME = [
  /^--(?!\$)/, // --flag=value, and -- alone
  /^-\w*[=./\\]|^-\d+[a-z]|^-[a-z]\d+$/i, // -Dname=value, -I./include, -U3
  /^\.{1,2}[\\/]/, // .\script.ps1
  /^\$[\w:]+[\\/]/, // $folder\name
  /^@[\w-]+\//, // @scope/package
  /@\{[\w-]+\}/, // git's @{u}
  /^[a-z][\w.-]*[,\\/=:%]|^[\\/~][^\s]|^\d+[a-z]\w*[\d.]/i, // a,b and C:\name
];

/** The grammar knows no redirection after a value, so `'text' > file` is spelled as the pipeline that it stands for. */
function withOutFile(source: string): string {
  return source.replace(TOKEN, (word, offset: number) => {
    const afterValue = /(['")@]|\$\w+) *$/.test(source.slice(Math.max(offset - 40, 0), offset));
    return afterValue ? word.replace(/^>(>?)(?!&)/, (_, twice) => `| Out-File ${twice ? '-Append ' : ''}`) : word;
  });
}

/**
 * The source with such words blanked out by letters, at the same offsets. The grammar then gives the structure,
 * and words are read from the original.
 */
function masked(source: string): string {
  return source.replace(TOKEN, (word, offset: number) => {
    if (/^(<#|#|@?['"])/.test(word)) return word;
    const before = source[offset - 1] ?? ' ';
    const next = source[offset + word.length] ?? ' ';
    if (word.includes('>')) return /['"]/.test(next) ? `${'x'.repeat(word.length - 1)} ` : 'x'.repeat(word.length);
    if (word === '-' && /^ *([;|&\n]|$)/.test(source.slice(offset + 1, offset + 20))) return 'x';
    const inHash = /^\w+=/.test(word) && /(@\{|;)\s*$/.test(source.slice(Math.max(offset - 20, 0), offset));
    const follows = /['")]/.test(before) && /^[\\/]/.test(word);
    if (follows) return ` ${'x'.repeat(word.length - 1)}`;
    const leads = /['"]/.test(next) && /^[-\w]/.test(word);
    if (inHash || !/[\s;|&({]/.test(before) || (!leads && !TROUBLESOME.some((pattern) => pattern.test(word))))
      return word.replace(/\d[KMGT]B\b/g, (size) => size.toLowerCase());
    if (word.endsWith('$') && next === '(') return `${'x'.repeat(word.length - 2)} $`;
    return leads ? `${'x'.repeat(word.length - 1)} ` : 'x'.repeat(word.length);
  });
}
