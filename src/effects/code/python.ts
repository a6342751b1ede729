import path from 'node:path';
import type { Node } from 'web-tree-sitter';
import { memoized } from '../../model/recent';
import { table, wordSet } from '../../model/words';
import { literal, unresolved } from '../data';
import { WHOLE_ENVIRONMENT } from '../shell/environment';
import * as forms from './forms';
import { joinedPath } from './forms';
import { childrenOf } from './grammars';
import * as rules from './rules';
import { type CallRule, type CodeLanguage, cannotFollow, type Form, type Script, type Use } from './script';
import { type CodeValue, concatenated, derived, list, named, text } from './value';

const { like, onPath, editsText } = rules;

/** Modules that reach the machine or the network in ways that have no rules. */
const OPAQUE =
  /^(ctypes|cffi|pty|pexpect|sh|plumbum|smtplib|ftplib|telnetlib|paramiko|fabric|boto3|aiohttp|urllib3|pymongo|redis|pymysql|MySQLdb|http\.client|git)\.\w+$|^os\.(exec|spawn|posix_spawn)\w*$|\.\*$/;
/** The modules in which a member that is picked at run time could be anything. */
const POWERFUL = /^(os|shutil|subprocess|builtins|__builtins__|sys\.modules|globals\(\)|\w+\.__dict__)\.\*$/;

/** Enough for a few numbered files. A longer loop is followed once, for any number. */
const LONGEST_RANGE = 10;

const home = ({ call }: Script) => call.prediction.context.workspace.home;
const asPath = (value: CodeValue): CodeValue => ({ data: value.data, name: 'Path' });
const spawns: CallRule = (use) => rules.spawn(use, use.args[0] ?? use.options.get('args'));

const requests: CallRule = ({ script, name, args, options }) => {
  const verb = name.replace(/.*\./, '');
  const [method = derived(), url = options.get('url'), data] = verb === 'request' ? args : [text(verb), ...args];
  const body = data ?? options.get('data') ?? options.get('json') ?? options.get('files') ?? options.get('content');
  return rules.fetches(script, url, method, body, ...options.values());
};

const urlopen: CallRule = ({ script, args: [target = derived(), data], options }) => {
  const body = data ?? options.get('data') ?? target.fields?.get('data');
  const method = target.fields?.get('method') ?? text(body ? 'POST' : 'GET');
  return rules.fetches(script, target, method, body, ...(target.fields?.values() ?? []));
};

/** One round for each folder, as `os.walk` makes. Nothing for a tree that is too large to list. */
const walks: CallRule = ({ script, args: [top = derived()], options }) => {
  const { disk } = script.call.prediction;
  const isListed = top.data.known && disk.filesBelow(disk.resolve(script.cwd, top.data.text));
  if (!isListed || options.has('followlinks')) return undefined;
  const rounds = (folder: string): CodeValue[] => {
    const at = disk.resolve(script.cwd, folder);
    const isFolder = (name: string) => disk.entry(path.join(at, name))?.type === 'directory';
    const [folders, files] = [disk.list(at).filter(isFolder), disk.list(at).filter((name) => !isFolder(name))];
    const round = list([text(folder), ...[folders, files].map((names) => list(names.map((name) => text(name))))]);
    return [round, ...folders.flatMap((name) => rounds(`${folder}/${name}`))];
  };
  return list(rounds(top.data.text));
};

/** The mode's first letter says how it is opened: `r:xz` only reads. The file may be one in memory, which has no name. */
const opensArchive: CallRule = async ({ script, args, options }) => {
  const file = args[0] ?? options.get('file') ?? options.get('name');
  const mode = (args[1] ?? options.get('mode'))?.data ?? literal('r');
  if (!file?.data.known) return undefined;
  if (mode.known && mode.text.startsWith('r'))
    return { ...list([file]), data: derived(await rules.readFile(script, file)).data, name: 'Archive' };
  await (await rules.openToWrite(script, file, mode.known ? mode.text.charAt(0) : 'w')).write?.(unresolved(''));
  return derived();
};

