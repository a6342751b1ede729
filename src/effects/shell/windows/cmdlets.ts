import path from 'node:path';
import { table, wordSet } from '../../../model/words';
import { type Data, joined, literal, originsOf, unresolved } from '../../data';
import { WHOLE_ENVIRONMENT } from '../environment';
import { anyWords } from '../state';
import { dependsOnFolder } from '../unknown-folder';
import { CmdletCall, filesWhere, namesIn } from './parameters';
import { pathOf, words } from './paths';
import type { Argument, Objects, PowerShell } from './session';

interface Cmdlet {
  /** Its parameters that take a value: by position, and by name only. */
  positional?: string;
  named?: string;
  run(use: CmdletCall): Objects | Promise<Objects>;
}

/** Cmdlets with these verbs only look at things or reshape what they are given. */
const HARMLESS_VERBS =
  /^(get|select|where|sort|measure|out|write|test|convert(to|from)?|compare|group|resolve|split|wait|find|show)-/;
const HARMLESS =
  wordSet(`select sort measure group compare ft fl fw oh gm gcm gps ps gi gp gl gv rvpa man help cls clear sleep start-sleep
  format-table format-list format-wide format-hex clear-host import-module set-strictmode new-guid new-timespan add-member
  receive-job stop-job remove-job`);

const transfers = (command: string): Cmdlet => ({
  positional: 'path destination',
  run: async (use) => use.like([...words(command), ...(await use.files()), use.path('destination') ?? literal('.')]),
});

const writes = (append: boolean): Cmdlet => ({
  positional: 'path value',
  named: 'filepath inputobject width',
  async run(use) {
    const { prediction, shell } = use;
    const content = joined(use.has('value') ? use.all('value') : (use.input ?? use.all('inputobject')), '\n');
    const data = joined([content, literal(use.has('nonewline') ? '' : '\n')]);
    const target = use.path('filepath') ?? use.path('path') ?? unresolved('');
    if (target.known && /^(nul|\/dev\/null|)$/i.test(target.text)) return [];
    const file = prediction.locate(
      shell.cwd ?? '',
      /[*?]/.test(target.text) ? unresolved(target.text) : target,
      'write',
    );
    const appends = append || use.has('append');
    // `(Get-Content a) -replace … | Set-Content a` edits the file. Without the brackets, `> a` empties it first.
    const writesBack = !appends && data.origins.some((origin) => origin.path === file);
    if (file && writesBack && !(use.input && shell.isStreaming)) prediction.edit(file, undefined, data.origins);
    else if (file) await prediction.write(file, writesBack ? unresolved('', data.origins) : data, { append: appends });
    return [];
  },
});

const requests: Cmdlet = {
  positional: 'uri',
  named: 'method body headers outfile infile contenttype timeoutsec form token useragent',
  run(use) {
    const [body, upload, output] = [
      use.one('body') ?? use.one('form') ?? use.input?.[0],
      use.path('infile'),
      use.path('outfile'),
    ];
    const method = use.one('method') ?? literal('GET');
    const header = unresolved('header: $(…)', originsOf(use.one('headers'), use.one('token'), use.one('useragent')));
    const options = {
      '--data-raw': body,
      '-T': upload,
      '-o': output,
      '-H': header,
      '--url': use.one('uri') ?? unresolved('$uri'),
    };
    const given = Object.entries(options).flatMap(([name, value]) => (value ? [literal(name), value] : []));
    return use.like([...words('curl -X'), { ...method, text: method.text.toUpperCase() }, ...given]);
  },
};

function changeFolder(use: CmdletCall): Objects {
  const { shell, prediction } = use;
  const folder = use.path('path');
  if (!folder) return [];
  const resolved = folder.known ? prediction.disk.resolve(shell.cwd ?? '/', folder.text) : undefined;
  // Where the folder is missing, the commands after it run where the shell is.
  shell.cwd = resolved && prediction.disk.entry(resolved)?.type === 'directory' ? resolved : undefined;
  return [];
}

