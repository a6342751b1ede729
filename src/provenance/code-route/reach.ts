export type Reach = 'the network' | 'other programs' | 'secrets';

interface Language {
  files: RegExp;
  /** Programs that run this language and no other. Any other program may run anything. */
  runners: RegExp;
  signs: Record<Reach, RegExp>;
}

const anyOf = (...patterns: RegExp[]) => new RegExp(patterns.map(({ source }) => source).join('|'), 'm');

const SECRET_FILE = /\.ssh\/|\.aws\/|\.(?:netrc|npmrc|pypirc|git-credentials)\b|\bid_(?:rsa|ed25519)\b|["'/]\.env["']/;

/** How code in each language shows what it reaches for. Code can hide that: this finds the plain ways only. */
export const LANGUAGES: Language[] = [
  {
    files: /\.(?:[cm]?[jt]sx?|vue|svelte)$/,
    runners: /^(?:node|deno|tsx|ts-node|vitest|jest|mocha|vite|next|playwright)$/,
    signs: {
      'the network': anyOf(
        // A relative URL stays on the page's own server.
        /\bfetch\s*\(\s*(?![\s)]|["'`]\/[^/])|\bnew (?:WebSocket|XMLHttpRequest|EventSource)\b|\bsendBeacon\b/,
        /\b(?:globalThis|global|window|self)\s*\[/,
        /(?:from|require\s*\(|import\s*\()\s*["'`](?:node:)?(?:https?2?|net|tls|dgram|dns(?:\/promises)?|axios|got|undici|node-fetch|ws)["'`]/,
      ),
      'other programs':
        /["'`](?:node:)?(?:child_process|execa|shelljs|zx)["'`]|\b(?:Bun\.spawn|Deno\.Command)|(?<![\w.$])eval\s*\(|\bnew Function\s*\(/,
      secrets: anyOf(SECRET_FILE, /(?:stringify|entries|values|log)\(\s*process\.env\s*[,)]/),
    },
  },
  {
    files: /\.py$/,
    runners: /^(?:python[\d.]*|pytest|tox|nox|django-admin)$/,
    signs: {
      'the network':
        /^\s*(?:import|from) (?:[\w.]+, *)*(?:requests|httpx|aiohttp|urllib3|urllib\.request|http\.client|socket|smtplib|ftplib)\b|\burlopen\(/,
      'other programs': /\bsubprocess\b|\bos\.(?:system|popen|exec\w+|spawn\w+)\(|(?<![\w.])(?:exec|__import__)\(/,
      secrets: anyOf(SECRET_FILE, /(?:dict|str|dumps|print)\(os\.environ\)/),
    },
  },
  {
    files: /\.go$/,
    runners: /^(?:go|gotestsum)$/,
    signs: {
      'the network': /\bhttp\.(?:Get|Post|PostForm|Head|NewRequest\w*)\(|\b(?:net|tls)\.(?:Dial|Lookup)\w*\(/,
      'other programs': /\bexec\.Command\w*\(|\b(?:syscall\.Exec|os\.StartProcess)\(/,
      secrets: SECRET_FILE,
    },
  },
  {
    files: /\.rs$/,
    runners: /^cargo$/,
    signs: {
      'the network': /\b(?:reqwest|ureq|TcpStream|UdpSocket)::/,
      'other programs': /\bCommand::new\(/,
      secrets: anyOf(SECRET_FILE, /\benv::vars\(/),
    },
  },
  {
    files: /\.(?:rb|php|java|kts?|gradle|cs|swift|c|cc|cpp|pl|lua)$/,
    runners: /^(?:ruby|rspec|rake|php|phpunit|java|mvnw?|gradlew?|dotnet|swift|perl|lua)$/,
    signs: {
      'the network':
        /\b(?:Net::HTTP|open-uri|TCPSocket|HttpClient|HttpURLConnection|WebClient|URLSession|curl_(?:easy_)?init|fsockopen|LWP::)|\bnew (?:URL|Socket)\(/,
      'other programs':
        /\b(?:system|popen|shell_exec|proc_open|passthru|execv?p?)\(|\b(?:ProcessBuilder|Process\.Start|Open3)\b/,
      secrets: SECRET_FILE,
    },
  },
  {
    // A script that a command starts is read as commands. This is for one that a build or a test starts.
    files: /\.(?:sh|bash|mk)$|[/\\](?:Makefile|justfile)$/,
    runners: /^$/,
    signs: {
      'the network': /\b(?:curl|wget|nc|ssh|scp) |\/dev\/tcp\//,
      'other programs': /\| *(?:ba)?sh\b/,
      secrets: SECRET_FILE,
    },
  },
];

/** Formatters, linters and compilers, and tasks that are named after them. Of a project's code they run only their configuration. */
export const ONLY_CHECKS_CODE = anyOf(
  /^(?:tsc|biome|eslint|prettier|gofmt|goimports|golangci-lint|staticcheck|ruff|black|isort|mypy|pyright|flake8|rustfmt|shellcheck)$/,
  /^go (?:build|vet|fmt|mod|list|doc|version|env)$/,
  /^task (?:fmt|format|lint|type-?check)(?::\w+)?$/,
);
export const CONFIGURATION = /(?:\.config|rc)\.[cm]?[jt]s$|\.(?:sh|bash|mk)$|Makefile$|justfile$/;

/** A call such as `post('https://…')`, through whichever helper, in any language. */
export const SENDS_TO_URL =
  /(?:fetch|get|post|put|send|request|upload|download|report|connect|open)\w*\(\s*["'`](?:https?|wss?):/i;
