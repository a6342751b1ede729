import type { Node, Tree } from 'web-tree-sitter';
import type { Origin } from '../../model/origin';
import { excerpt } from '../../model/text';
import { type Data, literal, unresolved } from '../data';
import { TooComplex } from '../effort';
import { deletesInBulk } from '../programs/databases/orm';
import type { ProgramCall } from '../programs/program';
import { isReadable, reportUnreadable } from '../shell/script-files';
import { childrenOf, type Grammar, parseWith } from './grammars';
import { type CodeValue, derived, named } from './value';

/** What one expression costs, in steps. */
const EXPRESSION = 0.15;
const DEEPEST = 200;
const MOST_ROUNDS = 200;
/** Once a script has cost this much, the rounds that a loop has left are followed as one. */
const MOST_STEPS_OF_ROUNDS = 2000;
const DESTRUCTIVE_SQL = /^\s*(drop (table|schema|database)|truncate|delete from)\s/i;

/** A call of a library function. `options` are its keyword arguments, or the fields of an object among its arguments. */
export interface Use {
  script: Script;
  name: string;
  self?: CodeValue;
  args: readonly CodeValue[];
  options: ReadonlyMap<string, CodeValue>;
}

/** What a library function does. Where it gives nothing, its result is derived from its arguments. */
export type CallRule = (use: Use) => CodeValue | undefined | Promise<CodeValue | undefined>;
export type Form = (script: Script, node: Node) => CodeValue | undefined | Promise<CodeValue | undefined>;

export interface CodeLanguage {
  grammar: 'python' | 'javascript';
  /** For code with type annotations, which `grammar` cannot parse. */
  typedGrammar?: Grammar;
  /** By node type. Any other node is its children, one after the other. */
  forms: ReadonlyMap<string, Form>;
  /** What a name in the libraries holds, where that matters: `sys.argv`, `process.env.HOME`. */
  constant(script: Script, name: string, self?: CodeValue): CodeValue | undefined;
  rule(name: string): CallRule | undefined;
  /** The names that need no import, and the modules that only compute or have rules. */
  builtins: ReadonlySet<string>;
  modules: ReadonlySet<string>;
}

/** Reads a script from top to bottom, keeping track of strings, paths and imports, and applies the rules to its calls. */
export class Script {
  variables = new Map<string, CodeValue>();
  /** The origins of what it prints. */
  readonly printed: Origin[] = [];
  /** The origins of its value, which `node -p` prints. */
  result: readonly Origin[] = [];
  readonly filesRead = new Set<string>();
  /** Shell variables that are not known stand in its strings. */
  loose = false;
  cwd: string;
  returned: CodeValue[] = [];
  private readonly uncalled = new Map<number, Node>();
  private readonly running = new Set<number>();
  private readonly trees: Tree[] = [];

  private depth = 0;
  private readonly start: number;

  constructor(
    readonly call: ProgramCall,
    readonly dialect: CodeLanguage,
    readonly argv: readonly Data[],
    readonly file?: string,
  ) {
    this.cwd = call.cwd;
    this.start = call.prediction.effort.steps;
  }

  async runToEnd(code: Data): Promise<void> {
    try {
      this.result = (await this.run(code, true)).data.origins;
      // Methods and handlers are called in ways that this reading does not see.
      for (const definition of this.uncalled.values()) {
        if (parametersOf(definition).length > 0) this.call.prediction.usesForeignNames = true;
        await this.maybe(() => this.callDefinition(definition, [], derived()));
      }
    } finally {
      for (const tree of this.trees) tree.delete();
    }
  }

  async run(code: Data, isWhole = false): Promise<CodeValue> {
    if (!isReadable(code)) {
      reportUnreadable(this.call.prediction, code, this.dialect.grammar);
      return derived();
    }
    const parse = async (grammar: Grammar) => {
      this.call.prediction.effort.note(5 + code.text.length / 200);
      const tree = await parseWith(grammar, code.text);
      this.trees.push(tree);
      return tree;
    };
    const { grammar, typedGrammar } = this.dialect;
    const plain = await parse(grammar);
    const tree = plain.rootNode.hasError && typedGrammar ? await parse(typedGrammar) : plain;
    if (tree.rootNode.hasError) {
      const { prediction } = this.call;
      const { span, script } = prediction.disk.cause;
      const summary = `run ${grammar} code that Writ cannot parse`;
      if (isWhole && span && !script && !this.file && !this.loose) prediction.unparsed(summary);
      else prediction.unknown(summary);
    }
    return this.evaluate(tree.rootNode);
  }

