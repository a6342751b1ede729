import path from 'node:path';
import { table, wordSet } from '../../model/words';
import { literal, unresolved } from '../data';
import { WHOLE_ENVIRONMENT } from '../shell/environment';
import * as forms from './forms';
import { joinedPath } from './forms';
import { childrenOf } from './grammars';
import * as rules from './rules';
import { type CallRule, type CodeLanguage, cannotFollow, type Form, type Script } from './script';
import { type CodeValue, concatenated, derived, list, named, text } from './value';

const { like, onPath, editsText } = rules;

/** Modules that reach the machine or the network in ways that have no rules. */
const OPAQUE =
  /^(net|tls|dgram|http2|worker_threads|execa|zx|shelljs|got|undici|nodemailer|simple-git|pg|mysql2?|mongodb|Deno\.(Command|run))(\.\w+)?$|^process\.(binding|dlopen)$|\.\*$/;
/** The objects in which a member that is picked at run time could be anything. */
const POWERFUL = /^(fs|child_process|globalThis|global|process|Deno|Bun)\.\*$/;

const spawns: CallRule = (use) => {
  const [program = derived(), words] = use.args;
  if (program.items) return rules.spawn(use, program);
  return rules.spawn(
    use,
    list([
      program,
      ...(words?.items ??
        (words && !words.fields && !words.definition ? [{ data: { ...words.data, many: true as const } }] : [])),
    ]),
  );
};

const request: CallRule = async ({ script, name, args, options }) => {
  const [first = derived(), second] = args;
  const host = options.get('hostname') ?? options.get('host');
  const url = first.fields
    ? (options.get('url') ?? concatenated([text('https://'), host ?? text('localhost')]))
    : first;
  const verb = /\.(post|put|patch|delete|request)$/.exec(name)?.[1];
  const body = options.get('body') ?? options.get('data') ?? (verb && verb !== 'request' ? second : undefined);
  const method = options.get('method') ?? text(verb && verb !== 'request' ? verb : 'GET');
  const reply = await rules.fetches(script, url, method, body, ...args.slice(1), ...options.values());
  for (const handler of args.filter(({ definition }) => definition)) await script.apply(handler, [reply]);
  return verb === 'request'
    ? { ...reply, name: 'File', write: async (data) => void (await rules.fetches(script, url, text('POST'), { data })) }
    : reply;
};

const each: CallRule = async ({ script, self = derived(), args: [handler = derived()] }) => {
  const results: CodeValue[] = [];
  if (self.items?.length === 0) script.passOver(handler);
  await script.loop(self, async (item) => results.push(await script.apply(handler, [item])));
  return self.items?.length === results.length ? list(results) : derived(self, ...results);
};