/** Writ lists a zip archive for tar as well. */
function unpacks(use: Use, archive: CodeValue | undefined, folder = text('.')): ReturnType<CallRule> {
  return archive && folder.data.known
    ? like('tar -x -f', 3)({ ...use, self: undefined, args: [archive, text('-C'), folder] })
    : undefined;
}

const RULES = table<CallRule>({
  'open io.open codecs.open gzip.open bz2.open lzma.open Path.open': rules.opens,
  'zipfile.ZipFile tarfile.open tarfile.TarFile gzip.GzipFile bz2.BZ2File lzma.LZMAFile': opensArchive,
  'Archive.extractall': (use) => unpacks(use, use.self?.items?.[0], use.args[0] ?? use.options.get('path')),
  'shutil.unpack_archive': (use) => unpacks(use, use.args[0], use.args[1] ?? use.options.get('extract_dir')),
  'Path.read_text Path.read_bytes .read_text .read_bytes': rules.reads,
  'Path.write_text Path.write_bytes .write_text .write_bytes': rules.writes('w'),
  'pandas.read_csv pandas.read_json pandas.read_excel pandas.read_parquet': async ({ script, args: [file] }) =>
    derived(await rules.readFile(script, file)),
  '.to_csv .to_json .to_excel .to_parquet': async (use) =>
    use.args[0]?.data.known
      ? rules.writes(use.options.get('mode')?.data.text ?? 'w')({
          ...use,
          self: undefined,
          args: [use.args[0], derived(use.self)],
        })
      : undefined,
  'torch.save joblib.dump': async ({ script, args: [content, file] }) =>
    file?.data.known
      ? (await rules.openToWrite(script, file)).write?.(derived(content).data).then(() => derived())
      : undefined,
  'File.read File.__enter__ Path.as_posix Path.__str__ str os.fspath .encode .decode': rules.same,
  'File.write File.writelines': rules.writesToSelf,
  'File.close File.flush': () => derived(),
  'os.remove os.unlink Path.unlink .unlink': like('rm -f --'),
  'shutil.rmtree .rmtree send2trash.send2trash': like('rm -rf --'),
  'os.rmdir os.removedirs Path.rmdir': like('rmdir --'),
  'os.mkdir os.makedirs Path.mkdir': (use) =>
    (use.self?.name === 'Path' ? use.self : use.args[0])?.data.known ? like('mkdir -p --')(use) : undefined,
  'os.rename os.renames os.replace shutil.move Path.rename Path.replace': like('mv --', 2),
  'shutil.copy shutil.copy2 shutil.copyfile': like('cp --', 2),
  'shutil.copytree': like('cp -RT --', 2),
  'os.symlink': like('ln -s --', 2),
  'os.truncate': like('truncate -s 0 --'),
  'Path.touch': like('touch --'),
  'os.open fileinput.input fileinput.FileInput': (use) =>
    use.name === 'os.open' || use.options.has('inplace') ? cannotFollow(use) : rules.inputOf(use.script),
  'os.system os.popen subprocess.run subprocess.call subprocess.check_call subprocess.check_output': spawns,
  'subprocess.Popen subprocess.getoutput subprocess.getstatusoutput asyncio.create_subprocess_shell': spawns,
  'asyncio.create_subprocess_exec': (use) => rules.spawn(use, list(use.args)),
  'os.chdir': rules.changesFolder,
  'print pprint.pprint sys.stdout.write sys.stderr.write sys.exit': rules.prints,
  'eval exec': ({ script, args: [code = derived()] }) => script.run(code.data),
  compile: rules.same,
  'runpy.run_path': (use) => rules.spawn(use, list([text('python'), ...use.args.slice(0, 1)])),
  '__import__ importlib.import_module': (use) =>
    use.args[0]?.data.known ? named(use.args[0].data.text) : cannotFollow(use),
  getattr: ({ script, args: [object = derived(), key = derived()] }) => script.member(object, key.data),
  vars: ({ args: [object] }) => (object?.name ? named(`${object.name}.__dict__`) : undefined),
  'os.getenv os.environ.get': ({ script, args: [name] }) =>
    name?.data.known ? rules.variableOf(script, name.data.text) : script.global('os.environ'),
  'dotenv.dotenv_values dotenv.get_key': rules.loadsSettings,
  'os.environ.setdefault os.environ.update os.environ.pop': () => derived(),

  'urllib.request.urlopen': urlopen,
  'urllib.request.Request': ({ args: [url = derived(), data, headers], options }) => ({
    data: url.data,
    fields: new Map([...options, ...(data ? [['data', data] as const] : []), ['more', derived(headers)]]),
  }),
  'urllib.request.urlretrieve': async ({ script, args: [url, file] }) => {
    const { data } = await rules.fetches(script, url, text('GET'), undefined);
    if (file) await (await rules.openToWrite(script, file)).write?.(data);
    return derived();
  },
  'requests.Session requests.session httpx.Client httpx.AsyncClient': () => named('requests'),
  'requests.get requests.head requests.post requests.put requests.patch requests.delete requests.request': requests,
  'httpx.get httpx.head httpx.post httpx.put httpx.patch httpx.delete httpx.request': requests,
  'socket.create_connection socket.socket().connect socket.socket().sendto': (use) =>
    /^(localhost|127\.0\.0\.1)$/.test(use.args.at(-1)?.items?.[0]?.data.text ?? '') ? derived() : cannotFollow(use),
  'sqlite3.connect': rules.connects('Sqlite'),
  'psycopg.connect psycopg2.connect': rules.connects('Postgres'),
  'Sqlite.cursor Postgres.cursor': ({ self }) => self,
  'Sqlite.execute Sqlite.executemany Sqlite.executescript': rules.queries('sqlite3'),
  'Postgres.execute Postgres.executemany': rules.queries('psql', '-c'),

  'pathlib.Path pathlib.PurePath pathlib.PosixPath': ({ args }) =>
    asPath(args.length > 0 ? joinedPath(args, true) : text('.')),
  'Path.joinpath': ({ self = derived(), args }) => asPath(joinedPath([self, ...args], true)),
  'Path.with_suffix': ({ self = derived(), args }) =>
    asPath(concatenated([{ data: { ...self.data, text: self.data.text.replace(/\.\w+$/, '') } }, ...args])),
  'pathlib.Path.home': ({ script }) => asPath(text(home(script))),
  'os.getcwd pathlib.Path.cwd': ({ script }) => asPath(text(script.cwd)),
  'os.path.join': ({ args }) => joinedPath(args, true),
  'os.path.expanduser Path.expanduser': onPath((file, script) => file.replace(/^~(?=\/|$)/, () => home(script))),
  'os.path.abspath os.path.realpath os.path.normpath Path.resolve Path.absolute': onPath((file, { cwd }) =>
    path.resolve(cwd, file),
  ),
  'os.path.dirname': onPath((file) => path.dirname(file)),
  'os.path.basename': onPath((file) => path.basename(file)),
  'tempfile.mkdtemp tempfile.TemporaryDirectory tempfile.mktemp tempfile.gettempdir': rules.temporary,
  'tempfile.mkstemp': (use) => list([derived(), rules.temporary(use)]),
  'tempfile.NamedTemporaryFile': (use) => ({ ...derived(), fields: new Map([['name', rules.temporary(use)]]) }),
  'glob.glob glob.iglob': rules.globs,
  'os.listdir': rules.listsFolder,
  'os.walk': walks,
  'Path.glob Path.iterdir': ({ script, self = derived(), args: [pattern = text('*')] }) =>
    rules.listFiles(script, self, pattern, self),
  'Path.rglob': ({ script, self = derived(), args }) =>
    rules.listFiles(script, self, concatenated([text('**/'), ...args]), self),
  'sorted list tuple': ({ args: [items], options }) => (options.size === 0 && items?.items ? items : undefined),
  range: ({ args }) => {
    const [start = 0, end = 0] = [...(args.length === 1 ? [text('0')] : []), ...args].map(({ data }) =>
      Number(data.text),
    );
    const isShort = args.length <= 2 && end - start <= LONGEST_RANGE;
    return isShort ? list(Array.from({ length: end - start }, (_, index) => text(String(start + index)))) : undefined;
  },
  '.replace': editsText((subject, from, to, count) => {
    if (count === undefined) return subject.replaceAll(from ?? '', () => to ?? '');
    return count === '1' ? subject.replace(from ?? '', () => to ?? '') : undefined;
  }),
  '.strip': editsText((subject, characters) => (characters ? undefined : subject.trim())),
  '.endswith': rules.testsText((subject, end) => subject.endsWith(end)),
  '.startswith': rules.testsText((subject, start) => subject.startsWith(start)),
  '.items': ({ self }) => self?.entries && list(self.entries.map(list)),
  '.split': rules.splits,
  'shlex.split': ({ args: [command] }) => command,
  '.join': ({ self, args: [parts] }) =>
    self?.data.known && parts?.items ? concatenated(parts.items, self.data.text) : undefined,
});