  unknown(summary: string): undefined {
    this.call.prediction.unknown(summary);
  }

  async evaluate(node: Node | null | undefined): Promise<CodeValue> {
    if (!node) return derived();
    this.call.prediction.effort.spend(EXPRESSION);
    if (this.depth > DEEPEST) throw new TooComplex(`holds code that is nested more than ${DEEPEST} deep`);
    this.depth++;
    const form = this.dialect.forms.get(node.type);
    const value = form ? await form(this, node) : derived(...(await this.evaluateAll(childrenOf(node))));
    this.depth--;
    return value ?? derived();
  }

  field(node: Node, name: string): Promise<CodeValue> {
    return this.evaluate(node.childForFieldName(name));
  }

  async evaluateAll(nodes: readonly Node[]): Promise<CodeValue[]> {
    const values: CodeValue[] = [];
    for (const node of nodes) values.push(await this.evaluate(node));
    return values;
  }

  string(value: string): CodeValue {
    return { data: this.loose && value.includes('$') ? unresolved(value) : literal(value) };
  }

  lookUp(name: string): CodeValue {
    if (this.loose && name.startsWith('$')) this.unknown('run code that is not known until the command runs');
    const value = this.variables.get(name);
    if (!value && !this.dialect.builtins.has(name)) this.call.prediction.usesForeignNames = true;
    return value ?? this.global(name);
  }

  noteImport(module: string): void {
    if (!this.dialect.modules.has(module.replace(/[./].*/s, ''))) this.call.prediction.usesForeignNames = true;
  }

  global(name: string, self?: CodeValue): CodeValue {
    return this.dialect.constant(this, name, self) ?? named(name, self);
  }

  member(object: CodeValue, key: Data): CodeValue {
    if (!key.known) {
      const dynamic = object.name && this.dialect.constant(this, `${object.name}.*`, object);
      return dynamic || derived(object);
    }
    const item = /^-?\d+$/.test(key.text) ? object.items?.at(Number(key.text)) : undefined;
    return item ?? object.fields?.get(key.text) ?? this.global(`${object.name ?? ''}.${key.text}`, object);
  }

  define(definition: Node): CodeValue {
    this.uncalled.set(definition.id, definition);
    return { ...derived(), definition };
  }

  /** A function that is handed to a loop over nothing never runs. */
  passOver({ definition }: CodeValue): void {
    if (definition) this.uncalled.delete(definition.id);
  }

  async apply(callee: CodeValue, args: readonly CodeValue[], options: Use['options'] = new Map()): Promise<CodeValue> {
    if (callee.definition)
      return this.callDefinition(
        callee.definition,
        args,
        options.size > 0 ? derived(...options.values()) : undefined,
        options,
      );
    const { name = '', self } = callee;
    const rule = this.dialect.rule(name);
    const result = await rule?.({ script: this, name, self, args, options });
    if (result) return result;
    if (!rule && !this.file) this.noteDatabaseCall(name, args[0]?.data);
    const made = derived(callee, ...args, ...options.values());
    // A function that is handed over gets called, and an open file gets written to.
    for (const argument of [...args, ...options.values()]) {
      if (!rule) await argument.write?.(made.data);
      const callable =
        argument.definition || (argument.name && !argument.self?.write && this.dialect.rule(argument.name));
      if (callable && (argument.definition || argument.self))
        await this.maybe(() => this.apply(argument, [made, made]));
    }
    return { data: made.data, name: name && name.length < 100 ? `${name}()` : undefined };
  }

  /** Runs steps that may not run. What they assign is not known afterwards. Says whether they assigned anything new. */
  async maybe(steps: () => Promise<unknown>): Promise<boolean> {
    const before = new Map(this.variables);
    await this.call.prediction.maybe(steps);
    let changed = false;
    for (const [name, earlier] of before) {
      const value = this.variables.get(name);
      if (!value || value === earlier || (value.data.known && value.data.text === earlier.data.text)) continue;
      const known = earlier.data.known || (earlier.items ?? earlier.entries ?? earlier.truth) !== undefined;
      // `x = None` before a branch says nothing about what kind of thing `x` is.
      this.variables.set(name, {
        ...derived(earlier, value),
        name: value.name ?? earlier.name,
        write: value.write,
        definition: value.definition,
      });
      changed ||= known;
    }
    return changed;
  }