const CMDLETS = table<Cmdlet>({
  'remove-item ri rm rmdir del erase rd': {
    run: async (use) =>
      use.like([
        ...words('rm -rf'),
        ...(await (use.has('include') || use.has('filter') ? matching(use) : use.files())),
      ]),
  },
  'move-item mi mv move': transfers('mv'),
  'copy-item cpi cp copy': transfers('cp -R'),
  'rename-item rni ren': {
    positional: 'path newname',
    async run(use) {
      for (const file of await use.files())
        await use.like([
          literal('mv'),
          file,
          joined([literal(path.dirname(file.text)), use.one('newname') ?? unresolved('$name')], '/'),
        ]);
      return [];
    },
  },
  'new-item ni': {
    named: 'itemtype type name value target',
    async run(use) {
      const type = (use.one('itemtype') ?? use.one('type'))?.text.toLowerCase() ?? 'file';
      const base = use.has('path') ? await use.files() : [literal('.')];
      const name = use.one('name');
      const files = base.map((file) => (name ? joined([file, name], '/') : file));
      if (type.startsWith('d')) return use.like([...words('mkdir -p'), ...files]);
      if (!type.startsWith('f'))
        return use.like([
          ...words('ln -sf'),
          use.path('target') ?? use.path('value') ?? unresolved('$target'),
          ...files,
        ]);
      const content = use.one('value');
      return content || use.has('force')
        ? use.like([literal('tee'), ...files], content ?? literal(''))
        : use.like([literal('touch'), ...files]);
    },
  },
  'compress-archive': {
    positional: 'path destinationpath',
    named: 'compressionlevel',
    run: async (use) =>
      use.like([...words('zip -r'), use.path('destinationpath') ?? unresolved('$archive'), ...(await use.files())]),
  },
  'expand-archive': {
    positional: 'path destinationpath',
    run(use) {
      const archive = use.path('path') ?? unresolved('$archive');
      const folder = use.path('destinationpath') ?? { ...archive, text: path.parse(archive.text).name };
      return use.like([...words(use.has('force') ? 'unzip -o' : 'unzip -n'), archive, literal('-d'), folder]);
    },
  },
  'mkdir md': { run: async (use) => use.like([...words('mkdir -p'), ...(await use.files())]) },
  'set-content out-file export-csv export-clixml clear-content clc': writes(false),
  'add-content ac': writes(true),
  'tee-object tee': { ...writes(false), run: async (use) => [...(await writes(false).run(use)), ...(use.input ?? [])] },
  'get-content gc cat type import-csv': {
    named: 'totalcount head tail first last',
    run: async (use) =>
      (await use.like([literal('cat'), ...(await use.files())])).map((data) =>
        use.args.length > 1 ? anyWords('$(…)', data) : data,
      ),
  },
  'select-string sls': {
    positional: 'pattern path',
    named: 'context',
    run: async (use) => [
      anyWords(
        '$(…)',
        ...use.derived(),
        ...(use.has('path') ? await use.like([literal('cat'), ...(await use.files())]) : []),
      ),
    ],
  },
  'get-childitem gci ls dir': { positional: 'path filter', named: 'depth', run: children },
  'set-location sl cd chdir': { run: changeFolder },
  'push-location pushd': {
    run(use) {
      use.shell.folders.push(use.shell.cwd);
      return changeFolder(use);
    },
  },
  'pop-location popd': {
    run({ shell }) {
      shell.cwd = shell.folders.pop();
      return [];
    },
  },
  'get-location pwd': { run: ({ shell }) => shell.variable('$PWD') },
  'join-path': {
    positional: 'path childpath',
    run: (use) => [joined([...use.all('path'), ...use.all('childpath')], '/')],
  },
  'write-output echo write': { run: ({ args, input }) => input ?? args.flatMap(({ objects }) => objects) },
  // Its script block is followed like that of any cmdlet.
  'start-job': {
    run: (use) => (use.args.some(({ block }) => block) ? use.derived() : use.shell.unknown('Start-Job with a file')),
  },
  'where-object where ?': { run: async (use) => (await filesWhere(use)) ?? use.derived() },
  'out-null': { run: () => [] },
  'foreach-object foreach %': {
    async run(use) {
      const blocks = use.args.flatMap(({ block }) => block ?? []);
      const method = use.one('path');
      if (blocks.length === 0 && /^(delete|kill|moveto|invoke)/i.test(method?.text ?? ''))
        return use.shell.unknown(`the method ${method?.text}`);
      const objects = await namesIn(use.shell, use.input ?? []);
      const output: Data[] = [];
      for (const block of blocks) output.push(...(await use.shell.forEach(objects, block)));
      return [anyWords('$(…)', ...objects, ...output)];
    },
  },
  'invoke-webrequest iwr invoke-restmethod irm': requests,
  'invoke-expression iex': {
    positional: 'command',
    run: (use) => use.shell.run(use.one('command') ?? joined(use.input ?? [], '\n')),
  },
  'start-process saps start': {
    positional: 'filepath argumentlist',
    named: 'workingdirectory windowstyle verb',
    run(use) {
      if (use.has('workingdirectory') || use.has('verb'))
        return use.shell.unknown('Start-Process in another folder or as another user');
      const line = use.one('argumentlist') ?? literal('');
      const args = (line.text.match(/(?:"[^"]*"|\S)+/g) ?? []).map((text) => ({
        ...line,
        text: text.replaceAll('"', ''),
      }));
      return use.like([use.path('filepath') ?? unresolved('$program'), ...args]);
    },
  },
  'stop-process spps kill': {
    positional: 'id',
    named: 'name',
    run: (use) =>
      use.like(
        use.has('id')
          ? [literal('kill'), ...use.all('id')]
          : [literal('pkill'), use.one('name') ?? unresolved('$name')],
      ),
  },
  'new-object': {
    positional: 'typename',
    run: (use) =>
      /^(system\.)?(net\.webclient|psobject|(collections|text)\.)/i.test(use.one('typename')?.text ?? '')
        ? use.derived()
        : use.shell.unknown('New-Object of a type that Writ does not know'),
  },
  'set-executionpolicy': {
    named: 'scope',
    run: (use) => (/^process$/i.test(use.one('scope')?.text ?? '') ? [] : use.shell.unknown('Set-ExecutionPolicy')),
  },
});