/** Methods whose name says enough, whatever they are called on. */
const TELLING = /\.(unlink|rmtree|write_text|write_bytes|read_text|read_bytes|to_(csv|json|excel|parquet))$/;

const pythonRule = memoized(findRule, { most: 500, longest: 100 });

function findRule(spelled: string): CallRule | undefined {
  const name = spelled
    .replace(
      /^(builtins|__builtins__)\.|\.__dict__(?=\.\w)|^(sys\.modules|globals\(\))\.(?=\w)|^os\.path\.(?=os\.)/,
      '',
    )
    .replace(/^(posix|nt)\./, 'os.');
  return RULES.get(name) ?? (OPAQUE.test(name) ? cannotFollow : RULES.get(TELLING.exec(name)?.[0] ?? ''));
}

function pythonConstant(script: Script, name: string, self?: CodeValue): CodeValue | undefined {
  if (name === 'sys.argv') return list([text(script.file ?? '-c'), ...script.argv.map((data) => ({ data }))]);
  if (name === 'sys.executable') return text('python');
  if (name === 'sys.stdin') return { ...rules.inputOf(script), name: 'File' };
  if (name === '__file__' && script.file) return text(script.file);
  if (name === 'Path.parent' && self)
    return asPath(self.data.known ? text(path.dirname(self.data.text)) : derived(self));
  if (name === 'os.environ') return { data: unresolved('${…}', [WHOLE_ENVIRONMENT]), name };
  if (/^os\.environ\.[A-Z_\d]+$/.test(name)) return rules.variableOf(script, name.slice('os.environ.'.length));
  return POWERFUL.test(name) ? named(name, self) : undefined;
}