const RULES = table<CallRule>({
  'require import': ({ script, args: [name = derived()] }) => moduleNamed(script, name),
  'module.createRequire': () => named('require'),
  'fs.readFile fs.createReadStream fs.readJson Deno.readTextFile Deno.readFile Bun.file': async (use) => {
    const content = await rules.readFile(use.script, use.args[0]);
    for (const handler of use.args.filter(({ definition }) => definition))
      await use.script.apply(handler, [derived(), content]);
    return content;
  },
  'fs.writeFile fs.outputFile fs.writeJson Deno.writeTextFile Deno.writeFile Bun.write': rules.writes('w'),
  'fs.appendFile': rules.writes('a'),
  'fs.open': rules.opens,
  'fs.createWriteStream': ({ script, args: [file], options }) =>
    rules.openToWrite(script, file, options.get('flags')?.data.text),
  'File.write File.end File.writeFile': (use) => (use.args.length > 0 ? rules.writesToSelf(use) : derived()),
  'fs.unlink': like('rm -f --'),
  'fs.rm fs.remove fs.emptyDir Deno.remove rimraf rimraf.sync rimraf.rimraf': like('rm -rf --'),
  'fs.rmdir': (use) => like(use.options.has('recursive') ? 'rm -rf --' : 'rmdir --')(use),
  'fs.mkdir fs.ensureDir Deno.mkdir': (use) => (use.args[0]?.data.known ? like('mkdir -p --')(use) : undefined),
  'fs.rename fs.move Deno.rename': like('mv --', 2),
  'fs.copyFile Deno.copyFile': like('cp --', 2),
  'fs.cp fs.copy': like('cp -RT --', 2),
  'fs.symlink': like('ln -s --', 2),
  'fs.truncate': like('truncate -s 0 --'),
  'fs.readdir': rules.listsFolder,
  'fs.glob glob.sync glob.glob': rules.globs,
  'fs.mkdtemp os.tmpdir': rules.temporary,
  'child_process.exec Bun.$ bun.$ zx.$': (use) => rules.spawn(use, use.args[0]),
  'child_process.spawn child_process.execFile Bun.spawn': spawns,
  'child_process.fork': (use) => rules.spawn(use, list([text('node'), ...use.args.slice(0, 1)])),
  'util.promisify': ({ args: [original] }) => original,
  'process.chdir Deno.chdir': rules.changesFolder,
  'console.log console.error console.warn console.info console.dir console.table': rules.prints,
  'process.stdout.write process.stderr.write': rules.prints,
  'eval Function vm.runInThisContext vm.runInNewContext vm.Script': rules.evaluates,
  'Deno.env.get': ({ script, args: [name] }) =>
    name?.data.known ? rules.variableOf(script, name.data.text) : script.global('process.env'),
  'dotenv.config': rules.loadsSettings,
  'fetch node-fetch http.get https.get http.request https.request': request,
  'axios axios.get axios.head axios.post axios.put axios.patch axios.delete': request,
  'net.createServer net.isIP': () => derived(),
  'WebSocket XMLHttpRequest Reflect.apply': cannotFollow,
  'better-sqlite3 sqlite.DatabaseSync bun:sqlite.Database sqlite3.Database': rules.connects('Sqlite'),
  'Sqlite.exec Sqlite.prepare Sqlite.run Sqlite.query Sqlite.all': rules.queries('sqlite3'),

  'path.join': ({ args }) => joinedPath(args, false),
  'path.resolve': ({ script, args }) => joinedPath([text(script.cwd), ...args], true),
  'path.dirname': onPath((file) => path.dirname(file)),
  'path.basename': (use) => (use.args.length === 1 ? onPath((file) => path.basename(file))(use) : undefined),
  'process.cwd Deno.cwd': ({ script }) => text(script.cwd),
  'os.homedir': ({ script }) => rules.variableOf(script, 'HOME'),
  'String URL .toString': (use) => (use.args.length + (use.self ? 1 : 0) === 1 ? rules.same(use) : undefined),
  '.replace': editsText((subject, from = '', to = '') => subject.replace(from, to)),
  '.replaceAll': editsText((subject, from = '', to = '') => subject.replaceAll(from, to)),
  '.trim': editsText((subject) => subject.trim()),
  '.endsWith': rules.testsText((subject, end) => subject.endsWith(end)),
  '.startsWith': rules.testsText((subject, start) => subject.startsWith(start)),
  'Object.entries': ({ args: [object] }) => object?.entries && list(object.entries.map(list)),
  '.filter': async ({ script, self = derived(), args: [handler = derived()] }) => {
    const tests: (boolean | undefined)[] = [];
    await script.loop(self, async (item) => tests.push((await script.apply(handler, [item])).truth));
    const isKnown = self.items?.length === tests.length && !tests.includes(undefined);
    return self.items && isKnown ? list(self.items.filter((_, index) => tests[index])) : derived(self);
  },
  '.split': rules.splits,
  '.join': ({ self, args: [separator = text(',')] }) =>
    self?.items && separator.data.known ? concatenated(self.items, separator.data.text) : undefined,
  '.slice': ({ self, args }) =>
    self?.items && args.every(({ data }) => data.known)
      ? list(self.items.slice(...args.map(({ data }) => Number(data.text))))
      : undefined,
  '.forEach .map': each,
  '.then': ({ script, self = derived(), args: [handler = derived()] }) => script.apply(handler, [self]),
});

/** Methods whose name says enough, whatever they are called on. */
const TELLING = /\.(rm|rmdir|unlink|writeFile|rename|truncate|exec|spawn|execFile)Sync$/;

function javascriptRule(spelled: string): CallRule | undefined {
  const name = spelled.replace(
    /^(globalThis|global|process\.mainModule|module)\.(?!createRequire|\*)|\.(promises|default|posix)(?=\.)|Sync$/g,
    '',
  );
  const [, method] = TELLING.exec(spelled) ?? [];
  const byMethod = method && (RULES.get(`fs.${method}`) ?? RULES.get(`child_process.${method}`));
  const indirect = /^(fs|child_process)\..*\.(call|apply|bind)$/.test(name);
  if (OPAQUE.test(name) || indirect) return RULES.get(name) ?? cannotFollow;
  return (
    RULES.get(name) ??
    (byMethod
      ? (use) => byMethod({ ...use, self: undefined })
      : RULES.get(/\.(then|forEach|map)$/.exec(name)?.[0] ?? ''))
  );
}

async function moduleNamed(script: Script, { data }: CodeValue): Promise<CodeValue> {
  if (/^https?:/.test(data.text))
    await script.run((await rules.fetches(script, { data }, text('GET'), undefined)).data);
  else if (!data.known || data.text.startsWith('data:')) script.unknown('load a module that Writ cannot name');
  if (data.text.endsWith('.json')) return derived(await rules.readFile(script, { data }));
  const name = data.text.replace(/^node:|\/promises$/g, '').replace(/^(fs-extra|graceful-fs)$/, 'fs');
  script.noteImport(name);
  return named(name);
}