  async loop(over: CodeValue, round: (item: CodeValue) => Promise<unknown>): Promise<undefined> {
    const { effort } = this.call.prediction;
    const left = over.items && over.items.length <= MOST_ROUNDS ? [...over.items] : undefined;
    if (left)
      await this.maybe(async () => {
        while (left[0] && effort.steps - this.start < MOST_STEPS_OF_ROUNDS) await round(left.shift() ?? derived());
      });
    if (left?.length !== 0 && (await this.maybe(() => round(derived(over)))))
      await this.maybe(() => round(derived(over)));
  }

  /** Assigns to a name, or to the names in a pattern. */
  async bind(target: Node | null | undefined, value: CodeValue): Promise<void> {
    if (!target) return;
    const parts = childrenOf(target);
    if (target.type === 'identifier' || target.type === 'shorthand_property_identifier_pattern')
      this.variables.set(target.text, value);
    else if (target.type === 'object_pattern')
      for (const part of parts) {
        const key = (part.childForFieldName('key') ?? part.childForFieldName('left') ?? part).text;
        await this.bind(part.childForFieldName('value') ?? part, this.member(value, literal(key)));
      }
    else if (/^(pattern_list|(tuple|list|array)(_pattern)?)$/.test(target.type))
      for (const [index, part] of parts.entries())
        await this.bind(part, /rest|splat/.test(part.type) ? derived(value) : (value.items?.[index] ?? derived(value)));
    else if (/^(attribute|subscript|member_expression|subscript_expression)$/.test(target.type)) {
      await this.evaluate(target);
      if (value.name && this.dialect.rule(value.name) && value.self)
        await this.maybe(() => this.apply(value, [derived()]));
      this.change(parts[0], value);
    } else await this.bind(parts[0], value);
  }

  /** A list or an object is changed in place. */
  change(holder: Node | null | undefined, ...added: readonly CodeValue[]): void {
    const earlier = holder && this.variables.get(holder.text);
    if (holder && earlier && !earlier.write)
      this.variables.set(holder.text, { ...derived(earlier, ...added), name: earlier.name });
  }

  /** A library that has no rules still gives itself away by `users.deleteMany()` or `db.execute('DROP TABLE …')`. */
  private noteDatabaseCall(name: string, argument?: Data): void {
    const method = name.replace(/.*\./, '');
    const isStatement = /execute|query|raw|^text$/i.test(method) && DESTRUCTIVE_SQL.test(argument?.text ?? '');
    if (!deletesInBulk(method) && !isStatement) return;
    this.call.prediction.report({
      kind: 'db.write',
      summary: `run ${this.dialect.grammar} code that calls ${excerpt(method)} on a database`,
      verb: 'delete',
      target: 'database',
      loss: { of: 'data', what: 'the rows that the code deletes' },
    });
  }

  private async callDefinition(
    definition: Node,
    args: readonly CodeValue[],
    otherwise?: CodeValue,
    options?: Use['options'],
  ): Promise<CodeValue> {
    this.uncalled.delete(definition.id);
    if (this.running.has(definition.id)) return derived(...args);
    const [outer, outerReturned] = [new Map(this.variables), this.returned];
    const parameters = parametersOf(definition);
    for (const [index, parameter] of parameters.entries()) {
      const given = /rest|splat/.test(parameter.type)
        ? derived(...args)
        : (args[index] ?? options?.get(parameter.text.replace(/\W.*/s, '')));
      const fallback = parameter.childForFieldName('value') ?? parameter.childForFieldName('right');
      await this.bind(parameter, given ?? otherwise ?? (await this.evaluate(fallback)));
    }
    this.returned = [];
    this.running.add(definition.id);
    const body = definition.childForFieldName('body');
    const value = await this.evaluate(body);
    this.running.delete(definition.id);
    const results = body?.type.endsWith('block') ? this.returned : [value];
    // A JavaScript function, or one that says `global`, may have assigned to a variable outside it.
    const shared = this.dialect.grammar === 'javascript' || /\b(global|nonlocal)\b/.test(definition.text);
    const own = parameters.map((parameter) => parameter.text);
    for (const [name, earlier] of outer)
      if (shared && !own.includes(name) && this.variables.get(name) !== earlier)
        outer.set(name, { ...derived(earlier, this.variables.get(name)), name: earlier.name });
    [this.variables, this.returned] = [outer, outerReturned];
    return results.length === 1 && results[0] ? results[0] : derived(...results);
  }
}

function parametersOf(definition: Node): Node[] {
  const single = definition.childForFieldName('parameter');
  return single ? [single] : childrenOf(definition.childForFieldName('parameters'));
}

export function cannotFollow({ script, name }: Use): undefined {
  return script.unknown(`run ${script.dialect.grammar} code that calls ${excerpt(name)}, which Writ does not follow`);
}