/** Runs a cmdlet, or else a program. */
export async function runCmdlet(
  shell: PowerShell,
  command: Data,
  args: readonly Argument[],
  input: Objects | undefined,
): Promise<Objects> {
  const name = command.text.toLowerCase().replace(/^microsoft\.powershell\.\w+\\/, '');
  const objects = args.flatMap((argument) => argument.objects);
  const webAlias =
    /^(curl|wget)$/.test(name) && objects.some(({ text }) => /^-(uri|outfile|method|usebasicparsing)$/i.test(text));
  const cmdlet = webAlias ? requests : CMDLETS.get(name);
  const use = new CmdletCall(shell, args, input, cmdlet);
  if (cmdlet !== CMDLETS.get('%'))
    for (const { block } of args) if (block) await shell.forEach([anyWords('$_', ...(input ?? []))], block);
  if (cmdlet && use.has('whatif')) return [];
  const variable = /^env:[\\/]?(.*)/i.exec(use.one('path')?.text ?? '')?.[1];
  if (variable !== undefined && /^(get-|remove-item|gci|gi|ls|dir)/.test(name))
    return /^\w+$/.test(variable) ? shell.variable(`$env:${variable}`) : [unresolved('', [WHOLE_ENVIRONMENT])];
  if (cmdlet) return cmdlet.run(use);
  if (
    command.known &&
    (HARMLESS.has(name) || (HARMLESS_VERBS.test(name) && !/secret|credential|token|[\\/.]/.test(name)))
  )
    return use.derived();
  if (
    /^[A-Z][a-z]+-[A-Z]\w+$/.test(command.text) ||
    /^(set|new|remove|invoke|start|stop|add|clear|register)-\w+$|^(sal|nal|sv|si|ii|icm|sc)$/.test(name)
  )
    return shell.unknown(`${command.text}, a cmdlet that Writ does not know`);

  if (!shell.cwd && dependsOnFolder({ name, args: objects }))
    return shell.unknown(`${name} in a folder that is known only when it runs`);
  const spelled = objects.map((word) =>
    /^(\.{0,2}|[\w.-]+)(\\[\w.-]+)+\\?$/.test(word.text) ? { ...word, text: word.text.replaceAll('\\', '/') } : word,
  );
  return use.like([pathOf(use.prediction, command), ...spelled], input && joined([...input, literal('')], '\n'));
}

/** `Get-ChildItem` as `find` does it. */
async function children(use: CmdletCall): Promise<Objects> {
  const [filter, ...others] = [...use.all('filter'), ...use.all('include')];
  const pattern =
    use.all('path').length === 1 ? /^(?:(.*)[\\/])?([^\\/]*[*?][^\\/]*)$/.exec(use.one('path')?.text ?? '') : undefined;
  const folders = pattern
    ? [pathOf(use.prediction, { ...joined(use.all('path')), text: pattern[1] ?? '.' })]
    : await use.files();
  const names = [filter, ...others].flatMap((name, index) =>
    name ? [...words(index > 0 ? '-o -iname' : '-iname'), name] : [],
  );
  const tests = [
    ...(use.has('recurse') || use.has('depth') ? [] : words('-maxdepth 1')),
    ...(pattern?.[2] ? [literal('-iname'), literal(pattern[2])] : []),
    ...(filter ? [literal('('), ...names, literal(')')] : []),
    ...use.all('exclude').flatMap((name) => [...words('! -iname'), name]),
    ...(use.has('file') ? words('-type f') : use.has('directory') ? words('-type d') : []),
  ];
  const { disk } = use.prediction;
  if (!use.shell.cwd || folders.some(({ known }) => !known)) return use.derived();
  const { cwd } = use.shell;
  const files = folders.filter(({ text }) => disk.entry(disk.resolve(cwd, text))?.type === 'file');
  const rest = folders.filter((folder) => !files.includes(folder));
  return files.length > 0 && rest.length === 0
    ? files
    : [...files, ...(await use.like([literal('find'), ...rest, ...words('-mindepth 1'), ...tests]))];
}

async function matching(use: CmdletCall): Promise<Data[]> {
  return namesIn(use.shell, await children(use));
}