function javascriptConstant(script: Script, name: string, self?: CodeValue): CodeValue | undefined {
  if (name === 'process.argv')
    return list([text('node'), ...(script.file ? [text(script.file)] : []), ...script.argv.map((data) => ({ data }))]);
  if (name === 'process.execPath') return text('node');
  if (name === 'process.stdin') return rules.inputOf(script);
  if (name === '__dirname') return text(script.file ? path.dirname(script.file) : '.');
  if (/^(process|Bun)\.env$/.test(name)) return { data: unresolved('${…}', [WHOLE_ENVIRONMENT]), name: 'process.env' };
  if (/^process\.env\.\w+$/.test(name)) return rules.variableOf(script, name.slice('process.env.'.length));
  return POWERFUL.test(name) ? named(name, self) : undefined;
}

const string: Form = async (script, node) => {
  const parts: CodeValue[] = [];
  for (const part of childrenOf(node))
    parts.push(
      part.type === 'template_substitution'
        ? await script.evaluate(childrenOf(part)[0])
        : script.string(forms.unescaped(part.text, false)),
    );
  return concatenated(parts);
};

const call: Form = async (script, node) => {
  const target = node.childForFieldName('function') ?? node.childForFieldName('constructor');
  const callee = await script.evaluate(target);
  const list = node.childForFieldName('arguments');
  // A tagged template is a call with the template as its argument.
  const args = await script.evaluateAll(list?.type === 'template_string' ? [list] : childrenOf(list));
  if (forms.MUTATORS.test(target?.childForFieldName('property')?.text ?? ''))
    script.change(target?.childForFieldName('object'), ...args);
  return script.apply(callee, args, args.findLast((argument) => argument.fields)?.fields);
};

const imports: Form = async (script, node) => {
  const module = await moduleNamed(script, await script.field(node, 'source'));
  for (const part of childrenOf(childrenOf(node).find(({ type }) => type === 'import_clause'))) {
    if (part.type !== 'named_imports') await script.bind(part, module);
    for (const specifier of part.type === 'named_imports' ? childrenOf(part) : []) {
      const name = specifier.childForFieldName('name');
      await script.bind(specifier.childForFieldName('alias') ?? name, script.member(module, literal(name?.text ?? '')));
    }
  }
  return undefined;
};

export const JAVASCRIPT: CodeLanguage = {
  grammar: 'javascript',
  typedGrammar: 'typescript',
  constant: javascriptConstant,
  rule: javascriptRule,
  builtins: wordSet(`
    Array ArrayBuffer BigInt Boolean Buffer Date Error Infinity Intl JSON Map Math NaN Number Object Promise RegExp Set
    String Symbol TextDecoder TextEncoder TypeError URL URLSearchParams Uint8Array atob await btoa console crypto
    decodeURI decodeURIComponent encodeURI encodeURIComponent fetch import isFinite isNaN parseFloat parseInt
    performance process require setTimeout structuredClone`),
  modules: wordSet('assert buffer child_process crypto fs os path querystring readline url util zlib'),
  forms: table<Form>({
    'identifier shorthand_property_identifier import this': forms.variable,
    'number true false': forms.spelled,
    'string template_string': string,
    'parenthesized_expression await_expression spread_element': forms.inner,
    'as_expression satisfies_expression non_null_expression': forms.inner,
    'type_annotation type_alias_declaration interface_declaration': () => undefined,
    sequence_expression: async (script, node) => (await script.evaluateAll(childrenOf(node))).at(-1),
    array: forms.sequence,
    object: forms.record,
    'call_expression new_expression': call,
    member_expression: async (script, node) =>
      script.member(await script.field(node, 'object'), literal(node.childForFieldName('property')?.text ?? '')),
    subscript_expression: async (script, node) =>
      script.member(await script.field(node, 'object'), (await script.field(node, 'index')).data),
    'variable_declarator assignment_expression': forms.assigns,
    'binary_expression augmented_assignment_expression': forms.operates,
    update_expression: async (script, node) => void script.change(childrenOf(node)[0]),
    import_statement: imports,
    if_statement: forms.decides,
    async catch_clause(script, node) {
      await script.bind(node.childForFieldName('parameter'), derived());
      return script.field(node, 'body');
    },
    'try_statement switch_body ternary_expression': forms.branches,
    for_in_statement: forms.iterates,
    'for_statement while_statement do_statement': forms.repeats,
    'function_declaration function_expression arrow_function method_definition generator_function_declaration':
      forms.defines,
    return_statement: forms.returns,
  }),
};