/** `from os import *` brings in the names that have rules. */
const STARRED =
  'remove unlink rmdir rename replace system popen chdir rmtree move copy run call Popen check_output Path';

const PLAIN_STRING = /^(["'])[^"'\\]+\1$/;

const string: Form = async (script, node) => {
  const spelled = node.text;
  if (PLAIN_STRING.test(spelled)) return script.string(spelled.slice(1, -1));
  const prefix = /^\w*/.exec(spelled)?.[0].toLowerCase() ?? '';
  const parts: CodeValue[] = [];
  for (const part of childrenOf(node)) {
    const content = prefix.includes('f') ? part.text.replace(/([{}])\1/g, '$1') : part.text;
    if (part.type === 'string_content')
      parts.push(script.string(prefix.includes('r') ? content : forms.unescaped(content, true)));
    if (part.type !== 'interpolation') continue;
    const values = await script.evaluateAll(childrenOf(part));
    parts.push(values.length === 1 && values[0] ? values[0] : derived(...values));
  }
  return concatenated(parts);
};

const call: Form = async (script, node) => {
  const target = node.childForFieldName('function');
  const callee = await script.evaluate(target);
  const given = node.childForFieldName('arguments');
  const args: CodeValue[] = [];
  const options = new Map<string, CodeValue>();
  for (const part of given?.type === 'argument_list' ? childrenOf(given) : given ? [given] : [])
    if (part.type === 'keyword_argument')
      options.set(part.childForFieldName('name')?.text ?? '', await script.field(part, 'value'));
    else args.push(await script.evaluate(part));
  if (forms.MUTATORS.test(target?.childForFieldName('attribute')?.text ?? ''))
    script.change(target?.childForFieldName('object'), ...args);
  return script.apply(callee, args, options);
};

const imports: Form = (script, node) => {
  const from = node.childForFieldName('module_name')?.text;
  for (const part of node.childrenForFieldName('name')) {
    const name = (part.childForFieldName('name') ?? part).text;
    const alias = part.childForFieldName('alias')?.text;
    script.noteImport(from ?? name);
    const bound = alias || from ? name : name.replace(/\..*/, '');
    script.variables.set(alias ?? bound, script.global(from ? `${from}.${bound}` : bound));
  }
  if (childrenOf(node).some((part) => part.type === 'wildcard_import'))
    for (const name of STARRED.split(' '))
      if (pythonRule(`${from}.${name}`)) script.variables.set(name, script.global(`${from}.${name}`));
  return undefined;
};

/** A list of its items, where every loop and test in it is known. */
const comprehension: Form = async (script, node) => {
  const values: CodeValue[] = [];
  let isKnown = node.type !== 'dictionary_comprehension';
  async function follow([clause, ...rest]: readonly Node[]): Promise<unknown> {
    if (!clause) return values.push(await script.field(node, 'body'));
    if (clause.type !== 'for_in_clause') {
      const { truth } = await script.evaluate(childrenOf(clause)[0]);
      isKnown &&= truth !== undefined;
      return truth === false || follow(rest);
    }
    const over = await script.field(clause, 'right');
    return script.loop(over, async (item) => {
      isKnown &&= over.items?.includes(item) === true;
      await script.bind(clause.childForFieldName('left'), item);
      await follow(rest);
    });
  }
  await follow(childrenOf(node).slice(1));
  return isKnown ? list(values) : derived(...values);
};

export const PYTHON: CodeLanguage = {
  grammar: 'python',
  constant: pythonConstant,
  rule: pythonRule,
  builtins: wordSet(`
    Exception IndexError KeyError TypeError ValueError __name__ abs all any bin bool bytes chr dict divmod enumerate filter
    float format frozenset hex int isinstance iter len list map max min next open ord pow print range repr reversed
    round set sorted str sum tuple type zip`),
  modules: wordSet(`
    ast base64 bisect collections csv datetime decimal difflib fractions functools glob hashlib heapq io itertools json
    math numpy operator os pathlib pprint random re shutil statistics string subprocess sys tempfile textwrap time
    typing unicodedata uuid`),
  forms: table<Form>({
    identifier: forms.variable,
    'integer true false': forms.spelled,
    string,
    concatenated_string: async (script, node) => concatenated(await script.evaluateAll(childrenOf(node))),
    'parenthesized_expression await': forms.inner,
    'list tuple set expression_list': forms.sequence,
    dictionary: forms.record,
    call,
    attribute: async (script, node) =>
      script.member(await script.field(node, 'object'), literal(node.childForFieldName('attribute')?.text ?? '')),
    async subscript(script, node) {
      const object = await script.field(node, 'value');
      const { data } = await script.field(node, 'subscript');
      const from = /^(\d+):$/.exec(node.childForFieldName('subscript')?.text ?? '')?.[1];
      return from && object.items
        ? { ...object, items: object.items.slice(Number(from)) }
        : script.member(object, data);
    },
    'assignment named_expression': forms.assigns,
    'binary_operator augmented_assignment': forms.operates,
    async as_pattern(script, node) {
      await script.bind(node.childForFieldName('alias'), await script.evaluate(childrenOf(node)[0]));
      return undefined;
    },
    'import_statement import_from_statement': imports,
    if_statement: forms.decides,
    'try_statement match_statement conditional_expression boolean_operator': forms.branches,
    comparison_operator: async (script, node) => void (await script.evaluateAll(childrenOf(node))),
    for_statement: forms.iterates,
    while_statement: forms.repeats,
    'list_comprehension set_comprehension dictionary_comprehension generator_expression': comprehension,
    async not_operator(script, node) {
      const value = await script.field(node, 'argument');
      return { ...derived(value), truth: value.truth === undefined ? undefined : !value.truth };
    },
    'function_definition lambda': forms.defines,
    return_statement: forms.returns,
  }),
};
