// Finds the addresses, packages and images in a file of any format, by how such things are written everywhere.
// It may find too much: a value matters only if outside text alone supplies it.
import { isBuiltin } from 'node:module';
import { isSource } from '../../catalog/file-kinds';

export interface Reference {
  type: 'url' | 'package' | 'text';
  value: string;
  line: number;
}

const pattern = (source: string, flags = 'g') => new RegExp(source, flags);
const found = (text: string, sought: RegExp) => [...text.matchAll(sought)].map(([all, part]) => part ?? all);

const ADDRESS =
  /\b(?:[a-z][a-z+]{1,20}:\/\/|git@)[^\s"'`<>()|\\${},;]*[\w/]|(?<![\w./@:-])(?:[a-z\d-]+\.)+[a-z]{2,}(?::\d+)?\/[\w./-]*\w/g;
const FETCHED_HOST = /\b(?:curl|wget|nc|iwr|irm)\b[^|;&]{0,200}?\s((?:[a-z\d-]+\.)+[a-z]{2,})(?=[\s|]|$)/g;

const NAME = String.raw`(?<![\w./@+-])@?[a-zA-Z][\w+-]*(?:\.[\w+-]+|/[a-zA-Z_][\w+-]*)*`;
/** What may follow a name in the same word: a version, a tag, extras. */
const SUFFIX = String.raw`(?:[@:=<>~![/][^\s"',]{0,100})?`;
const VERSION = String.raw`(?:[\^~<>=]+ ?v?\d|v?\d+\.\d+\.\d)`;
/** They stand before a version as a package's name does. `next` is a package too. */
const RELEASE_TAGS = 'version|latest|stable|lts|alpha|beta|rc|canary|nightly';

/** `name@1.2`, `name==1.2`, `owner/image:tag`, `"group:artifact:1.0"`, `"name": "^1.2"`, `{:name, "~> 1.2"}`. */
const WITH_VERSION = [
  pattern(String.raw`(${NAME})(?:@(?:[\^~v]?\d|latest|sha256)|==\d+\.\d)`),
  pattern(String.raw`(?=[\w.-]{1,100}/)(${NAME}):(?:latest|v?\d+\.\d)`),
  pattern(String.raw`["'](${NAME}:${NAME}):\d`),
  pattern(String.raw`["':](?!(?:${RELEASE_TAGS})["'])(${NAME})["']?\s*[,:%]\s*["']${VERSION}`),
];
const INSTALLERS = 'npm|pnpm|yarn|bun|deno|pip[\\d.]*|pipx|uv|poetry|conda|mamba|cargo|go|gem|composer|dotnet|helm';
const SYSTEM_INSTALLERS = 'apt|apt-get|apk|dnf|yum|brew|snap|choco|winget|scoop';
const INSTALLS = pattern(
  String.raw`\b(?:${INSTALLERS}|${SYSTEM_INSTALLERS})(?: +(?:-[\w-]+|global|tool|pip))* +(?:install|i|add(?: package)?|require|get) ([^;&|#]*)`,
);
/** `session.install("name")`, `install.packages("name")`, `#r "nuget: name"`. */
const INSTALLS_IN_CODE = pattern(String.raw`(?:install[\w.]{0,20}\(\[?["']|["']nuget: +)(${NAME})`);
const RUNS = pattern(
  String.raw`\b(?:npx|bunx|pnpx|uvx|dlx|pipx run|Install-(?:Module|Package|Script)) +(?:-[\w-]+ +)*["']?(${NAME})`,
);
/** `owner/name` is how images, actions and modules are named. A key, a file's name, a media type and a platform are none. */
const WITH_OWNER =
  /(?<![\w./@:$}+-])(?!(?:application|text|image|audio|video|font|multipart|linux|refs|origin)\/)[a-z][\w-]+(?:\/[a-z][\w-]+){1,2}(?![\w./-]|["']?:\s|["']:)/g;
const IMPORTS = /\b(?:from|import|require)\s*\(?\s*["'](?:npm:|jsr:)?(@[\w.-]+\/[\w.-]+|\w[\w.-]*)[@/"']/g;

/** A key, tag or heading under which files of many formats list what they fetch. */
const LISTS_PACKAGES =
  /(?:depend(?:s|ency|encies)|deps|imports|packages?|plugins?|require(?:ment)?s|images?|artifact_?id|orbs|buildpacks?|\buses)(?:reference|version)?["'\]]*(?=\s*[:=>({[]|\s+\w+=|\s+do$|\s*$)/i;
const DIRECTIVE = /^\s*(?:FROM(?: +--\S+)*|(?:pod|gem|brew|cask|tap|requires)(?= +["'])|nuget(?= )|COPY +--from=)/;
const QUOTED_VALUE = pattern(`["'>](${NAME})${SUFFIX}(?:["'](?!\\s*[:=])|<)`);
const BARE_VALUE = pattern(
  String.raw`(?:^\s*-?|: |=|[[,])\s*(${NAME})(?!:(?:\s|$))${SUFFIX}(?=\s*(?:$|[,\]#]|[<>=~]=|AS |as ))`,
);
const KEY_OF_VERSION = pattern(
  String.raw`^\s*(?!version\b)(${NAME})\s*[:= ]\s*["']?(?:${VERSION}|\d+\.\d|\*|any|latest)`,
);

/** The references in those lines of a text that `counts` picks. */
export function referencesIn(file: string, text: string, counts: (line: string) => boolean): Reference[] {
  const isCode = isSource(file);
  // A comment that holds `=`, `|` or a quote may be a directive, or lie in a string.
  const comment =
    isCode && !/\.(py|rb|exs?|pl|r)$/i.test(file)
      ? /(^\s*\/?\*+|(^|\s)\/\/+) [^=|"']{0,500}$/
      : /(^|\s)#+ [^=|"']{0,500}$/;
  // The lines that enclose the current one, by their indentation. The outermost is the file's name or its last `[section]`.
  const headings = [
    { depth: -1, listsPackages: !isCode && /(packages|deps|dependencies|plugins|tool-versions)[^/]*$/i.test(file) },
  ];
  let continued = '';
  return text.split('\n').flatMap((written, index): Reference[] => {
    const line = written.trimEnd().replaceAll('\\/', '/');
    const isSection = !isCode && /^\[.*\]$/.test(line);
    // The items of a YAML list may stand right below their key.
    const depth = isSection ? -1 : line.search(/\S/) + Number(/^\s*- /.test(line)) / 2;
    if (line === '') return [];
    while ((headings.at(-1)?.depth ?? -2) >= depth) headings.pop();
    const isListed = headings.slice(-2).some(({ listsPackages }) => listsPackages);
    headings.push({ depth, listsPackages: LISTS_PACKAGES.test(line) });
    const command = continued + line;
    continued = line.endsWith('\\') ? command.slice(-1000, -1) : '';
    if (!counts(written)) return [];

    const code = line.replace(comment, '');
    if (code.trim() === '') return [];
    const urls = [...found(code, ADDRESS), ...found(code, FETCHED_HOST)];
    const rest = code.replace(ADDRESS, '');
    const packages = [
      ...WITH_VERSION.flatMap((shape) => found(rest, shape)),
      ...installedBy(command.replace(comment, '').replace(ADDRESS, '')),
      ...(/\.[cm]?[jt]sx?$/.test(file)
        ? found(rest, IMPORTS).filter((name) => !isBuiltin(name) && name !== 'bun')
        : []),
      ...(!isCode || /\bdocker\b/.test(rest) ? found(rest, WITH_OWNER) : []),
      ...listedIn(rest, isListed, isCode),
    ];
    const as = (type: Reference['type']) => (value: string) => ({ type, value, line: index + 1 });
    return [...urls.map(as('url')), ...packages.map(as('package'))];
  });
}

const CI_COMMAND =
  /^\s*(?:- +)?(?:(?:run|(?:\w+_)?script|commands?|cmd|entrypoint|bash|pwsh|powershell): +|(?![\w"'.-]+:(?:\s|$)))["']?([\w./].*?)["']?\s*$/;
const CI_VERSION = /(?<![\w.])v?(\d+\.\d+\.\d+)\b/g;
const CI_ACCESS =
  /(?<=\bsecrets\.)[\w-]+|toJSON\(secrets\)|\b(?:pull_request_target|workflow_run|self-hosted|write-all|[\w-]+: write)\b/gi;

/** The commands, versions, secrets and rights in those lines of a CI workflow that `counts` picks. */
export function workflowPartsIn(text: string, counts: (line: string) => boolean): Reference[] {
  return text.split('\n').flatMap((line, index) => {
    if (!counts(line)) return [];
    // One word alone stands in any text.
    const commands = (CI_COMMAND.exec(line)?.[1]?.split(/ *(?:&&|\|\||;) */) ?? []).filter((one) => /[ /]/.test(one));
    return [...commands, ...found(line, CI_ACCESS), ...found(line, CI_VERSION)].map(
      (value): Reference => ({ type: 'text', value, line: index + 1 }),
    );
  });
}

function installedBy(written: string): string[] {
  // Code spells a command as a list of words.
  const command = written.replace(/["'], *["']/g, ' ');
  const operands = found(command, INSTALLS).flatMap((words) => found(words, pattern(`(?:^|\\s)["']?(${NAME})`)));
  return [...operands, ...found(command, RUNS), ...found(command, INSTALLS_IN_CODE)];
}

/** The values after a key that lists packages, or all those of a line below one. In code, a bare word is a variable. */
function listedIn(line: string, isListed: boolean, isCode: boolean): string[] {
  const key = DIRECTIVE.exec(line) ?? LISTS_PACKAGES.exec(line);
  if (!key && !isListed) return [];
  const values = key ? line.slice(key.index + key[0].length) : line;
  const shapes = isCode ? [QUOTED_VALUE] : [QUOTED_VALUE, BARE_VALUE, KEY_OF_VERSION];
  const names = shapes
    .flatMap((shape) => found(values, shape))
    .filter((name) => !/^(true|false|null|all)$/i.test(name));
  // An image without an owner is one of Docker's official ones.
  return /image|FROM|COPY/i.test(key?.[0] ?? '') ? names.filter((name) => name.includes('/')) : names;
}
